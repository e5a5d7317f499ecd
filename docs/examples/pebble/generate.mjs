// From Pebble's trees to Ordo's IR.
import { Builder, constants, DebugBuilder, Module, types } from "@ordo/core";

const ARITHMETIC = { "+": "add", "-": "sub", "*": "mul", "/": "sdiv", "%": "srem" };
const COMPARISONS = { "==": "eq", "!=": "ne", "<": "slt", ">": "sgt" };

class FunctionGenerator {
  constructor(fn, { name, line, parameters, body }, debug) {
    this.variables = new Map();
    this.builder = new Builder(fn.addBlock("entry"));
    this.integer = debug.basicType("integer", types.i64);
    this.scope = debug.function(fn, name, { line }, this.integer);
    for (const [i, name] of parameters.entries()) this.assign(name, fn.arguments[i], line, "parameter");
    this.statements(body);
    this.builder.ret(0);
  }

  // Each variable is a stack slot. The sroa pass turns the slots into SSA values, so no phi is built here.
  assign(name, value, line, role = "variable") {
    if (!this.variables.has(name)) {
      this.variables.set(name, this.builder.variable(types.i64, name));
      this.scope[role](this.builder, this.variables.get(name), name, this.integer, { line });
    }
    this.builder.store(value, this.variables.get(name));
  }

  expression([kind, subject, ...parts]) {
    const { builder } = this;
    if (kind === "number") return constants.int(types.i64, subject);
    if (kind === "variable") return builder.load(types.i64, this.variables.get(subject) ?? unknown(subject));
    if (kind === "call") {
      const callee = builder.module.getFunction(`pebble.${subject}`) ?? unknown(subject);
      return builder.call(
        callee,
        parts[0].map((tree) => this.expression(tree)),
      );
    }
    const [lhs, rhs] = parts.map((tree) => this.expression(tree));
    if (subject in ARITHMETIC) return builder.binary(ARITHMETIC[subject], lhs, rhs);
    return builder.cast("zext", builder.icmp(COMPARISONS[subject], lhs, rhs), types.i64);
  }

  test(condition) {
    return this.builder.icmp("ne", this.expression(condition), 0);
  }

  statements(body) {
    const { builder } = this;
    for (const { line, tree } of body) {
      const [kind, subject, first, second] = tree;
      builder.location = this.scope.at(line);
      if (kind === "assign") this.assign(subject, this.expression(first), line);
      else if (kind === "print") {
        const printf = builder.module.declareFunction("printf", types.function(types.i32, [types.ptr], true));
        builder.call(printf, [builder.string("%lld\n"), this.expression(subject)]);
      } else if (kind === "return") {
        builder.ret(this.expression(subject));
        // A block ends with its terminator, so whatever follows goes into one that nothing reaches.
        builder.moveTo(builder.function.addBlock("unreached"));
      } else if (kind === "if") {
        builder.if(
          this.test(subject),
          () => this.statements(first),
          () => this.statements(second),
        );
      } else {
        builder.while(
          () => this.test(subject),
          () => this.statements(first),
        );
      }
    }
  }
}

function unknown(name) {
  throw new ReferenceError(`${name} is not defined`);
}

export function generate(functions, path) {
  const module = new Module("pebble");
  const debug = new DebugBuilder(module, path);
  // All are declared before any is defined, so that they can call each other.
  const declared = functions.map(({ name, parameters }) => {
    const type = types.function(
      types.i64,
      parameters.map(() => types.i64),
    );
    return module.addFunction(`pebble.${name}`, type, { linkage: "internal" });
  });
  for (const [i, fn] of declared.entries()) new FunctionGenerator(fn, functions[i], debug);

  const builder = new Builder(module.addFunction("main", types.function(types.i32, [])).addBlock());
  const status = builder.call(module.getFunction("pebble.main") ?? unknown("main"));
  builder.ret(builder.cast("trunc", status, types.i32));
  return module;
}
