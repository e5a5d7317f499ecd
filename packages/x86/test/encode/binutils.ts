// GNU's tools, as the oracle for what we encode, print and link.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ModuleEmitter } from "@ordo/codegen";
import { readObject } from "@ordo/elf";
import { parseModule } from "@ordo/llvm-ir";
import { afterAll } from "vitest";
import { MACHINES } from "../../src/encode/format.ts";
import { createWriter, encoding, objectFormat } from "../../src/encode/index.ts";
import { defineX86Target } from "../../src/index.ts";

export const MODES = [64, 32] as const;

const LAYOUTS = { 64: "e-m:e-i64:64-i128:128-f80:128-S128", 32: "e-m:e-p:32:32-i128:128-f64:32:64-f80:32-S128" };
const PLAIN_EMISSION = {
  format: "object",
  level: 0,
  relocationModel: "pic",
  hasPasses: () => false,
  runStage() {},
  time: (_phase, step) => step(),
  statistics: () => ({ count() {} }),
};
const folder = mkdtempSync(join(tmpdir(), "ordo-encode-"));
afterAll(() => rmSync(folder, { recursive: true }));
let files = 0;

/** The path of a new file. */
export function scratch(name, contents?) {
  const path = join(folder, `${files++}-${name}`);
  if (contents !== undefined) writeFileSync(path, contents, { mode: 0o755 });
  return path;
}

/** What a command prints. It must succeed, and without a warning. */
export function run(command, ...args) {
  const { status, stdout, stderr, error } = spawnSync(command, args, { encoding: "utf8", maxBuffer: 1 << 28 });
  if (status !== 0 || stderr !== "")
    throw error ?? new Error(`${command} ended with ${status}: ${stderr.slice(0, 2000)}`);
  return stdout;
}

/** Emits a module, whose functions are whatever `writeCode` writes. */
export function emit(bits, format, ir, writeCode = (_writer, _emitter) => {}, options = {}) {
  const module = parseModule(`target datalayout = "${LAYOUTS[bits]}"\n${ir}`);
  const emitter = new ModuleEmitter(module, encoding(bits), { format, relocationModel: "pic", ...options });
  writeCode(createWriter(emitter.output), emitter);
  return objectFormat(bits).write(emitter.finish());
}

export function gnuAssemble(bits, text) {
  const object = scratch("as.o");
  run("as", `--${bits}`, scratch("input.s", text), "-o", object);
  return readFileSync(object);
}

/** As `emit`, but always an object. */
export function emitObject(bits, format, ir, writeCode?) {
  const bytes = emit(bits, format, ir, writeCode);
  return format === "object" ? bytes : gnuAssemble(bits, bytes);
}

/** Assembles text with our own parser. */
export function assemble(bits, text) {
  return emit(bits, "object", "", (_writer, emitter) => emitter.assemble(text));
}

/** The bytes, in hexadecimal, and the relocations of a section. */
export function sectionOf(bits, object, name = ".text") {
  const { bytes, relocations } = readObject(object, MACHINES[bits]).sections.find((each) => each.name === name);
  return {
    bytes: Buffer.from(bytes).toString("hex"),
    relocations: relocations
      .toSorted((a, b) => a.offset - b.offset)
      .map(({ offset, type, symbol, addend }) => [offset, type, symbol.name || symbol.section.name, addend].join(" ")),
  };
}

/** Compiles one of the programs beside the tests. */
export function gccObject(bits, name, ...flags) {
  const object = scratch("gcc.o");
  run("gcc", `-m${bits}`, "-O1", "-c", ...flags, join(import.meta.dirname, "programs", name), "-o", object);
  return readFileSync(object);
}

/** The path of an executable from the system's linker. */
export function gccLink(bits, objects, libraries = []) {
  const executable = scratch("gcc");
  const inputs = objects.map((bytes) => scratch("input.o", bytes));
  run("gcc", `-m${bits}`, ...inputs, ...libraries.map((name) => `-l${name}`), "-o", executable);
  return executable;
}

/** The path of an executable from our linker. */
export function ownLink(bits, objects, libraries = []) {
  const target = defineX86Target({ wordBits: bits, dataLayout: LAYOUTS[bits] });
  const context = {
    libraries,
    triples: [],
    readFile: (path) => (existsSync(path) ? readFileSync(path) : undefined),
    listFolder: (path) => (existsSync(path) ? readdirSync(path) : []),
    compile: (module) => target.emit(module, PLAIN_EMISSION),
  };
  const inputs = objects.map((bytes, index) => ({ name: `input${index}.o`, bytes }));
  return scratch("own", target.link(inputs, context));
}
