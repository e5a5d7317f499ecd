// The requests that the x86 targets honour, of those that only some targets do. The driver refuses the others.
import type { WordBits } from "./registers.ts";

const CONVENTIONS = {
  64: ["x86_64_sysvcc"],
  32: ["coldcc", "x86_stdcallcc", "x86_fastcallcc", "x86_thiscallcc"],
};

/** The names of the rows, as `Target.honours` takes them. */
export function honouredRequests(wordBits: WordBits): string[] {
  return [...CONVENTIONS[wordBits], "ssp", "sspstrong", "sspreq", '"probe-stack"=inline-asm'];
}
