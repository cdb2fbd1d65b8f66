import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { shapes } from "./schemas.js";
import { conversions, z } from "./zod.js";

const renew = {
  name: "renew_loan",
  description: "Renew a\u200b loan.\n\n" + "Args:\n" + "  loan: The loan's number.\n" + "  weeks: Weeks to add.",
  inputSchema: {
    type: "object",
    properties: {
      loan: { type: "string" },
      weeks: {
        type: "integer", // whole weeks only
      },
    },
    required: ["loan"],
    $defs: {
      Unused: { type: "object", properties: { reason: { type: "string" } } },
    },
  },
};

// A transform has no schema for its output.
const { effects, ...convertible } = shapes;
const converted = Object.entries(conversions).flatMap(([way, convert]) =>
  Object.entries(convertible).map(([name, shape]) => ({
    name: `${way}_${name}`,
    description: `Try ${name} in the ${way} way.`,
    inputSchema: convert(z.object(shape)),
  })),
);

const server = new Server({ name: "loans", version: "1.0.0" }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, async () => ({ tools: [renew, ...converted] }));
server.connect(new StdioServerTransport());
