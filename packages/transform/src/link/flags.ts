// Merges the flags of modules, each by the behaviour that it states.
import { CompileError, findRequest, type Metadata, MetadataNode } from "@ordo/core";

const Behaviour = { Error: 1, Require: 3, Override: 4, Append: 5, AppendUnique: 6, Max: 7, Min: 8 } as const;

const elementsOf = (flag: MetadataNode): Metadata[] => flag.node(2)?.operands ?? [];

function merge(ours: MetadataNode, theirs: MetadataNode): MetadataNode {
  const [behaviour, name, value] = ours.operands;
  if (theirs.number(0) === Behaviour.Override && ours.number(0) !== Behaviour.Override) return theirs;
  switch (ours.number(0)) {
    case Behaviour.Max:
      return theirs.number(2)! > ours.number(2)! ? theirs : ours;
    case Behaviour.Min:
      return theirs.number(2)! < ours.number(2)! ? theirs : ours;
    case Behaviour.Append:
      return new MetadataNode([behaviour, name, new MetadataNode([...elementsOf(ours), ...elementsOf(theirs)])]);
    case Behaviour.AppendUnique:
      return new MetadataNode([
        behaviour,
        name,
        new MetadataNode([...new Set([...elementsOf(ours), ...elementsOf(theirs)])]),
      ]);
    case Behaviour.Error:
      if (value === theirs.get(2) || (findRequest(`!"${name}"`)?.effect ?? "hint") === "hint") return ours;
      throw new CompileError(`the modules differ in the flag "${name}"`);
    default:
      return ours;
  }
}

/** One list of flags for the lists of several modules. */
export function mergeFlags(lists: readonly (readonly MetadataNode[])[]): MetadataNode[] {
  const flags = new Map<Metadata | undefined, { flag: MetadataNode; count: number }>();
  for (const flag of lists.flat()) {
    const key = flag.number(0) === Behaviour.Require ? flag : flag.get(1);
    const known = flags.get(key);
    flags.set(key, known ? { flag: merge(known.flag, flag), count: known.count + 1 } : { flag, count: 1 });
  }
  // To the least of several values, a flag that is missing is 0.
  return [...flags.values()]
    .filter(({ flag, count }) => flag.number(0) !== Behaviour.Min || count === lists.length)
    .map(({ flag }) => flag);
}
