/** Sets of registers of one class, as 32-bit masks. */

/** The set that holds `registers`. */
export function maskOf(registers: readonly number[]): number {
  let mask = 0;
  for (const register of registers) mask |= 1 << register;
  return mask;
}

/** The lowest register of a set that is not empty. */
export function lowestRegister(mask: number): number {
  return 31 - Math.clz32(mask & -mask);
}

/** Whether the set has exactly one register. */
export function isSingleRegister(mask: number): boolean {
  return mask !== 0 && (mask & (mask - 1)) === 0;
}

/** The size of the set. */
export function countRegisters(mask: number): number {
  let count = 0;
  for (let rest = mask; rest !== 0; rest &= rest - 1) count++;
  return count;
}

/** The first register of `order` that is in `mask`, or -1. */
export function firstRegister(order: readonly number[], mask: number): number {
  for (let index = 0; index < order.length; index++) {
    if ((mask & (1 << order[index])) !== 0) return order[index];
  }
  return -1;
}
