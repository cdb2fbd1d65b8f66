import shutil

import pytest
from pre_commit.clientlib import load_manifest

from support import ROOT, git, tool, write


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_hook_sees_the_whole_catalog(toolcat):
    hook = load_manifest(ROOT / ".pre-commit-hooks.yaml")[0]
    assert (hook["id"], hook["pass_filenames"], hook["always_run"]) == ("toolcat", False, True)
    git("init")
    write("package.json", {"name": "shop", "description": "Not a tool", "version": "1.0.0"})
    write("tools/get.json", tool("get_order", "Get an order."))
    assert toolcat(*hook["entry"].split()[1:]).status == 0
    git("add", ".")
    git("commit", "-m", "First tool")
    write("tools/fetch.json", tool("fetch_order", "Fetch an order."))
    result = toolcat(*hook["entry"].split()[1:])
    assert result.status == 1 and "tools/get.json:2:11" in result.out and "tools/fetch.json:2:11" in result.out
