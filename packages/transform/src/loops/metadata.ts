// Writing a loop's `llvm.loop` metadata, which stands on the terminator of its latch. `loopProperty` reads it.
import { type Block, type Metadata, MetadataNode } from "@ordo/core";
import { selfNamingNode } from "../clone/scopes.ts";

/** Adds or replaces the entry `!{!"NAME", ...values}` of the loop with that latch. Copies of the loop keep theirs. */
export function setLoopProperty({ terminator }: Block, name: string, ...values: Metadata[]): void {
  const entries = terminator.getMetadata("llvm.loop")?.operands.slice(1) ?? [];
  const others = entries.filter((entry) => !(entry instanceof MetadataNode) || entry.operands[0] !== name);
  terminator.setMetadata("llvm.loop", selfNamingNode([...others, new MetadataNode([name, ...values])]));
}
