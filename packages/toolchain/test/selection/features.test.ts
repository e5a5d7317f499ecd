// Code for one processor moves only into functions that are for the same, or for a newer one.
import { compile, optimize } from "@ordo/driver/node";
import { loadToolchain } from "@ordo/toolchain";
import { expect, test } from "vitest";

const toolchain = await loadToolchain();
const cpu = (name) => `"target-cpu"="${name}"`;
const features = (list) => `"target-features"="${list}"`;

async function isInlined(caller, callee, passed = "i32") {
  const text = `
    declare void @elsewhere(${passed})
    define internal void @callee() ${callee} {
      call void @elsewhere(${passed} zeroinitializer)
      ret void
    }
    define void @caller() ${caller} {
      call void @callee()
      ret void
    }`;
  const options = { ...toolchain, triple: "x86_64-unknown-linux-gnu", level: 2, emit: "assembly" };
  return !(await compile({ name: "features.ll", text }, options)).includes("callee");
}

test.each([
  ["the baseline, spelled out", "", features("+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87"), true],
  ["what the caller's feature builds on", features("+avx2"), features("+ssse3,+popcnt"), true],
  ["what the caller's processor has", cpu("haswell"), features("+bmi2,+fma"), true],
  ["what AVX-512 builds on", features("+avx512vl"), cpu("nehalem") + features("-cx16,+avx2"), true],
  ["a newer feature", features("+sse4.1"), features("+sse4.2"), false],
  ["a newer processor", cpu("x86-64"), cpu("x86-64-v3"), false],
  ["a feature whose foundation the caller drops", cpu("haswell") + features("-sse4.1"), features("+avx"), false],
  ["SSE, which the caller drops", features("-sse"), "", false],
  ["a feature that selection does not know", cpu("haswell"), features("+rtm"), false],
])("a callee with %s", async (_, caller, callee, expected) => {
  expect(await isInlined(caller, callee)).toBe(expected);
});

test("a call stays where its wide vectors are passed as its callee expects", async () => {
  expect(await isInlined(features("+avx"), "", "<4 x float>")).toBe(true);
  expect(await isInlined(features("+avx"), "", "<8 x float>")).toBe(false);
});

test.each([
  [features("+avx"), "<8 x float>"],
  ["", "ptr"],
])(
  "a wide vector is promoted to an argument only between equals: a caller with '%s' passes %s",
  async (caller, passed) => {
    const text = `
    define internal float @callee(ptr %p) ${features("+avx")} {
      %v = load <8 x float>, ptr %p
      %r = extractelement <8 x float> %v, i32 7
      ret float %r
    }
    define float @caller(ptr %p) ${caller} {
      %r = call float @callee(ptr %p)
      ret float %r
    }`;
    const module = await optimize(text, { ...toolchain, triple: "x86_64-unknown-linux-gnu", passes: "argpromotion" });
    expect(`${module.getGlobal("callee").arguments[0].type}`).toBe(passed);
  },
);
