import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { isbn, shapes } from "./schemas.js";
import { z } from "./zod.js";

const reply = async () => ({ content: [] });

abstract class LibraryTool {
  static prefix = "library";
  abstract readonly verb: string;
  constructor(protected readonly noun: string) {}
  get name() {
    return [LibraryTool.prefix, this.verb, this.noun].join("_");
  }
  register(server: McpServer) {
    const description = `${this.verb[0].toUpperCase()}${this.verb.slice(1)} one ${this.noun}.`;
    server.registerTool(this.name, { description, inputSchema: { isbn } }, reply);
  }
}

class Lend extends LibraryTool {
  readonly verb = "lend";
}

async function main() {
  const server = new McpServer({ name: "library", version: "1.0.0" });
  for (const [name, shape] of Object.entries(shapes)) {
    server.registerTool(`try_${name}`, { title: name, description: `Try ${name}.`, inputSchema: shape }, reply);
  }
  server.tool("bare", reply);
  server.tool("described", "Has only a description — and a dash.", reply);
  server.tool("shaped", { isbn }, reply);
  server.tool("empty", "Has an empty shape.", {}, reply);
  server.tool("hinted", "Has only hints.", { readOnlyHint: true }, reply);
  server.tool("full", "Has " + "everything.", { isbn }, { readOnlyHint: true }, reply);
  server.tool(
    "find_book",
    `Find a book in the catalogue.

Args:
    title: The title, or "part" of it.
    limit: How many books to return.`,
    {
      title: z.string(), // matched loosely
      limit: z
        .number()
        .optional(),
    },
    reply,
  );
  ["book", "map"].map((noun) => new Lend(noun)).forEach((tool) => tool.register(server));
  server.prompt("greeting", "Not a tool.", async () => ({ messages: [] }));
  await server.connect(new StdioServerTransport());
}

main().catch(() => process.exit(1));
