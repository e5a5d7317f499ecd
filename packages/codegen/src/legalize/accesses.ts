// Loads and stores that the machine cannot make in one piece: those of illegal types, of sizes that are no power of
// two, and misaligned ones where that matters. The pieces are not ordered among themselves.
import { type DagMemory, type DagNode, dagMemory, dagMemoryPart, type Type, types, type VectorType } from "@ordo/core";
import type { LoweringContext } from "../build/context.ts";
import type { Lowered } from "../description/legality.ts";
import type { LegalityTable } from "../description/table.ts";
import { concat, halfOf, isWide } from "./halves.ts";

const floorPowerOfTwo = (size: number): number => 1 << (31 - Math.clz32(size));

/** Whether an access must be split although its value has a legal type. */
export function isIrregularAccess(table: LegalityTable, node: DagNode): boolean {
  const { type, size, align } = node.memory;
  const isOdd = (size & (size - 1)) !== 0 && type.kind === "int";
  const isMisaligned = align < size && !table.description.allowsMisalignedAccess && align < floorPowerOfTwo(size);
  return (isOdd || isMisaligned) && table.isLegalType(node.kind === "load" ? node.type : node.operand2.type);
}

/** Makes the pieces of one access. */
class Pieces {
  readonly context: LoweringContext;
  readonly memory: DagMemory;
  private readonly node: DagNode;
  private readonly chains: DagNode[] = [];

  constructor(context: LoweringContext, node: DagNode) {
    this.context = context;
    this.node = node;
    this.memory = node.memory;
  }

  load(offset: number, stored: Type, type = stored, extension: DagMemory["extension"] = "anyext"): DagNode {
    const { dag } = this.context;
    const memory = dagMemoryPart(this.memory, stored, offset, extension);
    this.chains.push(dag.load(this.node.operand0, dag.offset(this.node.operand1, offset), memory, type));
    return this.chains.at(-1)!;
  }

  store(offset: number, value: DagNode, stored = value.type): void {
    const { dag } = this.context;
    const memory = dagMemoryPart(this.memory, stored, offset);
    this.chains.push(dag.store(this.node.operand0, dag.offset(this.node.operand1, offset), value, memory));
  }

  finish(value?: DagNode): Lowered {
    if (this.chains.length > 1 && this.memory.ordering !== "none") {
      throw this.context.unsupported(`an atomic access to ${this.memory.type} with alignment ${this.memory.align}`);
    }
    return { results: [value], chain: this.context.dag.tokenFactor(this.chains) };
  }
}

/** Lowers a `load`, a `store` or a `vaarg`. */
export function lowerAccess(context: LoweringContext, node: DagNode): Lowered {
  if (node.kind === "vaarg") return stepOverArgument(context, node);
  const pieces = new Pieces(context, node);
  if (node.kind === "load") return pieces.finish(loadInPieces(pieces, node.type));
  storeInPieces(pieces, node.operand2);
  return pieces.finish();
}

/** The size of the low piece of an integer that is split within one register. */
const lowSizeOf = ({ size }: DagMemory): number => floorPowerOfTwo(size - 1);

function loadInPieces(pieces: Pieces, type: Type): DagNode {
  const { context, memory } = pieces;
  const { dag, table } = context;
  const { form, piece, count } = table.shapeOf(type);
  if (form === "legal" && type.kind === "int") {
    const lowSize = lowSizeOf(memory);
    const low = pieces.load(0, types.int(lowSize * 8), type, "zext");
    const high = pieces.load(lowSize, types.int((memory.size - lowSize) * 8), type, memory.extension);
    return dag.binary("or", low, dag.binary("shl", high, lowSize * 8));
  }
  if (form === "legal" || form === "soft") return dag.cast("bitcast", pieces.load(0, types.int(memory.size * 8)), type);
  if (memory.type !== type) return dag.cast(memory.extension, pieces.load(0, memory.type), type);
  const stride = context.layout.storeSizeOf(piece);
  const loaded = Array.from({ length: count }, (_, i) => {
    const left = memory.size - i * stride;
    if (left >= stride) return pieces.load(i * stride, piece);
    return piece.kind === "vector"
      ? loadSomeLanes(pieces, i * stride, piece)
      : pieces.load(i * stride, types.int(left * 8), piece);
  });
  return dag.nodeOf("parts", type, loaded);
}

function storeInPieces(pieces: Pieces, value: DagNode): void {
  const { context, memory } = pieces;
  const { dag, table } = context;
  const { form, piece, count } = table.shapeOf(value.type);
  if (form === "legal" && value.type.kind === "int") {
    const lowSize = lowSizeOf(memory);
    pieces.store(0, value, types.int(lowSize * 8));
    pieces.store(lowSize, dag.binary("lshr", value, lowSize * 8), types.int((memory.size - lowSize) * 8));
  } else if (form === "legal" || form === "soft")
    pieces.store(0, dag.cast("bitcast", value, types.int(memory.size * 8)));
  else if (memory.type !== value.type) pieces.store(0, dag.cast("trunc", value, memory.type));
  else {
    const stride = context.layout.storeSizeOf(piece);
    for (let i = 0; i < count; i++) {
      const left = memory.size - i * stride;
      if (left >= stride) pieces.store(i * stride, value.operand(i));
      else if (piece.kind === "vector") storeSomeLanes(pieces, i * stride, value.operand(i));
      else pieces.store(i * stride, value.operand(i), types.int(left * 8));
    }
  }
}

/** Calls `visit` for each scalar of the bytes from `start` on, largest first, with the vector that has it as a lane. */
function forEachTailScalar(
  pieces: Pieces,
  start: number,
  like: Type,
  visit: (vector: VectorType, offset: number) => void,
): void {
  const { table } = pieces.context;
  for (let offset = start; offset < pieces.memory.size; ) {
    const bits = Math.min(64, floorPowerOfTwo(pieces.memory.size - offset) * 8);
    const float = bits === 64 ? types.double : bits === 32 ? types.float : undefined;
    const prefersFloat = like.scalar.kind === "float" || bits > table.word.bits;
    const element = prefersFloat && float !== undefined && table.vectorOf(float) ? float : types.int(bits);
    visit(types.vector(element, table.vectorBits / bits), offset);
    offset += bits / 8;
  }
}

function loadSomeLanes(pieces: Pieces, start: number, type: Type): DagNode {
  const { context, memory } = pieces;
  const { dag, table } = context;
  if (isWide(context, type)) {
    const size = table.vectorBits / 8;
    const narrow = table.vectorOf(type.scalar)!;
    const [low, high] = [start, start + size].map((offset) =>
      offset + size <= memory.size ? pieces.load(offset, narrow) : loadSomeLanes(pieces, offset, narrow),
    );
    return concat(context, low, high);
  }
  let vector = dag.undef(type);
  forEachTailScalar(pieces, start, type, (view, offset) => {
    const lane = dag.int(types.i32, ((offset - start) * 8) / view.element.bits);
    vector = dag.node(
      "insertelement",
      view,
      dag.cast("bitcast", vector, view),
      pieces.load(offset, view.element),
      lane,
    );
  });
  return dag.cast("bitcast", vector, type);
}

function storeSomeLanes(pieces: Pieces, start: number, vector: DagNode): void {
  const { context, memory } = pieces;
  const { dag, table } = context;
  if (isWide(context, vector.type)) {
    const size = table.vectorBits / 8;
    for (let offset = start, which = 0; offset < memory.size; offset += size, which++) {
      if (offset + size <= memory.size) pieces.store(offset, halfOf(context, vector, which));
      else storeSomeLanes(pieces, offset, halfOf(context, vector, which));
    }
    return;
  }
  forEachTailScalar(pieces, start, vector.type, (view, offset) => {
    pieces.store(
      offset,
      dag.extractElement(dag.cast("bitcast", vector, view), ((offset - start) * 8) / view.element.bits),
    );
  });
}

/** A `vaarg` where the list is a pointer into the arguments, each of which takes whole words. */
function stepOverArgument({ dag, layout }: LoweringContext, node: DagNode): Lowered {
  const word = dag.pointerType.bits / 8;
  const memory = dagMemory(dag.pointerType, { align: word });
  const current = dag.load(node.operand0, node.operand1, memory);
  const align = layout.alignOf(node.argumentType);
  const address = align <= word ? current : dag.binary("and", dag.binary("add", current, align - 1), -align);
  const next = dag.offset(address, Math.ceil(layout.sizeOf(node.argumentType) / word) * word);
  return { results: [address], chain: dag.store(current, node.operand1, next, memory) };
}

/** A value stored in fresh memory, off the block's chain. */
export function spill(context: LoweringContext, value: DagNode): { chain: DagNode; address: DagNode; align: number } {
  const { dag, layout } = context;
  const size = layout.storeSizeOf(value.type);
  const align = Math.min(16, floorPowerOfTwo(size));
  const address = context.temporary(size, align);
  return { chain: dag.store(dag.entry, address, value, dagMemory(value.type, { align })), address, align };
}
