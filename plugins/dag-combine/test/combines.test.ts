import { dagMemory, types } from "@ordo/core";
import { describe, expect, test } from "vitest";
import { arithmeticOf, combine, emptyBlock, evaluate, finish } from "./machine.ts";

const { i8, i16, i32 } = types;
const LANES = types.vector(i32, 4);

/** Combines a block whose results `make` builds, and gives the results. */
function combined(make) {
  const dag = emptyBlock();
  const register = (number, type = i32) => dag.numbered("register", type, number);
  const address = (offset) => dag.offset(register(0, dag.pointerType), offset);
  const load = (type, offset = 0, changes = {}, chain = dag.entry) =>
    dag.load(chain, address(offset), dagMemory(type, changes));
  combine(finish(dag, [make({ dag, register, address, load })].flat()));
  return { dag, results: dag.root.operands.slice(1) };
}

function describeLoad({ kind, memory, operands }) {
  return kind !== "load"
    ? kind
    : `${memory.extension} ${memory.type} at ${operands[1].kind === "add" ? operands[1].operand(1).small : 0}`;
}

describe("loads", () => {
  const loadOf = (make) => describeLoad(combined(make).results[0]);

  test("read only the field that is used", () => {
    expect(loadOf(({ dag, load }) => dag.binary("and", dag.binary("lshr", load(i32), 16), 255))).toBe("zext i8 at 2");
    expect(loadOf(({ dag, load }) => dag.binary("ashr", dag.binary("shl", load(i32), 16), 24))).toBe("sext i8 at 1");
  });

  test("stay whole when they are volatile, or the field is not of whole bytes", () => {
    expect(loadOf(({ dag, load }) => dag.binary("and", load(i32, 0, { isVolatile: true }), 255))).toBe("and");
    expect(loadOf(({ dag, load }) => dag.binary("and", dag.binary("lshr", load(i32), 4), 255))).toBe("and");
  });

  test("give what was just stored", () => {
    const { results } = combined(({ dag, register, address, load }) =>
      load(i32, 0, {}, dag.store(dag.entry, address(0), register(1), dagMemory(i32, {}))),
    );
    expect(results[0].kind).toBe("register");
  });

  const joinBytes = (offsets, chainOf = () => undefined) =>
    combined((block) => {
      const { dag, load } = block;
      const bytes = offsets.map((offset, i) =>
        dag.binary("shl", dag.cast("zext", load(i8, offset, {}, chainOf(block, i)), i32), 8 * i),
      );
      return bytes.reduce((low, high) => dag.binary("or", high, low));
    }).results[0];

  test("of neighbouring bytes are one, swapped if need be", () => {
    expect(describeLoad(joinBytes([4, 5, 6, 7]))).toMatch(/i32 at 4/);
    expect(joinBytes([7, 6, 5, 4]).kind).toBe("bswap");
  });

  test("stay apart across a gap or a store", () => {
    expect(joinBytes([4, 6]).kind).toBe("or");
    const afterStore = ({ dag, register }, i) =>
      i === 0 ? dag.entry : dag.store(dag.entry, register(1, dag.pointerType), register(2), dagMemory(i32, {}));
    expect(joinBytes([4, 5], afterStore).kind).toBe("or");
  });
});

test("shifts and masks that reverse the bytes are a byte swap", () => {
  const { dag } = combined(({ dag, register }) => {
    const bytes = [0, 1, 2, 3].map((i) =>
      dag.binary("shl", dag.binary("and", dag.binary("lshr", register(1), 8 * i), 255), 24 - 8 * i),
    );
    return bytes.reduce((all, byte) => dag.binary("or", all, byte));
  });
  expect(arithmeticOf(dag)).toEqual(["bswap"]);
});

test("work on bits that a truncation drops goes", () => {
  const { dag } = combined(({ dag, register }) =>
    dag.cast(
      "trunc",
      dag.binary("add", dag.binary("or", register(1), 0x10000), dag.binary("shl", register(2), 16)),
      i16,
    ),
  );
  expect(arithmeticOf(dag)).toEqual([]);
});

test("a quotient and its remainder share a division, unless their signs differ", () => {
  const divisions = (kinds) =>
    arithmeticOf(combined(({ dag, register }) => kinds.map((kind) => dag.binary(kind, register(1), register(2)))).dag);
  expect(divisions(["udiv", "urem"])).toEqual(["udivrem"]);
  expect(divisions(["udiv", "srem"])).toEqual(["udiv", "srem"]);
});

test("a lane is followed through insertions and shuffles", () => {
  const { results } = combined(({ dag, register }) => {
    const inserted = dag.node("insertelement", LANES, register(1, LANES), register(2), dag.int(i32, 1));
    const reversed = dag.shuffle(inserted, dag.undef(LANES), [3, 2, 1, 0]);
    return [
      dag.extractElement(reversed, 2),
      dag.extractElement(reversed, 0),
      dag.shuffle(reversed, dag.undef(LANES), [3, 2, 1, 0]),
    ];
  });
  expect([results[0].immediate, results[1].operand(1).small, results[2].kind]).toEqual([2, 3, "insertelement"]);
});

test("a chain of 20,000 widened limbs takes under two visits a node", () => {
  const dag = emptyBlock(32);
  const wide = (number) => dag.cast("zext", dag.numbered("register", i32, number), types.i64);
  let carry = dag.int(types.i64, 0);
  const limbs = Array.from({ length: 20_000 }, (_, i) => {
    const sum = dag.binary("add", dag.binary("add", wide(2 * i), wide(2 * i + 1)), carry);
    carry = dag.binary("lshr", sum, 32);
    return dag.cast("trunc", sum, i32);
  });
  const { nodes, visits } = combine(finish(dag, limbs));
  expect(new Set(arithmeticOf(dag))).toEqual(new Set(["addcarry"]));
  expect(visits).toBeLessThan(2 * nodes);
});

describe("a test for a multiple", () => {
  const testOf = (kind, divisor, predicate, type = i8) =>
    combined(({ dag, register }) => dag.icmp(predicate, dag.binary(kind, register(0, type), divisor), 0)).dag;

  test.each(["urem", "srem"])("by %s is right for every byte and every divisor", (kind) => {
    const read = (byte) => (kind === "srem" ? BigInt.asIntN(8, BigInt(byte)) : BigInt(byte));
    const bytes = Array.from({ length: 256 }, (_, byte) => byte);
    for (const divisor of bytes.slice(1, -1)) {
      const isEqual = divisor % 3 > 0;
      const dag = testOf(kind, divisor, isEqual ? "eq" : "ne");
      expect(bytes.map((byte) => evaluate(dag, [BigInt(byte)])[0] === 1n)).toEqual(
        bytes.map((byte) => (read(byte) % read(divisor) === 0n) === isEqual),
      );
    }
  });

  test("does not divide", () => {
    expect(arithmeticOf(testOf("urem", 7, "eq", i32))).toEqual(["mul", "icmp"]);
    expect(arithmeticOf(testOf("srem", 100, "ne", i32))).toEqual(["mul", "add", "fshr", "icmp"]);
  });

  test.each(["urem", "udiv"])("is left alone where the %s is wanted too", (wanted) => {
    const { dag } = combined(({ dag, register }) => [
      dag.icmp("eq", dag.binary("urem", register(0), 10), 0),
      dag.binary(wanted, register(0), 10),
    ]);
    expect(arithmeticOf(dag)).toContain("urem");
  });
});
