// A module of run-time helpers that grows on demand. Each helper is a row: its name, its signature and its body.
import { Builder, type DataLayout, type IrFunction, Module, type Type, types, type Value } from "@ordo/core";

/** How to make one helper. */
export interface Helper {
  readonly name: string;
  readonly result: Type;
  readonly parameters: readonly Type[];
  /** Emits the body, and gives what to return. */
  emit(builder: Builder, args: readonly Value[], library: Library): Value | undefined;
}

/** The helpers that are defined so far. */
export class Library {
  readonly module = new Module("ordo-runtime");
  private readonly helpers: ReadonlyMap<string, Helper>;

  constructor(layout: DataLayout, helpers: readonly Helper[]) {
    this.module.dataLayout = layout;
    this.helpers = new Map(helpers.map((helper) => [helper.name, helper]));
  }

  has(name: string): boolean {
    return this.helpers.has(name);
  }

  /** The helper of that name, defined now if it is not yet. It is weak, so that a program's own takes its place. */
  require(name: string): IrFunction {
    const known = this.module.getFunction(name);
    if (known !== undefined) return known;
    const { result, parameters, emit } = this.helpers.get(name)!;
    const fn = this.module.addFunction(name, types.function(result, parameters), { linkage: "weak" });
    fn.visibility = "hidden";
    fn.attributes = fn.attributes.withFunction(fn.attributes.function.with("nounwind"));
    const builder = new Builder(fn.addBlock("entry"));
    builder.ret(emit(builder, fn.arguments, this));
    return fn;
  }
}

/** Emits `condition ? ifTrue() : ifFalse()` as branches, at the end of the builder's block. */
export function choose(builder: Builder, condition: Value, ifTrue: () => Value, ifFalse: () => Value): Value {
  const [first, second, join] = ["then", "else", "join"].map((name) => builder.function.addBlock(name));
  builder.condBr(condition, first, second);
  const incoming = [ifTrue, ifFalse].map((emit, i) => {
    builder.moveTo(i === 0 ? first : second);
    return [emit(), builder.br(join).block] as const;
  });
  return builder.moveTo(join).phi(incoming[0][0].type, incoming);
}
