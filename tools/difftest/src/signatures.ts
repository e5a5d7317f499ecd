// C programs that pass random arguments and results between two halves, each compiled by another compiler. The half
// with PEER defined is gcc's. Every function exists in both halves, and each half calls the other's.
import type { TargetName } from "./native.ts";

/** A C type with its scalar members, each as the text that follows a variable's name. */
interface CType {
  readonly name: string;
  readonly leaves: readonly (readonly [path: string, scalar: string])[];
}

const FUNCTIONS = 12;
const PROMOTED = ["int", "unsigned", "long", "long long", "double", "long double"];
const SCALARS = [...PROMOTED, "signed char", "unsigned char", "short", "unsigned short", "float", "float", "double"];

class SignatureWriter {
  readonly definitions: string[] = [];
  private state: number;
  private readonly scalars: readonly string[];

  constructor(seed: number, target: TargetName) {
    this.state = seed;
    this.scalars = target === "x86_64" ? [...SCALARS, "__int128"] : SCALARS;
  }

  below(limit: number): number {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return (this.state >>> 12) % limit;
  }

  scalar(names: readonly string[]): CType {
    const name = names[this.below(names.length)];
    return { name, leaves: [["", name]] };
  }

  type(depth = 0): CType {
    if (depth > 1 || this.below(3) > 0) return this.scalar(this.scalars);
    const fields = Array.from({ length: 1 + this.below(3) }, () => ({
      type: this.type(depth + 1),
      length: this.below(5) ? 0 : 1 + this.below(3),
    }));
    const name = `struct s${this.definitions.length}`;
    this.definitions.push(
      `${name} { ${fields.map(({ type, length }, i) => `${type.name} f${i}${length ? `[${length}]` : ""};`).join(" ")} };`,
    );
    const leaves = fields.flatMap(({ type, length }, i) => {
      const members = length ? Array.from({ length }, (_, j) => `.f${i}[${j}]`) : [`.f${i}`];
      return members.flatMap((member) => type.leaves.map(([path, scalar]) => [member + path, scalar] as const));
    });
    return { name, leaves };
  }

  /** Statements that give a variable random contents, and statements that check it for them. */
  contents(variable: string, { name, leaves }: CType): { make: string; check: string } {
    const pairs = leaves.map(([path, scalar]) => [
      variable + path,
      `(${scalar})(${this.below(2) ? "-" : ""}${this.below(2 ** 19)}ll * 40503)`,
    ]);
    return {
      make: `${name} ${variable}; ${pairs.map(([place, value]) => `${place} = ${value};`).join(" ")}`,
      check: pairs.map(([place, value]) => `if (${place} != ${value}) exit(__LINE__ % 255 + 1);`).join(" "),
    };
  }

  /** One function, and the statement that calls the other half's. */
  function(index: number): { definition: string; call: string } {
    const result = this.type();
    const fixed = Array.from({ length: 1 + this.below(12) }, () => this.type());
    const extra = this.below(3) ? [] : Array.from({ length: 1 + this.below(10) }, () => this.scalar(PROMOTED));
    if (extra.length > 0) fixed.push(this.scalar(["int"]));
    const names = [...fixed, ...extra].map((_, i) => `a${i}`);
    const args = [...fixed, ...extra].map((type, i) => this.contents(names[i], type));
    const returned = this.contents("r", result);
    const parameters = [
      ...fixed.map(({ name }, i) => `${name} ${names[i]}`),
      ...(extra.length > 0 ? ["..."] : []),
    ].join(", ");
    const fetches = extra.map(({ name }, i) => `${name} ${names[fixed.length + i]} = va_arg(list, ${name});`);
    const body = [
      ...(extra.length > 0
        ? [`va_list list; va_start(list, ${names[fixed.length - 1]});`, ...fetches, "va_end(list);"]
        : []),
      ...args.map(({ check }) => check),
      `${returned.make} return r;`,
    ];
    return {
      definition: `${result.name} THEIRS(f${index})(${parameters});\n${result.name} OURS(f${index})(${parameters}) {\n${body.join("\n")}\n}`,
      call: `{ ${args.map(({ make }) => make).join("\n")}\n${result.name} r = THEIRS(f${index})(${names.join(", ")});\n${returned.check} }`,
    };
  }
}

/** A program that prints `ok` if both halves agree on the calling convention. */
export function randomSignatures(seed: number, target: TargetName): string {
  const writer = new SignatureWriter(seed, target);
  const functions = Array.from({ length: FUNCTIONS }, (_, index) => writer.function(index));
  return `#include <stdarg.h>
void exit(int); int puts(const char *);
#ifdef PEER
#define OURS(name) peer_##name
#define THEIRS(name) own_##name
#else
#define OURS(name) own_##name
#define THEIRS(name) peer_##name
#endif
${writer.definitions.join("\n")}
${functions.map(({ definition }) => definition).join("\n")}
void THEIRS(calls)(void);
void OURS(calls)(void) {
${functions.map(({ call }) => call).join("\n")}
}
#ifndef PEER
int main(void) { own_calls(); peer_calls(); puts("ok"); return 0; }
#endif
`;
}
