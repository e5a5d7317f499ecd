// Redirecting and watching the imports of this process. Before Node 22.15 a hook has to run in a thread of its own,
// and from Node 26 that kind prints a warning, so the one hook is written for both.
import type { ResolveHookContext, register } from "node:module";

/** One `import` that has been resolved. */
export interface ResolvedImport {
  readonly specifier: string;
  readonly parentURL: string | undefined;
  readonly url: string;
}

/** For a package's name, the URL of the module that it is to be resolved from. */
type Importers = Readonly<Record<string, string>>;

type Resolve = (specifier: string, context: ResolveHookContext) => { url: string };
type RegisterHooks = (hooks: { resolve(...args: [...Parameters<Resolve>, next: Resolve]): { url: string } }) => void;

/** Modules with the same text are one module, so what a hook does is part of its text. */
const hookInThread = (importers: Importers): string => `
const importers = ${JSON.stringify(importers)};
let port;
export function initialize(data) { port = data; }
export async function resolve(specifier, context, next) {
  const name = specifier.split("/", 2).join("/");
  const parentURL = Object.hasOwn(importers, name) ? importers[name] : context.parentURL;
  const resolved = await next(specifier, { ...context, parentURL });
  port?.postMessage({ specifier, parentURL, url: resolved.url });
  return resolved;
}`;

async function addHook(importers: Importers, reports: boolean): Promise<() => ResolvedImport[]> {
  const modules: { register: typeof register; registerHooks?: RegisterHooks } = await import("node:module");
  const imports: ResolvedImport[] = [];
  if (modules.registerHooks !== undefined) {
    modules.registerHooks({
      resolve(specifier, context, next) {
        const name = specifier.split("/", 2).join("/");
        const parentURL = Object.hasOwn(importers, name) ? importers[name] : context.parentURL;
        const resolved = next(specifier, { ...context, parentURL });
        if (reports) imports.push({ specifier, parentURL, url: resolved.url });
        return resolved;
      },
    });
    return () => imports.splice(0);
  }
  const { MessageChannel, receiveMessageOnPort } = await import("node:worker_threads");
  const { port1, port2 } = new MessageChannel();
  modules.register(`data:text/javascript,${encodeURIComponent(hookInThread(importers))}`, {
    data: reports ? port2 : undefined,
    transferList: [port2],
  });
  return () => {
    for (let sent = receiveMessageOnPort(port1); sent; sent = receiveMessageOnPort(port1)) imports.push(sent.message);
    return imports.splice(0);
  };
}

/** Resolves these packages from other modules than those that import them. */
export async function redirectImports(importers: Importers): Promise<void> {
  await addHook(importers, false);
}

/** Starts to watch imports. The function that it gives returns those that have been resolved since its last call. */
export function watchImports(): Promise<() => ResolvedImport[]> {
  return addHook({}, true);
}
