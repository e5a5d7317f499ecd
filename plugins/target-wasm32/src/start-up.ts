// What WebAssembly's start-up code expects of a module, which a native one need not do, added as IR. A signature must
// match exactly, so `main` is reached under a name for each form; and there is no list of destructors.
import { Builder, type Constant, constantElement, constantParts, constants, type Module, types } from "@ordo/core";

const { i32, ptr } = types;

/** `__main_void` and `__main_argc_argv` name the two forms. `main` itself always has the two parameters. */
export function adaptMain(module: Module): void {
  const main = module.getFunction("main");
  if (main === undefined || main.isDeclaration || main.hasLocalLinkage || main.functionType.result !== i32) return;
  const count = main.arguments.length;
  const name = count === 0 ? "__main_void" : "__main_argc_argv";
  if ((count !== 0 && count !== 2) || module.getGlobal("__original_main") !== undefined) return;
  if (module.getGlobal(name) === undefined)
    module.addAlias("alias", name, main.functionType, main).visibility = "hidden";
  if (count === 2) return;
  module.rename(main, "__original_main");
  const wrapper = module.addFunction("main", types.function(i32, [i32, ptr]), { linkage: main.linkage });
  wrapper.visibility = main.visibility;
  wrapper.attributes = wrapper.attributes.withFunction(main.attributes.function);
  main.visibility = "hidden";
  const builder = new Builder(wrapper.addBlock());
  builder.ret(builder.call(main));
}

/** Replaces each destructor by a constructor of its priority, which hands it to `__cxa_atexit`. */
export function registerDestructors(module: Module): void {
  const [destructors, constructors] = ["dtors", "ctors"].map((kind) => module.getGlobal(`llvm.global_${kind}`));
  if (destructors?.kind !== "variable" || destructors.initializer === undefined) return;
  const define = (name: string, parameters: (typeof ptr)[]): Builder =>
    new Builder(
      module
        .addFunction(module.uniqueName(name), types.function(types.void, parameters), { linkage: "internal" })
        .addBlock(),
    );
  const entries: Constant[] =
    constructors?.kind === "variable" && constructors.initializer ? [...constantParts(constructors.initializer)] : [];
  const entryType = entries[0]?.type ?? types.struct([i32, ptr, ptr]);
  for (const entry of constantParts(destructors.initializer)) {
    const [priority, callee, key = constants.null] = [0, 1, 2].map((index) => constantElement(entry, index));
    if (priority === undefined || callee === undefined || callee.kind === "null") continue;
    const caller = define("call_destructor", [ptr]);
    caller.call(callee, [], { type: types.function(types.void, []) });
    caller.ret();
    const registrar = define("register_destructor", []);
    const type = types.function(i32, [ptr, ptr, ptr]);
    registrar.call(module.runtimeFunction("__cxa_atexit", type), [caller.function, constants.null, constants.null], {
      type,
    });
    registrar.ret();
    entries.push(constants.aggregate(entryType, [priority, registrar.function, key]));
  }
  for (const list of [destructors, constructors]) if (list !== undefined) module.erase(list);
  const initializer = constants.aggregate(types.array(entryType, entries.length), entries);
  module.addVariable("llvm.global_ctors", initializer.type, { linkage: "appending", initializer });
}
