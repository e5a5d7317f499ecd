// The commands. Those that start other processes or write a package are imported only when they are asked for.
import { CompileError } from "@ordo/core";
import { writeOutput } from "@ordo/driver/node";
import { readArguments } from "../arguments.ts";
import type { Command } from "../command.ts";
import { COMMON_FLAGS, type Flag, LEVEL_FLAG, LINK_FLAGS, LOAD_FLAG, PASSES_FLAG } from "../flags.ts";
import { Session } from "../session.ts";
import { build, llc, opt } from "./compilers.ts";

const run: Command = {
  name: "run",
  usage: "IN... [-- ARGS]",
  summary: "Build and run, passing on the exit status",
  flags: [LEVEL_FLAG, ...LINK_FLAGS, PASSES_FLAG],
  compiles: true,
  async run(args, host) {
    const request = readArguments("run", [...run.flags, ...COMMON_FLAGS], args);
    return (await import("./run.ts")).buildAndRun(request, host);
  },
};

function cCompiler(name: string, summary: string): Command {
  return {
    name,
    usage: "ARGS",
    summary,
    flags: [],
    compiles: true,
    run: async (args, host) => (await import("../cc/cc.ts")).compileC(args, host, name === "c++"),
  };
}

const JSON_FLAG: Flag = {
  name: "--json",
  help: "List them as JSON",
  apply: (request) => Object.assign(request, { json: true }),
};

const plugins: Command = {
  name: "plugins",
  usage: "[--json | new DIR]",
  summary: "List the installed plugins, or start a new one",
  flags: [JSON_FLAG, LOAD_FLAG],
  compiles: false,
  async run(args, host) {
    const request = readArguments("plugins", plugins.flags, args);
    const [action, ...folders] = request.inputs;
    if (action === undefined) {
      writeOutput(
        "-",
        await new Session(request, host).perform({ kind: "list-plugins", asJson: request.json === true }),
      );
    } else if (action === "new" && folders.length === 1) (await import("./new-plugin.ts")).newPlugin(folders[0]);
    else throw new CompileError(`usage: ordo plugins ${plugins.usage}`);
    return 0;
  },
};

const server: Command = {
  name: "server",
  usage: "status [--json] | stop",
  summary: "List or end your resident compilers",
  flags: [JSON_FLAG],
  compiles: false,
  async run(args) {
    const { inputs, json = false } = readArguments("server", server.flags, args);
    const { listServers, stopServers } = await import("./server.ts");
    if (`${inputs}` === "status") await listServers(json);
    else if (`${inputs}` === "stop") await stopServers();
    else throw new CompileError(`usage: ordo server ${server.usage}`);
    return 0;
  },
};

/** Every command, in the order of the help. */
export const COMMANDS: readonly Command[] = [
  build,
  run,
  opt,
  llc,
  cCompiler("cc", "Stand in for CC or CXX: clang's arguments and front end, then Ordo"),
  cCompiler("c++", "The same, but always compile and link as C++"),
  plugins,
  server,
];
