// Pebble's syntax. A program is a list of functions over 64-bit integers; a tree is an array that begins with its kind.

const PRECEDENCE = { "==": 1, "!=": 1, "<": 1, ">": 1, "+": 2, "-": 2, "*": 3, "/": 3, "%": 3 };

export function parse(source) {
  const rows = source.split("\n").map((row) => row.replace(/#.*/, "").match(/\w+|[=!]=|\S/g) ?? []);
  const tokens = rows.flat();
  const lines = rows.flatMap((row, index) => row.map(() => index + 1));
  const line = () => lines.at(-tokens.length);
  const accept = (text) => tokens[0] === text && tokens.shift();
  const expect = (text) => accept(text) || fail(`'${text}'`);
  const name = () => (/^[a-z_]/i.test(tokens[0] ?? "0") ? tokens.shift() : fail("a name"));

  function fail(wanted) {
    throw new SyntaxError(`expected ${wanted}, but found ${tokens[0] ?? "the end"}`);
  }

  function list(open, item, separator, close) {
    const items = [];
    expect(open);
    while (!accept(close)) {
      if (items.length > 0 && separator) expect(separator);
      items.push(item());
    }
    return items;
  }

  function primary() {
    if (/^\d+$/.test(tokens[0])) return ["number", BigInt(tokens.shift())];
    if (tokens[0] === "(") return list("(", expression, ",", ")")[0];
    const subject = name();
    return tokens[0] === "(" ? ["call", subject, list("(", expression, ",", ")")] : ["variable", subject];
  }

  function expression(least = 1) {
    let tree = primary();
    while (PRECEDENCE[tokens[0]] >= least) {
      const operator = tokens.shift();
      tree = ["operator", operator, tree, expression(PRECEDENCE[operator] + 1)];
    }
    return tree;
  }

  const block = () => list("{", () => ({ line: line(), tree: statement() }), "", "}");

  function statement() {
    if (accept("if")) return ["if", expression(), block(), accept("else") ? block() : []];
    if (accept("while")) return ["while", expression(), block()];
    const keyword = accept("return") || accept("print");
    const tree = keyword ? [keyword, expression()] : ["assign", name(), expect("=") && expression()];
    expect(";");
    return tree;
  }

  const functions = [];
  while (tokens.length > 0) {
    expect("fn");
    functions.push({ line: line(), name: name(), parameters: list("(", name, ",", ")"), body: block() });
  }
  return functions;
}
