// An esbuild plugin that turns `Flag.Exact` into its number. V8's lower tiers look a member up each time that they meet
// it, and esbuild inlines only the members of enums, so each constant table of plain numbers is handed to it as one.
import { readFile } from "node:fs/promises";

const TABLE = /^(export )?const ([A-Z]\w*) = \{([^{}]*)\} as const;$/gm;
const COMMENT = /\/\*[\s\S]*?\*\/|\/\/.*/g;
const MEMBER = /^\s*([A-Za-z]\w*): ((?:\d+|0x[\da-f]+)(?: (?:<<|\|) \d+)*)\s*$/;

/** The source with its tables of numbers as enums, which have the same members at run time. */
export function tablesAsEnums(source) {
  return source.replace(TABLE, (table, exported = "", name, body) => {
    const members = body.replace(COMMENT, "").replace(/,\s*$/, "").split(",");
    if (!members.every((member) => MEMBER.test(member))) return table;
    // An enum also maps its numbers back to their names, which whoever lists the table must not see.
    return `${exported}enum ${name} { ${members.map((member) => member.replace(MEMBER, "$1 = $2"))} }
for (const key of Object.keys(${name})) if (typeof ${name}[key] === "string") delete ${name}[key];`;
  });
}

export const constantTables = {
  name: "constant-tables",
  setup(build) {
    build.onLoad({ filter: /\.ts$/ }, async ({ path }) => ({
      contents: tablesAsEnums(await readFile(path, "utf8")),
      loader: "ts",
    }));
  },
};
