from pathlib import Path

import pytest

import toolcat as library
from environments import PINS, node_packages  # noqa: F401
from support import write, write_text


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
