// The ABI: what functions that are compiled apart must agree on. Where each part of an argument goes is decided as
// calls are selected; here is what the machine-independent phases need to know beforehand.
import type { AbiPart, CClassifier, DagCall } from "@ordo/core";
import type { FrameHooks } from "../machine/model.ts";

/** The conventions of a machine that has registers and a stack. */
export interface Abi extends CallingRules {
  readonly frame: FrameHooks;
  /** How C's structs travel. Without it, `CSignature` refuses the target. */
  readonly classifyC?: CClassifier;
}

/** What building the DAG of a call needs to know, on any machine. */
export interface CallingRules {
  /** Whether registers can return these parts. If not, the caller passes the address of memory for them. */
  canReturn(parts: readonly AbiPart[], convention: string): boolean;
  /** Whether a function with these parameters can jump to the callee. Without this hook there are no tail calls. */
  canTailCall?(call: DagCall, callerParameters: readonly AbiPart[]): boolean;
  /** The size of a function's `va_list`. Unless the target lowers `vaarg`, it is a pointer that steps over the arguments. */
  vaListSize(convention: string): number;
}
