// The `ordo` command. Whatever goes wrong ends as a message and exit status 1, never as a stack trace.
import { readFileSync } from "node:fs";
import { CompileError } from "@ordo/core";
import { nearestName } from "@ordo/driver";
import { writeOutput } from "@ordo/driver/node";
import type { Command, Host } from "./command.ts";
import { COMMANDS } from "./commands/table.ts";
import { Exit } from "./exit.ts";
import { commandHelp, overview } from "./help.ts";
import { describeFailure } from "./jobs/failure.ts";

const isHelp = (word: string): boolean => ["-h", "-help", "--help"].includes(word);

function findCommand(name: string): Command {
  const command = COMMANDS.find((candidate) => candidate.name === name);
  if (command !== undefined) return command;
  const nearest = name.endsWith(".ll")
    ? `build ${name}`
    : nearestName(
        name,
        COMMANDS.map((candidate) => candidate.name),
      );
  throw new CompileError(`there is no command "${name}"`, {
    notes: [nearest ? `did you mean \`ordo ${nearest}\`?` : "`ordo --help` lists the commands"],
  });
}

function print(text: string): number {
  writeOutput("-", text);
  return 0;
}

async function dispatch([name, ...args]: readonly string[], host: Host): Promise<number> {
  if (name === undefined || isHelp(name) || name === "help") {
    return print(args.length === 0 ? overview(COMMANDS) : commandHelp(findCommand(args[0])));
  }
  if (name === "--version" || name === "-version") {
    return print(`ordo ${JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8")).version}\n`);
  }
  const command = findCommand(name);
  const own = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  return own.some(isHelp) ? print(commandHelp(command)) : command.run(args, host);
}

/** Runs `ordo ARGS`, and resolves to its exit status. */
export async function runCommand(args: readonly string[], host: Host): Promise<number> {
  try {
    return await dispatch(args, host);
  } catch (error) {
    if (error instanceof Exit) return error.status;
    process.stderr.write(`${describeFailure(error, Boolean(process.env.ORDO_STACK_TRACE))}\n`);
    return 1;
  }
}
