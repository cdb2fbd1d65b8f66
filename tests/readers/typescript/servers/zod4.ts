import * as z from "zod";

export { z };

export const conversions = {
  plain: (schema) => z.toJSONSchema(schema),
  input: (schema) => schema.toJSONSchema({ io: "input", target: "draft-7" }),
  bare: (schema) => {
    const { $schema, ...rest } = z.toJSONSchema(schema);
    return rest;
  },
};
