// Debug records through the IR's own methods, as any pass would use them, and through the shared transforms.
import { Builder, constants, types } from "@ordo/core";
import { parseModule, printFunction } from "@ordo/llvm-ir";
import { expect, test } from "vitest";
import { CloneMap, cloneBlocks, inlineCall, mergeIntoPredecessor, promoteSlots } from "../src/index.ts";

/** `x = i32 %a` stands for a record of the variable `x`, and `x @ %p` for its declaration. */
function parse(text) {
  const records = text
    .replace(
      /^ *([xy]) = (.*)$/gm,
      (_, name, value) => `#dbg_value(${value}, !${"xy".indexOf(name)}, !DIExpression(), !2)`,
    )
    .replace(
      /^ *([xy]) @ (.*)$/gm,
      (_, name, at) => `#dbg_declare(ptr ${at}, !${"xy".indexOf(name)}, !DIExpression(), !2)`,
    );
  const module = parseModule(`${records}
    declare void @use(ptr)
    !0 = !DILocalVariable(name: "x", scope: !3)\n!1 = !DILocalVariable(name: "y", scope: !3)
    !2 = !DILocation(line: 1, scope: !3)\n!3 = distinct !DISubprogram(name: "f")`);
  const fn = module.getFunction("f");
  const named = Object.fromEntries([...fn.blocks, ...fn.instructions].map((each) => [each.name, each]));
  return { fn, ...named };
}

/** The records and the instructions of a function, in order. */
function outline(fn) {
  return [...fn.instructions].flatMap((instruction) => [
    ...fn.debugRecords.before(instruction).map(({ kind, variable, value, expression }) => {
      const spelled = value === undefined ? "?" : value.kind === "int" ? value.signed : value.name;
      return [`${variable.text("name")}${kind === "declare" ? "@" : "="}${spelled}`, ...expression.operations].join(
        " ",
      );
    }),
    instruction.name || instruction.kind,
  ]);
}

const ARITHMETIC = `define i32 @f(i32 %a, i32 %b) {
  %sum = add i32 %a, 5
  x = i32 %sum
  %product = mul i32 %a, %b
  y = i32 %product
  ret i32 0
}`;

test("records follow a value that is replaced, and stay in place when their neighbour moves", () => {
  const { fn, sum, product } = parse(ARITHMETIC);
  const { version } = fn;
  expect(outline(fn)).toEqual(["sum", "x=sum", "product", "y=product", "ret"]);
  expect(fn.version).toBe(version);
  product.moveBefore(sum);
  sum.replaceWith(product);
  product.replaceWith(constants.int(types.i32, 7));
  expect(outline(fn)).toEqual(["x=7", "y=7", "ret"]);
});

test("an erased value is described by its operand if it can be, and is otherwise not known", () => {
  const { fn, sum, product } = parse(ARITHMETIC);
  sum.erase();
  product.erase();
  fn.arguments[0].replaceAllUsesWith(fn.arguments[1]);
  expect(outline(fn)).toEqual(["x=b DW_OP_constu 5 DW_OP_plus DW_OP_stack_value", "y=?", "ret"]);
  expect(printFunction(fn)).toMatch(/#dbg_value\(i32 %b, .*DW_OP_plus, DW_OP_stack_value/);
});

test("an instruction that moves to another block leaves its line", () => {
  const { next, v } = parse(`define i32 @f(i32 %a) {
      x = i32 %a
      %v = add i32 %a, 1, !dbg !2
      br label %next
    next:
      ret i32 %v
    }`);
  expect(v.location).toBeDefined();
  v.moveBefore(next.first);
  expect(v.location).toBeUndefined();
});

test("a value that is changed in place is not known", () => {
  const { fn, sum } = parse(ARITHMETIC);
  sum.setOperand(1, constants.int(types.i32, 6));
  expect(outline(fn)).toContain("x=?");
});

const DIAMOND = `define void @f(i1 %c) {
entry:
  x = i32 1
  br i1 %c, label %first, label %join
first:
  x = i32 2
  br label %second
second:
  y = i32 3
  br label %join
join:
  ret void
}`;

test.each([[["first", "second"]], [["second", "first"]]])("what bypassed blocks assigned is not known: %s", (order) => {
  const { fn, entry, join, ...blocks } = parse(DIAMOND);
  entry.terminator.erase();
  new Builder(entry).br(join);
  for (const name of order) blocks[name].erase();
  expect(outline(fn).slice(2).sort()).toEqual(["ret", "x=?", "y=?"]);
});

test("merging blocks loses nothing", () => {
  const { fn, second } = parse(DIAMOND);
  mergeIntoPredecessor(second);
  expect(outline(fn)).toEqual(["x=1", "condbr", "x=2", "y=3", "br", "ret"]);
});

const SLOT = `define i32 @f(i1 %c) {
entry:
  %p = alloca i32
  x @ %p
  store i32 1, ptr %p
  br i1 %c, label %then, label %join
then:
  store i32 2, ptr %p
  br label %join
join:
  %v = load i32, ptr %p
  ret i32 %v
}`;

test("a variable in memory is not known after a store to it that has gone, unless another took its place", () => {
  const { fn, entry, then, p } = parse(SLOT);
  const store = entry.terminator.previous;
  new Builder(store).store(constants.int(types.i32, 1), p);
  store.erase();
  then.first.erase();
  expect(outline(fn)).toEqual(["p", "x@p", "store", "condbr", "x=?", "br", "v", "ret"]);
});

test("promotion gives a variable the value of each store and phi", () => {
  const { fn, p } = parse(SLOT);
  promoteSlots(fn, [p]);
  expect(outline(fn)).toEqual(["x=1", "condbr", "x=2", "br", "p", "x=p", "ret"]);
});

test("a copied block has its own records, and one outside cannot tell the copies apart", () => {
  const { fn, body } = parse(`define void @f(i32 %a) {
    entry:
      br label %body
    body:
      %v = mul i32 %a, %a
      x = i32 %v
      br label %end
    end:
      y = i32 %v
      ret void
    }`);
  cloneBlocks([body], new CloneMap())[0].first.name = "copy";
  expect(outline(fn)).toEqual(["br", "v", "x=v", "br", "y=?", "ret", "copy", "x=copy", "br"]);
});

test("an inlined call brings variables of its own", () => {
  const { fn } = parse(`define void @g(i32 %a) {
      x = i32 %a
      call void @use(ptr null), !dbg !2
      ret void
    }
    define void @f() {
      call void @g(i32 4), !dbg !2
      ret void
    }`);
  inlineCall(fn.entry.first);
  expect(outline(fn)).toEqual(["x=4", "call", "ret"]);
  const { location } = fn.entry.first;
  expect(fn.debugRecords.before(fn.entry.first)[0].location.node("inlinedAt")).toBe(location.node("inlinedAt"));
});
