import { fromJsonSchema, McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { shapes } from "./schemas.js";
import { z } from "./zod.js";

const reply = async () => ({ content: [] });
const server = new McpServer({ name: "library", version: "1.0.0" });
for (const name in shapes) {
  server.registerTool(`try_${name}`, { description: `Try ${name}.`, inputSchema: z.object(shapes[name]) }, reply);
}
server.registerTool("bare", { description: "Takes nothing." }, reply);
server.registerTool(
  "written",
  { description: "Has JSON Schema.", inputSchema: fromJsonSchema({ properties: { id: { type: "string" } } }) },
  reply,
);
server.registerTool(
  "find_book",
  { description: "Find a book.\n\nArgs:\n  title: The title.\n  year: When it came out.", inputSchema: z.object({ title: z.string(), year: z.number() }) },
  reply,
);
server.connect(new StdioServerTransport());
