// What the selector takes as it is. An arithmetic operation is legal at each type for which the table of instructions
// has it. The rest here are lowered to nodes that name their instruction, or to others that are legal.
import type { Legality, LegalityRow, Lowered } from "@ordo/codegen";
import {
  constants,
  type Dag,
  type DagKind,
  type DagNode,
  dagMemory,
  type FloatType,
  floatPredicates,
  type Type,
  types,
  unsupported,
} from "@ordo/core";
import type { Features } from "./features.ts";
import { OPCODES, prefixOf } from "./instructions.ts";
import { buildIntrinsic } from "./select/intrinsics.ts";
import { FLOAT_COMPARISONS, LANE_OPERATIONS, SCALAR_OPERATIONS } from "./select/operations.ts";
import { VECTORS, vectorRows } from "./select/vectors.ts";

const { i1, i8, i16, i32, i64, float, double } = types;
const INTEGERS = [i32, i64];
const FLOATS = [float, double];
const SCALARS = [...INTEGERS, ...FLOATS];

/** `kinds` are separated by spaces. */
export function row(kinds: string, at: readonly Type[], rest: Partial<LegalityRow> = {}): LegalityRow {
  return { kinds: kinds.split(" ") as DagKind[], types: at, ...rest };
}

function rowsFromTable(operations: ReadonlyMap<string, string>, candidates: readonly Type[]): LegalityRow[] {
  return [...operations].map(([kind, name]) =>
    row(
      kind,
      candidates.filter((type) => OPCODES.has(`${prefixOf(type)}.${name}`)),
    ),
  );
}

function lowerRotation({ kind, type, operand0, operand1, operand2 }: DagNode, dag: Dag): Lowered {
  if (operand0 !== operand1) return undefined;
  return dag.target(`${prefixOf(type)}.${kind === "fshl" ? "rotl" : "rotr"}`, type, [operand0, operand2]);
}

/** The machine compares for `oeq`, `une` and the four orders. The other predicates are made of those. */
function lowerFloatComparison(node: DagNode, dag: Dag): Lowered {
  const { kind, type, operand0: a, operand1: b, floatPredicate: predicate } = node;
  const compare = (each: string, lhs = a, rhs = b): DagNode =>
    dag.target(`${prefixOf(a.type)}.${FLOAT_COMPARISONS.get(each)}`, type, [lhs, rhs]);
  const truth = (holds: boolean): DagNode => (kind === "fcmp" ? dag.bool(holds) : dag.int(type, holds ? -1 : 0));
  const build = (each: typeof predicate): DagNode => {
    if (FLOAT_COMPARISONS.has(each)) return compare(each);
    if (each === "one") return dag.binary("or", compare("olt"), compare("ogt"));
    if (each === "ord") return dag.binary("and", compare("oeq", a, a), compare("oeq", b, b));
    return each === "false" ? truth(false) : dag.binary("xor", build(floatPredicates[each].inverse), truth(true));
  };
  return build(predicate);
}

/** A result that does not fit is poison, but the instruction would trap, so it is given zero instead. */
function lowerTrappingConversion({ kind, type, operand0: value }: DagNode, dag: Dag): Lowered {
  const constant = (number: number): DagNode => dag.constant(constants.float(value.type as FloatType, number));
  const isSigned = kind === "fptosi";
  const limit = 2 ** (type.bits - (isSigned ? 1 : 0));
  const least = constant(isSigned ? -limit : 0);
  const bounded = dag.select(dag.fcmp("oge", value, least), value, least);
  const safe = dag.select(dag.fcmp("olt", bounded, constant(limit)), bounded, constant(0));
  return dag.target(`${prefixOf(type)}.trunc_${prefixOf(value.type)}_${isSigned ? "s" : "u"}`, type, [safe]);
}

/** There is one thread, so nothing can come between the load and the store. */
function lowerExchange(node: DagNode, dag: Dag): Lowered {
  const [chain, address, expected, replacement] = node.operands;
  const memory = dagMemory(node.memory.type, { ordering: "none" }, node.memory);
  const old = dag.load(chain, address, memory);
  const isEqual = dag.icmp("eq", old, expected);
  return { results: [old, isEqual], chain: dag.store(old, address, dag.select(isEqual, replacement, old), memory) };
}

/** Each argument in the buffer takes at least four bytes, and has its own alignment. */
function lowerVaArg({ operand0: chain, operand1: list, argumentType }: DagNode, dag: Dag): Lowered {
  const layout = dag.function.module.dataLayout;
  const memory = dagMemory(i32, { align: 4 });
  const align = Math.max(layout.alignOf(argumentType), 4);
  const next = dag.load(chain, list, memory);
  const address = dag.binary("and", dag.offset(next, align - 1), -align);
  const end = dag.offset(address, Math.ceil(layout.sizeOf(argumentType) / 4) * 4);
  return { results: [address], chain: dag.store(next, list, end, memory) };
}

/** Assembly without instructions is a barrier to the optimizer, and has done its work by now. */
function lowerAssembly(node: DagNode, dag: Dag): Lowered {
  const { text, operands } = node.assembly;
  if (text.trim() !== "") throw unsupported("inline assembly on WebAssembly", dag.function);
  const results = operands.flatMap((output, index) => {
    const tied = operands.find(({ tiedTo }) => tiedTo === index);
    if (!output.isOutput || output.isIndirect) return [];
    return output.types.map((type, i) => (tied?.types[i] === type ? node.operand(tied.start + i) : dag.undef(type)));
  });
  return { results, chain: node.operand0 };
}

function instructionFor(intrinsic: string, type: Type, from: Type, features: Features): string | undefined {
  if (!intrinsic.endsWith(".sat")) return `${prefixOf(type)}.${intrinsic.slice(0, 3)}`;
  const name = `${prefixOf(type)}.trunc_sat_${prefixOf(from)}_${intrinsic === "fptosi.sat" ? "s" : "u"}`;
  const isAllowed = type.kind === "vector" || (type !== i1 && features.has("nontrapping-fptoint"));
  return isAllowed && OPCODES.has(name) ? name : undefined;
}

export function legalityFor(features: Features): Legality {
  const vectors = features.has("simd128") ? VECTORS : [];
  const floats = [...FLOATS, ...vectors.filter((type) => type.scalar.kind === "float")];
  return {
    types: [...SCALARS, ...vectors],
    numbersBlocks: true,
    operations: [
      ...(vectors.length > 0 ? vectorRows(row) : []),
      ...rowsFromTable(SCALAR_OPERATIONS, SCALARS),
      ...rowsFromTable(LANE_OPERATIONS, vectors),
      row("icmp", INTEGERS),
      row("select", [i1, ...SCALARS, ...vectors]),
      row("integral", floats),
      row("fcmp fcmpmask", floats, { lower: lowerFloatComparison }),
      row("fshl fshr", INTEGERS, { lower: lowerRotation }),
      row("zext sext", [i64], { from: [i32] }),
      row("fpext fptrunc", FLOATS, { from: FLOATS }),
      row("sitofp uitofp", FLOATS, { from: INTEGERS }),
      row(
        "fptosi fptoui",
        INTEGERS,
        features.has("nontrapping-fptoint") ? { from: FLOATS } : { from: FLOATS, lower: lowerTrappingConversion },
      ),
      ...SCALARS.map((type, index) => row("bitcast", [type], { from: [SCALARS[index ^ 2]] })),
      row("cmpxchg", [i8, i16, ...INTEGERS], { lower: lowerExchange }),
      row("vaarg", [i32], { lower: lowerVaArg }),
      row("asm", [types.void, ...SCALARS, ...vectors], { lower: lowerAssembly }),
    ],
    dividesByConstants: true,
    allowsMisalignedAccess: true,
    widestAtomic: 64,
    hasAtomicUpdate: () => false,
    instructionFor: (intrinsic, type, from) => instructionFor(intrinsic, type, from, features),
    buildIntrinsic: (name, type, args, chain, dag) => buildIntrinsic(name, type, args, chain, dag, vectors.length > 0),
  };
}
