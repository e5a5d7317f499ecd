// One compilation: it reads each input, settles its target, loads what the plan needs and runs that.
import {
  CompileError,
  DataLayout,
  type EmitContext,
  type LinkInput,
  Module,
  neutralProcessors,
  type Target,
} from "@ordo/core";
import { parseModule, printModule } from "@ordo/llvm-ir";
import { requireValid } from "../builtin/verify.ts";
import { checkOptions } from "../option-checks.ts";
import { type Plan, planPipeline, type Step } from "../pipeline/plan.ts";
import { Registry } from "../plugins/registry.ts";
import type { Input, Linkable, Options } from "../settings.ts";
import { BackEnd, type LoadedTarget } from "./back-end.ts";
import { ChangeRecord } from "./change-record.ts";
import { instrumentFunctions } from "./hooks.ts";
import { Inspector } from "./inspector.ts";
import { checkLinkOptions, openToOtherModules } from "./linking.ts";
import { loadStep } from "./load-pass.ts";
import { runIrPasses } from "./optimizer.ts";
import { PassRunner } from "./pass-runner.ts";
import { ModuleGroup } from "./whole-program.ts";

const TARGET_METHODS = ["emit", "costsOf", "canInline"] as const;

/** The pipeline that a set of options describes, ready for any number of inputs. */
export class Compilation {
  readonly plan: Plan;
  private readonly options: Options;
  private readonly registry: Registry;
  private readonly inspector: Inspector;
  private readonly changes = new ChangeRecord();

  constructor(options: Options, generatesCode: boolean) {
    checkOptions(options);
    this.options = options;
    this.registry = new Registry(options.plugins ?? [], options.disable);
    this.plan = planPipeline(this.registry, options, generatesCode);
    this.inspector = new Inspector(options);
  }

  async optimize(input: Input): Promise<Module> {
    const module = this.read(input);
    // Reading and printing alone must lose nothing and add nothing.
    const { triple, cpu, features } = this.options;
    const isUntouched = this.plan.ir.every(({ pass }) => pass.entry.name === "verify") && !(triple || cpu || features);
    const target = isUntouched ? undefined : await this.findTarget(module);
    if (this.options.passes === undefined && !isUntouched) instrumentFunctions(module);
    runIrPasses(module, await this.load(this.plan.ir, target), this.inspector, this.changes);
    return module;
  }

  async createModule(name: string): Promise<Module> {
    const module = new Module(name);
    await this.requireTarget(module);
    return module;
  }

  async print(input: Input): Promise<string> {
    const module = await this.optimize(input);
    return this.inspector.time("print", () => printModule(module));
  }

  async emit(input: Input, format: EmitContext["format"]): Promise<Uint8Array> {
    return this.generate(this.read(input), format);
  }

  async link(inputs: readonly Linkable[]): Promise<Uint8Array> {
    checkLinkOptions(this.options);
    const objects: LinkInput[] = [];
    const triples: string[] = [];
    // A library's symbols can be replaced when it is loaded, so its modules must not assume each other's definitions.
    const joinsModules = this.options.level !== 0 && !this.options.shared;
    const group = new ModuleGroup();
    const compileGroup = async (): Promise<void> => {
      const { name, module } = group.link();
      objects.push({ name, bytes: await this.generate(module, "object") });
    };
    for (const input of inputs) {
      if (typeof input === "object" && "bytes" in input) {
        if (!group.isEmpty) await compileGroup();
        objects.push(input);
        continue;
      }
      const module = this.read(input);
      module.triple ||= triples[0] ?? "";
      await this.requireTarget(module);
      triples.push(module.triple);
      const name = typeof input === "object" && "name" in input ? input.name : module.sourceName || "<input>";
      if (this.registry.findTarget(module.triple) !== this.registry.findTarget(triples[0])) {
        throw new CompileError(`${name} is for ${module.triple}, and cannot be linked with code for ${triples[0]}`);
      }
      if (this.options.shared) openToOtherModules(module);
      if (!group.isEmpty && !(joinsModules && group.admits(module))) await compileGroup();
      group.add({ name, module, isOwned: !(input instanceof Module) });
    }
    if (!group.isEmpty) await compileGroup();
    const target = await this.requireTarget(Object.assign(new Module(), { triple: triples[0] ?? "" }));
    return (await this.backEnd(target)).link(objects, triples);
  }

  private async generate(module: Module, format: EmitContext["format"]): Promise<Uint8Array> {
    const target = await this.requireTarget(module);
    const runners = await this.load(this.plan.ir, target);
    const backEnd = await this.backEnd(target);
    instrumentFunctions(module);
    runIrPasses(module, runners, this.inspector, this.changes);
    return backEnd.emit(module, format);
  }

  private async backEnd(target: LoadedTarget): Promise<BackEnd> {
    return new BackEnd(target, await this.load(this.plan.backEnd, target), this.options, this.inspector);
  }

  private read(input: Input): Module {
    const module = this.inspector.time("read", () => {
      if (typeof input === "string") return parseModule(input);
      if (input instanceof Module) {
        requireValid(input);
        return input;
      }
      if (input?.text === undefined) throw new CompileError("the input must be a Module, IR text, or { name, text }");
      return parseModule(input.text, { fileName: input.name });
    });
    for (const fn of this.options.ignoreOptnone ? module.functions : []) {
      fn.attributes = fn.attributes.withFunction(fn.attributes.function.without("optnone"));
    }
    return module;
  }

  private tripleOf(module: Module): string {
    const { triple, defaultTriple } = this.options;
    return triple || module.triple || defaultTriple || ([...this.registry.targets.values()][0]?.entry.triples[0] ?? "");
  }

  /** Loads the module's target, if that is installed, and gives the module its triple and data layout. */
  private async findTarget(module: Module): Promise<LoadedTarget | undefined> {
    const triple = this.tripleOf(module);
    const contribution = this.registry.findTarget(triple);
    if (contribution === undefined) {
      module.triple = this.options.triple || module.triple;
      this.chooseProcessor(module, undefined);
      return undefined;
    }
    const owner = contribution.plugin.name;
    const code = (await this.inspector.timeLoading(() => this.registry.load(contribution))) as Target;
    const missing = TARGET_METHODS.find((name) => typeof code?.[name] !== "function");
    if (missing !== undefined) {
      throw new CompileError(`"${contribution.entry.name}" of ${owner} is not a target: it has no ${missing} function`);
    }
    module.triple = triple.includes("-") ? triple : contribution.entry.triples[0];
    adoptLayout(module, new DataLayout(code.dataLayout));
    module.classifyC = code.classifyC;
    this.chooseProcessor(module, code);
    return { code, owner };
  }

  private chooseProcessor(module: Module, target: Target | undefined): void {
    const { cpu, features, files } = this.options;
    if (!cpu && !features) return;
    if (target?.chooseProcessor !== undefined)
      target.chooseProcessor(module, { cpu: cpu || undefined, features, readFile: (path) => files?.readFile(path) });
    else if (features || cpu !== "native")
      throw new CompileError(
        `the target ${this.tripleOf(module)} offers no choice of processor, such as ${features || cpu}`,
      );
  }

  private async requireTarget(module: Module): Promise<LoadedTarget> {
    const target = await this.findTarget(module);
    if (target === undefined) throw this.registry.missingTarget(this.tripleOf(module));
    return target;
  }

  private async load(steps: readonly Step[], target: LoadedTarget | undefined): Promise<PassRunner[]> {
    const { inspector, registry } = this;
    await nextTurn();
    const loaded = await inspector.timeLoading(() => Promise.all(steps.map((step) => loadStep(registry, step))));
    return loaded.map((step) => new PassRunner(step, inspector, target?.code ?? neutralProcessors, this.changes));
  }
}

/**
 * Waits for the next turn of the event loop. Constants and types are weakly held, and an engine frees nothing that is
 * weakly held within a turn, so a program that only ever awaits compilations would keep those of every one.
 */
function nextTurn(): Promise<void> | undefined {
  // A bare engine has no event loop to wait for.
  if (typeof MessageChannel === "undefined") return undefined;
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.addEventListener("message", () => resolve(port1.close()));
    port1.start();
    port2.postMessage(undefined);
  });
}

function adoptLayout(module: Module, layout: DataLayout): void {
  const missized = module.dataLayout.findDisagreement(layout);
  if (missized !== undefined) {
    throw new CompileError(
      `the module was asked for the size of ${missized} before it had a target, and ${module.triple} lays that out differently`,
      {
        notes: ["make the module with createModule, which gives it its target's data layout"],
      },
    );
  }
  if (module.dataLayout.text === "") module.dataLayout = layout;
  const [stated, wanted] = [module.dataLayout.pointerBits, layout.pointerBits];
  if (stated === wanted) return;
  throw new CompileError(
    `the module's data layout has ${stated}-bit pointers, but ${module.triple} has ${wanted}-bit ones`,
    {
      notes: ["IR from a front end suits one target only: generate it again for this one"],
    },
  );
}
