#!/usr/bin/env node
import { main } from "@ordo/cli";

process.exitCode = await main(process.argv.slice(2), { folder: new URL("..", import.meta.url) });
