/** A place in a source file. Lines and columns count from 1. */
export interface SourceLocation {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  /** The text of the line, shown above a caret. */
  readonly text?: string;
}

/** What a {@link CompileError} may say besides its message. */
export interface ErrorDetails {
  readonly location?: SourceLocation;
  /** Further lines that explain the cause or give the remedy. */
  readonly notes?: readonly string[];
  readonly cause?: unknown;
  /** The input is valid, and the compiler declines it. A pass that throws such an error is not blamed. */
  readonly isRefusal?: boolean;
}

/** A fault in what the compiler was given: wrong or unsupported input, a bad option, a misused builder. */
export class CompileError extends Error {
  override readonly name: string = "CompileError";
  readonly location: SourceLocation | undefined;
  readonly notes: readonly string[];
  readonly isRefusal: boolean;

  constructor(message: string, details: ErrorDetails = {}) {
    super(message, details.cause === undefined ? undefined : { cause: details.cause });
    this.location = details.location;
    this.notes = details.notes ?? [];
    this.isRefusal = details.isRefusal ?? false;
  }

  /** The report for a terminal: `FILE:LINE:COLUMN: error: cause`, the line, a caret and the notes. */
  format(): string {
    const { location } = this;
    const place = location ? `${location.file}:${location.line}:${location.column}: ` : "";
    const quoted = location?.text === undefined ? [] : quoteLine(location.text, location.column);
    return [`${place}error: ${this.message}`, ...quoted, ...this.notes.map((note) => `note: ${note}`)].join("\n");
  }
}

const QUOTED_CONTEXT = 100;

function quoteLine(text: string, column: number): string[] {
  const start = Math.max(0, column - 1 - QUOTED_CONTEXT);
  const end = column + QUOTED_CONTEXT;
  const lead = start > 0 ? "..." : "";
  // Control characters from the input must not reach the terminal.
  const shown = lead + text.slice(start, end).replace(/[^\t\P{Cc}]/gu, "?") + (end < text.length ? "..." : "");
  return [shown, `${shown.slice(0, lead.length + column - 1 - start).replace(/[^\t]/g, " ")}^`];
}

/** The error for valid IR that the compiler cannot handle. It names the construct and, if given, its function. */
export function unsupported(construct: string, where?: { readonly name: string }): CompileError {
  return new CompileError(`${construct} is not supported${where ? ` (in @${where.name})` : ""}`, { isRefusal: true });
}

/** @internal Throws unless a word is one of those that are allowed. */
export function requireOneOf<Word>(word: Word, allowed: readonly unknown[], role: string): Word {
  if (allowed.includes(word)) return word;
  throw new CompileError(`${role} must be one of ${allowed.filter(Boolean).join(", ")}, but is ${word}`);
}

/**
 * @internal Throws if options spell one of their keys in a likely wrong way. `meant` gives the right key for each such
 * spelling. Any other key is passed over, since a wider object may serve as options.
 */
export function refuseMisspeltKeys(options: object, meant: ReadonlyMap<string, string>, owner: string): void {
  if (typeof options !== "object")
    throw new CompileError(`the options of ${owner} must be an object, but are ${options}`);
  for (const key in options) {
    const right = meant.get(key);
    if (right !== undefined && !(right in options))
      throw new CompileError(`${owner} has no option ${key}, but ${right}`);
  }
}
