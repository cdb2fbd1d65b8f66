import json
from itertools import chain

import pytest

from toolcat.errors import InputError


def chat(call_id, name):
    call = {"id": call_id, "type": "function", "function": {"name": name, "arguments": '{"q": "private"}'}}
    message = {"role": "assistant", "content": None, "tool_calls": [call]}
    result = {"role": "tool", "name": name, "tool_call_id": call_id, "content": "private"}
    return "messages", [message, result], {"id": f"r{call_id}", "choices": [{"message": message}]}


def responses(call_id, name):
    item = {"type": "function_call", "call_id": call_id, "name": name, "arguments": "{}"}
    result = {"type": "function_call_output", "call_id": call_id, "output": "private"}
    return "input", [item, result], {"id": f"r{call_id}", "object": "response", "output": [item]}


def anthropic(call_id, name):
    message = {"role": "assistant", "content": [{"type": "tool_use", "id": call_id, "name": name, "input": {}}]}
    result = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": call_id, "content": "private"}]}
    return "messages", [message, result], message | {"id": f"r{call_id}", "stop_reason": "tool_use"}


def gemini(_, name):
    message = {"role": "model", "parts": [{"functionCall": {"name": name, "args": {"q": "private"}}}]}
    result = {"role": "user", "parts": [{"functionResponse": {"name": name, "response": {}}}]}
    return "contents", [message, result], {"candidates": [{"content": message}]}


def converse(api, label, names, id_format="call_{label}{turn:020}"):
    """Return each request with its response, and the whole history."""
    history, pairs = [{"role": "user", "name": "private", "content": f"private {label}"}], []
    for turn, name in enumerate(names):
        key, messages, response = api(id_format.format(label=label, turn=turn), name)
        pairs.append(({"model": "m", "tools": [{"name": "send"}], key: history}, response))
        history = history + messages
    return pairs, history


LAYOUTS = {
    "in turn": lambda pairs, _: list(chain(*pairs)),
    "together": lambda pairs, _: [{"request": request, "response": response} for request, response in pairs],
    "requests": lambda pairs, history: [*(request for request, _ in pairs), {"messages": history}],
    "lists": lambda _, history: [history[:3], history],
}


@pytest.mark.parametrize("id_format", ["call_{label}{turn:020}", "call_0"])
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("api", [chat, responses, anthropic, gemini])
def test_a_repeated_call_counts_once(read_logs, api, layout, id_format):
    first, second = converse(api, "a", ["find", "find", "read"], id_format), converse(api, "b", ["find"], id_format)
    found = read_logs(LAYOUTS[layout](*first) + LAYOUTS[layout](*second))
    assert (found["calls"], found["shares"], found["unknown"]) == (4, {"find": 1, "read": 0.5}, [])


@pytest.mark.parametrize("api", [chat, responses, anthropic, gemini])
def test_conversations_that_run_at_once(read_logs, api):
    first, first_history = converse(api, "a", ["find", "find"])
    second, second_history = converse(api, "b", ["read", "read"])
    log = [record for (a, b), (c, d) in zip(first, second, strict=True) for record in (a, c, b, d)]
    found = read_logs([*log, {"messages": first_history}, {"messages": second_history}])
    assert (found["calls"], found["shares"]) == (4, {"find": 0.5, "read": 0.5})


@pytest.mark.parametrize("api", [chat, responses, anthropic, gemini])
def test_a_file_of_messages_is_one_conversation(read_logs, api):
    history = converse(api, "a", ["find", "read"])[1]
    found = read_logs({"a.jsonl": history, "b.json": json.dumps(converse(api, "b", ["find"])[1], indent=2)})
    assert (found["calls"], found["shares"]) == (3, {"find": 1, "read": 0.5})


def test_one_message_is_one_call(read_logs):
    call = {"id": "1", "type": "function", "function": {"name": "find", "arguments": "{}"}}
    assert read_logs([{"role": "assistant", "tool_calls": [call]}])["calls"] == 1


def test_responses_are_linked_by_their_ids(read_logs):
    first, second, other = (responses(number, name)[2] for number, name in enumerate(["find", "read", "find"], 1))
    ending = {"id": "r9", "object": "response", "output": [], "previous_response_id": "r3"}
    found = read_logs([first, other, second | {"previous_response_id": "r1"}, ending])
    assert found["shares"] == {"find": 1, "read": 0.5}


def test_lone_responses_give_no_tiers_unless_named(read_logs):
    log = [response for _, response in converse(anthropic, "a", ["find", "read"])[0]]
    assert (read_logs(log)["calls"], read_logs(log)["conversations"]) == (2, 0)
    assert read_logs([{"session_id": "a", "response": each} for each in log])["conversations"] == 1


def test_plain_records_with_a_role_stay_plain(read_logs):
    log = [{"role": "assistant", "content": "private", "tool": "find", "chat": chat} for chat in "ab"]
    assert read_logs(log)["conversations"] == 2


def test_a_call_without_a_name_has_its_place(read_logs):
    with pytest.raises(InputError, match="log:2:1: a tool call in this message has no `name`"):
        read_logs([chat("1", "find")[2], chat("2", "")[2]])


def test_a_tool_may_take_messages_as_its_arguments(read_logs):
    record = {"name": "send", "chat": "a", "params": {"messages": [{"role": "user", "content": "private"}]}}
    assert read_logs([record])["shares"] == {"send": 1}


def test_the_order_of_arguments_does_not_make_another_call(read_logs):
    def asks(arguments):
        return {"role": "model", "parts": [{"functionCall": {"name": "find", "args": arguments}}]}

    prompt = {"role": "user", "parts": [{"text": "private"}]}
    response = {"candidates": [{"content": asks({"a": 1, "b": 2})}]}
    assert read_logs([{"contents": [prompt]}, response, {"contents": [prompt, asks({"b": 2, "a": 1})]}])["calls"] == 1
