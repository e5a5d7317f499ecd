// `ordo cc`: a C compiler's command line, served by clang's front end, Ordo, and the system's linker.
import { join, parse } from "node:path";
import { CompileError } from "@ordo/core";
import { readConfiguration } from "@ordo/driver/node";
import { readArguments } from "../arguments.ts";
import type { Host } from "../command.ts";
import { COMMON_FLAGS } from "../flags.ts";
import { outputName, protectInputs, readSource } from "../inputs.ts";
import { withScratchFolder } from "../scratch.ts";
import { Session } from "../session.ts";
import { Clang } from "./clang.ts";
import { type InputFile, type Invocation, isInput, readInvocation } from "./invocation.ts";
import { expandResponseFiles } from "./response-files.ts";

type Product = "ir" | "assembly" | "object";

const isHeader = ({ language }: InputFile): boolean => language?.endsWith("-header") === true;

function productOf({ stage, emitsIr }: Invocation): Product {
  if (emitsIr && stage !== "assembly" && stage !== "delegate") {
    throw new CompileError("Ordo writes no bitcode", { notes: ["-S -emit-llvm writes IR as text"] });
  }
  if (stage !== "assembly") return "object";
  return emitsIr ? "ir" : "assembly";
}

class Build {
  private readonly invocation: Invocation;
  private readonly session: Session;
  private readonly clang: Clang;
  private readonly scratch: string;
  private readonly sources: InputFile[];

  constructor(invocation: Invocation, session: Session, scratch: string, isCpp: boolean) {
    this.invocation = invocation;
    this.session = session;
    this.scratch = scratch;
    this.clang = new Clang(invocation, readConfiguration(process.cwd()).clang, scratch, isCpp);
    this.sources = invocation.words.filter(isInput).filter(({ language }) => language !== undefined);
  }

  async run(): Promise<void> {
    const { sources } = this;
    const { stage, output } = this.invocation;
    // A header becomes a precompiled header, which holds no code.
    if (stage === "delegate" || (sources.length > 0 && sources.every(isHeader))) return this.clang.delegate();
    if (output !== undefined)
      protectInputs(
        sources.map(({ path }) => path),
        output,
      );
    if (stage === "link") return this.link();
    if (sources.length === 0) throw new CompileError("there is no source file to compile");
    if (sources.length > 1 && output !== undefined) {
      throw new CompileError("with -c or -S each input gets a file of its own, so -o needs a single input");
    }
    const product = productOf(this.invocation);
    for (const source of sources) {
      const file = output ?? outputName(source.path, product);
      protectInputs([source.path], file);
      await this.translate(source, product, file, file);
    }
  }

  private async link(): Promise<void> {
    const { output } = this.invocation;
    const objects = new Map<InputFile, string>();
    for (const source of this.sources.filter((source) => !isHeader(source))) {
      const object = join(this.scratch, `${objects.size}-${parse(source.path).name}.o`);
      await this.translate(source, "object", object, output ?? outputName(source.path, "object"));
      objects.set(source, object);
    }
    this.clang.link(objects, output ?? "a.out");
  }

  /** `target` is the file that a dependency rule is written for. */
  private async translate(source: InputFile, product: Product, file: string, target: string): Promise<void> {
    if (source.language!.startsWith("assembler")) {
      return this.clang.translate(source, target, [product === "object" ? "-c" : "-E", "-o", file]);
    }
    const isText = source.language === "ir" && !source.path.endsWith(".bc");
    const input = isText
      ? readSource(source.path)
      : { name: `<IR of ${source.path}>`, text: this.clang.emitIr(source, target) };
    await this.session.compile([input], product, file);
  }
}

/** Serves a C or C++ compiler's command line. */
export async function compileC(args: readonly string[], host: Host, isCpp: boolean): Promise<number> {
  const invocation = readInvocation(expandResponseFiles(args));
  const request = readArguments("cc", COMMON_FLAGS, invocation.ordoFlags);
  const position = invocation.flags.findLast((flag) => /^-f(no-)?(pic|pie)$/i.test(flag));
  request.options.level = invocation.level;
  request.options.relocationModel = position?.startsWith("-fno-") ? "static" : "pic";
  if (invocation.flags.includes("-m32")) request.options.triple ??= "i386-unknown-linux-gnu";
  await Session.run(request, host, productOf(invocation), (session) =>
    withScratchFolder((scratch) => new Build(invocation, session, scratch(), isCpp).run()),
  );
  return 0;
}
