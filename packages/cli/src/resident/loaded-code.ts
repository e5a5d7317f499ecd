// What the code in this process was made from: every module, how each import found its file, and the files and
// variables that a plugin read while it was loading. The process may serve another command only while all of that is
// unchanged.
//
// A file is looked at after it was read. One that changed so lately that its times cannot tell which contents were
// read counts as changed already.
import fs from "node:fs";
import { createRequire, syncBuiltinESMExports } from "node:module";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Plugin } from "@ordo/driver";
import { type ResolvedImport, watchImports } from "@ordo/driver/node";
import type * as Engine from "../engine.ts";
import type { Job, Observer, Outcome } from "../jobs/job.ts";

/** How far a file's time may lag behind the clock, in milliseconds, where it has fractions of a second and where not. */
const FINE_TICK = 20;
const COARSE_TICK = 2000;
const UNTRUSTED = "untrusted";

/** The result of the task `fingerprint`, as JSON. */
export interface Fingerprint {
  readonly digest: string;
  /** The files that the compiler and the plugins were loaded from. */
  readonly files: readonly string[];
}

function statusOf(path: string): fs.Stats | undefined {
  try {
    return fs.statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

function stampOf(status: fs.Stats | undefined): string {
  return status === undefined ? "absent" : `${status.ino} ${status.size} ${status.mtimeMs} ${status.ctimeMs}`;
}

const placesOf = (plugins: readonly Plugin[]): string =>
  plugins.map(({ name, folder, file }) => folder ?? file ?? name).join("\n");

/** Performs jobs, and keeps track of the code that they load. A process has one. */
export class LoadedCode {
  /** How many plugins are being loaded. */
  private loads = 0;
  private readonly stamps = new Map<string, string>();
  private readonly variables = new Map<string, string | undefined>();
  private readonly unstamped = new Set<string>();
  private readonly takeImports: () => ResolvedImport[];
  private engine!: typeof Engine;
  /** Those of the first job, which keep their modules. */
  private plugins: readonly Plugin[] | undefined;
  private contents: Fingerprint | undefined;
  /** The environment, which can be used here without being recorded. */
  readonly environment: NodeJS.ProcessEnv = process.env;
  /** Whether a job has found other plugins than the first did. */
  hasOtherPlugins = false;

  private constructor(takeImports: () => ResolvedImport[]) {
    this.takeImports = takeImports;
  }

  /** Loads the engine, which must not have been imported before. */
  static async start(): Promise<LoadedCode> {
    const code = new LoadedCode(await watchImports());
    code.engine = await import("../engine.ts");
    code.takeStamps(performance.timeOrigin);
    code.watchReading();
    return code;
  }

  get isLoading(): boolean {
    return this.loads > 0;
  }

  /** Whether a new process would load the same code, in the present working directory and environment. */
  isCurrent(): boolean {
    for (const [name, value] of this.variables) if (this.environment[name] !== value) return false;
    for (const [path, stamp] of this.stamps) if (stampOf(statusOf(path)) !== stamp) return false;
    return true;
  }

  async perform(job: Job, observer: Observer): Promise<Outcome> {
    const start = Date.now();
    const outcome = await this.engine.perform(job, observer, async () => {
      const project = await this.loading(() => this.engine.projectOf(job));
      this.plugins ??= project.plugins.map((plugin) => ({
        ...plugin,
        load: (module) => this.loading(() => plugin.load(module)),
      }));
      this.hasOtherPlugins ||= placesOf(this.plugins) !== placesOf(project.plugins);
      if (this.hasOtherPlugins) throw new Error("the plugins have changed");
      return { ...project, plugins: this.plugins };
    });
    this.takeStamps(start);
    if (job.task.kind !== "fingerprint" || outcome.result === undefined) return outcome;
    return { result: JSON.stringify(await this.fingerprint(outcome.result)) };
  }

  private async fingerprint(project: string | Uint8Array): Promise<Fingerprint> {
    const { createHash } = await import("node:crypto");
    const digestOf = (data: string | Uint8Array): string => createHash("sha256").update(data).digest("hex");
    if (this.contents === undefined) {
      const existing = [...this.stamps.keys()].filter((path) => statusOf(path)?.isFile());
      const files = [...new Set(existing.map((path) => fs.realpathSync.native(path)))].sort();
      this.contents = { files, digest: digestOf(files.map((path) => digestOf(fs.readFileSync(path))).join()) };
    }
    const variables = [...this.variables].filter(([, value]) => value !== undefined);
    return { ...this.contents, digest: digestOf(`${this.contents.digest} ${variables.sort()} ${project}`) };
  }

  private async loading<Result>(load: () => Result | Promise<Result>): Promise<Result> {
    this.loads++;
    try {
      return await load();
    } finally {
      this.loads--;
    }
  }

  private watchReading(): void {
    const watched = <Read extends object>(read: Read): Read =>
      new Proxy(read, {
        apply: (target, self, args) => {
          const path = args[0] instanceof URL ? fileURLToPath(args[0]) : args[0];
          // The configuration is read for each job.
          if (this.isLoading && typeof path === "string" && basename(path) !== "ordo.config.json") this.note(path);
          return Reflect.apply(target as () => unknown, self, args);
        },
      });
    fs.readFileSync = watched(fs.readFileSync);
    fs.promises.readFile = watched(fs.promises.readFile);
    syncBuiltinESMExports();
    const noteVariable = (name: string | symbol): void => {
      if (this.isLoading && typeof name === "string") this.variables.set(name, this.environment[name]);
    };
    process.env = new Proxy(this.environment, {
      get(environment, name) {
        noteVariable(name);
        return Reflect.get(environment, name);
      },
      has(environment, name) {
        noteVariable(name);
        return Reflect.has(environment, name);
      },
      set: (environment, name, value) => Reflect.set(environment, name, value),
    });
  }

  private note(path: string): void {
    if (!this.stamps.has(path)) this.unstamped.add(path);
  }

  /** Notes the module, and the way to it: a link may come to lead elsewhere, or a nearer package may appear. */
  private noteImport({ specifier, parentURL, url }: ResolvedImport): void {
    if (!url.startsWith("file:")) return;
    this.note(fileURLToPath(url));
    if (/^(\.|\/|file:)/.test(specifier)) this.note(fileURLToPath(new URL(specifier, parentURL ?? url)));
    else if (parentURL?.startsWith("file:")) this.noteSearch(specifier, fileURLToPath(parentURL));
  }

  private noteSearch(specifier: string, importer: string): void {
    const name = specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
    for (let folder = dirname(importer); ; folder = dirname(folder)) {
      const manifest = join(folder, "node_modules", name, "package.json");
      this.note(manifest);
      if (fs.existsSync(manifest) || folder === dirname(folder)) return;
    }
  }

  /** Stamps the files that have been read since `start`. */
  private takeStamps(start: number): void {
    for (const resolved of this.takeImports()) this.noteImport(resolved);
    for (const path of Object.keys(createRequire(import.meta.url).cache)) this.note(path);
    for (const path of this.unstamped) {
      const status = statusOf(path);
      const isRecent = status && status.ctimeMs > start - (status.ctimeMs % 1000 === 0 ? COARSE_TICK : FINE_TICK);
      this.stamps.set(path, isRecent ? UNTRUSTED : stampOf(status));
      this.contents = undefined;
    }
    this.unstamped.clear();
  }
}
