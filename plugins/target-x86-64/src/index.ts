import type { Target } from "@ordo/core";
import { defineX86Target } from "@ordo/x86";

/** x86-64 Linux, with SSE2. */
export const target: Target = defineX86Target({
  wordBits: 64,
  dataLayout: "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128",
});
