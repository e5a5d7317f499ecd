// The back end, from a module's IR to its object or text:
//
//   prepare and legalize (@ordo/codegen) -> select -> share locals -> structure -> encode -> object or text
import { type Lowering, loweringFor, ModuleEmitter } from "@ordo/codegen";
import { CompileError, type EmitContext, type IrFunction, type Module, nameToBytes, unsupported } from "@ordo/core";
import { Workspace } from "@ordo/regalloc";
import { callingRules } from "./abi.ts";
import { type Features, featuresOfModule } from "./features.ts";
import { structure } from "./flow/structure.ts";
import { shareTails } from "./flow/tails.ts";
import { CodeFunction } from "./function.ts";
import { valueTypeOf } from "./instructions.ts";
import { legalityFor } from "./legality.ts";
import { keepValuesOnStack, shareLocals } from "./locals.ts";
import { ObjectContents } from "./output/contents.ts";
import { type Body, ENCODING, encode } from "./output/encode.ts";
import { writeObject } from "./output/object.ts";
import { printBody, printObject } from "./output/text.ts";
import { Frame } from "./select/frame.ts";
import { Selector } from "./select/selector.ts";
import { adaptMain, registerDestructors } from "./start-up.ts";
import { Symbols } from "./symbols.ts";

const MAX_FRAME = 2 ** 31 - 2 ** 16;

/** Compiles modules. It keeps the tables for each set of features that it has met. */
export class Compiler {
  private readonly lowerings = new Map<string, Lowering>();

  emit(module: Module, context: EmitContext): Uint8Array {
    if (module.assembly.some((line) => line.trim() !== ""))
      throw new CompileError("module assembly on WebAssembly is not supported");
    const features = featuresOfModule(module);
    const key = [...features].join();
    if (!this.lowerings.has(key)) this.lowerings.set(key, loweringFor(legalityFor(features), callingRules(features)));
    const lowering = this.lowerings.get(key)!;
    adaptMain(module);
    registerDestructors(module);
    // Text is printed from the finished object. The linker drops or keeps each definition by itself.
    const options = {
      format: "object",
      relocationModel: "static",
      functionSections: true,
      dataSections: true,
      numbersBlocks: true,
    } as const;
    const emitter = new ModuleEmitter(module, ENCODING, options);
    const symbols = new Symbols(emitter, lowering);
    const workspace = new Workspace();
    const bodies = new Map<IrFunction, Body>();
    for (const source of module.functions) {
      if (source.isDeclaration || source.linkage === "available_externally") continue;
      const body = compileFunction(source, { lowering, symbols, features, workspace, context });
      context.time("encode", () => encode(source, body, emitter, symbols));
      if (context.format === "assembly") bodies.set(source, body);
      source.forgetAnalyses();
    }
    return context.time("write-object", () => {
      const contents = new ObjectContents(emitter.finish(), symbols, features);
      return context.format === "object" ? writeObject(contents) : nameToBytes(printObject(contents, bodies));
    });
  }
}

interface Shared {
  readonly lowering: Lowering;
  readonly symbols: Symbols;
  readonly features: Features;
  readonly workspace: Workspace;
  readonly context: EmitContext;
}

function compileFunction(source: IrFunction, { lowering, symbols, features, workspace, context }: Shared): Body {
  if (source.prefix !== undefined || source.prologue !== undefined)
    throw unsupported("data among the code on WebAssembly", source);
  const fn = new CodeFunction();
  const frame = new Frame(fn);
  const host = {
    newRegister: (type: Parameters<typeof valueTypeOf>[0]) => fn.newLocal(valueTypeOf(type)),
    newSlot: frame.newSlot.bind(frame),
  };
  const lowered = lowering.lower(source, host, context);
  fn.signature = symbols.signatureOf(symbols.of(source))!;
  fn.parameters = [...lowered.parameterRegisters, ...(source.functionType.isVariadic ? [fn.newLocal("i32")] : [])];
  new Selector(source, fn, frame, symbols, features).selectBlocks(lowered);
  if (frame.size > MAX_FRAME) throw unsupported(`a stack frame of ${frame.size} bytes`, source);
  frame.build(() => symbols.stackPointer, !source.hasAttribute("noredzone"));
  context.time("locals", () => {
    fn.sortBlocks();
    keepValuesOnStack(fn);
    shareLocals(fn, workspace, context.verifies);
  });
  const code = context.time("structure", () => {
    if (context.level > 0) shareTails(fn);
    return structure(fn);
  });
  const body = { signature: fn.signature, locals: fn.locals.slice(fn.parameters.length), code };
  context.statistics("locals").count("declared", body.locals.length);
  context.observer?.show("structure", source, "machine", () => printBody(body, (symbol) => symbol.name).join("\n"));
  return body;
}
