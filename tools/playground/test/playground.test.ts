// The playground as a visitor meets it, in Chromium.
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll, expect, test } from "vitest";
import { buildPlayground } from "../build.mjs";

const folder = mkdtempSync(join(tmpdir(), "ordo-playground-"));
await buildPlayground(folder);
const executablePath = process.env.PATH.split(delimiter)
  .map((path) => join(path, "chromium"))
  .find(existsSync);
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
afterAll(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

const page = await browser.newPage({ viewport: { width: 1400, height: 800 } });
page.setDefaultTimeout(60_000);
const faults = [];
page.on("pageerror", (error) => faults.push(error));
await page.goto(pathToFileURL(join(folder, "index.html")).href);

const steps = page.frameLocator("#steps");
const textOf = (id) => page.locator(`#${id}`).textContent();

/** Does something, and returns the status once the job that it starts has ended. */
async function after(action) {
  await action?.();
  await page.locator("#status", { hasText: /Done|Failed/ }).waitFor();
  expect(faults).toEqual([]);
  return textOf("status");
}

const type = (text) => after(() => page.getByLabel("LLVM IR").fill(text));

test("it shows the passes over the first example, and keeps to the function that is chosen", async () => {
  expect(await after()).toBe("Done");
  await steps.getByText("sroa", { exact: true }).first().click();
  expect(await steps.locator("del:visible").first().textContent()).toContain("alloca");
  await steps.getByRole("link", { name: "@main" }).click();
  await after(() => page.selectOption("#level", "1"));
  await steps.getByRole("heading", { name: "@main" }).waitFor();
  await after(() => page.selectOption("#level", "2"));
});

test("passes and targets can be switched", async () => {
  expect(await textOf("ir")).not.toContain("alloca");
  expect(await textOf("assembly")).toContain("%rdi");
  await page.getByText("Passes", { exact: true }).click();
  await after(() => page.getByLabel("sroa").uncheck());
  await after(() => page.getByLabel("gvn").uncheck());
  expect(await textOf("ir")).toContain("alloca");
  await after(() => page.selectOption("#target", "i386"));
  await page.getByText("Assembly", { exact: true }).click();
  expect(await page.locator("#assembly:visible").textContent()).toContain("%esp");
  for (const pass of ["sroa", "gvn"]) await after(() => page.getByLabel(pass).check());
});

test("an error is marked at its place, and names stay text", async () => {
  expect(await type('define i32 @f() {\n  ret i32 %"<img>"\n}')).toBe("Failed");
  expect(await textOf("error")).toMatch(/^input\.ll:2:11: error: .*<img>/);
  expect(await page.locator(".cm-lintRange-error").textContent()).toBe('%"<img>"');
  expect(await textOf("assembly")).toBe("");
  expect(await type('define i32 @"<img>"() {\n  ret i32 0\n}')).toBe("Done");
  expect(await page.locator(".cm-lintRange-error").count()).toBe(0);
  await steps.locator("h2", { hasText: "@<img>" }).waitFor({ state: "attached" });
});

test("every example runs", async () => {
  for (const [index, output] of [
    [1, 21],
    [2, 7],
    [0, 385],
  ]) {
    expect(await after(() => page.selectOption("#example", { index }))).toBe("Done");
    expect(await textOf("output")).toBe(`${output}\n\n[exit status 0]`);
  }
});

test("the example of vectors has them on every target", async () => {
  await after(() => page.selectOption("#example", { index: 2 }));
  for (const [label, pattern] of Object.entries({ x86_64: /paddd/, aarch64: /\.4s/, i386: /paddd/, wasm32: /i32x4/ })) {
    await after(() => page.selectOption("#target", { label }));
    expect(await textOf("assembly")).toMatch(pattern);
  }
});

test("a program that never ends gives way to the next", async () => {
  const program = (end) => `declare i32 @putchar(i32)
define i32 @main() {\ncall i32 @putchar(i32 63)\ncall i32 @putchar(i32 10)\nbr label %end\nend:\n${end}\n}`;
  await page.getByLabel("LLVM IR").fill(program("br label %end"));
  await page.locator("#output", { hasText: "?" }).waitFor({ state: "attached" });
  await type(program("ret i32 3"));
  expect(await textOf("output")).toBe("?\n\n[exit status 3]");
  await type(program("unreachable"));
  expect(await textOf("output")).toMatch(/^\?\n\nerror: .*unreachable/);
});
