export { linkWasm } from "./link.ts";
