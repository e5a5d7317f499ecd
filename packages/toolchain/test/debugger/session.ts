// What gdb shows of a program at each call of `stop`.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";

const MAX_STOPS = 150;
/** The commands that make gdb print every frame at each stop. */
export const AT_STOPS = `set pagination off
set width 0
set print frame-arguments all
break stop
commands
silent
echo STOP\\n
bt full
set $stops = $stops + 1
if $stops < ${MAX_STOPS}
continue
end
end
set $stops = 0
`;

/** For each stop, the value of each scalar that is not optimized out, by `function.variable.member`. */
export function valuesAtStops(executable) {
  writeFileSync(`${executable}.gdb`, `${AT_STOPS}run\n`);
  const options = { encoding: "utf8", maxBuffer: 2 ** 28, stdio: ["ignore", "pipe", "ignore"] } as const;
  return valuesIn(execFileSync("gdb", ["-batch", "-nx", "-x", `${executable}.gdb`, executable], options));
}

/** The same, from what gdb has printed. */
export function valuesIn(log) {
  return log
    .split("STOP\n")
    .slice(1)
    .map((stop) => {
      const values = new Map();
      let frame = "";
      for (const line of stop.split("\n")) {
        const [, name, args] = /^#\d+ +(?:0x\w+ in )?(\w+) \((.*)\)/.exec(line) ?? [];
        frame = name ?? frame;
        const text = (args ?? line).replace(/ '(?:\\.[^']*|[^'])'/g, "");
        const pairs = args === undefined ? [/^ +(\w+) = (.*)/.exec(text)] : [...text.matchAll(/(\w+)=([^,]*)/g)];
        for (const [, variable, value] of pairs.filter((pair) => pair !== null)) {
          for (const [index, scalar] of value
            .replace(/[{}]|\w+ = /g, "")
            .split(", ")
            .entries()) {
            if (scalar !== "<optimized out>") values.set(`${frame}.${variable}.${index}`, scalar);
          }
        }
      }
      return values;
    });
}
