// Parameters are identities, not names. Two different parameters of one name are almost always one value that was
// translated twice, and each costs a dimension, so combining them is an error instead of a silent renaming.

/** A symbolic integer constant. */
export class Parameter {
  readonly name: string;

  /** A parameter that differs from every other, whatever its name. */
  constructor(name: string) {
    this.name = name;
  }

  /** The one shared parameter of that name, which is what the name means in parsed text. */
  static named(name: string): Parameter {
    let parameter = interned.get(name);
    if (parameter === undefined) {
      parameter = new Parameter(name);
      interned.set(name, parameter);
    }
    return parameter;
  }
}

const interned = new Map<string, Parameter>();

/** The parameters of `a`, followed by those that only `b` has. */
export function mergeParameters(a: readonly Parameter[], b: readonly Parameter[]): readonly Parameter[] {
  if (a === b) return a;
  const merged = [...a];
  for (const parameter of b) {
    const namesake = merged.find(({ name }) => name === parameter.name);
    if (namesake === undefined) merged.push(parameter);
    else if (namesake !== parameter) {
      throw new Error(`two different parameters are named '${parameter.name}'; share one Parameter, or rename one`);
    }
  }
  return merged.length === a.length ? a : merged;
}
