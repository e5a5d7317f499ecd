// A machine pass: starts each hot loop on a cache line. It uses nothing of any one machine.
//   ordo llc -load-pass-plugin=align-hot-blocks.mjs --set=align-hot-blocks.bytes=32 program.ll
import { defineMachinePass } from "@ordo/codegen";

export const manifest = {
  machinePasses: [
    {
      name: "align-hot-blocks",
      description: "Aligns the first block of each hot loop to a cache line",
      stages: ["before-emission"],
      options: {
        bytes: { type: "integer", default: 64, description: "The alignment, a power of two" },
        frequency: { type: "number", default: 4, description: "How often a block must run for each call" },
      },
    },
  ],
};

export default defineMachinePass((fn, context) => {
  const { options } = context;
  // The blocks are in their final order, so an edge from one that has not been passed yet closes a loop.
  const passed = new Set();
  for (const block of fn.blocks) {
    const startsLoop = block.predecessors.some((edge) => !passed.has(edge.source));
    passed.add(block);
    if (!startsLoop || block.frequency < options.frequency * fn.blocks[0].frequency) continue;
    block.alignment = Math.max(block.alignment, options.bytes);
    context.count("aligned");
  }
});
