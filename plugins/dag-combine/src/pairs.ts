/**
 * A vectorizer may pair the first steps of two limbs, and then take the pair apart again for the carry between them.
 * That hides the chain, so such a pair becomes two scalars, from its loads to its store.
 */
import { type Dag, type DagNode, dagMemoryPart } from "@ordo/core";

const isPair = ({ type }: DagNode): boolean =>
  type.kind === "vector" && type.length === 2 && type.element.kind === "int" && type.element.bits >= 32;

const isExtension = ({ kind }: DagNode): boolean => kind === "zext" || kind === "sext";

/** The users of a pair, if each reads one lane or puts another in the place of one, and there are several. */
function usersByLane(pair: DagNode): DagNode[] | undefined {
  const users: DagNode[] = [];
  for (let use = pair.firstUse; use !== null; use = use.next) {
    const { user } = use;
    if ((user.kind !== "extractelement" && user.kind !== "insertelement") || laneOf(user) < 0) return undefined;
    users.push(user);
  }
  return users.length > 1 ? users : undefined;
}

function laneOf(user: DagNode): number {
  const index = user.operand(user.operandCount - 1);
  return index.kind === "int" && (index.small === 0 || index.small === 1) ? index.small : -1;
}

const pairOf = (dag: Dag, { type }: DagNode, lane: (index: number) => DagNode): DagNode =>
  dag.buildVector(type, [lane(0), lane(1)]);

/** Does an access one lane at a time, and has what followed it follow both. */
function splitAccess(dag: Dag, access: DagNode, pair: DagNode): DagNode[] {
  const { scalar } = pair.type;
  return [0, 1].map((lane) => {
    const offset = (lane * scalar.bits) / 8;
    const [address, memory] = [dag.offset(access.operand1, offset), dagMemoryPart(access.memory, scalar, offset)];
    return access === pair
      ? dag.load(access.operand0, address, memory)
      : dag.store(access.operand0, address, pair.operand(lane), memory);
  });
}

const isWholeAccess = (access: DagNode, pair: DagNode): boolean =>
  access.isSimpleAccess && access.memory.type === pair.type && pair.type.scalar.bits % 32 === 0;

/** Gives each user its lane directly, so that a scalar is first visited with the users that it will keep. */
function handOut(dag: Dag, users: readonly DagNode[], lanes: readonly DagNode[]): void {
  const replacements = users.map((user) => {
    if (user.kind === "extractelement") return [user, lanes[laneOf(user)]];
    const last = user.hasOneUse && user.firstUse!.user.kind === "trunc" ? user.firstUse!.user : user;
    const held = (lane: number): DagNode => (lane === laneOf(user) ? user.operand1 : lanes[lane]);
    return [last, pairOf(dag, last, (lane) => dag.resize(held(lane), last.type.scalar, "zext"))];
  });
  for (const [old, value] of replacements) if (!old.isDead && !value.isDead) dag.replaceValue(old, value);
}

/** Returns what replaces the node, or the node itself if it has been dealt with. */
export function splitPair(dag: Dag, node: DagNode): DagNode | undefined {
  const { kind, operand0: source } = node;
  const pair = kind === "store" ? node.operand2 : kind === "extractelement" ? source : node;
  if (!isPair(pair) || dag.isLegalized) return undefined;
  const { scalar } = pair.type;
  switch (kind) {
    case "add":
    case "sub": {
      const users = isExtension(source) && isExtension(node.operand1) ? usersByLane(node) : undefined;
      if (users === undefined) return undefined;
      const extended = (extension: DagNode, lane: number): DagNode =>
        dag.cast(extension.kind, dag.extractElement(extension.operand0, lane), scalar);
      handOut(
        dag,
        users,
        [0, 1].map((lane) => dag.binary(kind, extended(source, lane), extended(node.operand1, lane))),
      );
      return node;
    }
    case "extractelement": {
      if (pair.kind !== "load" || !isWholeAccess(pair, pair) || usersByLane(pair) === undefined) return undefined;
      const lanes = splitAccess(dag, pair, pair);
      dag.replaceResults(pair, [dag.buildVector(pair.type, lanes)], dag.tokenFactor(lanes));
      return node;
    }
    default:
      if (pair.kind !== "buildvector" || !pair.hasOneUse || !isWholeAccess(node, pair)) return undefined;
      dag.replaceChain(node, dag.tokenFactor(splitAccess(dag, node, pair)));
      return node;
  }
}
