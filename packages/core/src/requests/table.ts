// The table of requests, and finding a row in it.
import { KEYWORD_ATTRIBUTES } from "./attributes.ts";
import { OTHER_REQUESTS } from "./others.ts";
import type { Request } from "./request.ts";
import { STRING_ATTRIBUTES } from "./string-attributes.ts";

/** Everything that a module can ask for besides its instructions, with who honours it. */
export const REQUESTS: readonly Request[] = [...KEYWORD_ATTRIBUTES, ...STRING_ATTRIBUTES, ...OTHER_REQUESTS];

const BY_NAME = new Map(REQUESTS.map((request) => [request.name, request]));
const FAMILIES = REQUESTS.filter(({ name }) => name.includes("*")).map((row) => ({
  prefix: row.name.split("*")[0],
  row,
}));

/** The row of a name as the IR spells it; `undefined` if it means nothing to LLVM either. */
export function findRequest(name: string): Request | undefined {
  return BY_NAME.get(name) ?? FAMILIES.find(({ prefix }) => name.startsWith(prefix))?.row;
}

/** @internal Whether a request with this value asks for anything. */
export function isActive(request: Request, value: unknown): boolean {
  return value !== undefined && !request.neutralValues?.includes(String(value));
}
