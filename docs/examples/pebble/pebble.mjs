// Usage: node pebble.mjs PROGRAM.pebble EXECUTABLE
import { readFileSync } from "node:fs";
import { compile } from "@ordo/driver/node";
import { generate } from "./generate.mjs";
import { parse } from "./parse.mjs";

const [input, output] = process.argv.slice(2);
await compile(generate(parse(readFileSync(input, "utf8"))), { output });
