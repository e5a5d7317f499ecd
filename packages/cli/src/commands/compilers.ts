// The commands that turn IR into a file: `build`, `opt` and `llc`.
import { dirname, join } from "node:path";
import { CompileError } from "@ordo/core";
import { readArguments } from "../arguments.ts";
import type { Command } from "../command.ts";
import {
  COMMON_FLAGS,
  FILETYPE_FLAG,
  type Flag,
  LEVEL_FLAG,
  LINK_FLAGS,
  LINKED_FILE_FLAGS,
  OUTPUT_FLAG,
  PASSES_FLAG,
  RELOCATION_FLAG,
  type Request,
  SECTION_FLAGS,
} from "../flags.ts";
import { inputPaths, outputName, protectInputs, readLinkable, readSource } from "../inputs.ts";
import { Session } from "../session.ts";

function stopFlag(name: string, stopsAt: Request["stopsAt"], help: string): Flag {
  return { name, help, apply: (request) => Object.assign(request, { stopsAt }) };
}

function read({ name, flags }: Command, args: readonly string[]): Request {
  const request = readArguments(name, [...flags, ...COMMON_FLAGS], args);
  request.inputs.push(...request.rest);
  return request;
}

function onlyInput({ name }: Command, request: Request): string {
  const [path, ...others] = inputPaths(request);
  if (others.length > 0)
    throw new CompileError(`ordo ${name} takes one input, but was given ${request.inputs.join(", ")}`);
  return path;
}

/** `ordo build`. */
export const build: Command = {
  name: "build",
  usage: "IN... [-o OUT]",
  summary: "Optimize (-O2 by default), compile and link",
  flags: [
    OUTPUT_FLAG,
    LEVEL_FLAG,
    stopFlag("-c", "object", "Stop at an object file"),
    stopFlag("-S", "assembly", "Stop at assembly text"),
    ...LINK_FLAGS,
    ...LINKED_FILE_FLAGS,
    RELOCATION_FLAG,
    ...SECTION_FLAGS,
    PASSES_FLAG,
  ],
  compiles: true,
  async run(args, host) {
    const request = read(build, args);
    const { stopsAt, output } = request;
    const paths = inputPaths(request);
    if (stopsAt !== undefined && output !== undefined && paths.length > 1) {
      throw new CompileError("with -c or -S each input gets a file of its own, so -o needs a single input");
    }
    await Session.run(request, host, stopsAt ?? "executable", async (session) => {
      if (stopsAt === undefined) {
        protectInputs(paths, output ?? "a.out");
        return session.compile(paths.map(readLinkable), "executable", output ?? "a.out");
      }
      for (const path of paths) {
        const file = output ?? outputName(path, stopsAt);
        protectInputs(paths, file);
        await session.compile([readSource(path)], stopsAt, file);
      }
    });
    return 0;
  },
};

/** `ordo opt`. */
export const opt: Command = {
  name: "opt",
  usage: "IN [-o OUT]",
  summary: "Run passes on IR, and write IR",
  flags: [
    OUTPUT_FLAG,
    LEVEL_FLAG,
    PASSES_FLAG,
    stopFlag("-S", "ir", "Write text, as it does anyway"),
    {
      name: "-disable-output",
      help: "Write nothing",
      apply: (request) => Object.assign(request, { discardsOutput: true }),
    },
  ],
  compiles: true,
  async run(args, host) {
    const request = read(opt, args);
    const { options } = request;
    if (options.level !== undefined && options.passes !== undefined) {
      throw new CompileError(`-O${options.level} and -passes cannot be combined`, {
        notes: [`write -passes='default<O${options.level}>,${options.passes}'`],
      });
    }
    if (options.level === undefined) options.passes ??= "";
    const path = onlyInput(opt, request);
    await Session.run(request, host, "ir", (session) =>
      request.discardsOutput
        ? session.translate([readSource(path)], "ir")
        : session.compile([readSource(path)], "ir", request.output ?? "-"),
    );
    return 0;
  },
};

/** `ordo llc`. */
export const llc: Command = {
  name: "llc",
  usage: "IN [-o OUT]",
  summary: "Run the back end alone (-O2 by default)",
  flags: [OUTPUT_FLAG, LEVEL_FLAG, FILETYPE_FLAG, RELOCATION_FLAG, ...SECTION_FLAGS],
  compiles: true,
  async run(args, host) {
    const request = read(llc, args);
    const { stopsAt = "assembly" } = request;
    request.options.passes = "";
    const path = onlyInput(llc, request);
    // As under LLVM, the output stands beside the input.
    const output = request.output ?? join(dirname(path), outputName(path, stopsAt));
    protectInputs([path], output);
    await Session.run(request, host, stopsAt, (session) => session.compile([readSource(path)], stopsAt, output));
    return 0;
  },
};
