"""Agent frameworks: LangChain, OpenAI Agents, Pydantic AI and the Claude Agent SDK.

They adapt a definition to each model's provider, so their tools are approximate.
"""

from __future__ import annotations

import textwrap
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from toolcat.model import Json
from toolcat.readers.python import attributes, docstrings
from toolcat.readers.python.fields import Field, alternatives, fields_of, mentions, read_field
from toolcat.readers.python.json_values import to_json
from toolcat.readers.python.machine import Call, Scope
from toolcat.readers.python.operators import members, truth
from toolcat.readers.python.rewriting import inlined, make_strict, remove_titles
from toolcat.readers.python.schemas import Schema, SchemaBuilder, unknown_schema
from toolcat.readers.python.servers import Server
from toolcat.readers.python.signatures import Parameter
from toolcat.readers.python.standard_library import documentation
from toolcat.readers.python.tools import Arguments, Tool, describe_parameters, either, function_name, new_tool
from toolcat.readers.python.type_tables import SIMPLE
from toolcat.readers.python.values import (
    ANYTHING,
    MISSING,
    Applied,
    Class,
    Foreign,
    Function,
    Instance,
    Map,
    Maybe,
    Modelled,
    Native,
    Partial,
    Text,
    Value,
    derived,
    is_named,
    sure,
)
from toolcat.readers.source.drafts import UNKNOWN

_LANGCHAIN_INJECTED = tuple(
    f"langchain.{name}"
    for name in (
        "InjectedToolArg",
        "InjectedToolCallId",
        "InjectedState",
        "InjectedStore",
        "ToolRuntime",
        "RunnableConfig",
    )
)
_SCALARS = ("builtins.str", "builtins.int", "builtins.float", "builtins.bool")
_MAX_DEPTH = 12


def _agent_tool(call: Call, name: Value, description: Value, schema: Json, function: Value = None) -> Tool:
    tool = new_tool(call, name, description, schema, function)
    tool.is_for_agents = tool.is_approximate = True
    if call.keywords.get("is_enabled", True) is not True or call.keywords.get("prepare") is not None:
        tool.record.attributes["enabled"] = ANYTHING
    return tool


def _builder(call: Call, titles_fields: bool = True) -> SchemaBuilder:
    return SchemaBuilder(call.machine, call.site.file.path, titles_fields)


def _decorator(make: Callable[[Call], Value], call: Call) -> Value:
    """Handle `@tool` and `@tool(...)` alike."""
    return make(call) if call.arguments else lambda inner: make(replace(call, arguments=[inner.first]))


def _langchain_decorator(call: Call) -> Value:
    if isinstance(call.first, str):
        call = replace(call, arguments=call.arguments[1:], keywords={**call.keywords, "name": call.first})
    return _decorator(langchain_tool, call)


def _is_langchain_injected(parameter: Parameter, described: Field) -> bool:
    is_reserved = parameter.name in ("run_manager", "callbacks") or parameter.is_variadic
    return is_reserved or mentions(described, *_LANGCHAIN_INJECTED)


def langchain_tool(call: Call) -> Tool:
    call, scope = call.named("func", "coroutine", "name", "description"), call.scope
    function, stated = either(call.get(None, "func"), call.get(None, "coroutine")), call.get(None, "args_schema")
    text = attributes.get(function, "__doc__", scope)
    documented = docstrings.Documentation(derived(textwrap.dedent(text), text) if isinstance(text, str) else text, {})
    if (is_parsed := truth(call.get(None, "parse_docstring"))) is not False:
        documented = docstrings.split_for_langchain(documentation(function, scope) if is_parsed else ANYTHING)
    arguments = Arguments(function, scope, _is_langchain_injected)
    if stated is None:
        arguments.describe_by_notes()
        schema = arguments.schema(_builder(call))
        describe_parameters(schema, documented)
    else:
        schema = _stated_schema(stated, call)
    schema = inlined(schema, call.machine)
    remove_titles(schema)
    of_model = schema.pop("description", None)
    description = either(call.get(None, "description"), either(documented.description, of_model))
    if isinstance(description, str):
        description = derived(description.strip(), description)
    tool = _agent_tool(
        call, either(call.get(None, "name"), function_name(function, scope)), description, schema, function
    )
    tool.takes_bare_notes = stated is None
    return tool


def _stated_schema(stated: Value, call: Call) -> Schema:
    schema = _builder(call).of_model(stated) if isinstance(stated, Class) else to_json(stated, call.machine)
    return schema if isinstance(schema, dict) else unknown_schema()


def _langchain_simple_tool(call: Call) -> Tool:
    """Return a `Tool`, which takes one string unless it has a schema."""
    if call.get(None, "args_schema") is not None:
        return langchain_tool(call)
    schema = {"properties": {"__arg1": {"title": "__arg1", "type": "string"}}, "required": ["__arg1"], "type": "object"}
    return _agent_tool(call, call.get(None, "name"), call.get(None, "description"), schema, call.get(None, "func"))


def langchain_tool_of_instance(instance: Instance, call: Call) -> Tool:
    """Return the tool that an object of a subclass of `BaseTool` is."""
    found = {name: sure(attributes.find(instance, name, call.scope)) for name in ("name", "description", "args_schema")}
    options = {name: value for name, value in found.items() if not isinstance(value, Foreign) or name != "args_schema"}
    runner = attributes.get(instance, "_run", call.scope)
    return langchain_tool(Call(call.scope, instance.site, [runner], options))


def _openai_tool(call: Call) -> Tool:
    function, scope = call.first, call.scope
    documented = docstrings.unsplit(None)
    if (uses_docstring := truth(call.get(None, "use_docstring_info", True))) is not False:
        text = documentation(function, scope) if uses_docstring else ANYTHING
        documented = docstrings.split_for_openai(text, call.get(None, "docstring_style"))
    arguments = Arguments(
        function, scope, lambda _, each: mentions(each, "agents.RunContextWrapper", "agents.ToolContext")
    )
    arguments.describe_by_notes()
    for key, described in arguments.fields.items():
        if key in documented.parameters or documented.is_unknown:
            described.options["description"] = documented.parameters.get(key, ANYTHING)
    name = either(call.get(None, "name_override"), function_name(function, scope))
    schema = arguments.schema(_builder(call), title=f"{name}_args")
    if (is_strict := truth(call.get(None, "strict_mode", True))) is not False:
        make_strict(schema)
        schema |= {} if is_strict else {"required": UNKNOWN}
    description = either(call.get(None, "description_override"), either(documented.description, Text()))
    return replace(_agent_tool(call, name, description, schema, function), takes_bare_notes=True)


def _openai_explicit_tool(call: Call) -> Tool:
    call = call.named("name", "description", "params_json_schema")
    schema = _stated_schema(call.get(None, "params_json_schema"), call)
    if call.get(None, "strict_json_schema", True) is True:
        make_strict(schema)
    return _agent_tool(call, call.get(None, "name"), call.get(None, "description"), schema)


def pydantic_ai_tool(call: Call) -> Tool:
    function, scope = call.get(0, "function"), call.scope
    documented = docstrings.split_for_pydantic_ai(documentation(function, scope))
    arguments = Arguments(function, scope, lambda _, each: mentions(each, "pydantic_ai.RunContext"))
    builder, types = _builder(call, titles_fields=False), [each.type for each in arguments.fields.values()]
    if len(types) == 1 and isinstance(types[0], Class) and not types[0].members:
        # A sole model's fields are the parameters.
        schema = builder.of_model(types[0])
    else:
        schema = arguments.schema(builder, additionalProperties=False)
        describe_parameters(schema, documented)
    description = either(documented.description, None) or schema.pop("description", None)
    name = either(call.get(None, "name"), function_name(function, scope))
    return _agent_tool(call, name, either(call.get(None, "description"), description), schema, function)


@dataclass(eq=False, repr=False)
class PydanticAgent(Modelled):
    """An `Agent` or a `FunctionToolset`, whose tools join the program's."""

    offer: Callable[[Tool], None]

    def attribute(self, name: str, scope: Scope) -> Value:
        if name in ("tool", "tool_plain"):
            return partial(_decorator, self.add)
        return self.add if name in ("add_function", "add_tool") else Foreign(f"pydantic_ai.Agent().{name}")

    def add(self, call: Call) -> Value:
        if isinstance(call.first, Function | Partial | Tool):
            self.offer(call.first if isinstance(call.first, Tool) else pydantic_ai_tool(call))
        return call.first


def make_pydantic_agent(offer: Callable[[Tool], None], call: Call) -> PydanticAgent:
    agent = PydanticAgent(offer)
    for member in members(call.keywords.get("tools", call.first), call.machine):
        with call.machine.in_doubt(isinstance(member, Maybe)):
            agent.add(call.passing(sure(member)))
    return agent


def _claude_decorator(call: Call) -> Value:
    call = call.named("name", "description", "input_schema", "annotations")
    return lambda inner: _claude_tool(replace(call, keywords={**call.keywords, "handler": inner.first}))


def _claude_tool(call: Call) -> Tool:
    call = call.named("name", "description", "input_schema", "handler")
    stated = call.get(None, "input_schema")
    is_literal = (
        isinstance(stated, Map) and isinstance(stated.entries.get("type"), str) and "properties" in stated.entries
    )
    if is_literal:
        schema = to_json(stated, call.machine)
    elif isinstance(stated, Map) and not stated.is_open and all(isinstance(key, str) for key in stated.entries):
        properties = {key: _claude_type(each, call.scope) for key, each in stated.entries.items()}
        schema = {"type": "object", "properties": properties, "required": list(properties)}
    else:
        schema = _claude_type(stated, call.scope) if isinstance(stated, Class) else UNKNOWN
    tool = _agent_tool(call, call.get(None, "name"), call.get(None, "description"), schema, call.get(None, "handler"))
    tool.takes_bare_notes = not is_literal
    return tool


def _claude_type(annotation: Value, scope: Scope, depth: int = 0) -> Schema:
    """Return a type's schema as the Claude Agent SDK makes it, without Pydantic."""
    described = read_field(annotation, MISSING, scope)
    options = [each for each in alternatives(described.type, described.scope) if each is not None]
    kind: Value = options[0] if options else ANYTHING
    origin: Value = kind.origin if isinstance(kind, Applied) else kind
    inner = partial(_claude_type, scope=described.scope, depth=depth + 1)
    schema = unknown_schema()
    if depth > _MAX_DEPTH:
        return schema
    if len(options) > 1:
        schema = {"anyOf": [inner(each) for each in options]}
    elif is_named(origin, *_SCALARS):
        schema = dict(SIMPLE[origin.name])
    elif is_named(origin, "builtins.list", "typing.List"):
        schema = {"type": "array"} | (
            {"items": inner(kind.arguments[0])} if kind is not origin and kind.arguments else {}
        )
    elif is_named(origin, "builtins.dict", "typing.Dict"):
        schema = {"type": "object"}
    elif is_named(origin, "typing.Literal") or isinstance(kind, Map):
        schema = {"type": "string"}
    elif isinstance(kind, Class) and kind.extends("typing.TypedDict"):
        fields = fields_of(kind)
        properties = {name: _with_note(inner(each.type), each) for name, each in fields.items()}
        required = sorted(name for name, each in fields.items() if not each.is_optional)
        schema = {"type": "object", "properties": properties} | ({"required": required} if required else {})
    return _with_note(schema, described)


def _with_note(schema: Schema, described: Field) -> Schema:
    notes = [note for note in described.notes if isinstance(note, str)]
    return schema | {"description": notes[0]} if notes else schema


def _make_claude_server(call: Call) -> Server:
    server = Server(call.named("name", "version", "tools"), call.machine.doubts)
    for member in members(server.option("tools") or call.machine.seq([]), call.machine):
        with call.machine.in_doubt(isinstance(member, Maybe)):
            tool = sure(member)
            server.register(tool if isinstance(tool, Tool) else new_tool(call, ANYTHING, ANYTHING, UNKNOWN))
    return server


SERVERS: dict[str, Callable[[Call], Server]] = {"claude_agent_sdk.create_sdk_mcp_server": _make_claude_server}
NATIVES: dict[str, Native] = {
    "langchain.tool": _langchain_decorator,
    "langchain.StructuredTool": langchain_tool,
    "langchain.StructuredTool.from_function": langchain_tool,
    "langchain.Tool": lambda call: _langchain_simple_tool(call.named("name", "func", "description")),
    "langchain.Tool.from_function": lambda call: _langchain_simple_tool(call.named("func", "name", "description")),
    "agents.function_tool": partial(_decorator, _openai_tool),
    "agents.tool": partial(_decorator, _openai_tool),
    "agents.FunctionTool": _openai_explicit_tool,
    "pydantic_ai.Tool": pydantic_ai_tool,
    "claude_agent_sdk.tool": _claude_decorator,
    "claude_agent_sdk.SdkMcpTool": _claude_tool,
}
