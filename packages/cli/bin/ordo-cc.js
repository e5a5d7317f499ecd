#!/usr/bin/env node
const { dirname } = require("node:path");

require("../dist/client.cjs").runProcess({ folder: dirname(__dirname) }, "cc");
