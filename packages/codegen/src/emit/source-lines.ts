// Turns the source locations of a function's instructions into its line rows and its spans.
import type { Output, SourcePosition } from "@ordo/assembler";
import { type MetadataNode, sourcePathOf } from "@ordo/core";

/** Numbers the source files, and passes on each position and each scope that differs from the one before. */
export class SourceLines {
  private readonly output: Output;
  private readonly files = new Map<MetadataNode | undefined, number>();
  private last: SourcePosition | undefined = undefined;

  constructor(output: Output) {
    this.output = output;
  }

  /** Starts a function at the line of its `DISubprogram`. */
  enter(subprogram: MetadataNode): void {
    const line = subprogram.number("scopeLine") ?? subprogram.number("line") ?? 0;
    this.last = { file: this.fileOf(subprogram), line, column: 0, endsPrologue: false };
    this.output.locate(this.last);
  }

  locate(location: MetadataNode | undefined, endsPrologue: boolean): void {
    const { output, last } = this;
    if (last === undefined) return;
    const [scope, inlinedAt] = [location?.node("scope"), location?.node("inlinedAt")];
    const { spans } = output.function;
    const span = spans.at(-1);
    if (span?.scope !== scope || span?.inlinedAt !== inlinedAt)
      spans.push({ from: output.markPlace(), scope, inlinedAt });
    const [line, column] = [location?.number("line") ?? 0, location?.number("column") ?? 0];
    const file = line === 0 ? last.file : this.fileOf(scope);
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
