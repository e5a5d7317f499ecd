// Metadata is a graph of nodes beside the program. Nodes are compared by identity.
import type { Constant } from "./constant.ts";

/** A field that is kept as it was spelled, such as `DW_TAG_member`, `true` or `DIFlagA | DIFlagB`. */
export interface MetadataLiteral {
  readonly kind: "literal";
  readonly text: string;
}

/** What a node can hold. A JavaScript string is `!"text"`, and a number is a plain field of a specialized node. */
export type Metadata = MetadataNode | Constant | MetadataLiteral | string | number | null;

/** A tuple `!{...}`, or a specialized node such as `!DILocation(line: 3, ...)`. */
export class MetadataNode {
  readonly kind = "node";
  /** The name of a specialized node, such as `DILocation`; empty for a tuple. */
  tag: string;
  operands: Metadata[];
  /** The name of each operand of a specialized node; empty if its operands have none. */
  fieldNames: readonly string[];
  /** Whether the node differs from every other, whatever they hold. */
  isDistinct: boolean;

  constructor(operands: Metadata[] = [], isDistinct = false, tag = "", fieldNames: readonly string[] = NO_NAMES) {
    this.tag = tag;
    this.operands = operands;
    this.fieldNames = fieldNames;
    this.isDistinct = isDistinct;
  }

  /** The operand at a position or with a field name; `undefined` if there is none. */
  get(key: number | string): Metadata | undefined {
    if (typeof key === "number") return this.operands[key];
    const { fieldNames } = this;
    for (let i = 0; i < fieldNames.length; i++) if (fieldNames[i] === key) return this.operands[i];
    return undefined;
  }

  /** That operand, if it is a node. */
  node(key: number | string): MetadataNode | undefined {
    const operand = this.get(key);
    return operand instanceof MetadataNode ? operand : undefined;
  }

  /** That operand, if it is a string or a literal. */
  text(key: number | string): string | undefined {
    const operand = this.get(key);
    if (typeof operand === "string") return operand;
    return typeof operand === "object" && operand?.kind === "literal" ? operand.text : undefined;
  }

  /** That operand, if it is a number or an integer constant, which is read as unsigned. */
  number(key: number | string): number | undefined {
    const operand = this.get(key);
    if (typeof operand === "number") return operand;
    if (typeof operand !== "object" || operand?.kind !== "int") return undefined;
    return operand.small >= 0 ? operand.small : Number(operand.value);
  }
}

const NO_NAMES: readonly string[] = [];

/** A node attached to an instruction or global under a name, such as `tbaa`. */
export interface Attachment {
  readonly name: string;
  readonly node: MetadataNode;
}

/** @internal */
export const NO_ATTACHMENTS: readonly Attachment[] = [];

/** @internal */
export function findAttachment(attachments: readonly Attachment[], name: string): MetadataNode | undefined {
  for (let i = 0; i < attachments.length; i++) if (attachments[i].name === name) return attachments[i].node;
  return undefined;
}

/** @internal */
export function withAttachment(
  attachments: readonly Attachment[],
  name: string,
  node: MetadataNode | undefined,
): readonly Attachment[] {
  if (findAttachment(attachments, name) === node) return attachments;
  const others = attachments.filter((attachment) => attachment.name !== name);
  return node === undefined ? others : [...others, { name, node }];
}
