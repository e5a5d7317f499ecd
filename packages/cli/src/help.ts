// The text of `--help`, made from the tables of commands and flags.
import type { Command } from "./command.ts";
import { COMMON_FLAGS, type Flag } from "./flags.ts";

/** Indented rows whose second column is aligned. */
export function twoColumns(rows: readonly (readonly [string, string])[]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}\n`).join("");
}

function flagRow({ name, value, isJoined, help }: Flag): [string, string] {
  if (value === undefined) return [name, help];
  return [isJoined ? `${name}<${value}>` : `${name}${name.length === 2 ? " " : "="}${value}`, help];
}

/** The help of `ordo` itself. */
export function overview(commands: readonly Command[]): string {
  const rows = commands.map(({ name, usage, summary }) => [`ordo ${name} ${usage}`, summary] as const);
  return `Ordo compiles LLVM IR to native code.\n\n${twoColumns(rows)}\n\`ordo COMMAND --help\` lists a command's flags, and \`ordo --version\` prints the version.\n`;
}

/** The help of one command. */
export function commandHelp({ name, usage, summary, flags, compiles }: Command): string {
  return [
    `usage: ordo ${name} ${usage}\n\n${summary}.\n`,
    ...(flags.length > 0 ? [twoColumns(flags.map(flagRow))] : []),
    ...(compiles
      ? [`Flags of every compiling command, with one dash or two:\n${twoColumns(COMMON_FLAGS.map(flagRow))}`]
      : []),
  ].join("\n");
}
