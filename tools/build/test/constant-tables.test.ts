import { transformSync } from "esbuild";
import { expect, test } from "vitest";
import { tablesAsEnums } from "../constant-tables.mjs";

const compiled = (source) => transformSync(tablesAsEnums(source), { loader: "ts", minifyWhitespace: true }).code;

test("a member of a table of numbers becomes its number, and the table lists what it did", () => {
  const code = compiled(`const Flag = {
  /** One, and only one. */
  Exact: 4,
  Wide: 1 << 9,
} as const;
const result = [Flag.Exact | Flag.Wide, { ...Flag }];`);
  expect(code).not.toContain("Flag.Exact");
  expect(new Function(`${code}; return result`)()).toEqual([516, { Exact: 4, Wide: 512 }]);
});

test("any other table is left alone", () => {
  const source = "const Weight = { Usual: 1, Cold: coldWeight() } as const;";
  expect(tablesAsEnums(source)).toBe(source);
});
