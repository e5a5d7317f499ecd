// Markup in which whatever is interpolated stays text, so that no name from the input can become an element.

/** A piece of HTML or SVG that is safe to place in a page. */
export class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

type Part = string | number | Markup | readonly Part[];

function render(part: Part): string {
  if (part instanceof Markup) return part.source;
  return typeof part === "object"
    ? part.map(render).join("")
    : `${part}`.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A template tag that escapes every part which is not itself markup. */
export function html(literals: TemplateStringsArray, ...parts: Part[]): Markup {
  return new Markup(literals.reduce((source, literal, i) => source + render(parts[i - 1]) + literal));
}
