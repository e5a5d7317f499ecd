// The "shadow-stack" strategy for garbage collectors, which needs nothing of the back end.
//
// The slots that `llvm.gcroot` names become one record on the stack. A function puts its record at the head of the list
// `llvm_gc_root_chain` when it starts, and takes it off on every way out, so a collector can walk the list at any call.
// Since the record's address is in a global, every pass knows that any call may read the roots, or move their objects.
import {
  type AllocaInstruction,
  Builder,
  type CallInstruction,
  CompileError,
  type Constant,
  constants,
  defineModulePass,
  type Instruction,
  type IrFunction,
  isZero,
  type Module,
  type ModulePass,
  types,
  type Value,
} from "@ordo/core";
import { isLifetimeMarker, optionsOfCall, splitBlock } from "@ordo/transform";

const { i32, ptr } = types;
const CHAIN = "llvm_gc_root_chain";
const PERSONALITY = "__gcc_personality_v0";

/** Every module may define it, and the linker keeps one. */
function chainOf(module: Module): Value {
  const chain = module.getGlobal(CHAIN) ?? module.addVariable(CHAIN, ptr);
  if (chain.kind !== "variable" || chain.valueType !== ptr)
    throw new CompileError(`@${CHAIN} must be a variable of type ptr`);
  if (chain.isDeclaration) Object.assign(chain, { initializer: constants.null, linkage: "linkonce" });
  return chain;
}

/** The slots, each with its metadata. Those that have some come first, so that the others need no entry. */
function takeRoots(fn: IrFunction, calls: readonly CallInstruction[]): [AllocaInstruction, Constant][] {
  const roots = new Map<AllocaInstruction, Constant>();
  for (const call of calls) {
    const [slot, metadata] = call.arguments;
    if (slot.kind !== "alloca" || slot.count.kind !== "int" || slot.count.small !== 1)
      throw new CompileError(`llvm.gcroot needs an alloca of one value (in @${fn.name})`);
    roots.set(slot, metadata as Constant);
    call.erase();
  }
  return [...roots].sort(([, a], [, b]) => Number(isZero(a)) - Number(isZero(b)));
}

/** Makes an exception from any of the calls pass through a block of the function, which it then leaves. */
function catchAndResume(fn: IrFunction, calls: readonly CallInstruction[]): void {
  const { module } = fn;
  fn.personality ??= module.getGlobal(PERSONALITY) ?? module.addFunction(PERSONALITY, types.function(i32, [], true));
  const known = [...fn.blocks].find((block) => block.isLandingPad)?.firstNonPhi.type;
  const builder = new Builder(fn.addBlock("gc.unwind"));
  builder.resume(builder.landingPad(known ?? types.struct([ptr, i32]), [], true));
  // Going backwards, splitting a block never moves the same instruction twice.
  for (const call of calls.toReversed()) {
    const rest = splitBlock(call.next!);
    call.block.terminator.erase();
    const invoke = new Builder(call).invoke(call.callee, call.arguments, rest, builder.block, optionsOfCall(call));
    invoke.name = call.name;
    call.replaceWith(invoke);
  }
}

function linkRecord(
  fn: IrFunction,
  roots: readonly [AllocaInstruction, Constant][],
  calls: readonly CallInstruction[],
): void {
  const { module } = fn;
  const chain = chainOf(module);
  const metadata = roots.map(([, constant]) => constant).filter((constant) => !isZero(constant));
  const map = module.addVariable(
    module.uniqueName(`__gc_${fn.name}`),
    types.struct([i32, i32, types.array(ptr, metadata.length)]),
    {
      initializer: [roots.length, metadata.length, metadata],
      linkage: "internal",
      isReadOnly: true,
    },
  );
  const type = types.struct([ptr, ptr, ...roots.map(([slot]) => slot.allocatedType)]);
  const builder = new Builder(fn.entry.first!);
  const record = builder.alloca(
    type,
    1,
    Math.max(module.dataLayout.alignOf(type), ...roots.map(([slot]) => slot.align)),
  );
  record.name = "gc.record";
  const fields = roots.map(([slot], i) => {
    const field = builder.gep(type, record, [0, 2 + i]);
    builder.store(constants.zero(slot.allocatedType), field);
    return field;
  });
  builder.store(builder.load(ptr, chain), record);
  builder.store(map, builder.gep(type, record, [0, 1]));
  builder.store(record, chain);
  for (const [i, [slot]] of roots.entries()) {
    for (const marker of slot.users) if (isLifetimeMarker(marker)) marker.erase();
    fields[i].name = slot.name;
    slot.replaceWith(fields[i]);
  }

  // A `tail` mark promises that the callee does not touch this frame, and a collector does.
  for (const call of calls) if (call.tail === "tail") call.tail = "";
  const mayUnwind = (call: CallInstruction): boolean =>
    call.mayThrow && call.tail !== "musttail" && call.intrinsic === "" && call.callee.kind !== "asm";
  const throwing = fn.hasAttribute("nounwind") ? [] : calls.filter(mayUnwind);
  if (throwing.length > 0) catchAndResume(fn, throwing);
  // An exception that no clause names would pass a pad by, and leave the record in the list. Inlining has the same
  // need, so the code of a pad resumes whatever it does not know.
  for (const { firstNonPhi: pad } of fn.blocks) if (pad.kind === "landingpad") pad.isCleanup = true;
  for (const { terminator } of fn.blocks) {
    if (terminator.kind !== "ret" && terminator.kind !== "resume") continue;
    const { previous } = terminator;
    const exit: Instruction = previous?.kind === "call" && previous.tail === "musttail" ? previous : terminator;
    builder.moveTo(exit).store(builder.load(ptr, record), chain);
  }
}

function lower(fn: IrFunction): number {
  const calls = [...fn.instructions].filter((call): call is CallInstruction => call.kind === "call");
  for (const call of calls) {
    const builder = new Builder(call);
    // This strategy has no barriers.
    if (call.intrinsic === "gcread") call.replaceWith(builder.load(ptr, call.operand(1)));
    else if (call.intrinsic === "gcwrite") call.replaceWith(builder.store(call.operand(0), call.operand(2)));
  }
  const roots = takeRoots(
    fn,
    calls.filter(({ intrinsic }) => intrinsic === "gcroot"),
  );
  if (roots.length > 0)
    linkRecord(
      fn,
      roots,
      calls.filter(({ isAttached }) => isAttached),
    );
  fn.garbageCollector = undefined;
  return roots.length;
}

/** Lowers each function that says `gc "shadow-stack"`. */
export const shadowStack: ModulePass = defineModulePass((module, context) => {
  for (const fn of module.functions) if (fn.garbageCollector === "shadow-stack") context.count("roots", lower(fn));
});
