export { type EmitterOptions, ModuleEmitter } from "./module-emitter.ts";
