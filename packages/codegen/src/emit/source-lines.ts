// Turns the source locations of a function's instructions into its line rows and its spans.
import type { Output, SourcePosition } from "@ordo/assembler";
import { type MetadataNode, sourcePathOf } from "@ordo/core";

/** Numbers the source files, and passes on each position and each scope that differs from the one before. */
export class SourceLines {
  private readonly output: Output;
  private readonly files = new Map<MetadataNode | undefined, number>();
  private last: SourcePosition | undefined = undefined;
  /** What the latest instruction has, or `null` before the first of a function. */
  private location: MetadataNode | undefined | null = null;
  private scope: MetadataNode | undefined = undefined;
  private inlinedAt: MetadataNode | undefined = undefined;
  /** The file of that scope, or 0 until it is asked for. */
  private file = 0;

  constructor(output: Output) {
    this.output = output;
  }

  /** Starts a function at the line of its `DISubprogram`. */
  enter(subprogram: MetadataNode): void {
    const line = subprogram.number("scopeLine") ?? subprogram.number("line") ?? 0;
    this.last = { file: this.fileOf(subprogram), line, column: 0, endsPrologue: false };
    this.output.locate(this.last);
    this.location = null;
    this.scope = this.inlinedAt = undefined;
    this.file = 0;
  }

  locate(location: MetadataNode | undefined, endsPrologue: boolean): void {
    const { output, last } = this;
    if (last === undefined || (location === this.location && !endsPrologue)) return;
    this.location = location;
    const scope = location?.node("scope");
    const inlinedAt = location?.node("inlinedAt");
    if (scope !== this.scope || inlinedAt !== this.inlinedAt) {
      output.function.spans.push({ from: output.markPlace(), scope, inlinedAt });
      this.scope = scope;
      this.inlinedAt = inlinedAt;
      this.file = 0;
    }
    const line = location?.number("line") ?? 0;
    const column = location?.number("column") ?? 0;
    if (line !== 0) this.file ||= this.fileOf(scope);
    const file = line === 0 ? last.file : this.file;
    if (!endsPrologue && last.file === file && last.line === line && last.column === column) return;
    this.last = { file, line, column, endsPrologue };
    output.locate(this.last);
  }

  leave(): void {
    this.last = undefined;
  }

  private fileOf(scope: MetadataNode | undefined): number {
    const file = scope?.node("file");
    if (!this.files.has(file)) this.files.set(file, this.output.file(sourcePathOf(file)));
    return this.files.get(file)!;
  }
}
