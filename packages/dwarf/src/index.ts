/**
 * The tables that unwinders and debuggers read, made from a compiled module of any machine.
 *
 * @module
 */
export { debugTables } from "./units.ts";
export { unwindTable } from "./unwind.ts";
