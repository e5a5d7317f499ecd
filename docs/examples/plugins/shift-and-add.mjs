// A DAG pass: multiplies by one more than a power of two with a shift and an addition, for machines that multiply slowly.
//   ordo llc -load-pass-plugin=shift-and-add.mjs -stats program.ll
import { defineDagPass } from "@ordo/core";

export const manifest = {
  dagPasses: [
    {
      name: "shift-and-add",
      description: "Replaces some multiplications by a shift and an addition",
      stages: ["before-legalize"],
      after: ["dag-combine"],
    },
  ],
};

export default defineDagPass((dag, context) => {
  // Operands come before their users. A replacement removes the nodes that it leaves unused.
  for (const node of [...dag.sort()]) {
    if (node.kind !== "mul" || !node.hasUses || node.operand(1).kind !== "int") continue;
    const [value, factor] = node.operands;
    const bits = factor.value.toString(2);
    if (!/^10*1$/.test(bits)) continue;
    dag.replaceValue(node, dag.binary("add", dag.binary("shl", value, bits.length - 1), value));
    context.count("replaced");
  }
});
