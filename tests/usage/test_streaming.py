import json
import tracemalloc

import pytest

from support import catalog_of, tool
from toolcat.errors import InputError
from toolcat.usage.tiers import read_usage

CALL = {"chat": "a", "tool": "find", "time": "2026-03-02", "ok": True}


@pytest.mark.parametrize("indent", [None, 2])
def test_a_last_record_may_be_cut_anywhere(read_logs, indent):
    record = json.dumps(CALL, indent=indent)
    for length in range(1, len(record)):
        found = read_logs(f"{record}\n{record[:length]}")
        assert found["calls"] == 1
        assert "cut short" in found["caveats"][-1]


@pytest.mark.parametrize("last", ["b", "b,", "b,find,2026-0"])
def test_a_last_row_may_be_cut(read_logs, last):
    found = read_logs(f"chat,tool,time\na,find,2026-03-02\n{last}")
    assert (found["calls"], "cut short" in found["caveats"][-1]) == (1, True)


def test_a_log_with_nothing_before_its_cut_is_an_error(read_logs):
    with pytest.raises(InputError, match="log:1:10: not valid JSON"):
        read_logs('{"tool": "fi')


def test_a_fault_deep_in_indented_json_has_its_line(read_logs):
    lines = json.dumps([CALL] * 3000, indent=2).splitlines()
    lines[15_002] = "  oops"
    with pytest.raises(InputError, match="log:15003:3: not valid JSON"):
        read_logs("\n".join(lines))


@pytest.mark.parametrize("indent", [None, 2])
def test_the_text_of_messages_is_not_kept(tmp_path, indent):
    path, catalog = tmp_path / "log", catalog_of([tool("find")])
    uses = ({"type": "tool_use", "id": f"{n:020}", "name": "find", "input": {"q": "x" * 20_000}} for n in range(500))
    requests = ({"messages": [{"role": "assistant", "content": [use]}]} for use in uses)
    path.write_text("\n".join(json.dumps(request, indent=indent) for request in requests))
    tracemalloc.start()
    calls = read_usage(str(path), catalog).calls
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert calls == 500
    assert peak < path.stat().st_size / 10
