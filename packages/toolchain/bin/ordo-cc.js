#!/usr/bin/env node
require("./start.js")("cc");
