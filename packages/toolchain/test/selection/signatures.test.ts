// Functions of random signatures call, and are called by, the same functions as gcc compiles them.
import { describe, expect, test } from "vitest";
import { irOf, link, objectOf, randomNumbers, run, scratch, TARGETS } from "../native.ts";

const SEED = Number(process.env.ORDO_SEED ?? 1);
const COUNT = 25;
const PROMOTED = ["int", "long long", "double", "long double", "unsigned long"];
const SCALARS = [...PROMOTED, "signed char", "unsigned char", "short", "unsigned short", "float", "float", "double"];

/** A type, with the paths to the scalars in it. */
const scalar = (name) => ({ name, paths: [""] });

function generateProgram(random, { name: targetName }) {
  const pick = (choices) => choices[random() % choices.length];
  const several = (most, make) => Array.from({ length: random() % (most + 1) }, (_, i) => make(i));
  const definitions = ["float lanes", "_Float16 halves"].map(
    (each) => `typedef ${each} __attribute__((vector_size(16)));`,
  );
  const unusual = [
    { name: "lanes", paths: ["[0]", "[3]"] },
    { name: "halves", paths: ["[0]", "[1]", "[7]"] },
    scalar("__float128"),
    scalar("_Float16"),
  ];
  if (targetName === "x86_64") unusual.push(scalar("__int128"));

  function struct() {
    const fields = [pick(SCALARS), ...several(3, () => pick(SCALARS))];
    const tail = pick([0, 0, 0, 3, 41, 300]);
    const members = fields.map((field, i) => `${field} m${i};`).join(" ") + (tail ? ` char tail[${tail}];` : "");
    const name = `struct s${definitions.length}`;
    definitions.push(`${name} { ${members} };`);
    return { name, paths: [...fields.map((_, i) => `.m${i}`), ...(tail ? [".tail[0]", `.tail[${tail - 1}]`] : [])] };
  }
  const anyType = () => pick([struct, () => pick(unusual), ...Array(4).fill(() => scalar(pick(SCALARS)))])();

  /** A variable, with the statements that fill it and the condition that it holds those values. */
  function variable(name, type) {
    const values = type.paths.map((path) => [name + path, `(__typeof__(${name + path}))${(random() % 200) - 100}`]);
    const holds = values.map(([place, value]) => `${place} == ${value}`).join(" && ");
    return {
      name,
      type: type.name,
      declared: `${type.name} ${name}`,
      holds,
      fill: values.map((pair) => `${pair.join(" = ")};`).join(" "),
    };
  }

  const functions = Array.from({ length: COUNT }, (_, n) => {
    const result = variable("result", anyType());
    const named = [...several(11, (i) => variable(`a${i}`, anyType())), variable("last", scalar("int"))];
    const extra =
      random() % 3 ? [] : several(12, (i) => variable(`v${i}`, random() % 4 ? scalar(pick(PROMOTED)) : struct()));
    const all = [...named, ...extra];
    const header = (side) =>
      `${result.type} ${side}(callee${n})(${named.map((a) => a.declared)}${extra.length ? ", ..." : ""})`;
    const fetched = extra.map((a) => `${a.declared} = va_arg(list, ${a.type});`).join(" ");
    return `${header("THEIRS")};
${header("MINE")} {
  ${extra.length ? `va_list list; va_start(list, last); ${fetched}` : ""}
  if (!(${all.map((a) => a.holds).join(" && ")})) puts("arguments of ${n}");
  ${result.declared}; ${result.fill}
  return result;
}
static void caller${n}(void) {
  ${all.map((a) => `${a.declared}; ${a.fill}`).join("\n  ")}
  ${result.declared} = THEIRS(callee${n})(${all.map((a) => a.name)});
  if (!(${result.holds})) puts("result of ${n}");
}`;
  });
  return `#include <stdarg.h>
int puts(const char *);
#ifdef PEER
#define MINE(name) peer_##name
#define THEIRS(name) own_##name
void own_all(void), peer_all(void);
int main(void) { own_all(); peer_all(); puts("done"); }
#else
#define MINE(name) own_##name
#define THEIRS(name) peer_##name
#endif
${definitions.join("\n")}
${functions.join("\n")}
void MINE(all)(void) { ${functions.map((_, n) => `caller${n}();`).join(" ")} }`;
}

describe.each(TARGETS)("$name", (target) => {
  test("agrees with gcc on random signatures", async () => {
    const source = generateProgram(randomNumbers(SEED), target);
    run("gcc", [...target.flags, "-w", "-Wno-psabi", "-DPEER", "-c", "-xc", "-", "-o", scratch("peer.o")], source);
    const ir = irOf(source, target);
    for (const level of [0, 2]) {
      expect(run(link(target, scratch("peer.o"), await objectOf(ir, target, { level })))).toBe("done\n");
    }
  }, 120_000);
});
