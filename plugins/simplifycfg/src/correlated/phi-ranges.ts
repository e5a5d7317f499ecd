// The ranges of phis, found optimistically by the data-flow solver: each starts empty and grows until nothing changes.
//
// Only the phis that a query leads back to are solved. A range that keeps growing jumps to the signed limit on that
// side, and a last round takes back what the loop's own conditions rule out.
import { type DataFlowNode, solveDataFlow } from "@ordo/analysis";
import { IntegerRange, type IrFunction, type PhiInstruction, signBit, type Value, ValueMap } from "@ordo/core";

const MAX_ENTRIES = 16;
const MAX_PHIS = 32;
const MAX_OPERAND_DEPTH = 2;
const EXACT_GROWTHS = 2;
const MAX_ROUNDS = 8;

interface PhiNode extends DataFlowNode<PhiNode> {
  readonly phi: PhiInstruction;
  readonly inputs: PhiNode[];
  index: number;
  range: IntegerRange;
  growths: number;
}

function widen(old: IntegerRange, grown: IntegerRange): IntegerRange {
  const limit = signBit(old.width);
  const first = grown.signedMinimum < old.signedMinimum ? (grown.signedMinimum >= 0n ? 0n : -limit) : old.signedMinimum;
  return IntegerRange.between(
    old.width,
    first,
    grown.signedMaximum > old.signedMaximum ? limit - 1n : old.signedMaximum,
  );
}

/** The phis that a value is computed from in a few steps. */
function collectPhis(value: Value, depth: number, found: PhiInstruction[]): void {
  if (value.kind === "phi") found.push(value);
  else if (
    depth < MAX_OPERAND_DEPTH &&
    value.isInstruction() &&
    (value.isBinary() || value.isCast() || value.kind === "select")
  ) {
    for (let i = 0; i < value.operandCount; i++)
      if (value.operand(i).type.kind === "int") collectPhis(value.operand(i), depth + 1, found);
  }
}

/** Solves for the integer phis of one function, on demand. */
export class PhiRanges {
  private readonly solved: ValueMap<IntegerRange>;
  private current: PhiNode | undefined = undefined;

  /** `join` gives the union of what a phi's entries bring, asking {@link rangeOf} about other phis. */
  constructor(
    fn: IrFunction,
    private readonly join: (phi: PhiInstruction) => IntegerRange,
  ) {
    this.solved = new ValueMap(fn);
  }

  /** A range that holds the phi. While another is being solved, it is the present guess. */
  rangeOf(phi: PhiInstruction): IntegerRange {
    if (this.current === undefined && !this.solved.has(phi) && phi.operandCount <= MAX_ENTRIES) this.solve(phi);
    // A guess may be read only along an edge that the solver knows of.
    return (
      this.solved.get(phi) ??
      this.current?.inputs.find((input) => input.phi === phi)?.range ??
      IntegerRange.full(phi.type.bits)
    );
  }

  /** The unsolved phis that `root` depends on, the furthest first. */
  private dependences(root: PhiInstruction): PhiNode[] {
    const nodes = new Map<PhiInstruction, PhiNode>();
    const add = (phi: PhiInstruction): unknown =>
      nodes.set(phi, { phi, inputs: [], index: 0, range: IntegerRange.empty(phi.type.bits), growths: 0 });
    add(root);
    for (const { phi, inputs } of nodes.values()) {
      const found: PhiInstruction[] = [];
      for (let i = 0; i < phi.operandCount; i++) collectPhis(phi.operand(i), 0, found);
      for (const input of found) {
        if (!nodes.has(input) && nodes.size < MAX_PHIS && !this.solved.has(input) && input.operandCount <= MAX_ENTRIES)
          add(input);
        if (nodes.has(input)) inputs.push(nodes.get(input)!);
      }
    }
    return [...nodes.values()].reverse().map((node, index) => Object.assign(node, { index }));
  }

  private evaluate(node: PhiNode): IntegerRange {
    this.current = node;
    const range = this.join(node.phi);
    this.current = undefined;
    return range;
  }

  private update(node: PhiNode): boolean {
    const grown = node.range.isFull ? node.range : node.range.union(this.evaluate(node));
    if (grown.equals(node.range)) return false;
    node.range = ++node.growths > EXACT_GROWTHS ? widen(node.range, grown) : grown;
    return true;
  }

  private solve(root: PhiInstruction): void {
    const nodes = this.dependences(root);
    if (nodes.length === 1 && nodes[0].inputs.length === 0) {
      this.solved.set(root, this.evaluate(nodes[0]));
      return;
    }
    solveDataFlow({
      nodes,
      maxRounds: MAX_ROUNDS,
      update: (node) => this.update(node),
      widen(cycle) {
        for (const node of cycle) node.range = IntegerRange.full(node.range.width);
      },
    });
    for (const node of nodes) {
      this.solved.set(node.phi, node.growths > EXACT_GROWTHS ? node.range.intersect(this.evaluate(node)) : node.range);
    }
  }
}
