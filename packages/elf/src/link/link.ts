// Links an executable or a shared library: resolve names, drop what is unused, scan relocations, lay out, fill in.
import { ByteWriter } from "@ordo/assembler";
import { SpecialSection } from "../object/model.ts";
import { recordSizes } from "../object/records.ts";
import { defineBoundaries } from "./boundaries.ts";
import { LinkError, type LinkRequest, type LinkTarget, printable } from "./contract.ts";
import { DynamicSections } from "./dynamic.ts";
import { finishImage, programHeaders } from "./image.ts";
import { Indirection } from "./indirection.ts";
import { Islands } from "./islands.ts";
import { Layout } from "./layout.ts";
import { commonProperties } from "./properties.ts";
import { Relocator } from "./relocator.ts";
import { Resolution } from "./resolution.ts";
import { dropUnusedSections } from "./unused.ts";
import { UnwindIndex } from "./unwind-index.ts";

const ENTRY = "_start";
const MAX_REPORTED = 10;

/** A shared library, or an executable that starts at `_start`. Throws a {@link LinkError} if there can be none. */
export function linkExecutable(request: LinkRequest, target: LinkTarget): Uint8Array {
  const { kind } = request;
  const resolution = new Resolution(request, target.machine);
  const start = kind === "library" ? undefined : resolution.globals.get(ENTRY)?.definition;
  dropUnusedSections(resolution, start);
  const sections = [...resolution.sections.keys()];
  const layout = new Layout(target);
  const indirection = new Indirection(target, request, resolution, layout);
  for (const section of [...sections, indirection.table, indirection.stubs, indirection.zeros]) layout.add(section);
  const properties = commonProperties(resolution.propertyNotes, target);
  if (properties !== undefined) layout.add(properties);
  const placeBoundaries = defineBoundaries(request, resolution, layout, indirection.table);
  requireDefinitions(resolution);
  if (kind !== "library" && start === undefined) throw new LinkError(`undefined symbol '${ENTRY}'`);
  for (const { definition } of resolution.globals.values()) {
    if (definition?.special === SpecialSection.Common) indirection.allocate(definition, definition.value || 1);
  }

  const relocator = new Relocator(target, request, resolution, layout, indirection);
  layout.isMovable = kind !== "static";
  for (let i = 0; i < sections.length && layout.isMovable; i++) {
    const obstacle = relocator.obstacleToMoving(sections[i]);
    if (obstacle !== undefined && kind === "library") throw obstacle;
    layout.isMovable = obstacle === undefined;
  }
  for (const section of sections) relocator.scan(section);
  const unwindIndex = new UnwindIndex(layout, relocator);
  const dynamic = new DynamicSections(target, request, resolution, layout, indirection);
  dynamic.fill();

  layout.assign();
  if (target.detours !== undefined) new Islands(target.detours, layout, relocator, resolution.locals).settle();
  placeBoundaries();
  indirection.fill();
  unwindIndex.fill();
  dynamic.fill();

  const file = new ByteWriter();
  file.zeros(layout.fileSize);
  file.bytes.set(
    programHeaders(target, layout, resolution.needsExecutableStack),
    recordSizes(target.machine).fileHeader,
  );
  for (const section of layout.sections.flatMap((output) => output.members)) {
    if (section.bytes.length === 0) continue;
    const place = file.bytes.subarray(layout.fileOffsetOf(section));
    place.set(section.bytes);
    relocator.apply(section, place);
  }
  const entry = start === undefined ? 0 : layout.symbolAddress(start);
  return finishImage(file, { target, layout, resolution, dynamic, entry });
}

function requireDefinitions(resolution: Resolution): void {
  const missing = [...resolution.globals.values()].filter(
    (global) => global.isUndefined && global.neededBy !== undefined && !resolution.isBoundByLoader(global),
  );
  if (missing.length === 0) return;
  const notes = missing.slice(0, MAX_REPORTED).map(({ name, neededBy }) => `${printable(name)} is used in ${neededBy}`);
  if (missing.some(({ name }) => /^(?:_Z|__gxx_|__cxa_)/.test(name))) notes.push("a C++ program needs -lstdc++");
  else if (missing.some(({ name }) => name !== "main"))
    notes.push("name the file that defines it, or its library with -l");
  const others = missing.length > 1 ? `, and ${missing.length - 1} more` : "";
  throw new LinkError(`undefined symbol ${printable(missing[0].name)}${others}`, notes);
}
