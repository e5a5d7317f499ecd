/**
 * The tables that unwinders and debuggers read, made from a compiled module of any machine.
 *
 * @module
 */
export { debugTables } from "./lines.ts";
export { unwindTable } from "./unwind.ts";
