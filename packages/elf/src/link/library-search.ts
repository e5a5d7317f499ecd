// Finds what `-lNAME` means on a system that may have no development packages, and so no `libNAME.so`.
import type { ElfMachine } from "../object/model.ts";
import { fileTypeFor } from "../object/reader.ts";
import { FileType } from "../object/records.ts";
import { isArchive } from "./archive.ts";
import type { LinkFile } from "./contract.ts";

/** The files that can be searched. */
export interface FileSource {
  readFile(path: string): Uint8Array | undefined;
  listFolder(path: string): readonly string[];
}

/**
 * From the first folder that has any of them for this machine: `libNAME.so`, the newest `libNAME.so.N`, or
 * `libNAME.a`. A name that starts with a colon is the whole name of a file. Linker scripts are passed over.
 */
export function findLibrary(
  name: string,
  folders: readonly string[],
  files: FileSource,
  machine: ElfMachine,
): LinkFile | undefined {
  for (const folder of folders) {
    const open = (fileName: string): LinkFile | undefined => {
      const bytes = files.readFile(`${folder}/${fileName}`);
      const isUsable = bytes !== undefined && (fileTypeFor(bytes, machine) === FileType.Shared || isArchive(bytes));
      return isUsable ? { name: `${folder}/${fileName}`, bytes } : undefined;
    };
    const openNewest = (): LinkFile | undefined => {
      const stem = `lib${name}.so.`;
      const versions = files
        .listFolder(folder)
        .filter((each) => each.startsWith(stem))
        .map((each) => each.slice(stem.length));
      const [newest] = versions.sort((a, b) => Number.parseInt(b, 10) - Number.parseInt(a, 10) || a.length - b.length);
      return newest === undefined ? undefined : open(stem + newest);
    };
    const file =
      name[0] === ":" ? open(name.slice(1)) : (open(`lib${name}.so`) ?? openNewest() ?? open(`lib${name}.a`));
    if (file !== undefined) return file;
  }
  return undefined;
}
