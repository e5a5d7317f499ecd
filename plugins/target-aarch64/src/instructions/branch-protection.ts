// What `-mbranch-protection` asks for, on laid-out code. Its instructions do nothing on a processor without the features.
//
// The return address is signed on entry and checked just before each exit, so it is signed wherever the frame may be.
// Each place that a computed call or jump may reach starts with an instruction that allows it.
import {
  Constraint,
  type MachineBlock,
  type MachineFunction,
  MachineInstruction,
  OpcodeTrait,
  Pseudo,
} from "@ordo/codegen";
import { type Module, unsupported } from "@ordo/core";
import { LR, SCRATCH } from "../registers.ts";
import { opcodeOf } from "./opcodes.ts";
import { SequenceOpcode } from "./sequences.ts";
import type { Name } from "./table.ts";

/** `DW_CFA_AARCH64_negate_ra_state`: the return address is signed from here on if it was not, and the reverse. */
const TOGGLE_SIGNED = new SequenceOpcode("toggle-signed", 1, 0, [], ({ output }) => output.frame("escape", 0x2d));

/** Takes the signature off a return address. The instruction for that works only on the link register. */
export const STRIP_SIGNATURE = new SequenceOpcode(
  "strip-signature",
  5,
  0,
  [Constraint.def(), Constraint.use()],
  (writer, { registers: [result, address] }) => {
    writer.put("mov", 64, [SCRATCH, LR]);
    writer.put("mov", 64, [LR, address]);
    writer.put("xpaclri", 0, []);
    writer.put("mov", 64, [result, LR]);
    writer.put("mov", 64, [LR, SCRATCH]);
  },
);

/** Each is an attribute and a module flag. A guarded control stack asks nothing of compiled code. */
export const PROTECTIONS = ["branch-target-enforcement", "sign-return-address", "guarded-control-stack"];

/** `GNU_PROPERTY_AARCH64_FEATURE_1_AND`, which has a bit for each. */
export const PROTECTION_PROPERTY = 0xc0000000;

/** That property, with the protections that all the module's code suits. */
export function protectionsOf(module: Module): [type: number, features: number][] {
  return [[PROTECTION_PROPERTY, PROTECTIONS.reduce((bits, name, i) => bits | (module.flag(name) ? 1 << i : 0), 0)]];
}

const plain = (name: Name): MachineInstruction => new MachineInstruction(opcodeOf(name, 0));
const toggle = (): MachineInstruction => new MachineInstruction(TOGGLE_SIGNED);

function signReturnAddress({ blocks, source, frame }: MachineFunction): void {
  const key = source.attributes.function.string("sign-return-address-key") ?? "a_key";
  if (key !== "a_key") throw unsupported(`-mbranch-protection with ${key}`, source);
  // The signature depends on the stack pointer, which such a call leaves below where it was.
  if (frame.tailCallRoom > 0)
    throw unsupported(
      "a tail call with more arguments on the stack than its caller, under -mbranch-protection,",
      source,
    );
  blocks.forEach((block, i) => {
    const exit = block.last;
    if (!exit?.has(OpcodeTrait.Exit)) return;
    for (const instruction of [plain("autiasp"), toggle()]) block.insert(instruction, exit);
    if (i + 1 < blocks.length) block.insert(toggle());
  });
  for (const instruction of [toggle(), plain("paciasp")]) blocks[0].insert(instruction, blocks[0].first);
}

function markBranchTargets({ blocks, callsReturnsTwice }: MachineFunction): void {
  const targets = new Set<MachineBlock>();
  for (const block of blocks) {
    if (block.addresses.length > 0) targets.add(block);
    for (const target of block.jumpTable?.targets ?? []) targets.add(target);
    for (let at = block.first; at !== null; at = at.next) {
      if (at.landingPad !== null) targets.add(at.landingPad);
      // `longjmp` comes back by a jump.
      if (callsReturnsTwice && at.has(OpcodeTrait.Call)) block.insert(plain("bti-jump"), at.next);
      if (at.opcode !== opcodeOf("tail-indirect", 0)) continue;
      // The start of a function allows a jump only through x16 or x17.
      block.insert(new MachineInstruction(opcodeOf("mov", 64), [SCRATCH, at.registers[0]]), at);
      at.registers[0] = SCRATCH;
    }
  }
  for (const block of targets) {
    let first = block.first;
    while (first?.opcode === Pseudo.cfi) first = first.next;
    block.insert(plain("bti-jump"), first);
  }
}

/** Adds the protections that the function asks for, and those that the module's note promises of all its code. */
export function protectBranches(fn: MachineFunction): void {
  const attributes = fn.source.attributes.function;
  const { module } = fn.source;
  const usualScope = module.flag("sign-return-address-all")
    ? "all"
    : module.flag("sign-return-address")
      ? "non-leaf"
      : "none";
  const scope = attributes.string("sign-return-address") ?? usualScope;
  const signs =
    scope === "all" || (scope !== "none" && fn.frame.savedRegisters.some(({ register }) => register === LR));
  const marksTargets =
    Boolean(module.flag("branch-target-enforcement")) ||
    (attributes.string("branch-target-enforcement") ?? "false") !== "false";
  if (marksTargets) markBranchTargets(fn);
  // Signing allows a call too.
  if (signs) signReturnAddress(fn);
  else if (marksTargets) fn.blocks[0].insert(plain("bti-call"), fn.blocks[0].first);
}
