import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { COMMAND, PROGRAM, project, SCRIPT_TARGET } from "./project.ts";

const pass = (body, prelude = "") => `import { defineFunctionPass } from "@ordo/core";
  import fs from "node:fs";
  ${prelude}
  export default defineFunctionPass((fn, context) => { ${body} });`;

/** A project whose pass is `pass.mjs`, with resident compilers of its own that end with the test. */
function residence(source, files = {}) {
  const { folder, read, ordo } = project({
    "ordo.config.json": { load: ["target.mjs", "pass.mjs"] },
    "target.mjs": SCRIPT_TARGET,
    "pass.mjs": source,
    "a.ll": PROGRAM,
    ...files,
  });
  const env = { ...process.env, ORDO_SERVER: "1", XDG_RUNTIME_DIR: folder };
  const run = (line, variables = {}, options = {}) => ordo(line, { env: { ...env, ...variables }, ...options });
  onTestFinished(() => void run("server stop"));
  return {
    folder,
    read,
    env,
    ordo: run,
    sockets: join(folder, `ordo-${process.geteuid()}`),
    write: (path, text) => writeFileSync(join(folder, path), text),
    said: (variables) => run("opt -O2 -disable-output a.ll", variables).stderr,
    servers: () => JSON.parse(run("server status --json").stdout),
    start(line, variables = {}) {
      const child = spawn(process.execPath, [COMMAND, ...line.split(" ")], {
        cwd: folder,
        env: { ...env, ...variables },
      });
      onTestFinished(() => void child.kill());
      const result = { child, stderr: "", ended: once(child, "close") };
      child.stderr.on("data", (chunk) => (result.stderr += chunk));
      return result;
    },
  };
}

const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 100 });
const SAYS_PID = pass("context.print(String(process.pid));");

describe.skipIf(process.platform === "win32")("the resident compiler", () => {
  test("one process serves command after command, until it is stopped", () => {
    const { said, servers, ordo, sockets } = residence(SAYS_PID);
    const pids = [said(), ordo("opt absent.ll").status, ordo("opt", {}, { input: "wrong" }).status, said()];
    const [{ pid, jobs }] = servers();
    expect([pids, jobs]).toEqual([[`${pid}\n`, 1, 1, `${pid}\n`], 3]);
    expect(said({ ORDO_SERVER: "0" })).not.toBe(`${pid}\n`);
    expect(statSync(sockets).mode & 0o777).toBe(0o700);
    ordo("server stop");
    expect([servers(), existsSync(sockets)]).toEqual([[], false]);
  });

  test("a plugin has the command's folder, environment, mask and streams", () => {
    const { ordo, folder, env, servers } = residence(
      pass(`console.log(process.env.WORD, process.cwd()); console.error("aside"); fs.writeFileSync("note", "");`),
      { "inner/b.ll": PROGRAM },
    );
    expect(ordo("build a.ll", { WORD: "first" })).toMatchObject({ stdout: `first ${folder}\n`, stderr: "aside\n" });
    const cwd = join(folder, "inner");
    const line = `umask 077; cat b.ll | "$0" "$1" build /dev/stdin`;
    const { stdout } = spawnSync("sh", ["-c", line, process.execPath, COMMAND], { cwd, env, encoding: "utf8" });
    expect(stdout).toBe(`undefined ${cwd}\n`);
    expect(["a.out", "note"].map((name) => statSync(join(cwd, name)).mode & 0o777)).toEqual([0o700, 0o600]);
    expect(servers()).toMatchObject([{ jobs: 2 }]);
  });

  test("it holds none of its caller's pipes", () => {
    const { folder, env, servers } = residence(SAYS_PID);
    const line = `"$0" "$1" build a.ll 2>&1 60>&1 | cat`;
    const { status } = spawnSync("bash", ["-c", line, process.execPath, COMMAND], {
      cwd: folder,
      env,
      timeout: 60_000,
    });
    expect([status, servers().length]).toEqual([0, 1]);
  });

  test("whatever a plugin was loaded from takes effect in the next command", () => {
    const prelude = `import { word } from "./word.mjs"; import old from "./old.cjs"; import linked from "linked";
      const loaded = [word, old, linked, fs.readFileSync("data.txt"), process.env.WORD].join();`;
    const { said, write, folder } = residence(pass("context.print(loaded);", prelude), {
      "word.mjs": "export const word = 1;",
      "old.cjs": "module.exports = require('./older.json');",
      "older.json": "1",
      "data.txt": "1",
      "one/package.json": {},
      "one/index.js": "module.exports = 1;",
      "two/package.json": {},
      "two/index.js": "module.exports = 2;",
      "node_modules/.keep": "",
    });
    const link = join(folder, "node_modules/linked");
    symlinkSync("../one", link);
    expect(said()).toBe("1,1,1,1,\n");
    write("word.mjs", "export const word = 2;");
    expect(said()).toBe("2,1,1,1,\n");
    write("older.json", "2");
    expect(said()).toBe("2,2,1,1,\n");
    rmSync(link);
    symlinkSync("../two", link);
    expect(said()).toBe("2,2,2,1,\n");
    write("data.txt", "2");
    expect(said()).toBe("2,2,2,2,\n");
    expect(said({ WORD: "2" })).toBe("2,2,2,2,2\n");
    write("ordo.config.json", "{}");
    expect(said({ WORD: "2" })).toBe("");
  });

  test("a plugin that could not be loaded is tried again", () => {
    const { said, write } = residence(pass("context.print(word);", `import { word } from "./word.mjs";`));
    expect(said()).toContain("cannot load the plugin");
    write("word.mjs", "export const word = 'there';");
    expect(said()).toBe("there\n");
  });

  test.each([
    ["speaks while it loads", `console.error("loaded");`, "loaded\nran\n"],
    ["waits for the process to end", `process.on("exit", () => console.error("ended"));`, "ran\nended\n"],
  ])("a plugin that %s does so in every command", (_, prelude, expected) => {
    const { said } = residence(pass(`context.print("ran");`, prelude));
    expect([said(), said()]).toEqual([expected, expected]);
  });

  test("when it is killed in a job, the command goes on and repeats nothing", async () => {
    const { start, write, servers, read } = residence(
      pass(`context.print("before"); while (!fs.existsSync("go")); context.print("after");`),
    );
    const command = start("build -c a.ll");
    await eventually(() => expect(command.stderr).toBe("before\n"));
    process.kill(servers()[0].pid, "SIGKILL");
    write("go", "");
    expect([await command.ended, command.stderr, read("a.o")]).toEqual([
      [0, null],
      "before\nafter\n",
      "object -O2 main",
    ]);
    await start("build -c a.ll").ended;
    expect(servers()).toMatchObject([{ jobs: 1 }]);
  });

  test("an interrupted command says so, and its endless job is stopped", async () => {
    const { start, servers } = residence(pass(`context.print("begun"); for (;;);`));
    const command = start("build a.ll");
    await eventually(() => expect(command.stderr).toBe("begun\n"));
    command.child.kill("SIGINT");
    expect([await command.ended, command.stderr]).toEqual([[null, "SIGINT"], "begun\nordo: interrupted by SIGINT\n"]);
    await eventually(() => expect(servers()).toEqual([]));
  });

  test("parallel commands get a process for each core, and queue beyond that", async () => {
    const cores = availableParallelism();
    const waits = `while (!fs.existsSync("go")) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);`;
    const { start, write, servers } = residence(pass(`context.print(String(process.pid)); ${waits}`));
    const commands = Array.from({ length: Math.min(cores + 2, 6) }, (_, i) => start(`build -c a.ll -o ${i}.o`));
    const running = Math.min(cores, commands.length);
    await eventually(() => expect(commands.filter(({ stderr }) => stderr !== "").length).toBe(running));
    write("go", "");
    for (const { ended } of commands) expect(await ended).toEqual([0, null]);
    const pids = servers().map(({ pid }) => `${pid}\n`);
    expect([pids.length, commands.filter(({ stderr }) => !pids.includes(stderr))]).toEqual([running, []]);
  });

  test("a folder that others can enter is not used", () => {
    const { ordo, sockets } = residence(SAYS_PID);
    mkdirSync(sockets);
    chmodSync(sockets, 0o755);
    const { pid, stderr } = ordo("build a.ll");
    expect([stderr, readdirSync(sockets)]).toEqual([`${pid}\n`, []]);
  });

  test.each(["0", "1"])("with ORDO_SERVER=%s a full heap is explained", (server) => {
    const { ordo, folder } = residence(pass("for (const kept = []; ; ) kept.push(new Array(1e5).fill(0));"), {
      "a.ll": `${PROGRAM};${" ".repeat(200_000)}`,
    });
    const { status, stderr } = ordo("build a.ll", { ORDO_SERVER: server, NODE_OPTIONS: "--max-old-space-size=48" });
    expect(stderr).toMatch(/^error: out of memory.*\nnote: .*max-old-space-size.*\n$/);
    expect([status, existsSync(join(folder, "a.out"))]).toEqual([1, false]);
  });
});
