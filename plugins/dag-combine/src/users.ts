/** Looks among the users of a node. A long list is not searched at all, which keeps every combine in constant time. */
import type { DagNode } from "@ordo/core";

/** Beyond this many users of a value, none is searched for. */
export const MOST_USERS = 12;

/** A user of `node` that passes the test. */
export function findUser(node: DagNode, test: (user: DagNode) => boolean): DagNode | undefined {
  for (let use = node.useCount <= MOST_USERS ? node.firstUse : null; use !== null; use = use.next) {
    if (test(use.user)) return use.user;
  }
  return undefined;
}
