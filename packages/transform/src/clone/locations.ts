// Source locations in inlined code. Each keeps its line and scope, and gains the call as its outermost `inlinedAt`.
import { type DebugRecord, type Instruction, type Metadata, MetadataNode, type Value } from "@ordo/core";
import { selfNamingNode } from "./scopes.ts";

const isLocation = (operand: unknown): operand is MetadataNode =>
  operand instanceof MetadataNode && operand.tag === "DILocation";

/** Rewrites the locations of the instructions that one call is replaced by. */
export class InlinedLocations {
  private readonly copies = new Map<MetadataNode, MetadataNode>();
  /** Distinct, so that two calls on one line and column stay apart. */
  private readonly site: MetadataNode | undefined;

  constructor(private readonly call: MetadataNode | undefined) {
    this.site = call && new MetadataNode(call.operands.slice(), true, call.tag, call.fieldNames);
  }

  relocate(copy: Instruction): void {
    copy.location = copy.location === undefined || this.site === undefined ? this.call : this.nest(copy.location);
    const loop = copy.attachments.length > 0 ? copy.getMetadata("llvm.loop") : undefined;
    if (loop === undefined || !loop.operands.some(isLocation)) return;
    if (!this.copies.has(loop)) {
      const rest = loop.operands
        .slice(1)
        .flatMap((part): Metadata[] => (!isLocation(part) ? [part] : this.site ? [this.nest(part)] : []));
      this.copies.set(loop, selfNamingNode(rest));
    }
    copy.setMetadata("llvm.loop", this.copies.get(loop));
  }

  /** The record for the inlined code. Without the location of the call, its variable has no scope to be in. */
  copyRecord(record: DebugRecord, copyOf: (value: Value) => Value | undefined): DebugRecord | undefined {
    return this.site && record.location && record.mapped(copyOf, this.nest(record.location));
  }

  private nest(location: MetadataNode): MetadataNode {
    const chain: MetadataNode[] = [];
    let link: MetadataNode | undefined = location;
    for (; link !== undefined && !this.copies.has(link); link = link.node("inlinedAt")) chain.push(link);
    let outer = link === undefined ? this.site! : this.copies.get(link)!;
    for (const inner of chain.reverse()) {
      const names = inner.fieldNames.includes("inlinedAt") ? inner.fieldNames : [...inner.fieldNames, "inlinedAt"];
      const operands = inner.operands.slice();
      operands[names.indexOf("inlinedAt")] = outer;
      outer = new MetadataNode(operands, inner.isDistinct, inner.tag, names);
      this.copies.set(inner, outer);
    }
    return outer;
  }
}
