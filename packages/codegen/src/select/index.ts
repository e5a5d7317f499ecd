export type { Selection, Selector, Signature } from "./selection.ts";
