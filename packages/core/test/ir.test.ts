import {
  AttributeSet,
  Builder,
  constants,
  DataLayout,
  decomposeGep,
  defineAnalysis,
  dominators,
  MemoryEffect,
  Module,
  nameFromBytes,
  nameToBytes,
  types,
  verifyModule,
} from "@ordo/core";
import fc from "fast-check";
import { describe, expect, test } from "vitest";

function start() {
  const module = new Module();
  const fn = module.addFunction("f", types.function(types.i32, [types.i32, types.i64]));
  return { module, fn, builder: new Builder(fn.addBlock("entry")), x: fn.arguments[0], wide: fn.arguments[1] };
}

describe("the builder", () => {
  test.each([
    [({ builder, x, wide }) => builder.add(x, wide), /must have one type, but are i32 and i64/],
    [({ builder, x }) => builder.load(types.i32, x), /load needs a pointer/],
    [({ builder, fn, x }) => builder.call(fn, [x]), /@f takes 2 arguments, but is given 1/],
    [({ builder, wide }) => builder.ret(wide), /@f returns i32, but this returns i64/],
    [({ builder, x }) => builder.cast("zext", x, types.i8), /zext cannot convert i32 to i8/],
    [({ builder, x }) => builder.add(x, start().x), /belongs to @f/],
    [({ builder }) => builder.store(undefined, constants.null), /must be a value of the IR/],
    [({ builder, x }) => builder.add(x, 1.5), /not an exact integer/],
  ])("throws at misuse and leaves nothing behind (%#)", (misuse, message) => {
    const parts = start();
    expect(() => misuse(parts)).toThrow(message);
    expect(parts.fn.entry.first).toBeNull();
    expect(parts.x.hasUses).toBe(false);
  });

  test("refuses to add to a finished block", () => {
    const { builder, x } = start();
    builder.ret(x);
    expect(() => builder.add(x, 1)).toThrow(/%entry already ends in ret/);
  });
});

test("uses follow replacement and erasure, and iteration survives both", () => {
  const { module, fn, builder, x } = start();
  const [a, b] = [builder.add(x, 0), builder.add(x, 0)];
  const product = builder.mul(a, b);
  builder.ret(product);
  const visited = [];
  for (const instruction of fn.instructions) {
    visited.push(instruction.kind);
    if (instruction === a) for (const each of [a, b]) each.replaceWith(x);
  }
  expect(visited).toEqual(["add", "mul", "ret"]);
  expect(x.users).toEqual([product, product]);
  expect(verifyModule(module)).toBeUndefined();
});

test("an analysis lasts until what it depends on changes", () => {
  const { fn, builder, x } = start();
  const ret = builder.ret(x);
  const [ofCode, ofEdges] = ["instructions", "control-flow"].map((dependsOn) =>
    defineAnalysis({ name: "new", dependsOn, compute: () => ({}) }),
  );
  const [code, edges] = [fn.analysis(ofCode), fn.analysis(ofEdges)];
  expect(fn.analysis(ofCode)).toBe(code);
  ret.setOperand(0, constants.int(types.i32, 1));
  expect(fn.analysis(ofCode)).not.toBe(code);
  expect(fn.analysis(ofEdges)).toBe(edges);
  fn.addBlock();
  expect(fn.analysis(ofEdges)).not.toBe(edges);
});

test("a block dominates exactly those that cannot be reached without it", () => {
  const graphs = fc.array(fc.array(fc.integer({ min: 1, max: 11 }), { maxLength: 3 }), {
    minLength: 12,
    maxLength: 12,
  });
  const property = fc.property(graphs, (edges) => {
    const { fn } = start();
    const blocks = edges.map((_, i) => (i === 0 ? fn.entry : fn.addBlock()));
    for (const [i, block] of blocks.entries())
      new Builder(block).indirectBr(
        constants.null,
        edges[i].map((to) => blocks[to]),
      );
    for (const avoided of blocks) {
      const reached = new Set(avoided === fn.entry ? [] : [fn.entry]);
      for (const block of reached) for (const next of block.successors) if (next !== avoided) reached.add(next);
      expect(blocks.map((block) => fn.analysis(dominators).dominates(avoided, block))).toEqual(
        blocks.map((block) => !reached.has(block)),
      );
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("integers are interned by value, whether given as numbers or bigints", () => {
  const property = fc.property(fc.integer({ min: 1, max: 130 }), fc.maxSafeInteger(), (bits, number) => {
    const constant = constants.int(types.int(bits), number);
    expect(constant).toBe(constants.int(types.int(bits), BigInt(number)));
    expect(constant.value).toBe(BigInt.asUintN(bits, BigInt(number)));
    expect(constant.small).toBe(Number(BigInt.asIntN(bits, BigInt(number))));
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("any bytes survive as a name", () => {
  fc.assert(
    fc.property(fc.uint8Array(), (bytes) => void expect(nameToBytes(nameFromBytes(bytes))).toEqual(bytes)),
    { seed: 1 },
  );
});

test("memory effects are spelled and read back", () => {
  for (let effects = 0; effects <= MemoryEffect.Any; effects++)
    expect(AttributeSet.empty.withMemoryEffects(effects).memoryEffects).toBe(effects);
  expect(new AttributeSet(["readonly", "argmemonly"]).memoryEffects).toBe(MemoryEffect.ReadArguments);
});

test("i386 lays a struct out as gcc does", () => {
  const layout = new DataLayout("e-p:32:32-i128:128-f64:32:64-f80:32-n8:16:32-S128");
  const struct = types.struct([types.i8, types.double, types.x86_fp80, types.ptr]);
  expect([layout.fieldOffsets(struct), layout.sizeOf(struct)]).toEqual([[0, 4, 12, 24], 28]);
});

test("a join with hundreds of edges keeps track of each while they come and go", () => {
  const edit = fc.tuple(fc.constantFrom("add", "remove", "remove", "rename"), fc.nat(), fc.nat());
  fc.assert(
    fc.property(fc.integer({ min: 60, max: 140 }), fc.array(edit, { minLength: 300 }), (count, edits) => {
      const { fn } = start();
      const join = fn.addBlock("join");
      const phi = new Builder(join).phi(types.i32);
      const sources = Array.from({ length: 100 }, () => fn.addBlock());
      const edges = new Map(sources.map((source) => [source, 0]));
      const add = (source) => {
        phi.addIncoming(constants.int(types.i32, source.id), source);
        edges.set(source, edges.get(source) + 1);
      };
      for (let i = 0; i < count; i++) add(sources[i % sources.length]);
      for (const [action, a, b] of edits) {
        const [source, other] = [sources[a % sources.length], sources[b % sources.length]];
        if (action === "add") add(source);
        else if (action === "remove") {
          join.removePhiEntries(source);
          edges.set(source, Math.max(0, edges.get(source) - 1));
        } else if (source !== other) {
          join.renamePhiEntries(source, other);
          edges.set(other, edges.get(other) + edges.get(source)).set(source, 0);
          phi.incomingBlocks.forEach((block, i) => {
            phi.setOperand(i, constants.int(types.i32, block.id));
          });
        }
        expect(phi.incomingBlocks.filter((block) => block === source)).toHaveLength(edges.get(source));
        if (edges.get(other) > 0) expect(phi.incomingFor(other).small).toBe(other.id);
        else expect(() => phi.incomingFor(other)).toThrow(/no value/);
      }
    }),
    { seed: 1, numRuns: 10 },
  );
});

test("a call and an address follow their operands", () => {
  const { module, builder, x, wide } = start();
  const trap = module.addFunction("llvm.trap", types.function(types.void, []));
  const call = builder.call(module.addFunction("g", types.function(types.void, [])), []);
  call.callee.replaceAllUsesWith(trap);
  expect([call.callee, call.intrinsic, call.clone().intrinsic]).toEqual([trap, "trap", "trap"]);

  const gep = builder.gep(types.i64, builder.alloca(types.i64), [x]);
  expect(decomposeGep(gep, module.dataLayout).terms).toEqual([{ index: x, scale: 8 }]);
  gep.setOperand(1, constants.int(wide.type, 3));
  expect(decomposeGep(gep, module.dataLayout)).toMatchObject({ offset: 24, terms: [] });
});

test("a constant or type that is still held stays the only one, however many others are made", () => {
  const held = [constants.int(types.i64, 123_456_789), types.array(types.i8, 77), constants.poison(types.i64)];
  for (let i = 0; i < 10_000; i++) {
    if (i % 100 === 0) new Module();
    constants.int(types.i64, i);
    types.array(types.i8, 100 + i);
  }
  expect(constants.int(types.i64, 123_456_789n)).toBe(held[0]);
  expect(types.array(types.i8, 77)).toBe(held[1]);
  expect(constants.poison(types.i64)).toBe(held[2]);
});
