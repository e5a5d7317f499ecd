import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CompileError } from "@ordo/core";
import { onInterrupt } from "./interrupts.ts";

/** Makes a temporary folder. */
export function makeScratchFolder(): string {
  try {
    return mkdtempSync(join(tmpdir(), "ordo-"));
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const reason = code === "ENOENT" ? "there is no such folder" : message.replace(/^\w+: |, mkdtemp .*/gs, "");
    throw new CompileError(`cannot make a temporary folder in ${tmpdir()}: ${reason}`, {
      notes: ["set TMPDIR to a folder that you may write to"],
    });
  }
}

/** Lends a temporary folder to some work. It is made when first asked for, and removed however the work ends. */
export async function withScratchFolder<Result>(work: (folder: () => string) => Promise<Result>): Promise<Result> {
  let folder: string | undefined;
  let release: (() => void) | undefined;
  const remove = (): void => {
    if (folder !== undefined) rmSync(folder, { recursive: true, force: true });
  };
  try {
    return await work(() => {
      release ??= onInterrupt(remove);
      folder ??= makeScratchFolder();
      return folder;
    });
  } finally {
    remove();
    release?.();
  }
}
