// What the code of one module names: functions with their signatures, the stack pointer, and blocks.
import { type AssemblySymbol, addressOf } from "@ordo/assembler";
import type { Lowering, ModuleEmitter } from "@ordo/codegen";
import { type Block, constants, type DagNode, type Global, type IrFunction } from "@ordo/core";
import { signatureOfParts } from "./abi.ts";
import type { Signature } from "./instructions.ts";

export const STACK_POINTER = "__stack_pointer";

/** Compiled code ignores the result of these, but must know that they have one. */
const BLOCK_MEMORY: Signature = { parameters: ["i32", "i32", "i32"], results: ["i32"] };
const MAX_ALIAS_CHAIN = 1000;

/** The function that a global is, or is another name for. */
function functionOf(global: Global | undefined): IrFunction | undefined {
  let target = global;
  for (let steps = 0; target?.kind === "alias" && steps < MAX_ALIAS_CHAIN; steps++)
    target = target.target.isGlobal() ? target.target : undefined;
  return target?.kind === "function" ? target : undefined;
}

/** The address of any block that has been erased, as in printed IR. */
const ERASED_BLOCK = 1;

export class Symbols {
  private readonly emitter: ModuleEmitter;
  private readonly lowering: Lowering;
  private readonly signatures = new Map<AssemblySymbol, Signature>();
  private readonly called = new Set<AssemblySymbol>();
  private readonly blockNumbers = new Map<Block, number>();

  /** The address of a block is a small number, from 2 in its function. */
  constructor(emitter: ModuleEmitter, lowering: Lowering) {
    this.emitter = emitter;
    this.lowering = lowering;
    for (const fn of emitter.module.functions) {
      let count = ERASED_BLOCK;
      for (const block of fn.isDeclaration ? [] : fn.blocks) {
        if (!block.isAddressTaken) continue;
        this.blockNumbers.set(block, ++count);
        emitter.output.equate(emitter.symbolOf(constants.blockAddress(block)), addressOf(undefined, count));
      }
    }
  }

  get stackPointer(): AssemblySymbol {
    return this.emitter.output.symbol(STACK_POINTER);
  }

  of(global: Global): AssemblySymbol {
    return this.emitter.symbolOf(global);
  }

  /** The signature of a function; `undefined` for any other symbol. */
  signatureOf(symbol: AssemblySymbol): Signature | undefined {
    const fn = this.signatures.has(symbol) ? undefined : functionOf(symbol.global);
    if (fn !== undefined) {
      const { parameters, returns } = this.lowering.signatureOf(fn);
      this.signatures.set(
        symbol,
        signatureOfParts(parameters, returns, fn.functionType.isVariadic && !hasNoPrototype(fn)),
      );
    }
    return this.signatures.get(symbol);
  }

  /** A function of the C library or of the run-time helpers. Here `long double` is `fp128`. */
  helper(name: string, signature: Signature = BLOCK_MEMORY): AssemblySymbol {
    const symbol = this.emitter.output.symbol(name.replace(/f128$/, "l"));
    if (this.signatureOf(symbol) === undefined)
      this.signatures.set(symbol, /^mem(?:cpy|move|set)$/.test(name) ? BLOCK_MEMORY : signature);
    return symbol;
  }

  /** The function that a call names, if it names one. One without a prototype has the signature of its first call. */
  callee(node: DagNode, signature: Signature): AssemblySymbol | undefined {
    if (node.kind === "symbol") return this.helper(node.name, signature);
    const fn = node.kind === "global" && node.immediate === 0 ? functionOf(node.global) : undefined;
    const symbol = fn && this.of(node.global);
    if (symbol !== undefined && hasNoPrototype(fn!) && !this.called.has(symbol)) this.signatures.set(symbol, signature);
    if (symbol !== undefined) this.called.add(symbol);
    return symbol;
  }

  numberOf(block: Block): number {
    return this.blockNumbers.get(block) ?? ERASED_BLOCK;
  }

  /** The targets of an `indirectbr` as a table. A number that is none of theirs is never jumped to. */
  byBlockNumber(targets: readonly Block[]): Block[] {
    const table: Block[] = [];
    for (const target of targets) table[this.numberOf(target)] = target;
    return Array.from(table, (target) => target ?? targets[0]);
  }
}

const hasNoPrototype = (fn: IrFunction): boolean => fn.isDeclaration && fn.hasAttribute('"no-prototype"');
