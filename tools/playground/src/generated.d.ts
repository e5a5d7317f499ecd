// The modules that `build.mjs` makes.

declare module "playground:plugins" {
  const plugins: readonly import("@ordo/driver").Plugin[];
  export default plugins;
}

declare module "playground:worker" {
  /** The script of the worker. */
  const source: string;
  export default source;
}

declare module "playground:examples" {
  const examples: readonly { readonly name: string; readonly text: string }[];
  export default examples;
}
