import { types } from "@ordo/core";
import { expect, test } from "vitest";
import { costsFor } from "../src/description/costs.ts";
import { Features } from "../src/description/features.ts";

const [wide, narrow] = [costsFor(64, new Features()), costsFor(32, new Features())];
const lanes = (length, element) => types.vector(element, length);

test("an address has a base, a scaled index and 32 bits of offset", () => {
  const mode = { hasGlobal: false, hasBase: true, scale: 8, offset: -(2 ** 31) };
  expect(wide.isLegalAddress(mode)).toBe(true);
  expect(wide.isLegalAddress({ ...mode, offset: 2 ** 31 })).toBe(false);
  expect(wide.isLegalAddress({ ...mode, scale: 16 })).toBe(false);
  expect([true, false].map((hasBase) => wide.isLegalAddress({ ...mode, scale: 9, hasBase }))).toEqual([false, true]);
});

test("only i386 can index a global in position-independent code", () => {
  const mode = { hasGlobal: true, hasBase: false, scale: 4, offset: 0 };
  expect([wide, narrow].map((costs) => costs.isLegalAddress(mode))).toEqual([false, true]);
});

test("a value costs as many registers as it fills", () => {
  expect([wide, narrow].map((costs) => costs.operationCost("add", types.i64))).toEqual([1, 2]);
  expect([4, 16].map((length) => wide.operationCost("add", lanes(length, types.i32)))).toEqual([1, 4]);
});

test("what SSE2 lacks costs more as a vector than as scalars", () => {
  expect(wide.operationCost("sdiv", lanes(4, types.i32))).toBeGreaterThan(4 * wide.operationCost("sdiv", types.i32));
  const converted = wide.operationCost("sitofp", lanes(2, types.double), lanes(2, types.i64));
  expect(converted).toBeGreaterThan(2 * wide.operationCost("sitofp", types.double, types.i64));
});
