// The readers of the grammar's parts, over one cursor.
import { DataLayout, Module } from "@ordo/core";
import { AttributeReader } from "./attributes.ts";
import { Cursor } from "./cursor.ts";
import { MetadataReader } from "./metadata.ts";
import type { Source } from "./source.ts";
import { TypeReader } from "./types.ts";
import { ValueReader } from "./values.ts";

/** Everything that reading one module needs. */
export class Grammar {
  readonly module: Module;
  readonly cursor: Cursor;
  readonly types: TypeReader;
  readonly attributes: AttributeReader;
  readonly values: ValueReader;
  readonly metadata: MetadataReader;

  constructor(source: Source) {
    this.module = new Module();
    this.module.dataLayout = DataLayout.unspecified;
    this.cursor = new Cursor(source);
    this.types = new TypeReader(this.cursor);
    this.attributes = new AttributeReader(this.cursor, this.types);
    this.values = new ValueReader(this.cursor, this.types);
    this.metadata = new MetadataReader(this.cursor, this.types, this.values);
  }
}
