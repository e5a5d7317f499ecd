// Checks a value against the keywords of JSON Schema that the two schemas beside this file use. Manifests are checked
// on every run, and a general validator takes longer to load than a small program takes to compile.
import { nearestName } from "../plugins/spelling.ts";

/** A JSON Schema. */
export interface Schema {
  readonly $ref?: string;
  /** The alternatives differ in `type`. */
  readonly anyOf?: readonly Schema[];
  readonly type?: string | readonly string[];
  readonly enum?: readonly unknown[];
  readonly pattern?: string;
  readonly items?: Schema;
  readonly minItems?: number;
  readonly required?: readonly string[];
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly additionalProperties?: Schema | boolean;
  readonly definitions?: Readonly<Record<string, Schema>>;
}

function typeOf(value: unknown): string {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : typeof value;
}

function follow(schema: Schema, root: Schema): Schema {
  return schema.$ref === undefined ? schema : root.definitions![schema.$ref.slice("#/definitions/".length)];
}

function objectProblem(value: object, schema: Schema, path: string, root: Schema): string | undefined {
  const { properties = {}, additionalProperties = true } = schema;
  for (const [key, member] of Object.entries(value)) {
    const rule = Object.hasOwn(properties, key) ? properties[key] : additionalProperties;
    if (rule === false) {
      const nearest = nearestName(key, Object.keys(properties));
      return `${path} has an unknown field "${key}"${nearest ? `; did you mean "${nearest}"?` : ""}`;
    }
    const problem =
      rule === true || member === undefined ? undefined : findProblem(member, rule, `${path}.${key}`, root);
    if (problem) return problem;
  }
  const missing = schema.required?.find((key) => !(key in value));
  return missing && `${path} needs a field "${missing}"`;
}

function arrayProblem(value: unknown[], schema: Schema, path: string, root: Schema): string | undefined {
  if (value.length < (schema.minItems ?? 0)) return `${path} must not be empty`;
  for (const [index, item] of value.entries()) {
    const problem = findProblem(item, schema.items ?? {}, `${path}[${index}]`, root);
    if (problem) return problem;
  }
  return undefined;
}

/** The first way in which `value`, which `path` names, departs from the schema. */
export function findProblem(value: unknown, rule: Schema, path: string, root: Schema = rule): string | undefined {
  const choices = rule.anyOf?.map((choice) => follow(choice, root));
  const type = typeOf(value);
  const schema = choices?.find((choice) => choice.type === type) ?? choices?.[0] ?? follow(rule, root);
  if (schema.type !== undefined && !schema.type.includes(type)) {
    return `${path} must be of type ${[schema.type].flat().join(" or ")}, not ${type}`;
  }
  if (schema.enum !== undefined && !schema.enum.includes(value)) {
    return `${path} is ${JSON.stringify(value)}, but must be one of: ${schema.enum.join(", ")}`;
  }
  if (schema.pattern !== undefined && !new RegExp(schema.pattern).test(value as string)) {
    return `${path} is ${JSON.stringify(value)}, but must match ${schema.pattern}`;
  }
  if (type === "array") return arrayProblem(value as unknown[], schema, path, root);
  return type === "object" ? objectProblem(value as object, schema, path, root) : undefined;
}
