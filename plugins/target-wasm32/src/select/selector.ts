// Turns the legal DAGs of a function into blocks of stack code.
import type { FunctionLowering } from "@ordo/codegen";
import { type Block, type CompileError, type Dag, type DagNode, type IrFunction, unsupported } from "@ordo/core";
import type { Features } from "../features.ts";
import { CodeBlock, type CodeFunction } from "../function.ts";
import { CONST, GET, op, type ValueType, valueTypeOf } from "../instructions.ts";
import type { Symbols } from "../symbols.ts";
import { selectCall } from "./calls.ts";
import type { Frame } from "./frame.ts";
import { emitAccess, offsetInFrame, pushAddress, pushInFrame, selectAccess, selectStackChange } from "./memory.ts";
import { pushCondition, selectOperation } from "./operations.ts";
import { StackWriter } from "./stack.ts";
import { bytesOf, selectVector } from "./vectors.ts";

const SIZES: Readonly<Record<ValueType, number>> = { i32: 0, i64: 0, f32: 4, f64: 8, v128: 16 };

/** Selects one function. */
export class Selector extends StackWriter {
  readonly frame: Frame;
  readonly symbols: Symbols;
  readonly features: Features;
  readonly source: IrFunction;

  constructor(source: IrFunction, fn: CodeFunction, frame: Frame, symbols: Symbols, features: Features) {
    super(fn);
    this.source = source;
    this.frame = frame;
    this.symbols = symbols;
    this.features = features;
  }

  selectBlocks(lowering: FunctionLowering): void {
    const blocks = new Map(lowering.blocks.map((block) => [block, new CodeBlock()]));
    this.fn.blocks = [...blocks.values()];
    for (const [source, block] of blocks) {
      block.parameters = lowering.phiRegisters(source);
      const dag = lowering.dagOf(source);
      this.writeBody(dag);
      block.successors = this.selectExit(dag, block).map((target) => blocks.get(target)!);
      block.code = this.code;
    }
  }

  refuse(what: string): CompileError {
    return unsupported(`${what} on WebAssembly`, this.source);
  }

  /** Writes an instruction on operands. */
  apply(name: string, ...operands: DagNode[]): void {
    for (const operand of operands) this.push(operand);
    this.emit(op(name));
  }

  pushZero(type: ValueType): void {
    this.emit(op(`${type}.const`)).detail = new Array(SIZES[type]).fill(0);
  }

  /** Returns the successors. */
  private selectExit({ root }: Dag, block: CodeBlock): readonly Block[] {
    const { kind, operand1 } = root;
    const values = root.operands.slice(1);
    if (kind === "invoke") throw this.refuse("exception handling");
    if (kind === "ret" || kind === "tailcall") this.frame.exits.push(block);
    if (kind === "tailcall") selectCall(this, root);
    else if (kind === "br") {
      for (const value of values) this.writeStatement(value);
      this.writeStatement(root.operand0);
      block.arguments = values.map((value) => this.writeToLocal(value));
    } else {
      if (kind === "condbr") pushCondition(this, operand1);
      else for (const value of values) this.push(value);
      this.follow(root);
    }
    if (kind === "ret" || kind === "unreachable") this.emit(op(kind === "ret" ? "return" : kind));
    const targets = kind === "indirectbr" ? this.symbols.byBlockNumber(root.targets) : root.targets;
    if (kind === "indirectbr" && targets.length === 0) this.emit(op("unreachable"));
    else if (targets.length > 0) block.exit = kind === "br" ? "jump" : kind === "condbr" ? "branch" : "table";
    return targets;
  }

  protected select(node: DagNode): void {
    const { kind, type } = node;
    switch (kind) {
      case "int":
        this.emit(
          op(`${valueTypeOf(type)}.const`),
          type.bits === 1 ? node.value : Number.isNaN(node.small) ? node.signed : node.small,
        );
        break;
      case "float":
      case "aggregate":
        this.emit(op(`${valueTypeOf(type)}.const`)).detail = bytesOf(node.constant);
        break;
      case "undef":
        this.pushZero(valueTypeOf(type));
        break;
      case "global":
        this.selectGlobal(node);
        break;
      case "blockaddress":
        this.emit(CONST, this.symbols.numberOf(node.targets[0]));
        break;
      case "load":
      case "store":
        selectAccess(this, node);
        break;
      case "alloca":
      case "stacksave":
      case "stackrestore":
        selectStackChange(this, node);
        break;
      case "call":
        selectCall(this, node);
        break;
      case "fence":
        this.follow(node);
        break;
      case "vastart": {
        const offset = pushAddress(this, node.operand1);
        this.emit(GET, this.fn.parameters.at(-1)!);
        this.follow(node);
        emitAccess(this, "i32.store", offset, 4, 4);
        break;
      }
      case "target":
      case "targeteffect":
        for (const operand of node.operands.slice(node.isChained ? 1 : 0)) this.push(operand);
        if (node.isChained) this.follow(node);
        this.emit(op(node.name), node.immediate);
        break;
      default: {
        const inFrame = offsetInFrame(this, node);
        if (inFrame !== undefined) pushInFrame(this, inFrame);
        else if (!selectVector(this, node)) selectOperation(this, node);
      }
    }
  }

  /** The address of a function is its index in the table, to which a relocation can add nothing. */
  private selectGlobal({ global, immediate }: DagNode): void {
    const symbol = this.symbols.of(global);
    const isFunction = global.valueType.kind === "function";
    this.emit(CONST, isFunction ? 0 : immediate).symbol = symbol;
    if (!isFunction || immediate === 0) return;
    this.emit(CONST, immediate);
    this.emit(op("i32.add"));
  }
}
