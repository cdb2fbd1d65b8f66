// One parameter for each way of writing a schema. Each server puts its own zod behind "./zod.js".
import { z } from "./zod.js";

enum Shelf {
  Fiction = "fiction",
  Maps = "maps",
}
enum Floor {
  Ground,
  First,
}

export const isbn = z.string().min(10).max(13).describe("The book's ISBN");
const address = z.object({ street: z.string(), city: z.string().optional() });
const member = z.object({ id: z.number().int().positive(), name: z.string().describe("Full name"), address });

export const shapes = {
  strings: {
    isbn,
    code: z.string().regex(/^[A-Z]{2}\/\d+$/).describe("Shelf mark"),
    site: z.string().url().optional(),
    word: z.string().trim().nonempty().length(4),
  },
  numbers: {
    copies: z.number().int().min(1).max(50).default(1).describe("How many"),
    fine: z.number().nonnegative().lt(99.5).multipleOf(0.5).optional(),
    page: z.coerce.number().describe("Page").optional(),
    size: z.number().max(10 * 1024).describe("Bytes").default(-1),
  },
  choices: {
    shelf: z.nativeEnum(Shelf),
    floor: z.nativeEnum(Floor).optional(),
    order: z.enum(["title", "year"]).default("title"),
    kind: z.literal("book"),
    side: z.union([z.literal("left"), z.literal("right")]),
    key: z.union([z.string(), z.number()]).describe("A title or a number"),
    either: z.string().min(2).or(z.array(z.string())),
    note: z.string().nullable(),
    due: z.string().min(8).nullish().describe("Due date"),
    loan: z.discriminatedUnion("type", [
      z.object({ type: z.literal("short"), hours: z.number() }),
      z.object({ type: z.literal("long"), weeks: z.number() }),
    ]),
  },
  containers: {
    tags: z.array(z.string().describe("A tag")).min(1).max(5).describe("Tags"),
    gaps: z.string().optional().array(),
    anything: z.array(z.any()),
    extra: z.record(z.string(), z.unknown()).optional(),
    counts: z.record(z.string(), z.number()),
    corner: z.tuple([z.number(), z.number()]),
    free: z.any().describe("Anything"),
  },
  objects: {
    whole: member.describe("A member"),
    longer: member.extend({ name: z.string().min(1), card: z.boolean() }),
    joined: address.merge(z.object({ zip: z.string() }).strict()),
    picked: member.pick({ name: true, id: true }),
    omitted: member.omit({ address: true }).partial(),
    filled: address.required(),
    open: z.object({ a: z.null() }).passthrough(),
    typed: z.object({}).catchall(z.string()),
    field: member.keyof(),
    borrowed: member.shape.name,
  },
  reuse: { from: isbn, to: isbn, perhaps: isbn.optional(), home: address, work: address.describe("Work") },
  effects: {
    even: z.number().refine((value) => value % 2 === 0).describe("An even number"),
    checked: z.string().optional().refine((value) => !value || value.length > 1),
    parsed: z.string().describe("A list with commas").transform((value) => value.split(",")),
    cleaned: z.preprocess((value) => value, z.string().optional()),
    fixed: z.array(z.string()).readonly(),
    branded: z.string().brand("Card"),
    rescued: z.number().catch(0),
  },
};
