// Writing isl's notation. A coordinate that an equality gives in terms of earlier variables is written in its tuple,
// as in `S[i0] -> A[i0 + 1]`, and the bounds of one variable are chained, as in `0 <= i0 < n`.
import { absolute, negate } from "../arithmetic/integer.ts";
import { lastColumn, opposite, type Row, shifted } from "../arithmetic/row.ts";
import type { Piece } from "../family.ts";
import type { Parameter } from "../parameter.ts";
import type { System } from "../polyhedra/system.ts";

function printForm(row: Row, names: readonly string[]): string {
  let text = "";
  for (let i = 1; i <= row.length; i++) {
    const column = i % row.length;
    if (row[column] === 0) continue;
    const size = absolute(row[column]);
    const sign = row[column] < 0 ? (text ? " - " : "-") : text ? " + " : "";
    text += `${sign}${size === 1 && column > 0 ? "" : size}${names[column]}`;
  }
  return text || "0";
}

/** What a constraint compares its last variable with. */
const otherSide = (row: Row, column: number): Row => (row[column] > 0 ? opposite(row) : row).with(column, 0);

function printBounds(rows: readonly Row[], column: number, names: readonly string[]): string[] {
  const term = (row: Row): string => `${absolute(row[column]) === 1 ? "" : absolute(row[column])}${names[column]}`;
  const side = (row: Row, step: number): [string, string] => {
    const bound = otherSide(row, column);
    const isStrict = bound[0] === -step && lastColumn(bound) > 0;
    return [isStrict ? "" : "=", printForm(isStrict ? shifted(bound, step) : bound, names)];
  };
  const uppers = rows.filter((row) => row[column] < 0);
  const upperText = (row: Row): string => `${term(row)} <${side(row, 1).join(" ")}`;
  const texts = rows
    .filter((row) => row[column] > 0)
    .map((lower) => {
      const [equal, bound] = side(lower, -1);
      const partner = uppers.findIndex((upper) => upper[column] === negate(lower[column]));
      if (partner < 0) return `${term(lower)} >${equal} ${bound}`;
      return `${bound} <${equal} ${upperText(uppers.splice(partner, 1)[0])}`;
    });
  return [...texts, ...uppers.map(upperText)];
}

function printConstraints(system: System, names: readonly string[]): string {
  if (system.isContradictory) return "false";
  const texts = system.equalities.map((row) => {
    const column = lastColumn(row);
    const term = row.map((entry, each) => (each === column ? absolute(entry) : 0));
    return `${printForm(term, names)} = ${printForm(otherSide(row, column), names)}`;
  });
  for (let column = 1; column < system.width; column++) {
    const rows = system.inequalities.filter((row) => lastColumn(row) === column);
    texts.push(...printBounds(rows, column, names));
  }
  return texts.join(" and ");
}

function printPiece({ tuples, polyhedron }: Piece, parameters: readonly string[]): string {
  const system = polyhedron.system.copy();
  const names = ["", ...parameters];
  const declare = (stem: string): string => {
    let name = stem;
    while (parameters.includes(name)) name += "'";
    names.push(name);
    return name;
  };
  const coordinate = (stem: string): string => {
    const column = names.length;
    const name = declare(stem);
    const pivot = system.equalities.find((row) => lastColumn(row) === column && absolute(row[column]) === 1);
    if (pivot === undefined) return name;
    system.substitute(pivot, column);
    return printForm(otherSide(pivot, column), names);
  };
  const head = tuples
    .map(
      ({ name, size }, side) =>
        `${name}[${Array.from({ length: size }, (_, i) => coordinate("io"[side] + i)).join(", ")}]`,
    )
    .join(" -> ");
  const hidden = Array.from({ length: system.width - names.length }, (_, i) => declare(`q${i}`));
  let body = printConstraints(system, names);
  if (body && hidden.length > 0) body = `exists (${hidden.join(", ")} : ${body})`;
  return head && !body ? head : `${head} : ${body || "true"}`.trimStart();
}

/** A union of pieces, as isl reads it. */
export function printPieces(parameters: readonly Parameter[], pieces: readonly Piece[]): string {
  const names = parameters.map(({ name }) => name);
  const texts = pieces.map((piece) => printPiece(piece, names));
  // isl takes conditions on the parameters alone as one formula.
  const isBare = pieces.length > 1 && pieces.every(({ tuples }) => tuples.length === 0);
  const body = isBare ? `: ${texts.map((text) => `(${text.slice(2)})`).join(" or ")}` : texts.join("; ");
  return `${names.length > 0 ? `[${names.join(", ")}] -> ` : ""}{ ${body}${body && " "}}`;
}
