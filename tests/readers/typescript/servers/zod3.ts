import { zodToJsonSchema } from "zod-to-json-schema";

export { z } from "zod/v3";

export const conversions = {
  plain: (schema) => zodToJsonSchema(schema),
  inline: (schema) => zodToJsonSchema(schema, { $refStrategy: "none", rejectedAdditionalProperties: undefined }),
  openapi: (schema) => zodToJsonSchema(schema, { target: "openApi3" }),
  named: (schema) => zodToJsonSchema(schema, "Input").definitions.Input,
};
