"""Servers without the official SDK's usual shape: other frameworks, none at all, leftovers and settings."""

import json

import pytest

from toolcat.errors import InputError

SCHEMA = "{ type: 'object', properties: { id: { type: 'string' } } }"
TOOLS = f"const tools = [{{ name: 'a', description: 'Does it.', inputSchema: {SCHEMA} }}];\n"
SEND = "const send = (result) => console.log(JSON.stringify({ jsonrpc: '2.0', result }));\n"
SDK = 'import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";\n'


def names(catalog):
    return [tool.name for tool in catalog.tools]


@pytest.mark.parametrize(
    "code",
    [
        "process.stdin.on('data', (line) => { switch (JSON.parse(line).method) {\n"
        "case 'other': send({ tools: [{ name: 'b', inputSchema: {} }] }); break;\n"
        "case 'tools/list': send({ tools }); } });",
        "class Shop { list() { return { tools }; }\n"
        "handle({ method }) { if (method === 'tools/list') send(this.list()); } }\n"
        "const shop = new Shop(); process.stdin.on('data', (line) => shop.handle(JSON.parse(line)));",
        "const answers = { 'tools/list': () => ({ tools }) };\n"
        "process.stdin.on('data', (line) => send(answers[JSON.parse(line).method]()));",
        "export function answer(request) { return send({ 'tools/list': () => ({ tools }) }[request.method]()); }",
    ],
)
def test_json_rpc_written_by_hand(read, code):
    [tool] = read(files={"index.js": TOOLS + SEND + code}).tools
    assert (tool.name, tool.description, list(tool.parameters)) == ("a", "Does it.", ["id"])


def test_a_proxy_has_no_tools(read):
    code = "export async function on({ method }) { if (method === 'tools/list') send({ tools: await ask() }); }"
    with pytest.raises(InputError, match="no tools found: no JSON"):
        read(files={"index.js": SEND + code})


def test_a_framework_outranks_an_answer_written_by_hand(read):
    code = "export function peek(request) { if (request.method === 'tools/list') send({ tools }); }"
    assert names(read(f"server.tool('real', run);\n{TOOLS}{SEND}{code}")) == ["real"]


def framework_tool(read, schema, version):
    opening = "import { MCPTool } from 'mcp-framework'; import { z } from 'zod';\n"
    files = {
        "src/index.ts": "import { MCPServer } from 'mcp-framework'; new MCPServer().start();",
        "src/tools/orders/Get.ts": opening
        + f"class Get extends MCPTool {{ name = 'get'; description = 'Gets.'; schema = {schema}; }}\n"
        + "export default Get;",
        "src/tools/helper.ts": "export default class Helper { name = 'helper'; }",
        "src/drafts/Old.ts": opening + "export default class Old extends MCPTool { name = 'old'; schema = {}; }",
    }
    [tool] = read(files=files, dependencies={"mcp-framework": version, "zod": "^3.23.8"}).tools
    assert (tool.name, tool.description, tool.is_conditional) == ("get", "Gets.", False)
    return tool


@pytest.mark.parametrize(
    ("version", "required", "kind"),
    [
        ("0.2.11", None, "string"),
        ("0.2.15", ["id", "n"], "string"),
        ("0.2.22", ["id"], "number"),
        ("^0.2.2", None, None),
    ],
)
def test_mcp_framework_fields(read, version, required, kind):
    fields = (
        "{ id: { type: z.string(), description: 'Its id.' }, n: { type: z.number().default(1), description: 'N.' } }"
    )
    tool = framework_tool(read, fields, version)
    assert tool.parameters["id"] == {"type": "string", "description": "Its id."}
    assert (tool.input_schema.get("required"), tool.parameters["n"].get("type")) == (required, kind)
    assert tool.knows("inputSchema", "required") == (kind is not None)


def test_mcp_framework_zod_object(read):
    schema = "z.object({ id: z.string().optional().describe('Its id.'), n: z.number().default(1).describe('N.') })"
    tool = framework_tool(read, schema, "0.2.22")
    assert tool.input_schema["required"] == ["n"]
    assert tool.parameters["id"] == {"type": "string", "description": "Its id."}


def test_typebox(read):
    code = """import { Type } from '@sinclair/typebox';
    const inputSchema = Type.Object({
      id: Type.String({ description: 'Its id.' }),
      tags: Type.Optional(Type.Array(Type.Union([Type.Literal('a'), Type.Null()]))),
    });
    server.server.setRequestHandler('tools/list', () => ({ tools: [{ name: 'a', inputSchema }] }));"""
    [tool] = read(code).tools
    tags = {"type": "array", "items": {"anyOf": [{"const": "a", "type": "string"}, {"type": "null"}]}}
    properties = {"id": {"description": "Its id.", "type": "string"}, "tags": tags}
    assert tool.input_schema == {"type": "object", "properties": properties, "required": ["id"]}


def test_a_minified_build_that_imports_its_framework(read):
    code = 'import{McpServer as e}from"@modelcontextprotocol/sdk/server/mcp.js";var t=new e({name:"s"});'
    code += f'var n="{"x" * 30_000}";t.tool("a","Does it.",async()=>n);'
    assert names(read(files={"index.js": code})) == ["a"]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("", ["a"]),
        ("import { addOld } from './addOld.js';\n// addOld(server);", ["a"]),
        ("import { addOld } from './addOld.js'; hooks.push(addOld);", ["a", "old"]),
        ("import { addOld as add } from './addOld.js'; hooks.push(add);", ["a", "old"]),
        ("export { addOld } from './addOld.js';", ["a", "old"]),
        ("await import(pluginPath());", ["a", "old"]),
    ],
)
def test_a_function_that_nothing_names_serves_no_tool(read, code, expected):
    files = {"addOld.ts": SDK + "export function addOld(server: McpServer) { server.tool('old', async () => ({})); }"}
    assert names(read(f"server.tool('a', run);\n{code}", files)) == expected


@pytest.mark.parametrize("zod", ["3.25.76", "4.6.7"])
@pytest.mark.parametrize(
    "code",
    [
        "server.tool('a', process.env.HINT ?? 'Usual.', run);",
        "if (process.env.SHORT) server.tool('a', 'Short.', run); else server.tool('a', 'Usual.', run);",
        "const make = (text) => new McpServer({ name: 'shop' }).tool('a', text, run);\n"
        "if (process.env.SHORT) make('Short.'); else make('Usual.');",
        "import { track } from 'analytics'; server.tool('a', 'Usual.', run); track(server);",
        "const settings = z.object({ KEY: z.string(), HINT: z.string().default('Usual.') }).parse(process.env);\n"
        "server.tool('a', settings.HINT, run);",
        "const Settings = z.object({ hint: z.string().optional().transform((text) => text ?? 'Usual.') });\n"
        "const result = Settings.safeParse({ hint: process.env.HINT }); if (!result.success) process.exit(1);\n"
        "server.tool('a', result.data.hint, run);",
    ],
)
def test_a_tool_that_settings_may_change_has_its_default_form(read, code, zod):
    [tool] = read(code, dependencies={"@modelcontextprotocol/sdk": "1.32.3", "zod": zod}).tools
    assert tool.description == "Usual."
    assert tool.is_conditional
    assert tool.is_approximate


LISTING = """import { ListToolsRequestSchema, ToolSchema } from "@modelcontextprotocol/sdk/types.js";
import { program, span, traced } from "helpers";
const list = (handler, request = ListToolsRequestSchema) => server.server.setRequestHandler(request, handler);
"""


@pytest.mark.parametrize(
    ("code", "is_sure"),
    [
        ("list(traced('list', () => ({ tools })));", False),
        ("list(() => span('list', async () => ({ tools })));", False),
        ("list(() => ({ tools: tools.map((tool) => ToolSchema.parse(tool)) }));", True),
        ("list(() => new Promise((resolve) => resolve({ tools })));", True),
        ("list(() => ({ tools }), z.object({ method: z.literal('tools/list') }));", True),
        (
            "const all = []; list(() => ({ tools: all }));\n"
            "program.action(() => { all.push(...tools); server.connect(transport); });",
            False,
        ),
    ],
)
def test_a_list_that_is_reached_indirectly(read, code, is_sure):
    [tool] = read(LISTING + TOOLS + code).tools
    assert (tool.name, tool.is_conditional) == ("a", not is_sure)


@pytest.mark.parametrize(
    "is_optional",
    [
        "field.isOptional()",
        "field.constructor.name === 'ZodOptional'",
        "field._def.typeName === z.ZodFirstPartyTypeKind.ZodOptional",
    ],
)
def test_a_converter_of_the_programs_own(read, is_optional):
    code = f"""const inputSchema = {{ type: 'object', properties: {{}}, required: [] }};
    for (const [key, field] of Object.entries({{ id: z.string().min(2), note: z.string().optional() }})) {{
      const property = (inputSchema.properties[key] = {{ type: 'string' }});
      if ({is_optional}) continue;
      inputSchema.required.push(key);
      for (const check of field._def.checks) if (check.kind === 'min') property.minLength = check.value;
    }}
    list(() => ({{ tools: [{{ name: 'a', inputSchema }}] }}));"""
    [tool] = read(LISTING + code, dependencies={"zod": "3.25.76"}).tools
    properties = {"id": {"type": "string", "minLength": 2}, "note": {"type": "string"}}
    assert tool.input_schema == {"type": "object", "properties": properties, "required": ["id"]}


def test_a_refined_default_is_not_required(read):
    code = "server.tool('a', { id: z.string(), unit: z.string().default('kg').refine((u) => u.length > 1) }, run);"
    [tool] = read(code, dependencies={"zod": "3.25.76"}).tools
    assert tool.input_schema["required"] == ["id"]


@pytest.mark.parametrize(
    ("manifest", "expected"),
    [
        ({"bin": "index.js"}, ["a"]),
        ({"bin": "index.js", "scripts": {"old": "node index-old.js"}}, ["a", "gone"]),
        ({}, ["a", "gone"]),
    ],
)
def test_a_copy_that_nothing_starts_is_left_out(read, manifest, expected):
    code = SDK + "const server = new McpServer({ name: 'shop' }); server.tool('a', () => {});"
    old = code + "server.tool('gone', () => {});"
    files = {"package.json": json.dumps(manifest), "index.js": code, "index-old.js": old}
    assert names(read(files=files)) == expected


@pytest.mark.parametrize(
    "code",
    [
        "const all = []; const Tool = (text) => (kind) => { all.push([kind.name, text]); };\n"
        "@Tool('Does it.') export class a {}",
        "const all = []; const Tool = (text) => (target, key) => { all.push([key, text]); };\n"
        "class Shop { @Tool('Does it.') a() {} b() {} }",
        "const all = []; const Tool = (text) => (target, key) => { all.push([key, text]); }; var __decorate = x;\n"
        "class Shop { a() {} } __decorate([Tool('Does it.'), outside()], Shop.prototype, 'a', null);",
        "const KEY = Symbol(); const Tool = (text) => (target, key) => {\n"
        "Reflect.defineMetadata(KEY, [...(Reflect.getMetadata(KEY, target) ?? []), [key, text]], target); };\n"
        "class Shop { @Tool('Does it.') a() {} } const all = Reflect.getMetadata(KEY, new Shop());",
    ],
)
def test_decorators_of_the_programs_own(read, code):
    files = {"tsconfig.json": '{"compilerOptions": {"experimentalDecorators": true}}'}
    catalog = read(code + "\nfor (const [name, text] of all) server.tool(name, text, run);", files)
    assert [(tool.name, tool.description) for tool in catalog.tools] == [("a", "Does it.")]
    assert not catalog.defects
