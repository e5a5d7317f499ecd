// Orders the nodes of a block's DAG as code for an operand stack.
//
// Effects are written in order. Any other node is written where it is first needed, so an expression is a tree that
// never leaves the stack; a load comes at the latest before the first effect that must follow it. A call waits too,
// if the next effect is what needs its result. Every value is followed by a `local.tee`, which is dropped later unless
// something has come back for the value. So a pattern may look through any pure node, and ask for any value twice.
import type { Dag, DagNode } from "@ordo/core";
import type { CodeFunction } from "../function.ts";
import { DROP, GET, Instruction, type Opcode, SET, TEE, valueTypeOf } from "../instructions.ts";

/** A deeper tree is cut, which bounds the recursion here and in the engine that reads it. */
const MAX_DEPTH = 48;
/** A constant within this bound takes no more bytes than reading a local. */
const SHORT_CONSTANT = 1 << 13;
const NO_LOCAL = -1;

const isEffect = (node: DagNode): boolean => node.isChained && !(node.kind === "load" && node.isSimpleAccess);

/** Whether it is written afresh for each use. */
const isCheap = ({ kind, small }: DagNode): boolean =>
  kind === "register" || kind === "slot" || Math.abs(small) < SHORT_CONSTANT;

/** Writes the blocks of one function. A subclass knows the instructions. */
export abstract class StackWriter {
  readonly fn: CodeFunction;
  code: Instruction[] = [];
  /** By the `order` of a node: its `local.tee` once it is written, or `null` if it has no value. */
  private written: (Instruction | null | undefined)[] = [];
  /** By the `order` of a node, the local in which other blocks find it. */
  private exported: (number | undefined)[] = [];

  constructor(fn: CodeFunction) {
    this.fn = fn;
  }

  /** Writes a node: `push` for each operand, then `follow` if it is chained, then its instruction. */
  protected abstract select(node: DagNode): void;

  /** Writes all of a DAG but its terminator. */
  protected writeBody(dag: Dag): void {
    const nodes = dag.sort();
    const effects = nodes.filter((node) => isEffect(node) && node !== dag.root);
    const depths = new Uint8Array(nodes.length);
    this.code = [];
    this.written = new Array(nodes.length);
    this.exported = new Array(nodes.length);
    for (const { operand0, immediate } of dag.exports)
      if (!isCheap(operand0)) this.exported[operand0.order] ??= immediate;
    let count = 0;
    for (const node of nodes) {
      if (node === dag.root || node.kind === "export") continue;
      let depth = 0;
      for (let i = 0; i < node.operandCount; i++) depth = Math.max(depth, depths[node.operand(i).order] + 1);
      const isDue = isEffect(node) && !flowsInto(node, effects[++count] ?? dag.root);
      if (isDue || depth >= MAX_DEPTH) this.writeStatement(node);
      else depths[node.order] = depth;
    }
    for (const { operand0, immediate } of dag.exports) {
      if (this.exported[operand0.order] === immediate) this.writeStatement(operand0);
      else this.writeCopy(operand0, immediate);
    }
  }

  /** As {@link finish}, where the stack is empty. */
  protected writeStatement(node: DagNode): void {
    const start = this.code.length;
    this.finish(node);
    if (this.code.length > start) this.code[start].startsStatement = true;
  }

  /** Puts a value in a local where the stack is empty, and returns that. */
  protected writeToLocal(node: DagNode): number {
    if (node.kind === "register") return node.immediate;
    if (isCheap(node)) return this.writeCopy(node, this.fn.newLocal(valueTypeOf(node.type)));
    this.writeStatement(node);
    return this.localOf(node);
  }

  private writeCopy(node: DagNode, local: number): number {
    const start = this.code.length;
    this.push(node);
    this.emit(SET, local);
    this.code[start].startsStatement = true;
    return local;
  }

  emit(opcode: Opcode, immediate: number | bigint = 0): Instruction {
    const instruction = new Instruction(opcode, immediate);
    this.code.push(instruction);
    return instruction;
  }

  /** Leaves a value on the stack. */
  push(node: DagNode): void {
    if (node.kind === "register") this.emit(GET, node.immediate);
    else if (this.isWritten(node)) this.emit(GET, this.localOf(node));
    else {
      this.select(node);
      if (!isCheap(node)) this.written[node.order] = this.emit(TEE, this.exported[node.order] ?? NO_LOCAL);
    }
  }

  /** Whether a value is in a local already, which is then cheaper than looking through it. */
  isWritten(node: DagNode): boolean {
    return this.written[node.order] !== undefined;
  }

  /** Writes whatever must come before a chained node. It leaves the stack as it is. */
  follow(node: DagNode): void {
    this.finish(node.operand0);
  }

  /** The local of a value that is written. */
  private localOf(node: DagNode): number {
    const tee = this.written[node.order]!;
    if (tee.immediate === NO_LOCAL) tee.immediate = this.fn.newLocal(valueTypeOf(node.type));
    return tee.immediate as number;
  }

  /** Writes a node now, unless it is written, so that `push` then writes nothing with an effect. */
  finish(node: DagNode): void {
    if (this.isWritten(node) || isCheap(node)) return;
    if (node.type.kind !== "void" && node.kind !== "tokenfactor" && node.kind !== "entry") {
      this.push(node);
      this.emit(DROP);
      return;
    }
    if (node.kind === "tokenfactor") for (const chain of node.operands) this.finish(chain);
    else if (node.kind !== "entry") this.select(node);
    this.written[node.order] = null;
  }
}

/** Whether the only use of a value is in computing an operand of `effect`. */
function flowsInto(node: DagNode, effect: DagNode): boolean {
  let value = node;
  for (let steps = 0; value.hasOneUse && steps < MAX_DEPTH; steps++) {
    value = value.firstUse!.user;
    if (value === effect || isEffect(value)) break;
  }
  return value === effect;
}
