// The ABI of one subtarget, as the back end asks for it.
import type { Abi } from "@ordo/codegen";
import { X86Frame } from "../machine/frame.ts";
import type { InstructionSet } from "../machine/opcodes.ts";
import { classifyForI386, classifyForX86_64 } from "./c-types.ts";
import { conventionOf } from "./conventions.ts";
import { placeResults } from "./places.ts";
import { canTailCall } from "./tail-calls.ts";
import { vaListSize } from "./varargs.ts";

/** The ABI for a mode and its features. */
export function abiFor(set: InstructionSet): Abi {
  return {
    frame: new X86Frame(set),
    classifyC: set.wordBits === 64 ? classifyForX86_64 : classifyForI386,
    canReturn(parts, name) {
      // An unknown convention is reported by the selector, which knows the function.
      const convention = conventionOf(set, name, false);
      return convention === undefined || placeResults(convention, parts) !== undefined;
    },
    canTailCall: (call, parameters) => canTailCall(set, call, parameters),
    vaListSize: (convention) => vaListSize(set.wordBits, convention),
  };
}
