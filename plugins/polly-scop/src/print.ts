// The report of `print<polly-scop>`. Every set and relation is in isl's notation.
import { Relations } from "./dependences/relations.ts";
import { offset, unit } from "./form.ts";
import type { Scop } from "./model/scop.ts";

/** The model of a scop and its dependences, as text. */
export function describeScop(scop: Scop, level: "value" | "memory"): string {
  const { space, region, statements } = scop;
  const { header } = region;
  const relations = new Relations(scop);
  const typeBounds = space.parameters.flatMap(({ type }, index) => {
    const limit = 1n << BigInt(type.bits - 1);
    const column = (sign: number): readonly (number | bigint)[] => unit(space.width, 1 + index, sign);
    return [column(1).with(0, limit), column(-1).with(0, limit - 1n)];
  });
  const checkedBounds = space.unbounded.flatMap((index) =>
    [1, -1].map((sign) => offset(unit(space.width, 1 + index, sign), space.magnitudes[1 + index])),
  );
  const lines = [
    `scop in @${header.function.name} at %${header.name || header.id}`,
    ...space.parameters.map((parameter, index) => `p${index}: ${parameter}`),
    `context: ${relations.values([space.universe.where(typeBounds)])}`,
    `assumed: ${relations.values([space.universe.where(checkedBounds)])}`,
    `excluded: ${relations.values(space.excluded)}`,
    ...statements.map((statement) => `statement: ${relations.domain(statement)}`),
    ...(["read", "write", "may-write"] as const).map((kind) => `${kind}: ${relations.accesses(kind).coalesce()}`),
    `schedule: ${relations.schedule()}`,
    ...Object.entries(relations.dependences(level)).map(([kind, relation]) => `${kind}: ${relation}`),
  ];
  return `${lines.join("\n  ")}\n`;
}
