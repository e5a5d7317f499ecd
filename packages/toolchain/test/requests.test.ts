// The table of requests: it has all that LLVM's headers name, the manual shows it, and what it leaves out is refused.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { findRequest, REQUESTS } from "@ordo/core";
import { compile } from "@ordo/driver/node";
import { target as aarch64 } from "@ordo/target-aarch64";
import { target as i386 } from "@ordo/target-i386";
import { target as wasm32 } from "@ordo/target-wasm32";
import { target as x86_64 } from "@ordo/target-x86-64";
import { expect, test } from "vitest";
import { irOf, run, scratch, TARGETS, toolchain } from "./native.ts";

const TARGET_CODE = { "x86-64": x86_64, i386, aarch64, wasm32 };
const headers = run("llvm-config-22", ["--includedir"]).trim();
const header = (name) => readFileSync(join(headers, "llvm/IR", name), "utf8");
const matches = (text, pattern) => [...text.matchAll(pattern)].map((match) => match.slice(1));

test("every attribute of LLVM has a row, with its places", () => {
  const places = { FnAttr: "function", ParamAttr: "parameter", RetAttr: "result" };
  const attributes = matches(header("Attributes.td"), /^def \w+\s*:\s*(\w+)Attr<"([^"]+)"([^>]*)>/gm);
  expect(attributes.length).toBeGreaterThan(100);
  for (const [kind, name, rest] of attributes) {
    const row = findRequest(kind.includes("Str") ? `"${name}"` : name);
    expect(row, name).toBeDefined();
    if (kind.includes("Str")) continue;
    const expected = Object.keys(places).filter((property) => rest.includes(property));
    expect(row.places, name).toEqual(expect.arrayContaining(expected.map((property) => places[property])));
  }
});

test("every attribute that LLVM's inliner compares or merges by name has a rule", () => {
  const text = header("Attributes.td");
  const spellings = new Map(matches(text, /^def (\w+)\s*:\s*\w+<"([^"]+)"/gm));
  const names = [
    ...matches(text, /Rule<"(?:isEqual|setAND|setOR)<(\w+)Attr>/g).map(([name]) => spellings.get(name)),
    ...matches(text, /CompatRuleStrAttr<"isEqual", "([^"]+)"/g).flat(),
  ];
  expect(names.length).toBeGreaterThan(20);
  // Ordo reads no profiles.
  const missing = names.filter((name) => !(findRequest(name) ?? findRequest(`"${name}"`)).inlining);
  expect(missing).toEqual(["use-sample-profile", "noprofile", "profile-sample-accurate"]);
});

test("every kind of metadata and operand bundle of LLVM has a row", () => {
  const names = [
    ...matches(header("FixedMetadataKinds.def"), /^LLVM_FIXED_MD_KIND\(\w+,\s*"([^"]+)"/gm).map(([name]) => `!${name}`),
    ...matches(header("LLVMContext.h"), /OB_\w+ = \d+, +\/\/ ("[^"]+")/g).map(([name]) => `[${name}]`),
  ];
  expect(names.length).toBeGreaterThan(50);
  expect(names.filter((name) => !findRequest(name))).toEqual([]);
});

test("no name has two rows, and the targets name only rows", () => {
  expect(new Set(REQUESTS.map(({ name }) => name)).size).toBe(REQUESTS.length);
  const stated = Object.values(TARGET_CODE).flatMap(({ honours }) => honours);
  expect(stated.filter((name) => !findRequest(name.split("=")[0]))).toEqual([]);
});

function describeEffect({ name, effect, plugin }) {
  const honouring = Object.entries(TARGET_CODE).flatMap(([machine, { honours }]) => {
    const values = honours.filter((entry) => entry.startsWith(`${name}=`)).map((entry) => entry.split("=")[1]);
    return honours.includes(name) ? [machine] : values.length > 0 ? [`${machine} (${values.join(", ")})`] : [];
  });
  if (effect === "some targets") return honouring.join(", ") || "**refused**";
  return effect === "plugin" ? `\`${plugin}\`` : effect;
}

test("the manual shows the table (vitest -u rewrites it)", async () => {
  const groups = new Map();
  for (const request of REQUESTS) {
    const origin = request.origin === undefined ? "" : `\`${request.origin}\``;
    const key = [request.kind, describeEffect(request), request.inlining ?? "", origin].join(" | ");
    groups.set(key, [...(groups.get(key) ?? []), `\`${request.name}\``]);
  }
  const head = "| Request | Kind | Honoured by | When inlined | From |\n| --- | --- | --- | --- | --- |\n";
  const table = [...groups].map(([key, names]) => `| ${names.join(" ")} | ${key} |\n`).join("");
  const path = fileURLToPath(new URL("../../../docs/ir-support.md", import.meta.url));
  const [before, after] = readFileSync(path, "utf8").split(head);
  await expect(before + head + after.replace(/^(\|.*\n)*/, () => table)).toMatchFileSnapshot(path);
});

const options = { ...toolchain, triple: TARGETS[0].triple, emit: "object" };
const withFlag = (flag) => `!llvm.module.flags = !{!0}\n!0 = !{i32 1, ${flag}}`;
const defined = (attributes, body = "") => `define void @f(ptr %p) ${attributes} {\n${body}\nret void\n}`;

test.each([
  [defined("safestack"), "the attribute safestack, which -fsanitize=safe-stack asks for, is not supported (in @f)"],
  [withFlag('!"stack-protector-guard", !"sysreg"'), '"stack-protector-guard"="sysreg", which -mstack-protector-guard'],
  [defined('"target-features"="+sse2,+lvi-cfi"'), "the target feature +lvi-cfi, which -mlvi-cfi asks for"],
  [defined('gc "mine"'), 'the collector "mine" is not supported (in @f)'],
  [defined("", 'call void %p() [ "mine"() ]'), 'the operand bundle "mine" is not supported (in @f)'],
  [defined("", "call cc 77 void %p()"), "the calling convention"],
  [defined("!pcsections !{}"), "the metadata !pcsections"],
  [defined("sanitize_address"), "-fsanitize=address"],
  [withFlag('!"kcfi", i32 1'), 'the module flag "kcfi"=1, which -fsanitize=kcfi asks for, is not supported'],
  ['@g = global i8 0, partition "p"', "-fsymbol-partition"],
])("%s is refused", async (text, message) => {
  await expect(compile(text, options)).rejects.toThrow(message);
});

test.each([
  defined('"mine"="1" "use-soft-float"="false" "function-instrument"="xray-never"'),
  "declare ghccc void @unused() safestack",
  withFlag('!"kcfi", i32 0'),
])("%s is taken", async (text) => {
  await expect(compile(text, options)).resolves.toBeDefined();
});

test.each(["-fsanitize=address", "-fsanitize=thread", "--coverage"])(
  "%s is taken once LLVM has carried it out",
  async (flag) => {
    const source = "int f(int *p) { return *p; }";
    const flags = flag === "--coverage" ? [flag, "-Xclang", `-coverage-notes-file=${scratch("f.gcno")}`] : [flag];
    await expect(compile(irOf(source, TARGETS[0], ...flags), options)).resolves.toBeDefined();
    await expect(
      compile(irOf(source, TARGETS[0], ...flags, "-Xclang", "-disable-llvm-passes"), options),
    ).rejects.toThrow(flag);
  },
);

test("the default flags of Debian, Ubuntu and Fedora give nothing that lacks a row, or is refused", async () => {
  const flags = `-g -fPIC -fexceptions -fasynchronous-unwind-tables -fstack-protector-strong -fstack-clash-protection
    -fcf-protection -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer -mtune=generic -fno-plt -D_FORTIFY_SOURCE=3`;
  const source = "#include <string.h>\nvoid g(char *); void f(char *p) { char b[99]; g(strcpy(b, p)); }";
  for (const target of TARGETS) {
    const text = irOf(source, target, ...flags.split(/\s+/), "-Xclang", "-disable-llvm-passes");
    const names = [
      ...matches(text, /(?<=^attributes .*) ("[^"]+")/gm),
      ...matches(text, /!\{i32 \d, (!"[^"]+")/g),
    ].flat();
    expect(names.length).toBeGreaterThan(10);
    expect(names.filter((name) => !findRequest(name))).toEqual([]);
    await compile(text, { ...options, triple: target.triple });
  }
});

const assemblyOf = (text, more = {}) => compile(text, { ...options, emit: "assembly", ...more });
const guarded = (attribute, condition) => `declare void @g() ${attribute}
define void @f(i32 %x) {
  %known = call i1 @llvm.is.constant.i32(i32 %x)
  %unknown = xor i1 %known, true
  br i1 ${condition}, label %bad, label %good
bad:
  call void @g()
  br label %good
good:
  ret void
}`;

test.each([0, 2])("at -O%i, the error and warning attributes report the calls that remain", async (level) => {
  await expect(assemblyOf(guarded('"dontcall-error"="too small"', "%unknown"), { level })).rejects.toThrow(
    "@f calls @g, which is declared with the error attribute: too small",
  );
  const logged = [];
  const log = (text) => logged.push(text);
  await assemblyOf(guarded('"dontcall-error"="too small"', "%known"), { level, log });
  await assemblyOf(guarded('"dontcall-warn"="slow"', "%unknown"), { level, log });
  expect(logged).toEqual(["warning: @f calls @g, which is declared with the warning attribute: slow"]);
});

test("-pg counts the functions that are left after inlining", async () => {
  const counted = '"instrument-function-entry-inlined"="mcount"';
  const text = `define internal void @g() ${counted} {\nret void\n}\n${defined(counted, "call void @g()")}`;
  expect((await assemblyOf(text)).match(/mcount/g)).toHaveLength(1);
  await expect(assemblyOf(text.replaceAll("mcount", "mine"))).rejects.toThrow("the instrumentation hook mine");
});

test("the back end keeps nomerge calls apart", async () => {
  const ends = (attribute) => `declare void @stop(i32, i32, i32) noreturn ${attribute}
define void @f(ptr %p, i1 %c) {
  br i1 %c, label %left, label %right
left:
  store volatile i8 0, ptr %p
  call void @stop(i32 1, i32 2, i32 3)
  unreachable
right:
  store volatile i16 0, ptr %p
  call void @stop(i32 1, i32 2, i32 3)
  unreachable
}`;
  const calls = async (attribute) =>
    (await assemblyOf(ends(attribute), { passes: "verify" })).match(/call.*stop/g).length;
  expect([await calls(""), await calls("nomerge")]).toEqual([1, 2]);
});

test("the signature for -fsanitize=function stands just before the entry", async () => {
  const text = await assemblyOf(`${defined("!func_sanitize !0")}\n!0 = !{i32 -1056584962, i32 7}`);
  expect(text).toMatch(/\.long\s+(0xc105cafe|3238382334|-1056584962)\s+\.long\s+(0x)?7\s+(\.(globl|type).*\s+)*f:/);
});
