// A copying garbage collector for pairs, and a program that needs it. Run: node collector.mjs && ./trees
//
// The heap has two halves. When one is full, the pairs that the roots reach are copied to the other (Cheney's
// algorithm), and the roots are made to point at the copies. Ordo lists the roots in `llvm_gc_root_chain`.
import { Builder, types } from "@ordo/core";
import { compile, createModule } from "@ordo/driver/node";

const { i32, ptr } = types;
const module = await createModule("trees");

function define(name, result, parameters, build) {
  const fn = module.addFunction(name, types.function(result, parameters));
  // Without `nounwind`, a function with roots needs an unwinder, to unlink them if an exception passes.
  fn.addAttribute("nounwind");
  build(new Builder(fn.addBlock("entry")), ...fn.arguments);
  return fn;
}

const PAIRS = 3000;
/** Two children, each a pair or null, and once the pair has moved, its new address. */
const pair = types.struct([ptr, ptr, ptr]);
const field = (b, object, index) => b.gep(pair, object, [0, index]);
const variable = (name, type, initializer) => module.addVariable(name, type, { initializer, linkage: "internal" });
const [current, spare] = ["current", "spare"].map((name) =>
  variable(name, ptr, variable(`${name}.half`, types.array(pair, PAIRS), 0)),
);
const used = variable("used", i32, 0);
const collections = variable("collections", i32, 0);

const place = define("place", ptr, [ptr, ptr], (b, left, right) => {
  const index = b.load(i32, used);
  b.store(b.add(index, 1), used);
  const object = b.gep(pair, b.load(ptr, current), [index]);
  for (const [i, value] of [left, right, 0].entries()) b.store(value, field(b, object, i));
  b.ret(object);
});

/** Makes a slot point at the copy of its pair. */
const forward = define("forward", types.void, [ptr], (b, slot) => {
  const object = b.load(ptr, slot);
  b.if(b.icmp("eq", object, 0), () => b.ret());
  const [left, right, moved] = [0, 1, 2].map((i) => field(b, object, i));
  b.if(b.icmp("eq", b.load(ptr, moved), 0), () =>
    b.store(b.call(place, [b.load(ptr, left), b.load(ptr, right)]), moved),
  );
  b.store(b.load(ptr, moved), slot);
  b.ret();
});

/** Runs `body` for each number below a limit, which may grow on the way. */
function count(b, limit, body) {
  const index = b.variable(i32, "index", 0);
  b.while(
    () => b.icmp("ult", b.load(i32, index), limit()),
    () => {
      body(b.load(i32, index));
      b.store(b.add(b.load(i32, index), 1), index);
    },
  );
}

/** What a function with roots puts in the list: its caller's record, a map that starts with their number, and the roots. */
const record = types.struct([ptr, ptr, types.array(ptr, 0)]);
const chain = module.addVariable("llvm_gc_root_chain", ptr);

const collect = define("collect", types.void, [], (b) => {
  const [full, empty] = [b.load(ptr, current), b.load(ptr, spare)];
  b.store(empty, current);
  b.store(full, spare);
  b.store(0, used);
  b.store(b.add(b.load(i32, collections), 1), collections);
  const cursor = b.variable(ptr, "cursor", b.load(ptr, chain));
  b.while(
    () => b.icmp("ne", b.load(ptr, cursor), 0),
    () => {
      const entry = b.load(ptr, cursor);
      const roots = b.load(i32, b.load(ptr, b.gep(record, entry, [0, 1])));
      count(
        b,
        () => roots,
        (i) => b.call(forward, [b.gep(record, entry, [0, 2, i])]),
      );
      b.store(b.load(ptr, entry), cursor);
    },
  );
  count(
    b,
    () => b.load(i32, used),
    (i) => [0, 1].map((child) => b.call(forward, [b.gep(pair, empty, [i, child])])),
  );
  b.if(b.icmp("eq", b.load(i32, used), PAIRS), () => b.intrinsic("trap"));
  b.ret();
});

/** A variable that the collector knows. Any call that allocates may change it, so load it again afterwards. */
function root(b, initial) {
  b.function.garbageCollector = "shadow-stack";
  const slot = b.variable(ptr, "root", initial);
  b.intrinsic("gcroot", [slot, 0]);
  return slot;
}

const cons = define("cons", ptr, [ptr, ptr], (b, ...children) => {
  const roots = children.map((child) => root(b, child));
  b.if(b.icmp("eq", b.load(i32, used), PAIRS), () => b.call(collect));
  b.ret(
    b.call(
      place,
      roots.map((slot) => b.load(ptr, slot)),
    ),
  );
});

const tree = define("tree", ptr, [i32], (b, depth) => {
  b.if(b.icmp("eq", depth, 0), () => b.ret(0));
  const left = root(b, b.call(b.function, [b.sub(depth, 1)]));
  const right = b.call(b.function, [b.sub(depth, 1)]);
  b.ret(b.call(cons, [b.load(ptr, left), right]));
});

const size = define("size", i32, [ptr], (b, object) => {
  b.if(b.icmp("eq", object, 0), () => b.ret(0));
  const [left, right] = [0, 1].map((i) => b.call(b.function, [b.load(ptr, field(b, object, i))]));
  b.ret(b.add(b.add(left, right), 1));
});

define("main", i32, [], (b) => {
  const kept = root(b, b.call(tree, [10]));
  const total = b.variable(i32, "total", 0);
  count(
    b,
    () => 100,
    () => b.store(b.add(b.call(size, [b.call(tree, [9])]), b.load(i32, total)), total),
  );
  const printf = module.declareFunction("printf", types.function(i32, [ptr], true));
  const results = [b.load(i32, total), b.call(size, [b.load(ptr, kept)]), b.load(i32, collections)];
  b.call(printf, [b.string("%d pairs came and went, and %d stayed, through %d collections\n"), ...results]);
  b.ret(0);
});

await compile(module, { output: "trees" });
