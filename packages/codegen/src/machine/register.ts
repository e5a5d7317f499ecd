// Registers are numbers. A physical one is its class times 32 plus its index in the class; every larger number is
// virtual. Before allocation a physical register is named only if it is reserved, as the stack pointer is.

/** A physical or virtual register. */
export type Register = number;

/** Stands where an address has no base or no index. */
export const NO_REGISTER = -1;

/** The lowest virtual register. */
export const FIRST_VIRTUAL = 256;

/** The register at `index` (0 to 31) of a class (0 to 7). */
export function physicalRegister(registerClass: number, index: number): Register {
  return registerClass * 32 + index;
}

/** The class of a physical register. */
export function classOfRegister(register: Register): number {
  return register >> 5;
}

/** The index of a physical register in its class, which is its bit in a mask. */
export function indexOfRegister(register: Register): number {
  return register & 31;
}

/** Whether the allocator has yet to place it. */
export function isVirtual(register: Register): boolean {
  return register >= FIRST_VIRTUAL;
}
