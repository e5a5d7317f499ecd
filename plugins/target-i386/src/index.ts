import type { Target } from "@ordo/core";
import { defineX86Target } from "@ordo/x86";

/** i386 Linux, with SSE2 and cmov. */
export const target: Target = defineX86Target({
  wordBits: 32,
  dataLayout: "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128",
});
