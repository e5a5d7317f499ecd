// Usage: node pebble.mjs PROGRAM.pebble EXECUTABLE [LEVEL]
import { readFileSync } from "node:fs";
import { compile } from "@ordo/driver/node";
import { generate } from "./generate.mjs";
import { parse } from "./parse.mjs";

const [input, output, level = 2] = process.argv.slice(2);
await compile(generate(parse(readFileSync(input, "utf8")), input), { output, level: Number(level) });
