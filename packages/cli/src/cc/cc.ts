// `ordo cc`: a C compiler's command line. Clang plans the steps. Ordo takes over the end of each that would reach LLVM,
// and runs the others as they are. A plan with none of the former is clang's alone.
import { readFileSync, rmSync, statSync } from "node:fs";
import { basename, extname, join } from "node:path";
import { findFlag, readArguments } from "../arguments.ts";
import type { Host } from "../command.ts";
import { Exit } from "../exit.ts";
import { COMMON_FLAGS, type Request } from "../flags.ts";
import { protectInputs, readSource } from "../inputs.ts";
import { withScratchFolder } from "../scratch.ts";
import { Session } from "../session.ts";
import { mayBeTerminal } from "../terminal.ts";
import { markPreprocessed, preprocessesForCcache, wouldBeCachedBlindly } from "./ccache.ts";
import { findClang, type Plan, planOf, runStep, type Step, wordAfter } from "./clang.ts";
import { expandResponseFiles } from "./response-files.ts";
import { type Translation, translationOf } from "./translation.ts";

const CPP_DRIVER = "--driver-mode=g++";

/** The front end must know the processor too, and writes it into the IR. */
const OWN_FLAGS = COMMON_FLAGS.filter(({ name }) => name !== "-march" && name !== "-mcpu");

/** Takes Ordo's own flags out of a command line. */
function separate(args: readonly string[]): { request: Request; rest: string[] } {
  const own: string[] = [];
  const rest: string[] = [];
  for (let i = 0; i < args.length; i++) {
    if (args[i - 1]?.startsWith("-X")) rest.push(args[i]);
    else if (args[i] === "-mllvm" && i + 1 < args.length) own.push(args[++i]);
    else (args[i].startsWith("-") && findFlag(OWN_FLAGS, args[i]) ? own : rest).push(args[i]);
  }
  return { request: readArguments("cc", COMMON_FLAGS, own), rest };
}

const withFlags = ([clang, ...args]: Step, ...flags: string[]): Step => [clang, ...flags, ...args];

/** Ordo computes in SSE registers on i386 too, and the predefined macros must say so. */
function lacksSse(step: Step): boolean {
  const isChosen = ["-mfpmath", "-sse", "-sse2"].some((word) => step.includes(word));
  return step[1] === "-cc1" && /^i\d86-/.test(wordAfter(step, "-triple") ?? "") && !isChosen;
}

/** Whether an object or archive has a mangled C++ name or uses C++ exceptions. */
function mentionsCpp(path: string): boolean {
  if (![".o", ".obj", ".a"].includes(extname(path))) return false;
  try {
    const bytes = readFileSync(path);
    return bytes.includes("\0_Z") || bytes.includes("__gxx_personality");
  } catch {
    // It is yet to be made, or the linker will report it.
    return false;
  }
}

/** One command serves as both CC and CXX, so only the inputs tell whether to link the C++ library. */
function linksCpp(steps: readonly Step[]): boolean {
  const last = steps.at(-1);
  if (last === undefined || last[1].startsWith("-cc1")) return false;
  return steps.some((step) => step[1] === "-cc1" && wordAfter(step, "-x")?.startsWith("c++")) || last.some(mentionsCpp);
}

/** Gives the files that only pass between steps names in a private folder, in place of the public ones that clang chose. */
function withPrivateFiles(steps: readonly Step[], folder: () => string): Step[] {
  if (steps.some((step) => step.some((word) => word.startsWith("-save-temps=")))) return [...steps];
  const lastUse = new Map(steps.flatMap((step, index) => step.map((word) => [word, index] as const)));
  const names = new Map<string, string>();
  steps.forEach((step, index) => {
    const output = wordAfter(step, "-o");
    if (output === undefined || !step[1].startsWith("-cc1") || lastUse.get(output) === index) return;
    const stem = basename(output).replace(/-[\da-f]{6}(\.\w+)$/, "$1");
    if (stem !== basename(output)) names.set(output, join(folder(), `${index}-${stem}`));
  });
  return steps.map((step) => step.map((word) => names.get(word) ?? word));
}

async function translate(
  { input, language, output, product, processor, frontEnd }: Translation,
  session: Session,
): Promise<void> {
  protectInputs([input], output);
  const source =
    language === "ir" && !input.endsWith(".bc")
      ? readSource(input)
      : await withScratchFolder(async (folder) => {
          const file = join(folder(), "front-end.ll");
          await runStep(frontEnd(file));
          return { name: `<IR of ${input}>`, text: readFileSync(file) };
        });
  await session.compile([source], product, output, processor);
}

/** What clang's driver would have said itself: its diagnostics, and with `-v` its version and steps. */
function showRemarks({ remarks, steps }: Plan): void {
  const isVerbose = steps.some((step) => step[1] === "-cc1" && step.includes("-v"));
  const lines = remarks.filter((line) => isVerbose || /(error|warning|note): /.test(line));
  const quoted = (word: string, i: number): string => (i === 0 || /[\s"\\$]/.test(word) ? JSON.stringify(word) : word);
  if (isVerbose) lines.push(...steps.map((step) => ` ${step.map(quoted).join(" ")}`));
  if (lines.length > 0) process.stderr.write(`${lines.join("\n")}\n`);
}

async function follow(command: Step, plan: Plan, session: Session): Promise<void> {
  const sources = plan.steps.flatMap((step) => translationOf(step)?.input ?? []);
  const needsCpp = !command.includes(CPP_DRIVER) && linksCpp(plan.steps);
  if (plan.hasFailed) {
    showRemarks(plan);
    throw new Exit(1);
  }
  if (sources.length === 0 || command.includes("-###")) {
    await runStep(needsCpp ? withFlags(command, CPP_DRIVER) : command);
    if (preprocessesForCcache(plan)) await markPreprocessed(plan, session);
    return;
  }
  const output = wordAfter(plan.steps.at(-1)!, "-o") ?? "-";
  protectInputs(sources, output);
  if (wouldBeCachedBlindly(plan)) {
    // ccache would take an earlier object for the result.
    if (statSync(output, { throwIfNoEntry: false })?.isFile()) rmSync(output);
    return;
  }
  showRemarks(plan);
  // The driver writes a compilation database itself, and not when it only plans.
  if (command.some((word) => word.startsWith("-MJ"))) await runStep(withFlags(command, "-fdriver-only"));
  await withScratchFolder(async (folder) => {
    const steps = withPrivateFiles(plan.steps, folder);
    // The C++ driver would also compile C as C++, so only its last step is taken.
    if (needsCpp)
      steps.splice(-1, 1, withPrivateFiles((await planOf(withFlags(command, CPP_DRIVER))).steps, folder).at(-1)!);
    for (const step of steps) {
      const translation = translationOf(step);
      await (translation === undefined ? runStep(step) : translate(translation, session));
    }
  });
}

/** Serves a C or C++ compiler's command line. */
export async function compileC(args: readonly string[], host: Host, isCpp: boolean): Promise<number> {
  const { request, rest } = separate(expandResponseFiles(args));
  let command: Step = [
    findClang(),
    ...(isCpp ? [CPP_DRIVER] : []),
    "-Qunused-arguments",
    // Clang cannot see the terminal while it plans.
    ...(mayBeTerminal() && process.stderr.isTTY && !process.env.NO_COLOR ? ["-fcolor-diagnostics"] : []),
    ...rest,
    // Link-time optimization would hand code generation back to LLVM.
    ...(rest.some((word) => word.startsWith("-flto")) ? ["-fno-lto"] : []),
  ];
  let plan = await planOf(command);
  if (plan.steps.some(lacksSse)) {
    command = withFlags(command, "-msse2", "-mfpmath=sse");
    plan = await planOf(command);
  }
  if (request.printsPipeline && plan.steps.length === 0) plan = await planOf([...command, "-x", "c", "-"]);
  const [first] = plan.steps.flatMap((step) => translationOf(step) ?? []);
  Object.assign(request.options, { ...first?.options, ...request.options });
  await Session.run(request, host, first?.product ?? "object", (session) => follow(command, plan, session));
  return 0;
}
