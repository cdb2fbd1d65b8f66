import { FastMCP } from "fastmcp";
import { shapes } from "./schemas.js";
import { z } from "./zod.js";

const execute = async () => "done";
const server = new FastMCP({ name: "library", version: "1.0.0" });
const { effects, ...convertible } = shapes;
Object.entries(convertible).forEach(([name, shape]) => {
  server.addTool({ name: `try_${name}`, description: `Try ${name}.`, parameters: z.object(shape), execute });
});
server.addTools([{ name: "bare", description: "Takes nothing.", execute }]);
server.addTool({
  name: "find_book",
  description: "Find a book.\n\nArgs:\n  title: The title.\n  year: When it came out.",
  parameters: z.object({ title: z.string(), year: z.number() }),
  execute,
});
server.start({ transportType: "stdio" });
