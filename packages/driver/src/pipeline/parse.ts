// The syntax of `-passes`: names between commas, each with options such as `<size=4;partial;no-peel>`. LLVM's
// adaptors (`function(...)`, `loop(...)`) are taken and mean nothing, since a pass says itself what it runs on.
import { CompileError } from "@ordo/core";

/** A pass as it is written. */
export interface NamedPass {
  readonly name: string;
  /** The text between the angle brackets. */
  readonly parameters: string | undefined;
}

const ADAPTORS = new Set(["module", "cgscc", "function", "loop", "loop-mssa"]);

/** The passes that a pipeline's text names, in order. */
export function parsePasses(text: string): NamedPass[] {
  const passes: NamedPass[] = [];
  const element = /\s*([\w-]+)(?:<([^<>]*)>)?\s*/y;
  let [position, depth] = [0, 0];
  const expected = (what: string): CompileError =>
    new CompileError(`expected ${what}`, { location: { file: "-passes", line: 1, column: position + 1, text } });

  if (text.trim() === "") return passes;
  for (;;) {
    element.lastIndex = position;
    const match = element.exec(text);
    if (match === null) throw expected("the name of a pass");
    position = element.lastIndex;
    if (text[position] === "(" && ADAPTORS.has(match[1])) {
      depth++;
    } else {
      passes.push({ name: match[1], parameters: match[2] });
      for (; depth > 0 && text[position] === ")"; depth--) position++;
      if (position === text.length && depth === 0) return passes;
      if (text[position] === "<") throw expected('options that end in ">"');
      if (text[position] !== ",") throw expected(depth > 0 ? '"," or ")"' : '","');
    }
    position++;
  }
}
