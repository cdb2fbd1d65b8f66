"""The tools that a named file declares, for when nothing in it registers them."""

from __future__ import annotations

from toolcat.readers.typescript import agents
from toolcat.readers.typescript.calls import Call
from toolcat.readers.typescript.containers import own_members
from toolcat.readers.typescript.frameworks import Frameworks
from toolcat.readers.typescript.interpreter import Interpreter
from toolcat.readers.typescript.modules import Module
from toolcat.readers.typescript.values import UNDEFINED, Accessor, Arr, Class, Function, Obj, Value, leaves

_SCHEMA_KEYS = ("inputSchema", "input_schema", "parameters", "schema", "args")
_MAX_DEPTH = 4


def read_declarations(run: Interpreter, frameworks: Frameworks, module: Module) -> None:
    """Register the tools that a module's variables and exports hold, directly or in arrays and objects."""
    scope = module.scope
    call = Call(run, UNDEFINED, (), scope.site(scope.source.root))
    seen: set[Value] = set()

    def visit(name: str, value: Value, depth: int) -> None:
        if not isinstance(value, Obj | Arr) or isinstance(value, Function | Class) or value in seen:
            return
        seen.add(value)
        if isinstance(value, Obj) and _declare(frameworks, call, name, value):
            return
        inner = dict(enumerate(value.items)) if isinstance(value, Arr) else own_members(run, value)
        for key, member in inner.items() if depth < _MAX_DEPTH else ():
            for leaf in leaves(member):
                visit(key if isinstance(key, str) else "", leaf, depth + 1)

    for name, value in list(scope.variables.items()):
        if type(value) is not Accessor:
            visit(name, value, 0)


def _declare(frameworks: Frameworks, call: Call, variable: str, value: Obj) -> bool:
    """Register an object if it has the look of a tool."""
    members = value.members
    key = next((key for key in _SCHEMA_KEYS if key in members), None)
    if key is None or not (key == "inputSchema" or "description" in members):
        return False
    if "name" not in members:
        is_ai_tool = value.site and value.site.source.text.count('"ai"') + value.site.source.text.count("'ai'")
        if not is_ai_tool or variable in ("", "default"):
            return False
        agents.give_ai_tools(frameworks.stand_in(call), call, Obj({variable: value}))
        return True
    schema = members[key]
    is_json_schema = isinstance(schema, Obj) and isinstance(schema.members.get("type"), str)
    if not is_json_schema:
        schema = frameworks.sdk_for(call.site.source.path).input_schema(call, schema)
    for tool in frameworks.stand_in(call).add(Obj({**members, "inputSchema": schema}, value.site), call.site):
        tool.draft.is_approximate |= not is_json_schema
    return True
