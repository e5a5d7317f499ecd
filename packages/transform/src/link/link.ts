// Links modules into a new one, and leaves them as they were.
//
// Every global that stays is made first, bare, and every function's blocks, since any constant may mention any of them.
// Then initializers, bodies and metadata are copied, with each mention replaced by the global that has won its name.
import {
  type ArrayType,
  type Attachment,
  type Comdat,
  CompileError,
  type Constant,
  constantElement,
  constants,
  elementCount,
  type Global,
  type GlobalAlias,
  type GlobalVariable,
  type IrFunction,
  type Metadata,
  MetadataNode,
  Module,
  type Type,
  types,
} from "@ordo/core";
import { cloneBlockList, cloneBody } from "../clone/function.ts";
import type { CloneMap } from "../clone/region.ts";
import { mergeFlags } from "./flags.ts";
import { isLocalComdat, Resolution } from "./resolution.ts";

const VISIBILITIES = ["hidden", "protected", "default"] as const;
const UNNAMED_ADDRESSES = ["", "local_unnamed_addr", "unnamed_addr"] as const;
/** The back end calls these by name, and in another module's code it does not mean a local function. */
const LIBRARY_NAME =
  /^(_[_U].*|mem(cpy|move|set|cmp)|mcount|(a?(sin|cos|tan)h?|atan2|sincos|(exp|log)(2|10)?|pow|sqrt|fm(a|od|in|ax)|floor|ceil|trunc|l*(rint|round)|roundeven|nearbyint|ldexp|frexp|modf)(f|l|f128)?)$/;
const FLAGS = "llvm.module.flags";

/** The function or variable that an alias is an address in. */
function baseOf(alias: GlobalAlias): Constant {
  let link = alias.target;
  while (link.kind === "alias" || link.kind === "expression")
    link = link.kind === "expression" ? link.operands[0] : link.target;
  return link;
}

class Linker {
  readonly module: Module;
  private readonly resolution: Resolution;
  /** The copy of each global that stays, and of each that gave way but is still the body of an alias. */
  private readonly copies = new Map<Global, Global>();
  private readonly blocks = new Map<IrFunction, CloneMap>();
  private readonly comdats = new Map<Comdat, Comdat>();
  private readonly constants = new Map<Constant, Constant>();
  private readonly nodes = new Map<MetadataNode, MetadataNode>();
  /** Copies of nodes that still hold the operands of their originals. */
  private readonly unfinishedNodes: MetadataNode[] = [];
  private renamings = 0;

  constructor(module: Module, sources: readonly Module[]) {
    this.module = module;
    this.resolution = new Resolution(sources);
  }

  link(sources: readonly Module[]): void {
    const { module, resolution } = this;
    const kept = sources.flatMap(({ globals }) => globals).filter((global) => resolution.winnerOf(global) === global);
    for (const global of kept) this.declare(global, global.hasLocalLinkage || global.isUnnamed);
    for (const alias of kept) {
      const base = alias.kind === "alias" ? baseOf(alias) : undefined;
      if (base?.isGlobal() && !this.copies.has(base)) this.declare(base, true).linkage = "private";
    }
    for (const [original, copy] of this.copies) this.define(original, copy);
    for (const source of sources) {
      for (const line of source.assembly) module.assembly.push(line);
      for (const [name, nodes] of source.namedMetadata) {
        if (name !== FLAGS)
          module.namedMetadata.set(name, [...(module.namedMetadata.get(name) ?? []), ...nodes.map(this.node)]);
      }
    }
    const flags = mergeFlags(sources.map(({ namedMetadata }) => namedMetadata.get(FLAGS) ?? []));
    if (flags.length > 0) module.namedMetadata.set(FLAGS, flags.map(this.node));
    for (let node = this.unfinishedNodes.pop(); node !== undefined; node = this.unfinishedNodes.pop())
      node.operands = node.operands.map((operand) => this.metadata(operand));
  }

  /** A local keeps its name, unless another global has or will have it. */
  private localName({ name, module: source }: Global): string {
    const isTaken = (candidate: string): boolean =>
      this.module.getGlobal(candidate) !== undefined || this.resolution.namesakes.has(candidate);
    if (!isTaken(name) && !LIBRARY_NAME.test(name)) return name;
    if (source.assembly.some((line) => line.split(/[^\w.$]+/).includes(name))) {
      if (!isTaken(name)) return name;
      throw new CompileError(`two modules have a global named @${name}, and the assembly of one mentions its own`);
    }
    let free: string;
    do free = `${name}.${++this.renamings}`;
    while (isTaken(free));
    return free;
  }

  private declare(original: Global, isLocal: boolean): Global {
    const { module } = this;
    const name = isLocal ? this.localName(original) : original.name;
    const options = {
      linkage: original.linkage,
      addressSpace: original.type.kind === "pointer" ? original.type.addressSpace : 0,
    };
    // The group that took the place of this global's own should have defined it.
    const isLost = !isLocal && this.resolution.isDiscarded(original);
    let copy: Global;
    if (original.kind === "function") {
      copy = module.addFunction(name, original.functionType, options);
      if (!isLost && !original.isDeclaration) this.blocks.set(original, cloneBlockList(original, copy));
    } else if (original.kind !== "variable")
      copy = module.addAlias(original.kind, name, original.valueType, constants.null, options);
    else
      copy = module.addVariable(
        name,
        original.linkage === "appending" ? this.appendedType(original) : original.valueType,
        options,
      );
    const {
      isUnnamed,
      visibility,
      isMarkedDsoLocal,
      dllStorage,
      unnamedAddress,
      threadLocal,
      section,
      partition,
      align,
    } = original;
    Object.assign(copy, {
      isUnnamed,
      visibility,
      isMarkedDsoLocal,
      dllStorage,
      unnamedAddress,
      threadLocal,
      section,
      partition,
      align,
    });
    if (isLost) copy.linkage = "external";
    if (!isLocal) this.reconcile(copy, this.resolution.namesakes.get(name)!);
    else if (!original.hasLocalLinkage && !isUnnamed) copy.visibility = "default";
    this.copies.set(original, copy);
    return copy;
  }

  /** Makes a global promise no more than each of its namesakes does, and be kept if any of them must be. */
  private reconcile(copy: Global, namesakes: readonly Global[]): void {
    copy.visibility = VISIBILITIES.find((wanted) => namesakes.some(({ visibility }) => visibility === wanted))!;
    copy.unnamedAddress = UNNAMED_ADDRESSES.find((wanted) => namesakes.some((each) => each.unnamedAddress === wanted))!;
    if (namesakes.every(({ isDeclaration }) => isDeclaration))
      copy.isMarkedDsoLocal = namesakes.every((each) => each.isMarkedDsoLocal);
    if (copy.linkage === "common") copy.align = Math.max(...namesakes.map(({ align }) => align));
    if (copy.linkage === "extern_weak" && namesakes.some(({ linkage }) => linkage !== "extern_weak"))
      copy.linkage = "external";
    if (copy.linkage.startsWith("linkonce") && namesakes.some(({ linkage }) => linkage.startsWith("weak")))
      copy.linkage = copy.linkage === "linkonce" ? "weak" : "weak_odr";
  }

  /** The elements of all the arrays of one name, but for the constructors of variables that are discarded. */
  private appendedElements(variable: GlobalVariable): Constant[] {
    const arrays = this.resolution.namesakes.get(variable.name) as GlobalVariable[];
    const elements = arrays.flatMap(({ initializer }) =>
      Array.from({ length: elementCount(initializer!.type) }, (_, i) => constantElement(initializer!, i)!),
    );
    if (!/^llvm\.global_[cd]tors$/.test(variable.name)) return elements;
    return elements.filter((entry) => {
      const key = constantElement(entry, 2);
      return !key?.isGlobal() || !this.resolution.isDiscarded(key);
    });
  }

  private appendedType(variable: GlobalVariable): Type {
    return types.array((variable.valueType as ArrayType).element, this.appendedElements(variable).length);
  }

  private comdatOf(original: Global): Comdat | undefined {
    const { comdat, module: source } = original;
    if (
      comdat === undefined ||
      this.resolution.isDiscarded(original) ||
      this.resolution.winnerOf(original) !== original
    )
      return undefined;
    if (!this.comdats.has(comdat)) {
      const leader = isLocalComdat(source, comdat) ? source.getGlobal(comdat.name) : undefined;
      const copy = this.module.comdat((leader && this.copies.get(leader)?.name) ?? comdat.name);
      copy.selection = comdat.selection;
      this.comdats.set(comdat, copy);
    }
    return this.comdats.get(comdat);
  }

  private define(original: Global, copy: Global): void {
    const isLost = !copy.hasLocalLinkage && this.resolution.isDiscarded(original);
    copy.comdat = this.comdatOf(original);
    if (!isLost)
      copy.attachments = original.attachments.map(({ name, node }): Attachment => ({ name, node: this.node(node) }));
    if (original.kind === "function") this.defineFunction(original, copy as IrFunction);
    else if (original.kind !== "variable")
      (copy as GlobalAlias).target =
        original.kind === "alias" ? this.aliasee(original.target) : this.constant(original.target);
    else {
      const { isReadOnly, isExternallyInitialized, attributes, annotations, initializer } = original;
      const variable = Object.assign(copy as GlobalVariable, {
        isReadOnly,
        isExternallyInitialized,
        attributes,
        annotations,
      });
      if (original.linkage === "appending")
        variable.initializer = constants.aggregate(copy.valueType, this.appendedElements(original).map(this.constant));
      else if (initializer !== undefined && !isLost) variable.initializer = this.constant(initializer);
    }
  }

  private defineFunction(original: IrFunction, copy: IrFunction): void {
    const { attributes, callingConvention, garbageCollector } = original;
    Object.assign(copy, { attributes, callingConvention, garbageCollector });
    const map = this.blocks.get(original);
    if (map === undefined) return;
    for (const part of ["personality", "prefix", "prologue"] as const)
      copy[part] = original[part] && this.constant(original[part]);
    for (const argument of original.arguments) {
      copy.arguments[argument.index].name = argument.name;
      map.setValue(argument, copy.arguments[argument.index]);
    }
    cloneBody(original, map, { constant: this.constant, node: this.node });
  }

  /** An alias names a body, whichever global has won that body's name. */
  private aliasee(target: Constant): Constant {
    if (target.kind === "alias") return this.aliasee(target.target);
    if (target.isGlobal()) return this.copies.get(target)!;
    if (target.kind !== "expression") return target;
    const [base, ...rest] = target.operands;
    return constants.expression(target.opcode, target.type, [this.aliasee(base), ...rest.map(this.constant)], target);
  }

  private readonly constant = (original: Constant): Constant => {
    if (original.isGlobal()) return this.copies.get(this.resolution.winnerOf(original))!;
    const { kind } = original;
    if (kind === "metadata") return constants.metadata(this.metadata(original.metadata));
    if (kind === "blockaddress") {
      const block = this.blocks.get(original.block.function)?.block(original.block);
      // Only a table that went with its function can mention a block that is gone.
      return block === undefined ? constants.null : constants.blockAddress(block);
    }
    if (kind !== "aggregate" && kind !== "expression") return original;
    if (!this.constants.has(original)) {
      this.constants.set(
        original,
        kind === "aggregate"
          ? constants.aggregate(original.type, original.elements.map(this.constant))
          : constants.expression(original.opcode, original.type, original.operands.map(this.constant), original),
      );
    }
    return this.constants.get(original)!;
  };

  private readonly node = (original: MetadataNode): MetadataNode => {
    let copy = this.nodes.get(original);
    if (copy === undefined) {
      copy = new MetadataNode(original.operands, original.isDistinct, original.tag, original.fieldNames);
      this.nodes.set(original, copy);
      this.unfinishedNodes.push(copy);
    }
    return copy;
  };

  private metadata(operand: Metadata): Metadata {
    if (typeof operand !== "object" || operand === null || operand.kind === "literal") return operand;
    return operand.kind === "node" ? this.node(operand) : this.constant(operand);
  }
}

/**
 * One module with the contents of several, which stay as they are. Names are resolved as a linker would, and a local
 * global is renamed where it must be. The modules must agree in their triple and data layout, where they state one.
 */
export function linkModules(sources: readonly Module[]): Module {
  const module = new Module(sources[0]?.sourceName);
  for (const { triple, dataLayout } of sources) {
    module.triple ||= triple;
    if (module.dataLayout.text === "" && dataLayout.text !== "") module.dataLayout = dataLayout;
    // Vendors mean nothing, and front ends name different ones for the same system.
    const [ours, theirs] = [module.triple, triple].map((text) => text.replace(/-(pc|unknown)(?=-)/, ""));
    if (triple !== "" && ours !== theirs)
      throw new CompileError(`modules for ${module.triple} and ${triple} cannot be linked`);
    if (dataLayout.text !== "" && dataLayout.text !== module.dataLayout.text)
      throw new CompileError("modules with different data layouts cannot be linked");
  }
  new Linker(module, sources).link(sources);
  return module;
}
