// A plain, slow interpreter of the IR, written to be obviously right. It tracks poison and stops at undefined
// behaviour, so that it can judge whether a pass kept a program's meaning.
import {
  type AllocaInstruction,
  type AtomicUpdateInstruction,
  type Block,
  type Call,
  type Constant,
  decomposeGep,
  type ExpressionConstant,
  Flag,
  type GepInstruction,
  type Instruction,
  type IrFunction,
  isBinaryOpcode,
  isCastOpcode,
  type MemoryAccess,
  type Module,
  negateFloat,
  type Terminator,
  unsupported,
  type Value,
} from "@ordo/core";
import { type Datum, definite, filled, lanewise, OutOfSteps, UndefinedBehaviour } from "./datum.ts";
import { callIntrinsic, laneIntrinsic } from "./intrinsics.ts";
import { libraryOf, type Process } from "./library.ts";
import { type Allocation, Memory } from "./memory.ts";
import { binary, cast, floatCompare, formatOf, freeze, intCompare, select, withMember } from "./operations.ts";

/** A function that the module only declares. A number that it returns is wrapped to the result's width. */
export type External = (...args: bigint[]) => bigint | number | undefined;

const MAX_CALL_DEPTH = 600;

interface Frame {
  readonly values: Datum[];
  readonly allocations: Allocation[];
}

/** One run of a module. */
export class Interpreter implements Process {
  readonly memory: Memory;
  output = "";
  steps = 0;
  private readonly module: Module;
  private readonly maxSteps: number;
  private readonly externals: Map<string, External>;
  private readonly addresses = new Map<Constant | Block, bigint>();
  private readonly code = new Map<bigint, IrFunction | Block>();
  private depth = 0;

  constructor(module: Module, externals: Readonly<Record<string, External>>, maxSteps: number) {
    const layout = module.dataLayout;
    this.module = module;
    this.maxSteps = maxSteps;
    this.memory = new Memory(layout);
    this.externals = new Map([...libraryOf(this, layout.pointerBits), ...Object.entries(externals)]);
    const variables = module.variables.filter(({ initializer }) => initializer !== undefined);
    for (const variable of variables) {
      const { start } = this.memory.allocate(layout.sizeOf(variable.valueType), Math.max(16, variable.align));
      this.addresses.set(variable, BigInt(start));
    }
    for (const variable of variables) {
      const address = this.addresses.get(variable)!;
      if (variable.initializer!.kind !== "zero")
        this.memory.store(variable.valueType, address, this.constant(variable.initializer!));
      this.memory.find(address)!.isReadOnly = variable.isReadOnly;
    }
  }

  private codeAddress(subject: IrFunction | Block): bigint {
    if (!this.addresses.has(subject)) {
      const address = BigInt(this.memory.allocate(0).start);
      this.addresses.set(subject, address);
      this.code.set(address, subject);
    }
    return this.addresses.get(subject)!;
  }

  constant(constant: Constant): Datum {
    switch (constant.kind) {
      case "int":
        return constant.value;
      case "float":
        return constant.bits;
      case "poison":
        return filled(constant.type, "poison");
      case "aggregate":
        return constant.elements.map((element) => this.constant(element));
      case "bytes":
        return Array.from(constant.bytes, BigInt);
      case "function":
        return constant.linkage === "extern_weak" ? 0n : this.codeAddress(constant);
      case "blockaddress":
        return this.codeAddress(constant.block);
      case "alias":
        return this.constant(constant.target);
      case "variable":
        if (this.addresses.has(constant) || constant.linkage === "extern_weak")
          return this.addresses.get(constant) ?? 0n;
        throw unsupported(`interpreting the external variable @${constant.name}`);
      case "expression": {
        const { opcode, flags, type, operands } = constant;
        if (opcode === "getelementptr") return this.address(constant, (operand) => this.constant(operand as Constant));
        const [a, b] = operands.map((operand) => this.constant(operand));
        if (isCastOpcode(opcode)) return cast(opcode, flags, operands[0].type, type, a, this.module.dataLayout);
        return isBinaryOpcode(opcode) ? binary(opcode, flags, type, a, b) : a;
      }
      case "asm":
      case "ifunc":
        throw unsupported(`interpreting ${constant.kind}`);
      default:
        return filled(constant.type, 0n);
    }
  }

  private address(gep: GepInstruction | ExpressionConstant, get: (value: Value) => Datum): Datum {
    const { dataLayout } = this.module;
    const { base, offset, terms } = decomposeGep(gep, dataLayout);
    const shape = filled(gep.type, 0n);
    return lanewise([shape, get(base), ...terms.map(({ index }) => get(index))], (_, start, ...indices) => {
      const steps = indices.map(
        (index, i) => BigInt.asIntN(terms[i].index.type.scalar.bits, index) * BigInt(terms[i].scale),
      );
      const address = BigInt.asUintN(
        dataLayout.pointerBits,
        steps.reduce((sum, step) => sum + step, start + BigInt(offset)),
      );
      if ((gep.flags & Flag.InBounds) === 0 || address === start) return address;
      const object = this.memory.find(start);
      return object !== undefined && object === this.memory.find(address) ? address : "poison";
    });
  }

  call(fn: IrFunction, args: readonly Datum[]): Datum | undefined {
    if (fn.isDeclaration) {
      const external = this.externals.get(fn.name);
      if (external === undefined) throw unsupported(`interpreting a call of the external function @${fn.name}`);
      const result = external(...args.map((argument) => definite(argument, `an argument of @${fn.name}`)));
      const type = fn.functionType.result;
      return type.kind === "void"
        ? undefined
        : BigInt.asUintN(this.module.dataLayout.bitsOf(type), BigInt(result ?? 0));
    }
    if (++this.depth > MAX_CALL_DEPTH) throw new OutOfSteps(`calls nest more than ${MAX_CALL_DEPTH} deep`);
    const frame: Frame = { values: [], allocations: [] };
    for (const argument of fn.arguments) {
      const copied = argument.attributes.type("byval");
      frame.values[argument.id] = args[argument.index];
      if (copied === undefined) continue;
      const size = this.module.dataLayout.sizeOf(copied);
      const copy = this.allocate(frame, size, argument.attributes.number("align"));
      this.memory.copy(copy, definite(args[argument.index], "an address"), size);
      frame.values[argument.id] = copy;
    }
    const result = this.runBody(fn, frame);
    for (const allocation of frame.allocations) allocation.isLive = false;
    this.depth--;
    return result;
  }

  private allocate(frame: Frame, size: number, align: number): bigint {
    const allocation = this.memory.allocate(size, Math.max(16, align));
    frame.allocations.push(allocation);
    return BigInt(allocation.start);
  }

  private runBody(fn: IrFunction, frame: Frame): Datum | undefined {
    const get = (value: Value): Datum => (value.isConstant() ? this.constant(value) : frame.values[value.id]);
    for (let block = fn.entry; ; ) {
      for (
        let instruction: Instruction | null = block.firstNonPhi;
        instruction !== null;
        instruction = instruction.next
      ) {
        if (++this.steps > this.maxSteps) throw new OutOfSteps(`the run takes more than ${this.maxSteps} steps`);
        if (instruction.isCall() || !instruction.isTerminator())
          frame.values[instruction.id] = this.execute(instruction, frame, get)!;
      }
      const { terminator } = block;
      if (terminator.kind === "ret") return terminator.value && get(terminator.value);
      const next = this.successor(terminator, get);
      // The phis all read their inputs before any is written.
      const phis = [...next.phis].map((phi) => [phi.id, get(phi.incomingFor(block))] as const);
      for (const [id, datum] of phis) frame.values[id] = datum;
      block = next;
    }
  }

  private successor(terminator: Terminator, get: (value: Value) => Datum): Block {
    switch (terminator.kind) {
      case "br":
      case "invoke":
        return terminator.successors[0];
      case "condbr":
        return definite(get(terminator.condition), "a branch condition")
          ? terminator.trueTarget
          : terminator.falseTarget;
      case "switch": {
        const key = definite(get(terminator.condition), "a switch condition");
        return terminator.successors[1 + terminator.cases.findIndex(({ value }) => value === key)];
      }
      case "indirectbr": {
        const target = this.code.get(definite(get(terminator.address), "a branch address")) as Block;
        if (!terminator.successors.includes(target))
          throw new UndefinedBehaviour("indirectbr goes to a block that it does not list");
        return target;
      }
      case "callbr":
        throw unsupported("interpreting callbr", terminator.function);
      default:
        throw new UndefinedBehaviour(`${terminator.kind} is reached in @${terminator.function.name}`);
    }
  }

  private accessedAddress(access: MemoryAccess, get: (value: Value) => Datum): bigint {
    const address = definite(get(access.pointer), `the address of a ${access.kind}`);
    if (address % BigInt(access.align) !== 0n)
      throw new UndefinedBehaviour(`a ${access.kind} is not aligned to ${access.align}`);
    return address;
  }

  private execute(instruction: Instruction, frame: Frame, get: (value: Value) => Datum): Datum | undefined {
    const { type, flags } = instruction;
    const { memory } = this;
    const layout = this.module.dataLayout;
    if (instruction.isBinary())
      return binary(instruction.kind, flags, type, get(instruction.lhs), get(instruction.rhs));
    if (instruction.isCast())
      return cast(instruction.kind, flags, instruction.source.type, type, get(instruction.source), layout);
    switch (instruction.kind) {
      case "load":
        return memory.load(type, this.accessedAddress(instruction, get));
      case "store":
        return void memory.store(
          instruction.accessType,
          this.accessedAddress(instruction, get),
          get(instruction.value),
        );
      case "getelementptr":
        return this.address(instruction, get);
      case "icmp":
        return intCompare(
          instruction.predicate,
          flags,
          layout.bitsOf(instruction.lhs.type.scalar),
          get(instruction.lhs),
          get(instruction.rhs),
        );
      case "fcmp":
        return floatCompare(instruction.predicate, instruction.lhs.type, get(instruction.lhs), get(instruction.rhs));
      case "select":
        return select(get(instruction.condition), get(instruction.ifTrue), get(instruction.ifFalse));
      case "call":
      case "invoke":
        return this.executeCall(instruction, get);
      case "alloca":
        return this.allocate(frame, this.allocatedSize(instruction, get), instruction.align);
      case "fneg":
        return lanewise([get(instruction.source)], (value) => negateFloat(formatOf(type), value));
      case "freeze":
        return freeze(get(instruction.source));
      case "extractvalue":
        return instruction.indices.reduce((datum, index) => (datum as Datum[])[index], get(instruction.aggregate));
      case "insertvalue":
        return withMember(get(instruction.aggregate), instruction.indices, get(instruction.element));
      case "extractelement":
        return (get(instruction.vector) as Datum[])[Number(get(instruction.index))] ?? "poison";
      case "insertelement": {
        const [lanes, index] = [get(instruction.vector) as Datum[], Number(get(instruction.index))];
        return index < lanes.length ? lanes.with(index, get(instruction.element)) : filled(type, "poison");
      }
      case "shufflevector": {
        const lanes = [get(instruction.lhs), get(instruction.rhs)].flat();
        return instruction.mask.map((lane) => lanes[lane] ?? "poison");
      }
      case "atomicrmw": {
        const address = this.accessedAddress(instruction, get);
        const old = memory.load(type, address);
        memory.store(type, address, atomicUpdate(instruction, old, get(instruction.value)));
        return old;
      }
      case "cmpxchg": {
        const address = this.accessedAddress(instruction, get);
        const old = memory.load(instruction.accessType, address);
        const isExpected = definite(old, "exchanged memory") === get(instruction.expected);
        if (isExpected) memory.store(instruction.accessType, address, get(instruction.replacement));
        return [old, BigInt(isExpected)];
      }
      case "fence":
        return undefined;
      default:
        throw unsupported(`interpreting ${instruction.kind}`, instruction.function);
    }
  }

  private allocatedSize(alloca: AllocaInstruction, get: (value: Value) => Datum): number {
    return (
      this.module.dataLayout.sizeOf(alloca.allocatedType) *
      Number(definite(get(alloca.count), "the count of an alloca"))
    );
  }

  private executeCall(call: Call, get: (value: Value) => Datum): Datum | undefined {
    const args = call.arguments.map(get);
    if (call.intrinsic !== "") return callIntrinsic(call, args, this.memory);
    const callee = this.code.get(definite(get(call.callee), "a callee"));
    if (callee === undefined || !("kind" in callee)) throw new UndefinedBehaviour("what is called is not a function");
    if (callee.callingConvention !== call.callingConvention)
      throw new UndefinedBehaviour(`@${callee.name} is called by the wrong convention`);
    return this.call(callee, args);
  }
}

function atomicUpdate(update: AtomicUpdateInstruction, old: Datum, value: Datum): Datum {
  const { operation, type } = update;
  if (operation === "xchg") return value;
  if (operation === "nand") return lanewise([old, value], (a, b) => BigInt.asUintN(type.bits, ~(a & b)));
  if (isBinaryOpcode(operation)) return binary(operation, 0, type, old, value);
  const names: Record<string, string> = {
    max: "smax",
    min: "smin",
    fmax: "maxnum",
    fmin: "minnum",
    usub_sat: "usub.sat",
  };
  const result = laneIntrinsic(names[operation] ?? operation, type, [old, value]);
  if (result === undefined) throw unsupported(`interpreting atomicrmw ${operation}`, update.function);
  return result;
}
