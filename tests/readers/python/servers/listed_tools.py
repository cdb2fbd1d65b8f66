"""The tools of the low-level servers."""

from library_types import Member
from mcp import types

TOOLS = [
    types.Tool(name="add_member", description="Enrol a member.", inputSchema=Member.model_json_schema()),
    types.Tool(
        name="find_book",
        description="Find a book.\n\n" + "Args:\n    title: Words of the title.\n    year: When it came out.",
        inputSchema={
            "type": "object",
            "$defs": {
                "Unused": {"type": "string"},
            },
            "required": ["title"],
            "properties": {
                "title": {"type": "string"},
                "year": {
                    "type": "integer",
                    "default": None,
                },
            },
        },
    ),
]
