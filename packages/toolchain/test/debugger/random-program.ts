// Random C whose variables all have a value wherever it calls `stop`, so that a debugger's view of it has one answer.

const TYPES = [
  "unsigned",
  "unsigned",
  "unsigned",
  "unsigned long long",
  "unsigned short",
  "unsigned char",
  "signed char",
];

/** `next` gives random integers. */
export function randomProgram(next) {
  const below = (limit) => next() % limit;
  const pick = (list) => list[below(list.length)];
  let names = 0;
  let callees = [];

  function expression(scope, depth) {
    if (depth === 0 || below(4) === 0) return below(4) === 0 ? `${below(20)}u` : `(${pick(scope.readable)} + 0u)`;
    const [a, b] = [expression(scope, depth - 1), expression(scope, depth - 1)];
    return pick([
      `(${a} ${pick([..."+-*&|^"])} ${b})`,
      `(${a} + ${1 + below(9)})`,
      `(${a} ${pick(["<<", ">>", "&", "%"])} ${1 + below(7)})`,
      `(${a} < ${b} ? ${a} : 7u)`,
    ]);
  }

  function block(outer, depth, last = () => []) {
    const scope = { readable: [...outer.readable], writable: [...outer.writable] };
    const lines = [];
    for (let count = below(3); count >= 0; count--) {
      const name = `v${names++}`;
      const [a, b] = [expression(scope, 2), expression(scope, 1)];
      const [declaration, ...parts] = pick([
        ...TYPES.map((type) => [`${type} ${name} = ${a};`, name]),
        [`struct pair ${name} = {${a}, ${b}};`, `${name}.low`, `${name}.high`],
        [`unsigned ${name}[2] = {${a}, ${b}};`, `${name}[0]`, `${name}[1]`, ...(below(2) ? [`${name}[seed & 1]`] : [])],
        [`unsigned ${name} = ${a};\ntouch(&${name});`, name],
      ]);
      lines.push(declaration);
      scope.readable.push(...parts);
      scope.writable.push(...parts);
    }
    for (let count = depth + below(4); count >= 0; count--) lines.push(statement(scope, depth));
    return ["{", ...lines, ...last(scope), "}"].join("\n");
  }

  function statement(scope, depth) {
    const value = () => expression(scope, 2);
    const target = pick(scope.writable);
    const counter = `i${names++}`;
    const counted = { ...scope, readable: [...scope.readable, counter] };
    const simple = [
      () => "stop();",
      () => "stop();",
      () => `${target} = ${value()};`,
      () => `${target} += ${value()};`,
      () => `${target} = ${below(9)};`,
      () => `sink = ${value()};`,
      () => (callees.length > 0 ? `${target} = ${pick(callees)}(${value()}, ${value()});` : "stop();"),
      () => `if (${value()} & 1)\n${target} = ${value()};`,
      () => `for (unsigned ${counter} = 0; ${counter} < 16; ${counter}++)\n${target} += table[${counter}];`,
    ];
    const nested = [
      () => `if (${value()} & 2)\n${block(scope, depth - 1)}`,
      () => `if (${value()} & 1)\n${block(scope, depth - 1)}\nelse\n${block(scope, depth - 1)}`,
      () => `if (${value()} & 1) {\n${target} = 1;\nstop();\n${target} = 2;\n} else {\n${target} = 3;\nstop();\n}`,
      () =>
        `for (unsigned ${counter} = 0; ${counter} < ${pick(["2", "seed"])}; ${counter}++)\n${block(counted, depth - 1)}`,
      () =>
        `switch (${value()} % 3) {\ncase 0:\n${statement(scope, 0)}\ncase 1:\n${statement(scope, 0)}\nbreak;\ndefault:\n${statement(scope, 0)}\n}`,
    ];
    return pick(depth > 0 ? [...simple, ...nested, ...nested] : simple)();
  }

  const functions = ["static inline", "static __attribute__((noinline))", "static", ""].map((prefix, index) => {
    const scope = { readable: ["a", "b", "seed"], writable: ["a", "b"] };
    const body = block(scope, index < 2 ? 1 : 2, (inner) => [
      ...callees.slice(-1).map((callee) => `a += ${callee}(${expression(inner, 1)}, ${expression(inner, 1)});`),
      "stop();",
      `return ${expression(inner, 2)};`,
    ]);
    callees = [...callees.slice(-1), `f${index}`];
    return `${prefix} unsigned f${index}(unsigned a, ${pick(TYPES)} b)\n${body}`;
  });
  return `struct pair { unsigned low; unsigned short high; };
extern unsigned seed, table[16];
extern volatile unsigned sink;
void stop(void), touch(unsigned *);
${functions.join("\n")}
`;
}

/** What the program is linked with. */
export const DRIVER = `unsigned seed = 3, table[16] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3};
volatile unsigned sink;
void stop(void) {}
void touch(unsigned *p) { *p += 5; }
unsigned f3();
int main(void) { for (int i = 0; i < 4; i++) f3(11 * i + 1, 6ull + i); return 0; }
`;
