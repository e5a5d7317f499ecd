// An instrumentation pass: every function prints its name when it is entered.
//   ordo run -load-pass-plugin=trace-calls.mjs --set=trace-calls.prefix='-> ' program.ll
import { Builder, defineModulePass, types } from "@ordo/core";

export const manifest = {
  passes: [
    {
      name: "trace-calls",
      description: "Prints the name of each function as it is entered",
      // Before inlining, so that the trace shows the calls that the source makes; and at every level.
      stages: ["module"],
      level: 0,
      options: { prefix: { type: "string", default: "enter ", description: "What to print before each name" } },
    },
  ],
};

export default defineModulePass((module, context) => {
  const signature = types.function(types.i32, [types.ptr]);
  const puts = module.getFunction("puts") ?? module.addFunction("puts", signature);
  for (const fn of module.functions) {
    if (fn.isDeclaration || fn === puts) continue;
    const builder = new Builder(fn.entry.firstInsertionPoint);
    builder.call(puts, [builder.string(context.options.prefix + fn.name)], { type: signature });
    context.count("traced");
  }
  // Printing is an effect, so what was promised of each function's use of memory no longer holds.
  for (const fn of module.functions) {
    if (!fn.isDeclaration) fn.attributes = fn.attributes.withFunction(fn.attributes.function.without("memory"));
  }
});
