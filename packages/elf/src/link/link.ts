// Links a dynamically linked executable at a fixed address: resolve names, scan relocations, lay out, fill in.
import { ByteWriter } from "../byte-writer.ts";
import { SpecialSection } from "../object/model.ts";
import { recordSizes } from "../object/records.ts";
import { defineBoundaries } from "./boundaries.ts";
import { LinkError, type LinkRequest, type LinkTarget, printable } from "./contract.ts";
import { DynamicSections } from "./dynamic.ts";
import { finishImage, programHeaders } from "./image.ts";
import { Indirection } from "./indirection.ts";
import { Layout } from "./layout.ts";
import { Relocator } from "./relocator.ts";
import { Resolution } from "./resolution.ts";
import { UnwindIndex } from "./unwind-index.ts";

const ENTRY = "_start";
const MAX_REPORTED = 10;

/** The executable that starts at `_start`. Throws a {@link LinkError} if there can be none. */
export function linkExecutable(request: LinkRequest, target: LinkTarget): Uint8Array {
  const resolution = new Resolution(request, target.machine);
  const layout = new Layout(target);
  const indirection = new Indirection(target, resolution, layout);
  for (const section of resolution.sections.keys()) layout.add(section);
  const placeBoundaries = defineBoundaries(resolution, layout, target.baseAddress);
  requireDefinitions(resolution);
  for (const { definition } of resolution.globals.values()) {
    if (definition?.special === SpecialSection.Common) indirection.allocate(definition, definition.value || 1);
  }

  const relocator = new Relocator(target, resolution, layout, indirection);
  for (const section of resolution.sections.keys()) relocator.scan(section);
  for (const section of [indirection.table, indirection.stubs, indirection.zeros]) layout.add(section);
  const unwindIndex = new UnwindIndex(layout, relocator);
  const dynamic = new DynamicSections(target, request.interpreter, resolution, layout, indirection);
  dynamic.fill();

  layout.assign();
  placeBoundaries();
  indirection.fill();
  unwindIndex.fill();
  dynamic.fill();

  const file = new ByteWriter();
  file.zeros(layout.fileSize);
  file.bytes.set(programHeaders(target, layout), recordSizes(target.machine).fileHeader);
  for (const section of layout.sections.flatMap((output) => output.members)) {
    if (section.bytes.length === 0) continue;
    const place = file.bytes.subarray(layout.fileOffsetOf(section));
    place.set(section.bytes);
    relocator.apply(section, place);
  }
  const entry = layout.symbolAddress(resolution.globals.get(ENTRY)!.definition!);
  return finishImage(file, { target, layout, resolution, dynamic, entry });
}

function requireDefinitions({ globals }: Resolution): void {
  const missing = [...globals.values()].filter((global) => global.isUndefined && global.neededBy !== undefined);
  if (missing.length === 0 && globals.get(ENTRY)?.definition !== undefined) return;
  if (missing.length === 0) throw new LinkError(`undefined symbol '${ENTRY}'`);
  const notes = missing.slice(0, MAX_REPORTED).map(({ name, neededBy }) => `${printable(name)} is used in ${neededBy}`);
  if (missing.some(({ name }) => /^(?:_Z|__gxx_|__cxa_)/.test(name))) notes.push("a C++ program needs -lstdc++");
  else if (missing.some(({ name }) => name !== "main"))
    notes.push("name the file that defines it, or its library with -l");
  const others = missing.length > 1 ? `, and ${missing.length - 1} more` : "";
  throw new LinkError(`undefined symbol ${printable(missing[0].name)}${others}`, notes);
}
