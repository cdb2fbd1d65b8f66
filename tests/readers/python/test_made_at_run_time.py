"""Tools whose schemas, classes, texts or listings are made by calls."""

from textwrap import dedent

import pytest

from toolcat.errors import NothingFoundError

APP = 'import os, re, sys\nfrom mcp.server.fastmcp import FastMCP\nmcp = FastMCP("shop")\n'
LOW = """
from collections import namedtuple
from enum import Enum
from typing import TypedDict
from pydantic import BaseModel, Field, TypeAdapter, create_model
from mcp.server import Server
from mcp.types import Tool
app = Server("shop")
class Order(BaseModel):
    item: str
    count: int = 1
"""
SCRIPT = {"pyproject.toml": '[project.scripts]\nshop = "server:main"'}


def listing(expression, before=""):
    return f"{LOW}{dedent(before)}\n@app.list_tools()\ndef tools(): return {expression}"


def names(catalog):
    return sorted(tool.name + "?" * tool.is_conditional for tool in catalog.tools)


@pytest.mark.parametrize(
    ("before", "schema"),
    [
        ("", "Order.model_json_schema(mode='validation')"),
        ("", "TypeAdapter(Order).json_schema()"),
        ("", "create_model('Order', item=(str, ...), count=(int, Field(1))).model_json_schema()"),
        ("class Item(BaseModel): item: str", "create_model('Order', __base__=Item, count=(int, 1)).schema()"),
        (
            """
            class Other(Order):
                @classmethod
                def model_json_schema(cls, **options):
                    return super().model_json_schema(**options) | {"title": "Order"}
            """,
            "Other.model_json_schema()",
        ),
    ],
)
def test_ways_to_a_models_schema(read, before, schema):
    [tool] = read(listing(f"[Tool(name='a', inputSchema={schema})]", before)).tools
    assert tool.input_schema == {
        "properties": {
            "item": {"title": "Item", "type": "string"},
            "count": {"default": 1, "title": "Count", "type": "integer"},
        },
        "required": ["item"],
        "title": "Order",
        "type": "object",
    }


@pytest.mark.parametrize(
    "schema",
    [
        "Order.model_json_schema(mode='serialization')",
        "create_model('A', **load()).schema()",
        "create_model('A', item=load()).schema()",
    ],
)
def test_other_schemas_stay_unknown(read, schema):
    [tool] = read(listing(f"[Tool(name='a', inputSchema={schema})]")).tools
    assert not tool.knows("inputSchema")


@pytest.mark.parametrize(
    "code",
    [
        "ALL = [namedtuple('Entry', 'key, text')('a', text='A.')]",
        "class ALL(Enum):\n  A = ('a', 'A.')\n  def __init__(self, key, text): self.key = key",
        "class Entry(BaseModel): key: str\nALL = [Entry(**Entry(key='a').dict())]",
        """
        ALL = []
        class Meta(type):
            def __new__(mcs, name, bases, members):
                cls = super().__new__(mcs, name, bases, members)
                if bases: ALL.append(cls)
                return cls
        class Base(metaclass=Meta): ...
        class A(Base): key = "a"
        """,
        """
        class Single(type):
            made = {}
            def __call__(cls):
                if cls not in cls.made: cls.made[cls] = super().__call__()
                return cls.made[cls]
        class Entry(metaclass=Single): ...
        Entry().key = "a"
        ALL = [Entry()]
        """,
    ],
)
def test_entries_of_a_registry(read, code):
    assert names(read(listing("[Tool(name=each.key, inputSchema={}) for each in ALL]", code))) == ["a"]


@pytest.mark.parametrize(
    "expression",
    [
        r"re.split(r'\s*Args:', TEXT, maxsplit=1)[0]",
        r"re.sub(r'\s*args:.*', '', TEXT, flags=re.S | re.IGNORECASE)",
        r"re.compile(r'(.*?)\s*Args:', re.DOTALL).match(TEXT).group(1)",
        r"TEXT[: re.search(r'\n', TEXT).start()]",
    ],
)
def test_a_description_that_is_cut_with_a_pattern(read, expression):
    code = f"TEXT = 'Sell.\\n\\nArgs:\\n  a: b'\n@mcp.tool(description={expression})\ndef a(): ..."
    assert read(APP + code).tools[0].description == "Sell."


def test_functions_that_a_setting_picks(read):
    code = "def a(): ...\ndef b(): ...\nfor name in sys.argv: mcp.tool()({'a': a, 'b': b}[name])"
    assert names(read(APP + code)) == ["a?", "b?"]


def test_a_folder_that_is_put_on_the_path(read):
    code = "sys.path.insert(0, os.path.join(os.path.dirname(__file__), 'x', 'y'))\nfrom parts import a\nmcp.add_tool(a)"
    assert names(read(APP + code, x__y__parts="def a(): ...")) == ["a"]


def test_a_subclass_of_fastmcps_tool(read):
    code = """
        from fastmcp import FastMCP
        from fastmcp.tools import Tool
        class Query(Tool):
            def run(self, arguments): ...
        FastMCP("shop").add_tool(Query(name="a", description="A.", parameters={"properties": {"x": {}}}))
    """
    [tool] = read(code).tools
    assert (tool.name, tool.description, list(tool.parameters)) == ("a", "A.", ["x"])


@pytest.mark.parametrize(
    ("listed", "expected"), [("container.tools()", ["a?", "b?"]), ("[Tool(name='c', inputSchema={})]", ["c"])]
)
def test_definitions_count_only_where_the_listing_is_not_known(read, listed, expected):
    parts = """
        from mcp.types import Tool
        class Base:
            def define(self): return Tool(name=self.name, inputSchema={})
        class A(Base): name = "a"
        def more(): return [Tool(name="b", inputSchema={})]
    """
    assert names(read(listing(listed, "import container"), parts=parts)) == expected


def test_a_server_without_a_framework(read):
    code = """
        TOOLS = {"a": {"description": "A.", "inputSchema": {"type": "object"}}}
        def answer(request):
            if request["method"] == "tools/list":
                return {"result": {"tools": [{"name": name, **rest} for name, rest in TOOLS.items()]}}
    """
    assert names(read(code)) == ["a?"]


def test_a_client_without_a_framework_has_no_tools(read):
    code = """
        def ask(send):
            return {"tools": [{"name": each["name"], "inputSchema": {}} for each in send("tools/list")]}
    """
    with pytest.raises(NothingFoundError):
        read(code)


@pytest.mark.parametrize(("other", "expected"), [("a", ["a"]), ("c", ["a", "b", "c"])])
def test_a_copy_of_the_installed_server_is_left_out(read, other, expected):
    server = APP + "@mcp.tool()\ndef a(): ...\ndef main(): mcp.run()"
    copy = APP + f"@mcp.tool()\ndef {other}(x: int): ...\n@mcp.tool()\ndef b(): ..."
    assert names(read(server, server_old=copy, **SCRIPT)) == expected
