// Packs and installs the real launcher. A script that runs its arguments stands in for each native program.

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { execFile, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import process from "node:process";
import { after, test } from "node:test";
import { fileURLToPath, URL } from "node:url";
import { promisify } from "node:util";

import { serve } from "./registry.js";

const base = fs.mkdtempSync(path.join(tmpdir(), "gatewalk-npm-test-"));
after(() => fs.rmSync(base, { recursive: true }));

/** @type {{ target: string, os: string, cpu: string, program: string }[]} */
const platforms = JSON.parse(fs.readFileSync(new URL("../platforms.json", import.meta.url), "utf8"));
for (const { target, program } of platforms) {
  fs.mkdirSync(path.join(base, "binaries", target), { recursive: true });
  fs.writeFileSync(path.join(base, "binaries", target, program), `#!/bin/sh\n# ${target}\nexec "$@"\n`);
  fs.writeFileSync(path.join(base, "binaries", target, "THIRD-PARTY-NOTICES.txt"), target);
}

/**
 * @param {string} binaries
 * @param {string} out
 */
function pack(binaries, out) {
  const script = fileURLToPath(new URL("../pack.js", import.meta.url));
  const args = [script, "https://example.invalid/gatewalk", binaries, out];
  return spawnSync(process.execPath, args, { cwd: base, encoding: "utf8" });
}

const packed = pack("binaries", "out");
assert.equal(packed.status, 0, packed.stderr);
const files = fs.readdirSync(path.join(base, "out"), { recursive: true, encoding: "utf8" });
const registry = await serve(files.filter((file) => file.endsWith(".tgz")).map((file) => path.join(base, "out", file)));
after(registry.close);

/** @param {string[]} flags */
async function install(...flags) {
  const prefix = fs.mkdtempSync(path.join(base, "a prefix "));
  const quiet = ["--no-audit", "--no-fund", "--no-update-notifier"];
  const args = ["install", "gatewalk", "--prefix", prefix, "--registry", registry.url, ...quiet, ...flags];
  await promisify(execFile)("npm", args, { cwd: prefix, env: { PATH: process.env.PATH, HOME: base } });
  return { launcher: path.join(prefix, "node_modules/.bin/gatewalk"), scope: path.join(prefix, "node_modules/@gatewalk") };
}

const { launcher } = await install();
const thisPlatform = `${process.platform}-${process.arch}`;

for (const { target, os, cpu, program } of platforms) {
  test(`npm installs only the program for ${os}-${cpu}`, async () => {
    const { scope } = await install(`--os=${os}`, `--cpu=${cpu}`);
    assert.deepEqual(fs.readdirSync(scope), [`${os}-${cpu}`]);
    assert.match(fs.readFileSync(path.join(scope, `${os}-${cpu}`, "bin", program), "utf8"), new RegExp(target));
  });
}

test("arguments arrive as they were typed", () => {
  const args = ["a b", "", "$HOME", "*", "--version", "корзина"];
  assert.equal(spawnSync(launcher, ["printf", "%s|", ...args], { encoding: "utf8" }).stdout, `${args.join("|")}|`);
});

test("stdin, stdout and stderr pass through as bytes", () => {
  const input = Buffer.alloc(500_000, Buffer.from([0, 255, 13, 10]));
  const { stdout, stderr } = spawnSync(launcher, ["sh", "-c", "cat; echo progress >&2"], { input });
  assert.ok(stdout.equals(input));
  assert.equal(stderr.toString(), "progress\n");
});

test("the exit code is the program's", () => {
  for (const code of [0, 1, 2, 3, 255]) assert.equal(spawnSync(launcher, ["sh", "-c", `exit ${code}`]).status, code);
});

for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"])) {
  test(`${signal} reaches the program, which decides how to end`, async () => {
    const script = `process.on("${signal}", () => process.exit(7)); process.stdin.resume(); console.log("ready")`;
    const child = spawn(launcher, [process.execPath, "-e", script]);
    await once(child.stdout, "data");
    child.kill(signal);
    assert.deepEqual(await once(child, "exit"), [7, null]);
  });
}

test("the signal that ends the program ends the launcher", () => {
  for (const name of ["INT", "TERM", "KILL"]) {
    assert.equal(spawnSync(launcher, ["sh", "-c", `kill -${name} $$`]).signal, `SIG${name}`);
  }
  assert.equal(spawnSync(launcher, ["sh", "-c", "kill -PIPE $$"]).status, 141);
});

test("a missing platform package is named, with the fix", async () => {
  const { status, stdout, stderr } = spawnSync((await install("--omit=optional")).launcher, { encoding: "utf8" });
  assert.deepEqual([status, stdout], [1, ""]);
  assert.match(stderr, new RegExp(`^error: @gatewalk/${thisPlatform}, .* not installed\nhint: .*--include=optional.*\n$`));
});

test("a platform without a package is sent to the source", () => {
  const pretend = 'data:text/javascript,Object.defineProperty(process, "arch", { value: "s390x" })';
  const { status, stderr } = spawnSync(process.execPath, ["--import", pretend, launcher], { encoding: "utf8" });
  assert.equal(status, 1);
  assert.match(stderr, /^error: this version of Gatewalk has no npm package for \w+-s390x\nhint: .*cargo install.*\n$/);
});

test("a program that cannot start is reported", async () => {
  const { launcher, scope } = await install();
  fs.chmodSync(path.join(scope, thisPlatform, "bin/gatewalk"), 0o644);
  const { status, stderr } = spawnSync(launcher, { encoding: "utf8" });
  assert.equal(status, 1);
  assert.match(stderr, /^error: cannot start the native program: .*EACCES\nhint: .*\n$/);
});

test("nothing is packed with no binary at all", () => {
  const { status, stderr } = pack("nowhere", "partial");
  assert.equal(status, 1);
  for (const { target } of platforms) assert.ok(stderr.includes(target), stderr);
  assert.ok(!fs.existsSync(path.join(base, "partial")));
});

test("a platform that failed to build is left out, and the launcher does not ask for it", () => {
  const [failed, ...built] = platforms;
  fs.cpSync(path.join(base, "binaries"), path.join(base, "some"), { recursive: true });
  fs.rmSync(path.join(base, "some", failed.target), { recursive: true });
  const { status, stderr } = pack("some", "fewer");
  assert.equal(status, 0, stderr);
  assert.match(stderr, new RegExp(`^warning: .* lacks ${failed.target}$`, "m"));
  assert.equal(fs.readdirSync(path.join(base, "fewer/platforms")).length, built.length);
  const tarball = fs.readdirSync(path.join(base, "fewer")).filter((name) => name.endsWith(".tgz"));
  const manifest = spawnSync("tar", ["-xOf", path.join(base, "fewer", ...tarball), "package/package.json"]).stdout;
  const wanted = Object.keys(JSON.parse(manifest.toString()).optionalDependencies);
  assert.deepEqual(wanted, built.map(({ os, cpu }) => `@gatewalk/${os}-${cpu}`));
});
