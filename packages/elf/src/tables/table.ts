import { ByteWriter } from "../byte-writer.ts";

/** A field of a table that holds the address of `target`, plus `addend`. */
export interface TableReference<Target> {
  readonly offset: number;
  readonly size: number;
  readonly target: Target;
  readonly addend: number;
  /** Whether the field's own address is subtracted. */
  readonly isRelative: boolean;
}

/** The bytes of a section that mentions symbols, which are whatever the caller uses for them. */
export class Table<Target> extends ByteWriter {
  readonly references: TableReference<Target>[] = [];

  /** Writes a field for the caller to relocate. */
  reference(target: Target, size: number, isRelative = false, addend = 0): void {
    this.references.push({ offset: this.length, size, target, addend, isRelative });
    this.zeros(size);
  }

  /** Writes a record that starts with its own length, in four bytes. */
  record(writeBody: () => void): void {
    const start = this.length;
    this.zeros(4);
    writeBody();
    this.patch(start, 4, this.length - start - 4);
  }
}
