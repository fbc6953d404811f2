// Makes the npm tarballs: one in OUT/platforms for each platform that was built, and the launcher in OUT.
// Usage: node pack.js REPOSITORY_URL BINARIES OUT    (BINARIES holds <target>/gatewalk[.exe], with its notices)

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";

const here = path.dirname(fileURLToPath(import.meta.url));
const root = path.dirname(here);
const NOTICES = "THIRD-PARTY-NOTICES.txt";

/** @type {{ target: string, os: string, cpu: string, program: string }[]} */
const PLATFORMS = JSON.parse(fs.readFileSync(path.join(here, "platforms.json"), "utf8"));

/**
 * The fields that every package takes from Cargo.toml.
 * @param {string} url
 */
function sharedFields(url) {
  const metadata = execFileSync("cargo", ["metadata", "--no-deps", "--format-version=1"], { cwd: root });
  /** @type {{ name: string, version: string, description: string, license: string, keywords: string[] }[]} */
  const crates = JSON.parse(metadata.toString()).packages;
  const gatewalk = crates.find(({ name }) => name === "gatewalk");
  if (!gatewalk) throw new Error("the Cargo workspace has no package named gatewalk");
  const { version, description, license, keywords } = gatewalk;
  return { version, description, license, keywords, homepage: url, repository: { type: "git", url: `git+${url}.git` } };
}

/**
 * @param {string} out
 * @param {object} manifest
 * @param {(folder: string) => void} fill writes the package's own files
 */
function pack(out, manifest, fill) {
  const folder = fs.mkdtempSync(path.join(tmpdir(), "gatewalk-npm-"));
  try {
    fill(folder);
    fs.copyFileSync(path.join(root, "LICENSE"), path.join(folder, "LICENSE"));
    fs.writeFileSync(path.join(folder, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
    fs.mkdirSync(out, { recursive: true });
    execFileSync("npm", ["pack", "--loglevel=error", "--pack-destination", path.resolve(out)], { cwd: folder });
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

/** @param {string[]} args */
function main(args) {
  if (args.length !== 3) {
    process.stderr.write("usage: node pack.js REPOSITORY_URL BINARIES OUT\n");
    return 2;
  }
  const [url, binaries, out] = args;
  const isBuilt = (/** @type {(typeof PLATFORMS)[number]} */ it) => fs.existsSync(path.join(binaries, it.target, it.program));
  for (const { target, program } of PLATFORMS.filter((it) => !isBuilt(it))) {
    process.stderr.write(`warning: ${path.join(binaries, target, program)} is missing, so this release lacks ${target}\n`);
  }
  const built = PLATFORMS.filter(isBuilt);
  if (built.length === 0) {
    process.stderr.write("error: a release needs the binary of at least one platform\n");
    return 1;
  }

  const shared = sharedFields(url);
  /** @type {Record<string, string>} */
  const optionalDependencies = {};
  for (const { target, os, cpu, program } of built) {
    const name = `@gatewalk/${os}-${cpu}`;
    optionalDependencies[name] = shared.version;
    const description = `The native program that the gatewalk package runs on ${os}-${cpu}`;
    // No `libc` field: a static binary suits glibc and musl alike. Yarn must unpack it to run it.
    const manifest = { name, ...shared, description, keywords: undefined, os: [os], cpu: [cpu], preferUnplugged: true };
    pack(path.join(out, "platforms"), manifest, (folder) => {
      const copy = path.join(folder, "bin", program);
      fs.cpSync(path.join(binaries, target, program), copy, { dereference: true });
      // A workflow's artifacts lose their mode.
      fs.chmodSync(copy, 0o755);
      fs.copyFileSync(path.join(binaries, target, NOTICES), path.join(folder, NOTICES));
    });
  }

  const launcher = path.join(here, "launcher");
  const template = JSON.parse(fs.readFileSync(path.join(launcher, "package.json"), "utf8"));
  pack(out, { ...template, private: undefined, ...shared, optionalDependencies }, (folder) =>
    fs.cpSync(launcher, folder, { recursive: true }),
  );
  return 0;
}

process.exitCode = main(process.argv.slice(2));
