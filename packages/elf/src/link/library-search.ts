// Finds what `-lNAME` means: a shared library, an archive, or a linker script that names several. The system may have
// no development packages, and so no `libNAME.so`.
import { isArchive, sampleOfArchive } from "@ordo/assembler";
import type { ElfMachine } from "../object/model.ts";
import { fileTypeFor } from "../object/reader.ts";
import { FileType } from "../object/records.ts";
import { LinkError, type LinkFile } from "./contract.ts";

/** The files that can be searched. */
export interface FileSource {
  readFile(path: string): Uint8Array | undefined;
  listFolder(path: string): readonly string[];
}

function isArchiveForOther(bytes: Uint8Array, machine: ElfMachine): boolean {
  const member = sampleOfArchive(bytes);
  return member?.[0] === 0x7f && fileTypeFor(member, machine) === undefined;
}

const SCRIPT_START = /^\s*[A-Z_]+\s*[({]/;
const LONGEST_SCRIPT = 1 << 16;
const DEEPEST_SCRIPT = 8;

/**
 * From the first folder that has any of them for this machine: `libNAME.so`, the newest `libNAME.so.N`, or `libNAME.a`,
 * which alone serves a static link. A name that starts with a colon is the whole name of a file.
 */
export function findLibrary(
  name: string,
  folders: readonly string[],
  files: FileSource,
  machine: ElfMachine,
  isStatic = false,
): LinkFile[] | undefined {
  return new LibrarySearch(folders, files, machine, isStatic).find(name, 0);
}

class LibrarySearch {
  constructor(
    private readonly folders: readonly string[],
    private readonly files: FileSource,
    private readonly machine: ElfMachine,
    private readonly isStatic: boolean,
  ) {}

  find(name: string, depth: number): LinkFile[] | undefined {
    for (const folder of this.folders) {
      for (const fileName of name[0] === ":" ? [name.slice(1)] : this.spellings(name, folder)) {
        const found = this.open(`${folder}/${fileName}`, depth);
        if (found !== undefined) return found;
      }
    }
    return undefined;
  }

  private *spellings(name: string, folder: string): Iterable<string> {
    if (!this.isStatic) {
      yield `lib${name}.so`;
      const stem = `lib${name}.so.`;
      const versions = this.files
        .listFolder(folder)
        .flatMap((each) => (each.startsWith(stem) ? each.slice(stem.length) : []));
      versions.sort((a, b) => Number.parseInt(b, 10) - Number.parseInt(a, 10) || a.length - b.length);
      if (versions.length > 0) yield stem + versions[0];
    }
    yield `lib${name}.a`;
  }

  private open(path: string, depth: number): LinkFile[] | undefined {
    const bytes = this.files.readFile(path);
    if (bytes === undefined) return undefined;
    const type = fileTypeFor(bytes, this.machine);
    const isUsable = isArchive(bytes)
      ? !isArchiveForOther(bytes, this.machine)
      : type === FileType.Shared || type === FileType.Relocatable;
    if (isUsable) return [{ name: path, bytes }];
    // What is for another machine is passed over.
    if (isArchive(bytes) || bytes[0] === 0x7f) return undefined;
    const text = bytes.length > LONGEST_SCRIPT ? "" : new TextDecoder().decode(bytes).replace(/\/\*.*?\*\//gs, " ");
    if (SCRIPT_START.test(text)) return this.readScript(path, text, depth + 1);
    throw new LinkError(`${path} is no library, archive or linker script`);
  }

  /** Understands the commands that stand for a library. A script for another word size is passed over. */
  private readScript(path: string, text: string, depth: number): LinkFile[] | undefined {
    if (depth > DEEPEST_SCRIPT) throw new LinkError(`the linker script ${path} names itself`);
    const tokens = text.match(/"[^"]*"|[()]|[^\s(),;"]+/g)!;
    const commands: string[] = [];
    const found: LinkFile[] = [];
    for (let i = 0; i < tokens.length; i++) {
      const word = tokens[i].replaceAll('"', "");
      const command = commands.at(-1);
      if (tokens[i] === ")") commands.pop();
      else if (command === undefined || tokens[i + 1] === "(") {
        if (!/^(?:OUTPUT_FORMAT|OUTPUT_ARCH|GROUP|INPUT|AS_NEEDED)$/.test(word))
          throw new LinkError(`${word} in the linker script ${path} is not supported`);
        commands.push(tokens[i++]);
      } else if (command === "OUTPUT_FORMAT") {
        if (!word.startsWith(`elf${this.machine.bits}`)) return undefined;
      } else if (command !== "OUTPUT_ARCH") {
        const files = this.findNamedIn(path, word, depth);
        if (files === undefined) throw new LinkError(`cannot find ${word}, which the linker script ${path} names`);
        for (const file of files) found.push(command === "AS_NEEDED" ? { ...file, isOptional: true } : file);
      }
    }
    return found;
  }

  private findNamedIn(script: string, word: string, depth: number): LinkFile[] | undefined {
    if (word.startsWith("-l")) return this.find(word.slice(2), depth);
    if (word.startsWith("/")) return this.open(word, depth);
    return (
      this.open(
        script.replace(/[^/]*$/, () => word),
        depth,
      ) ?? this.find(`:${word}`, depth)
    );
  }
}
