// Random programs for testing passes and targets. A function is a random control-flow graph, irreducible ones
// included, whose variables are phis at every join. Each edge that leads backwards burns fuel, so every run ends.
import {
  AttributeSet,
  type Block,
  Builder,
  constants,
  DataLayout,
  dominators,
  type IrFunction,
  Module,
  type PhiInstruction,
  type Type,
  types,
  type Value,
} from "@ordo/core";
import { Choices } from "./choices.ts";
import { ARRAY_BYTES, Operations } from "./operations.ts";

/** What a random program may hold. */
export interface RandomOptions {
  /** The most blocks in a function; 12 by default. */
  readonly blocks?: number;
  /** Whether odd and very wide integers and vectors occur too. */
  readonly hasUnusualTypes?: boolean;
}

const FUEL = 24;
const USUAL_TYPES = [types.i8, types.i16, types.i32, types.i64];

function unusualType(choices: Choices): Type {
  if (choices.oneIn(2)) return types.int(choices.pick([1, 5, 24, 33, 48, 65, 96, 128, 128, 200]));
  const element = choices.pick(USUAL_TYPES);
  return types.vector(element, choices.pick([128 / element.bits, 128 / element.bits, 2, 3, 4, 7, 8]));
}

/** For each block, the blocks that it may go to. The next block is always among them, so that all are reachable. */
function randomEdges(choices: Choices, count: number): number[][] {
  return Array.from({ length: count }, (_, from) => {
    if (from === count - 1) return [];
    const forward = (): number => from + 1 + choices.below(Math.min(3, count - from - 1));
    if (from > 0 && choices.oneIn(3)) return [from - choices.below(Math.min(from, 5)), from + 1];
    if (choices.oneIn(8)) return [forward(), from + 1, forward(), forward()];
    return choices.oneIn(4)
      ? [from + 1]
      : choices.pick([
          [from + 1, forward()],
          [forward(), from + 1],
        ]);
  });
}

class FunctionWriter {
  private readonly choices: Choices;
  private readonly fn: IrFunction;
  private readonly palette: readonly Type[];
  private readonly callees: readonly Value[];
  /** The fuel comes first. */
  private readonly variableTypes: readonly Type[];
  private readonly atEnd = new Map<Block, { variables: Value[]; available: Value[] }>();
  private readonly arrays: Value[];

  constructor(choices: Choices, fn: IrFunction, palette: readonly Type[], callees: readonly Value[]) {
    this.choices = choices;
    this.fn = fn;
    this.palette = palette;
    this.callees = callees;
    this.variableTypes = [types.i32, ...Array.from({ length: 2 + choices.below(5) }, () => choices.pick(palette))];
    this.arrays = [fn.arguments[2], ...fn.module.variables.filter(({ isReadOnly }) => !isReadOnly)];
  }

  write(blockCount: number): void {
    const edges = randomEdges(this.choices, blockCount);
    const blocks = edges.map(() => this.fn.addBlock());
    // The edges stand in first, for the dominator tree.
    blocks.forEach((block, index) => {
      new Builder(block).indirectBr(
        constants.null,
        edges[index].map((to) => blocks[to]),
      );
    });
    const tree = this.fn.analysis(dominators);
    const joins = new Set(blocks.filter(({ predecessors }) => predecessors.length > 1));
    const phis = new Map<Block, PhiInstruction[]>();
    for (const block of tree.preorder) {
      const targets = block.successors.slice();
      block.terminator.erase();
      const builder = new Builder(block);
      const above = this.atEnd.get(tree.immediateDominator(block)!) ?? this.begin(builder);
      if (joins.has(block))
        phis.set(
          block,
          this.variableTypes.map((type) => builder.phi(type)),
        );
      const variables = [...(phis.get(block) ?? above.variables)];
      const operations = new Operations(this.choices, builder, this.palette, this.arrays, [
        ...above.available,
        ...variables.slice(1),
      ]);
      this.fill(builder, operations, variables);
      this.end(builder, operations, variables, targets, targets.length > 0 && targets[0].id <= block.id);
      this.atEnd.set(block, { variables, available: operations.available });
    }
    for (const [block, list] of phis) {
      for (const from of block.predecessors)
        for (const [i, phi] of list.entries()) phi.addIncoming(this.atEnd.get(from)!.variables[i], from);
    }
  }

  private begin(builder: Builder): { variables: Value[]; available: Value[] } {
    const local = builder.alloca(types.array(types.i8, ARRAY_BYTES), 1, 16);
    const clearing = [local, constants.int(types.i8, 1), constants.int(types.i32, ARRAY_BYTES), constants.false];
    builder.intrinsic("memset", clearing, types.void, [types.ptr, types.i32]);
    this.arrays.push(local);
    const operations = new Operations(this.choices, builder, this.palette, this.arrays, this.fn.arguments.slice(0, 2));
    const variables = this.variableTypes.map((type, i) =>
      i === 0 ? constants.int(type, 1 + this.choices.below(FUEL)) : operations.value(type),
    );
    return { variables, available: operations.available };
  }

  private fill(builder: Builder, operations: Operations, variables: Value[]): void {
    const { choices } = this;
    for (let count = choices.below(8); count > 0; count--) operations.add(this.callees);
    for (let i = 1; i < variables.length; i++) {
      const change = choices.below(5);
      if (change === 0) variables[i] = operations.value(variables[i].type);
      if (change === 1)
        variables[i] = builder.add(variables[i], constants.intOrSplat(variables[i].type, 1 + choices.below(2)));
    }
  }

  private end(builder: Builder, operations: Operations, variables: Value[], targets: Block[], goesBack: boolean): void {
    const { choices } = this;
    if (targets.length === 0) {
      const parts = [...variables.slice(1), ...operations.available.slice(-4)].map((value) =>
        operations.convert(value, types.i32),
      );
      builder.ret(parts.reduce((sum, part) => builder.add(builder.mul(sum, 31), part)));
    } else if (goesBack) {
      variables[0] = builder.add(variables[0], -1);
      const hasFuel = builder.icmp("sgt", variables[0], 0);
      builder.condBr(
        choices.oneIn(2) ? hasFuel : builder.binary("and", hasFuel, operations.condition()),
        targets[0],
        targets[1],
      );
    } else if (targets.length === 1) builder.br(targets[0]);
    else if (targets.length === 2) builder.condBr(operations.condition(), targets[0], targets[1]);
    else {
      const key = builder.binary("and", operations.value(types.i32), 7);
      const least = targets.length === 3 ? -1 : 0;
      const cases = targets.slice(1).map((target, i) => [least + 2 * i, target] as const);
      builder.switch(least === 0 ? key : builder.add(key, least), targets[0], cases);
    }
  }
}

function writeMain(module: Module, choices: Choices, subject: IrFunction): void {
  const arrays = module.variables;
  const printf = module.addFunction("printf", types.function(types.i32, [types.ptr], true));
  const builder = new Builder(module.addFunction("main", types.function(types.i32, [])).addBlock());
  const format = builder.string("%x\n");
  for (let run = 0; run < 4; run++) {
    const result = builder.call(subject, [choices.integer(32), choices.integer(32), choices.pick(arrays)]);
    builder.call(printf, [format, result]);
  }
  for (const array of arrays) {
    for (let offset = 0; offset < 32; offset += 4)
      builder.call(printf, [format, builder.load(types.i32, builder.offset(array, offset))]);
  }
  builder.ret(0);
}

/** A random program whose `main` ends, has no undefined behaviour, and prints what it computed. */
export function randomModule(seed: number, { blocks = 12, hasUnusualTypes = false }: RandomOptions = {}): Module {
  const choices = new Choices(seed);
  const module = new Module(`random-${seed}`);
  // The program suits any target, though interpreting it asks for sizes.
  module.dataLayout = DataLayout.unspecified;
  const palette = [
    types.i32,
    choices.pick(USUAL_TYPES),
    ...(hasUnusualTypes ? [unusualType(choices), unusualType(choices)] : [types.i32]),
  ];
  for (const name of ["first", "second"]) {
    const initializer = constants.bytes(Uint8Array.from({ length: ARRAY_BYTES }, () => choices.below(256)));
    module.addVariable(name, initializer.type, { initializer }).align = 16;
  }
  const signature = types.function(types.i32, [types.i32, types.i32, types.ptr]);
  const helper = module.addFunction("helper", signature, { linkage: "internal" });
  new FunctionWriter(choices, helper, palette, []).write(1 + choices.below(3));
  const subject = module.addFunction("subject", signature);
  subject.attributes = subject.attributes.withFunction(new AttributeSet(["noinline"]));
  new FunctionWriter(choices, subject, palette, [helper]).write(2 + choices.below(blocks - 1));
  writeMain(module, choices, subject);
  return module;
}
