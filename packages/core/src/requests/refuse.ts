// The one place where requests are refused: after the passes on IR, which carry out some, and before the target sees
// the module. Only what the target will emit counts, so a declaration that is never called may ask for anything.
import { CompileError } from "../diagnostics.ts";
import type { AttributeList, AttributeSet } from "../ir/attributes.ts";
import type { IrFunction } from "../ir/function.ts";
import type { Global } from "../ir/global.ts";
import type { Call } from "../ir/instruction-kinds.ts";
import type { Attachment } from "../ir/metadata.ts";
import type { Module } from "../ir/module.ts";
import type { Request, RequestKind } from "./request.ts";
import { findRequest, isActive } from "./table.ts";

const isEmitted = (global: Global): boolean => !global.isDeclaration && global.linkage !== "available_externally";

class RequestChecker {
  private readonly module: Module;
  private readonly honoured: ReadonlySet<string>;
  /** Most functions and calls share their attributes and features with others. */
  private readonly seen = new Set<AttributeSet | string>();
  private readonly callees = new Set<IrFunction>();
  private owner: Global | undefined = undefined;

  constructor(module: Module, honours: readonly string[]) {
    this.module = module;
    this.honoured = new Set(honours);
  }

  checkModule(): void {
    const { module } = this;
    for (const part of module.triple.split("-").slice(2))
      if (findRequest(part)?.kind === "environment") this.check(part);
    for (const flag of module.namedMetadata.get("llvm.module.flags") ?? []) {
      this.check(`!"${flag.text(1)}"`, flag.text(2) ?? flag.number(2) ?? true);
    }
    for (const name of module.namedMetadata.keys()) this.check(`!${name}`);
    for (const global of module.globals) {
      this.owner = global;
      if (isEmitted(global) || global.kind === "variable") this.checkGlobal(global);
    }
  }

  private checkGlobal(global: Global): void {
    this.checkAttachments(global.attachments);
    if (global.partition) this.check("partition", global.partition);
    if (global.kind === "function") this.checkFunction(global);
    if (global.kind !== "variable") return;
    if (isEmitted(global)) this.checkSet(global.attributes);
    for (const annotation of global.annotations) {
      if (annotation.startsWith("code_model")) this.check("code_model", annotation.split('"')[1]);
    }
  }

  private checkFunction(fn: IrFunction): void {
    this.checkOpenEnded("calling convention", fn.callingConvention);
    if (fn.garbageCollector !== undefined) this.checkOpenEnded("collector", `gc "${fn.garbageCollector}"`);
    this.checkSet(fn.attributes.function);
    this.checkSignature(fn.attributes);
    this.checkFeatures(fn.attributes.function.string("target-features") ?? "");
    for (const instruction of fn.instructions) {
      if (instruction.isCall()) this.checkCall(instruction);
    }
  }

  private checkFeatures(features: string): void {
    if (this.seen.has(features)) return;
    this.seen.add(features);
    for (const feature of features.split(",")) this.check(feature);
  }

  private checkCall(call: Call): void {
    if (call.callingConvention !== "ccc") this.checkOpenEnded("calling convention", call.callingConvention);
    this.checkSet(call.attributes.function);
    this.checkSignature(call.attributes);
    const callee = call.calledFunction;
    if (callee !== undefined) this.checkCallee(callee);
    // The bundles of an assumption are facts about values, each named after an attribute.
    if (call.intrinsic === "assume") return;
    for (const { tag } of call.bundles) this.checkOpenEnded("operand bundle", `["${tag}"]`);
  }

  private checkCallee(callee: IrFunction): void {
    if (this.callees.has(callee)) return;
    this.callees.add(callee);
    this.checkSignature(callee.attributes);
    for (const [name] of callee.attributes.function) if (findRequest(name)?.bindsCallers) this.check(name);
  }

  private checkSignature({ result, parameters }: AttributeList): void {
    this.checkSet(result);
    for (const set of parameters) this.checkSet(set);
  }

  private checkSet(set: AttributeSet): void {
    if (set.size === 0 || this.seen.has(set)) return;
    this.seen.add(set);
    for (const [name, value] of set) this.check(name, typeof value === "object" ? true : value);
  }

  private checkAttachments(attachments: readonly Attachment[]): void {
    for (const { name } of attachments) this.check(`!${name}`);
  }

  /** An attribute, flag or attachment that has no row means nothing. */
  private check(name: string, value: string | number | true = true): void {
    const request = findRequest(name);
    if (request !== undefined) this.require(request, name, value);
  }

  /** Of these kinds, a name that has no row is still a request, which only a target can know. */
  private checkOpenEnded(kind: RequestKind, name: string): void {
    this.require(findRequest(name) ?? { name, kind, effect: "some targets" }, name, true);
  }

  private require(request: Request, name: string, value: string | number | true): void {
    const { honoured, module, owner } = this;
    if ((request.effect !== "some targets" && request.effect !== "plugin") || !isActive(request, value)) return;
    if (honoured.has(request.name) || honoured.has(name) || honoured.has(`${name}=${value}`)) return;
    if (request.doneMark !== undefined && module.getGlobal(request.doneMark) !== undefined) return;
    const spelled = name.replace(/^gc |^!(?=")|[[\]]/g, "") + (value === true ? "" : `=${JSON.stringify(value)}`);
    const origin = request.origin === undefined ? "" : `, which ${request.origin} asks for,`;
    const where = owner === undefined ? "" : ` (in @${owner.name})`;
    throw new CompileError(`the ${request.kind} ${spelled}${origin} is not supported${where}`, {
      notes: [
        request.plugin === undefined
          ? `the target for ${module.triple} does not honour it, and code without it would not do what was asked`
          : `${request.plugin} honours it: install that, and let its passes run`,
      ],
    });
  }
}

/** Throws a `CompileError` that names the first request of a module that is neither carried out nor in `honours`. */
export function refuseUnhonouredRequests(module: Module, honours: readonly string[]): void {
  new RequestChecker(module, honours).checkModule();
}
