// Calls, computed jumps, the stack, and the intrinsics that only the target knows.
import { Address, type Lowered, type Register } from "@ordo/codegen";
import { type Dag, type DagNode, type Type, types } from "@ordo/core";
import { callLibrary, leave, selectCall, startList } from "../abi/calls.ts";
import { STACK_ALIGNMENT } from "../abi/frame.ts";
import { PROBE_DOWN_TO, probeIntervalOf } from "../abi/probes.ts";
import { STRIP_SIGNATURE } from "../instructions/branch-protection.ts";
import { STACK_ADDRESS } from "../instructions/sequences.ts";
import { loadOf } from "../instructions/transfers.ts";
import { FP, SP } from "../registers.ts";
import { type Code, type Rules, rule, type Selected } from "./code.ts";
import { selectInlineAssembly } from "./inline-assembly.ts";
import { at } from "./memory.ts";

const stackAddress = (code: Code, address: Address): Register => code.produce(STACK_ADDRESS, "X", [], address);

/** A stricter alignment than the stack's is found inside a larger area. */
function allocate(code: Code, size: DagNode, align: number): Register {
  const { frame } = code.function;
  const slack = Math.max(align - STACK_ALIGNMENT, 0);
  frame.hasDynamicSize = true;
  const total = slack === 0 ? size : code.address(new Address(code.use(size), slack));
  const interval = probeIntervalOf(code.function);
  if (interval === Infinity) code.effect("sub-from-stack", 0, [SP, SP, total]);
  else code.selection.emit(PROBE_DOWN_TO, [code.op("sub-from-stack", 0, [SP, total])], null, interval);
  const area = stackAddress(code, Address.inFrame(frame.dynamicArea, slack));
  return slack === 0 ? area : code.op("and#", 64, [area], BigInt.asUintN(64, BigInt(-align)));
}

/** An entry is the distance from the table to its target. */
function jumpThroughTable(code: Code, { targets }: DagNode, index: DagNode): void {
  const { selection } = code;
  const table = code.address(
    at(
      code.function.addJumpTable(
        selection.block,
        targets.map((target) => selection.blockOf(target)),
      ),
    ),
  );
  const entry = Object.assign(new Address(table), { index: code.use(index), scale: 4 });
  code.effect("br", 0, [code.op("add", 64, [table, code.load(loadOf(false, 4, 64), entry)])]);
}

/** The frame record of the caller `depth` calls up: the address of the next record, and then the return address. */
function frameRecord(code: Code, depth: number): Register {
  code.function.frame.usesFramePointer = true;
  let record = stackAddress(code, new Address(FP));
  for (let i = 0; i < depth; i++) record = code.load(loadOf(false, 8), new Address(record));
  return record;
}

function returnAddress(code: Code, depth: number): Register {
  return code.sequence(STRIP_SIGNATURE, [code.load(loadOf(false, 8), new Address(frameRecord(code, depth), 8))], null);
}

/** The control register numbers the rounding modes from "to nearest", which C calls 1. */
const ROUNDING_POSITION = 22;
const ROUNDING_MASK = 3n << BigInt(ROUNDING_POSITION);

function getRounding(code: Code): Register {
  const next = code.op("add#", 32, [code.op("get-fpcr", 0, [])], 1 << ROUNDING_POSITION);
  return code.op("ubfm", 32, [next], (ROUNDING_POSITION << 6) | (ROUNDING_POSITION + 1));
}

function setRounding(code: Code, [mode]: readonly DagNode[]): void {
  const field = code.op("ubfm", 64, [code.op("sub#", 32, [mode], 1)], ((64 - ROUNDING_POSITION) << 6) | 1);
  const rest = code.op("and#", 64, [code.op("get-fpcr", 0, [])], BigInt.asUintN(64, ~ROUNDING_MASK));
  code.effect("set-fpcr", 0, [code.op("orr", 64, [rest, field])]);
}

const INTRINSICS = new Map<string, (code: Code, args: readonly DagNode[]) => Selected>([
  ["trap", (code) => code.effect("brk", 0, [], 1)],
  ["debugtrap", (code) => code.effect("brk", 0, [], 0xf000)],
  ["ubsantrap", (code, [kind]) => code.effect("brk", 0, [], 0x5500 | (kind.small & 0xff))],
  ["prefetch", (code, [address]) => code.effect("prefetch", 0, [address])],
  ["clear_cache", (code, bounds) => callLibrary(code, "__clear_cache", bounds)],
  ["frameaddress", (code, [depth]) => frameRecord(code, depth.small)],
  ["returnaddress", (code, [depth]) => returnAddress(code, depth.small)],
  ["thread.pointer", (code) => code.op("thread-pointer", 0, [])],
  ["readcyclecounter", (code) => code.op("counter", 0, [])],
  ["get.rounding", getRounding],
  ["set.rounding", setRounding],
]);

/** Builds the node for an intrinsic of the target; `undefined` if there is no such intrinsic. */
export function buildIntrinsic(name: string, type: Type, args: readonly DagNode[], chain: DagNode, dag: Dag): Lowered {
  const isWellTyped = type === types.void || dag.legality.isLegalType(type);
  return INTRINSICS.has(name) && isWellTyped ? dag.nodeOf("intrinsic", type, [chain, ...args], 0, name) : undefined;
}

// biome-ignore format: a rule reads best on one line
/** The rules for control and the stack. */
export const CONTROL: Rules = { on: ["any"], rules: {
  "call": rule("call|invoke|tailcall", (code, { node }) => selectCall(code, node)),
  "return": rule("ret", (code, { node }) => leave(code, node)),
  "start-list": rule("vastart(p)", (code, { p }) => startList(code, p)),
  "assembly": rule("asm", (code, { node }) => selectInlineAssembly(code, node)),
  "intrinsic": rule("intrinsic", (code, { node }) => INTRINSICS.get(node.name)!(code, node.operands.slice(1))),
  "jump-table": rule("jumptable(x)", (code, { node, x }) => jumpThroughTable(code, node, x)),
  "computed-jump": rule("indirectbr(p)", (code, { p }) => code.effect("br", 0, [code.use(p)])),
  "landing-pad": rule("landingpad", (code, { node }) => {
    for (const i of [0, 1]) if (code.needs(node, i)) code.selection.arrive(code.selection.define(node.result(i)!), i);
  }),
  "allocate": rule("alloca(x)", (code, { node, x }) => allocate(code, x, node.immediate)),
  "save-stack": rule("stacksave", (code) => stackAddress(code, new Address(SP))),
  "restore-stack": rule("stackrestore(p)", (code, { p }) => {
    code.function.frame.hasDynamicSize = true;
    code.effect("set-stack", 0, [SP, p]);
  }),
} };
