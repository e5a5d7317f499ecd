// Reads source positions out of debug metadata.
import type { Output, SourcePosition } from "@ordo/assembler";
import type { MetadataNode } from "@ordo/core";

/** Numbers the source files, and passes on each position that differs from the one before. */
export class SourceLines {
  private readonly output: Output;
  private readonly filesByNode = new Map<MetadataNode | undefined, number>();
  private lastLocation: MetadataNode | undefined = undefined;
  private last: SourcePosition | undefined = undefined;

  constructor(output: Output) {
    this.output = output;
  }

  /** Starts a function at the line of its `DISubprogram`. */
  enter(subprogram: MetadataNode | undefined): void {
    this.last = undefined;
    this.lastLocation = undefined;
    if (subprogram !== undefined)
      this.move(subprogram, subprogram.number("scopeLine") ?? subprogram.number("line") ?? 0, 0);
  }

  /** Inlined code is put at the call that it replaces, since a debugger shows it as part of the caller. */
  locate(location: MetadataNode): void {
    if (location === this.lastLocation) return;
    this.lastLocation = location;
    let outermost = location;
    for (let depth = 0; depth < MAX_INLINE_DEPTH && outermost.node("inlinedAt"); depth++)
      outermost = outermost.node("inlinedAt")!;
    this.move(outermost.node("scope"), outermost.number("line") ?? 0, outermost.number("column") ?? 0);
  }

  private move(scope: MetadataNode | undefined, line: number, column: number): void {
    if (line === 0) return;
    const file = this.fileNumber(scope?.node("file"));
    const { last } = this;
    if (last?.file === file && last.line === line && last.column === column) return;
    this.last = { file, line, column };
    this.output.locate(this.last);
  }

  private fileNumber(node: MetadataNode | undefined): number {
    if (!this.filesByNode.has(node)) this.filesByNode.set(node, this.output.file(pathOf(node)));
    return this.filesByNode.get(node)!;
  }
}

const MAX_INLINE_DEPTH = 10_000;

function textOf(file: MetadataNode | undefined, field: string): string {
  return file?.text(field)?.replaceAll("\0", "") ?? "";
}

function pathOf(file: MetadataNode | undefined): string {
  const [directory, name] = [textOf(file, "directory"), textOf(file, "filename") || "<unknown>"];
  return name.startsWith("/") || directory === "" ? name : `${directory}/${name}`;
}
