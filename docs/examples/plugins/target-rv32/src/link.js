// Links a static executable with Ordo's ELF linker, which needs to be told only what the relocations mean.
import { runtimeHelpers } from "@ordo/codegen";
import { CompileError, DataLayout } from "@ordo/core";
import { linkExecutable } from "@ordo/elf";
import { FIXUPS } from "./encoding.js";
import { runtimeLibrary } from "./runtime.js";

export const MACHINE = { bits: 32, number: 243, flags: 0, hasAddends: true };

function rule(type) {
  const fixup = Object.values(FIXUPS).find((each) => each.type === type);
  return fixup && { quantity: "address", origin: fixup.isRelative ? "field" : "zero", size: 4, write: fixup.patch };
}

function refuse(what) {
  throw new CompileError(`the RV32 target cannot link ${what}`);
}

/** Links objects, with whichever run-time helpers they need. */
export function link(inputs, context, dataLayout) {
  if (context.shared || context.libraries?.length > 0) refuse("libraries");
  const supply = (define) => (names) => {
    const module = define(names, new DataLayout(dataLayout));
    return module
      ? [{ name: module.sourceName, bytes: context.compile(Object.assign(module, { triple: "riscv32" })) }]
      : [];
  };
  const files = [...inputs, ...supply(runtimeLibrary)(["_start"])];
  return linkExecutable(
    { kind: "static", runPaths: [], files, fallbacks: [supply(runtimeHelpers), supply(runtimeLibrary)] },
    {
      machine: MACHINE,
      baseAddress: 0x10000,
      pageSize: 0x1000,
      rule,
      dynamic: {},
      writeStub: () => refuse("an ifunc"),
    },
  );
}
