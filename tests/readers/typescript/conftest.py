import hashlib
import json
import os
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import pytest

import toolcat as library
from support import write, write_text

PINS = {
    "current": {
        "@anthropic-ai/claude-agent-sdk": "0.3.358",
        "@modelcontextprotocol/sdk": "1.32.3",
        "@modelcontextprotocol/server": "2.6.0",
        "ai": "7.1.5",
        "fastmcp": "4.20.16",
        "zod": "4.6.7",
        "zod-to-json-schema": "3.25.2",
    },
    "older": {"@modelcontextprotocol/sdk": "1.17.1", "zod": "3.25.76", "zod-to-json-schema": "3.24.6"},
    "compilers": {"esbuild": "0.25.10", "typescript": "5.9.3"},
}


@cache
def _install(name):
    """Returns the folder that holds a set of packages, or the reason why they cannot be had."""
    if not (shutil.which("node") and shutil.which("npm")):
        return "Node is not installed"
    manifest = {"name": "library", "type": "module", "dependencies": PINS[name]}
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "toolcat-tests"
    folder = home / f"{name}-{hashlib.sha256(json.dumps(manifest).encode()).hexdigest()[:12]}"
    if folder.exists():
        return folder
    home.mkdir(parents=True, exist_ok=True)
    # Each worker installs apart and then renames, so none sees half an installation.
    with tempfile.TemporaryDirectory(dir=home) as scratch:
        staging = Path(scratch, "packages")
        write(staging / "package.json", manifest)
        command = [shutil.which("npm"), "install", "--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund"]
        # esbuild's program is an optional package. The Claude Agent SDK's is too, and is large and not needed.
        command += ["--legacy-peer-deps"] if name == "compilers" else ["--legacy-peer-deps", "--omit=optional"]
        try:
            done = subprocess.run(command, cwd=staging, capture_output=True, text=True, timeout=300)
        except subprocess.TimeoutExpired:
            return "npm took too long"
        if done.returncode:
            return f"npm could not install the packages: {done.stderr[-300:]}"
        try:
            staging.rename(folder)
        except OSError:
            assert folder.exists()
    return folder


@pytest.fixture
def node_packages():
    """Gives the folder in which a set of `PINS` is installed."""

    def get(name):
        result = _install(name)
        if isinstance(result, str):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(result)
        return result

    return get


@pytest.fixture
def read(repository):
    """Writes a project and returns its catalog. A string is the body of `index.ts`, after the usual opening."""

    def read_project(main=None, files=None, dependencies=None):
        write(Path("package.json"), {"name": "shop", "dependencies": dependencies or PINS["current"]})
        if main is not None:
            write_text(Path("index.ts"), OPENING + main)
        for path, text in (files or {}).items():
            write_text(Path(path), text)
        return library.read_catalog(".")

    return read_project


OPENING = """import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";
export const server = new McpServer({ name: "shop", version: "1" });
const run = async () => ({ content: [] });
"""
