// When a local object escapes. Until then only the pointers that are computed from it reach it, so a call that is not
// handed one leaves it alone. Blocks are ranked in reverse postorder, with all those of a cycle at its first, and then
// no path leads from a block to one of lower rank.
import {
  type Analysis,
  type Block,
  defineAnalysis,
  type Instruction,
  type IrFunction,
  reversePostorder,
  type Value,
} from "@ordo/core";
import { cycles } from "../loops/forest.ts";
import { type AliasAnalysis, aliases } from "./aliases.ts";
import { isEscapeSource, isIdentifiedObject, isLocalObject, mayEscape } from "./objects.ts";

/** The instructions that may run after an object has escaped: those from `rank` on, apart from `before`. */
interface Escape {
  readonly rank: number;
  /** The last instruction of that rank that writes before the escape. Passes erase other instructions. */
  readonly before: Instruction | undefined;
}

/** Answers while the edges and the writers of the function stay as they are. */
export class Escapes {
  private readonly fn: IrFunction;
  private readonly aliases: AliasAnalysis;
  private readonly escapes = new Map<number, Escape>();
  /** By block id. */
  private ranks: number[] | undefined = undefined;
  private hasSetjmp: boolean | undefined = undefined;

  /** @internal */
  constructor(fn: IrFunction) {
    this.fn = fn;
    this.aliases = fn.analysis(aliases);
  }

  private rankOf(block: Block): number {
    if (this.ranks === undefined) {
      const ranks = new Array<number>(this.fn.blockIdLimit).fill(Number.POSITIVE_INFINITY);
      for (const [rank, { id }] of this.fn.analysis(reversePostorder).entries()) ranks[id] = rank;
      for (const { header, blocks } of this.fn.analysis(cycles).roots)
        for (const { id } of blocks) ranks[id] = ranks[header.id];
      this.ranks = ranks;
    }
    return this.ranks[block.id];
  }

  private firstEscapeOf(object: Value): Escape {
    let first: Instruction | undefined;
    mayEscape(object, (user) => {
      first ??= user;
      if (user.block === first.block ? user.comesBefore(first) : this.rankOf(user.block) < this.rankOf(first.block))
        first = user;
      return false;
    });
    if (first === undefined) return { rank: Number.POSITIVE_INFINITY, before: undefined };
    let before = this.fn.analysis(cycles).depthOf(first.block) > 0 ? null : first.previous;
    while (before !== null && !before.mayWriteMemory) before = before.previous;
    return { rank: this.rankOf(first.block), before: before ?? undefined };
  }

  /** Whether `writer` cannot reach an object that this function allocates, because that has not escaped yet. */
  isHiddenFrom(object: Value, writer: Instruction): boolean {
    if (object === writer || !(object.kind === "alloca" || (object.isCall() && isLocalObject(object)))) return false;
    if (writer.kind === "call" && writer.intrinsic === "stackrestore") return false;
    let found = this.escapes.get(object.id);
    if (found === undefined) {
      found = this.firstEscapeOf(object);
      this.escapes.set(object.id, found);
    }
    const { rank, before } = found;
    const isEarlier = before?.block === writer.block ? !before.comesBefore(writer) : this.rankOf(writer.block) < rank;
    return isEarlier && !this.isHanded(writer, object) && !this.callsSetjmp();
  }

  private isHanded(writer: Instruction, object: Value): boolean {
    const isOther = (origin: Value): boolean =>
      origin !== object && (origin.isConstant() || isIdentifiedObject(origin) || isEscapeSource(origin));
    const isUnrelated = (operand: Value): boolean =>
      operand.type.scalar.kind !== "pointer" || this.aliases.objectsOf(operand)?.every(isOther) === true;
    return !writer.operands.every(isUnrelated);
  }

  /** If so, earlier code may run again. */
  private callsSetjmp(): boolean {
    this.hasSetjmp ??= [...this.fn.instructions].some((each) => each.isCall() && each.hasAttribute("returns_twice"));
    return this.hasSetjmp;
  }
}

/** When the local objects of a function escape: `fn.analysis(escapes)`. It works on demand. */
export const escapes: Analysis<Escapes> = defineAnalysis({
  name: "escapes",
  dependsOn: "instructions",
  compute: (fn) => new Escapes(fn),
});
