// What the IR itself says of calling conventions. Where they put arguments is a target's business.

/**
 * Whether a convention promises that a call in tail position which is marked `tail` is a jump. Its callees take their
 * arguments off the stack, so such a call may have other parameters than its caller.
 */
export function isTailConvention(name: string): boolean {
  return name === "tailcc" || name === "swifttailcc";
}
