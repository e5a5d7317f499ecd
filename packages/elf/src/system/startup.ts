// What a C toolchain's crt1.o, crtbegin.o and libc_nonshared.a give a glibc program: the entry point, and the
// functions that libc.so.6 leaves out because they need the handle of their caller's module. All but the first few
// instructions are IR, so they serve every machine and either relocation model.
import {
  AttributeSet,
  Builder,
  constants,
  type DataLayout,
  type Global,
  type IrFunction,
  type Linkage,
  Module,
  type Type,
  types,
  type Value,
} from "@ordo/core";
import type { LinkRequest } from "../link/contract.ts";

const { ptr, i32 } = types;

/** The module that every program or library has. Its own definitions take the place of these. */
export function startupModule(kind: LinkRequest["kind"], entry: string, layout: DataLayout): Module {
  const module = new Module("ordo-startup");
  module.dataLayout = layout;
  // An executable's handle is null.
  const handle = hidden(module.addVariable("__dso_handle", ptr, { linkage: "weak", initializer: constants.null }));
  if (kind === "static") defineStaticSupport(module);
  else defineStubs(module, handle);
  if (kind === "library") {
    handle.initializer = handle;
    defineUnloading(module, handle);
    return module;
  }
  module.assembly.push(".weak _start", "_start:", entry);
  defineStart(module);
  // Without this, 32-bit glibc falls back to the stdio of version 2.0.
  const initializer = constants.int(i32, 0x20001);
  module.addVariable("_IO_stdin_used", i32, { linkage: "weak", isReadOnly: true, initializer });
  return module;
}

function hidden<Kind extends Global>(global: Kind): Kind {
  global.visibility = "hidden";
  return global;
}

function define(module: Module, name: string, result: Type, parameters: Type[], linkage: Linkage): Builder {
  const fn = module.addFunction(name, types.function(result, parameters), { linkage });
  return new Builder((linkage === "weak" ? hidden(fn) : fn).addBlock("entry"));
}

function callLibrary(builder: Builder, name: string, result: Type, args: readonly Value[]): Value {
  const parameters = args.map((argument) => argument.type);
  return builder.call(builder.function.module.declareFunction(name, types.function(result, parameters)), args);
}

/** The process begins with the number of its arguments on top of the stack, and their addresses after that. */
function defineStart(module: Module): void {
  const builder = define(module, "start_program", types.void, [ptr, ptr], "internal");
  const [stack, atExit] = builder.function.arguments;
  const main = module.declareFunction("main", types.function(i32, [i32, ptr, ptr]));
  const [count, values] = [builder.load(i32, stack), builder.gep(ptr, stack, [1])];
  const args = [main, count, values, defineConstructorLoop(module), constants.zero(ptr), atExit, stack];
  callLibrary(builder, "__libc_start_main", i32, args);
  builder.unreachable();
}

/** Before version 2.34, glibc runs the constructors only through the function that it is handed, so one always is. */
function defineConstructorLoop(module: Module): IrFunction {
  const builder = define(module, "run_constructors", types.void, [i32, ptr, ptr], "internal");
  const fn = builder.function;
  const [first, end] = ["start", "end"].map((edge) => hidden(module.addVariable(`__init_array_${edge}`, ptr)));
  const [test, body, done] = ["test", "body", "done"].map((name) => fn.addBlock(name));
  builder.br(test);
  const next = builder.moveTo(test).phi(ptr, [[first, fn.entry]]);
  builder.condBr(builder.icmp("ult", next, end), body, done);
  builder.moveTo(body).call(builder.load(ptr, next), fn.arguments, { type: fn.functionType });
  next.addIncoming(builder.gep(ptr, next, [1]), body);
  builder.br(test);
  builder.moveTo(done).ret();
  return fn;
}

/** What a library has given to `atexit`, and the destructors of its C++ objects, run before its code goes away. */
function defineUnloading(module: Module, handle: Global): void {
  const builder = define(module, "unload_library", types.void, [], "internal");
  callLibrary(builder, "__cxa_finalize", types.void, [handle]);
  builder.ret();
  module.addVariable("at_unloading", ptr, { linkage: "internal", initializer: builder.function }).section =
    ".fini_array";
}

/** What libc.a expects of crt1.o and crti.o, and of a linker that rewrites every call of `__tls_get_addr`. */
function defineStaticSupport(module: Module): void {
  for (const name of ["_init", "_fini", "_dl_relocate_static_pie"]) define(module, name, types.void, [], "weak").ret();
  const word = module.dataLayout.indexType;
  for (const name of ["__tls_get_addr", "___tls_get_addr"]) {
    const builder = define(module, name, ptr, [ptr], "weak");
    const fn = builder.function;
    if (name === "___tls_get_addr") fn.attributes = fn.attributes.withParameter(0, new AttributeSet(["inreg"]));
    const [block, variable] = [0, 1].map((index) => builder.load(word, builder.gep(word, fn.arguments[0], [index])));
    builder.ret(builder.offset(builder.intrinsic("thread.pointer", [], ptr, [ptr]), builder.add(block, variable)));
  }
}

function defineStubs(module: Module, handle: Global): void {
  const none = constants.zero(ptr);
  const forward = (name: string, count: number, callee: string, ...more: Value[]): void => {
    const builder = define(module, name, i32, new Array(count).fill(ptr), "weak");
    builder.ret(callLibrary(builder, callee, i32, [...builder.function.arguments, ...more, builder.load(ptr, handle)]));
  };
  forward("atexit", 1, "__cxa_atexit", none);
  forward("at_quick_exit", 1, "__cxa_at_quick_exit");
  forward("pthread_atfork", 3, "__register_atfork");
  const builder = define(module, "__stack_chk_fail_local", types.void, [], "weak");
  callLibrary(builder, "__stack_chk_fail", types.void, []);
  builder.unreachable();
}
