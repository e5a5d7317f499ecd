// Alias scopes in copied code. A scope's promise holds within one run of the code that declares it, so a copy that
// shared the original's scopes would claim that its accesses and the original's cannot overlap.
import { constants, type Instruction, MetadataNode } from "@ordo/core";

/** The list of scopes that an instruction declares, if it is `llvm.experimental.noalias.scope.decl`. */
export function declaredScopes(instruction: Instruction): MetadataNode | undefined {
  if (instruction.kind !== "call" || instruction.intrinsic !== "experimental.noalias.scope.decl") return undefined;
  const list = instruction.operand(0);
  return list.kind === "metadata" && list.metadata instanceof MetadataNode ? list.metadata : undefined;
}

/** Whether an instruction declares scopes, or is marked with some. */
export function mentionsScopes(instruction: Instruction): boolean {
  const { attachments } = instruction;
  for (let i = 0; i < attachments.length; i++) {
    const { name } = attachments[i];
    if (name === "alias.scope" || name === "noalias") return true;
  }
  return declaredScopes(instruction) !== undefined;
}

/** A distinct node that names itself first, as scopes, domains and loops do. */
export function selfNamingNode(rest: MetadataNode["operands"]): MetadataNode {
  const node = new MetadataNode([null, ...rest], true);
  node.operands[0] = node;
  return node;
}

/** Gives copied instructions scopes of their own. */
export class ScopeRenamer {
  private readonly copies = new Map<MetadataNode, MetadataNode>();

  /** Renames the scopes in `only`, or without it every scope and domain. */
  constructor(private readonly only?: ReadonlySet<unknown>) {}

  rename(copy: Instruction): void {
    const declared = declaredScopes(copy);
    if (declared !== undefined) copy.setOperand(0, constants.metadata(this.copyList(declared)));
    if (copy.attachments.length === 0) return;
    for (const name of ["alias.scope", "noalias"]) {
      const list = copy.getMetadata(name);
      if (list !== undefined) copy.setMetadata(name, this.copyList(list));
    }
  }

  private once(node: MetadataNode, make: () => MetadataNode): MetadataNode {
    if (!this.copies.has(node)) this.copies.set(node, make());
    return this.copies.get(node)!;
  }

  private copyList(list: MetadataNode): MetadataNode {
    return this.once(list, () => new MetadataNode(list.operands.map((scope) => this.copyScope(scope as MetadataNode))));
  }

  private copyScope(scope: MetadataNode): MetadataNode {
    if (this.only?.has(scope) === false) return scope;
    const domain = scope.node(1)!;
    return this.once(scope, () => selfNamingNode([this.only ? domain : this.once(domain, () => selfNamingNode([]))]));
  }
}
