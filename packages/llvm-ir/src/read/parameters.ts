// Reading the parameters in a function's header. Headers repeat a few lists, so each spelling is read once.
import type { AttributeSet, Type } from "@ordo/core";
import { Class } from "./bytes.ts";
import type { NameKey } from "./cursor.ts";
import type { Grammar } from "./grammar.ts";
import { Token } from "./lexer.ts";
import type { Word } from "./words.ts";

/** A parameter's name, if it has one, and its distance from the list's opening parenthesis. */
export interface ParameterName {
  readonly key: NameKey | undefined;
  readonly offset: number;
}

/** A list of parameters. Functions share it. */
export interface ParameterList {
  readonly parameters: readonly Type[];
  readonly sets: readonly AttributeSet[];
  readonly names: readonly ParameterName[];
  readonly isVariadic: boolean;
}

/** Reads parameter lists. */
export class ParameterReader {
  private readonly bySpelling = new Map<Word, ParameterList>();

  constructor(private readonly grammar: Grammar) {}

  /** Reads from the opening parenthesis to past the closing one. */
  read(): ParameterList {
    const { cursor } = this.grammar;
    const { start } = cursor;
    const end = cursor.token === Token.OpenParen ? cursor.findClosingBracket() : -1;
    if (end < 0) return this.parse();
    const spelling = cursor.words.read(cursor.source.bytes.subarray(start, end), 0, Class.Unquotable);
    let list = this.bySpelling.get(spelling);
    if (list === undefined) {
      list = this.parse();
      this.bySpelling.set(spelling, list);
    } else {
      // An error at the end of the file points at the token before, which is the closing parenthesis.
      cursor.seek(end - 1);
      cursor.advance();
    }
    return list;
  }

  private parse(): ParameterList {
    const { cursor, attributes, types } = this.grammar;
    const { start } = cursor;
    const parameters: Type[] = [];
    const sets: AttributeSet[] = [];
    const names: ParameterName[] = [];
    let isVariadic = false;
    cursor.list(Token.OpenParen, Token.CloseParen, () => {
      if (isVariadic) throw cursor.error("nothing can follow '...'");
      isVariadic = cursor.accept(Token.Ellipsis);
      if (isVariadic) return;
      parameters.push(types.read());
      sets.push(attributes.read());
      names.push({ key: cursor.is(Token.Local) ? cursor.key : undefined, offset: cursor.start - start });
      cursor.accept(Token.Local);
    });
    return { parameters, sets, names, isVariadic };
  }
}
