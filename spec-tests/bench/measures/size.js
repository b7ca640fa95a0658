// Minified bundle size, and what npm installs.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { installPackages } from '../peers.js';

const METRICS = [
  'stdioBytes',
  'stdioGzipBytes',
  'fullBytes',
  'fullGzipBytes',
  'installedBytes',
  'packages',
  'oneToolGzipBytes',
];

/** The least that an embedder ships. No peer runs without a platform, so this is measured for baremcp alone. */
const ONE_TOOL = `import { createServer, serveText, tool } from 'baremcp/server';
  const input = { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] };
  const server = createServer({ name: 'echo', version: '1' }, [tool('echo', { input }, ({ text }) => text)]);
  globalThis.receive = serveText(server, globalThis.write).receive;`;

export const size = {
  metrics: Object.fromEntries(METRICS.map((name) => [name, 'lower'])),
  full: { rounds: 1 },
  quick: { rounds: 1 },
  async *samples(subject) {
    const ours = subject.name === 'ours';
    const full = await bundle({ entryPoints: [subject.entry] });
    const stdio = ours
      ? full
      : subject.transports.includes('stdio') && (await bundle({ entryPoints: [path.join(subject.dir, 'stdio.js')] }));
    const installed = ours ? projectInstall(subject.dir) : dependencyInstall(subject.dir, subject.packages);
    const oneTool = ours && (await bundle({ stdin: { contents: ONE_TOOL, resolveDir: subject.dir } }));
    yield {
      stdioBytes: stdio.bytes,
      stdioGzipBytes: stdio.gzipBytes,
      fullBytes: full.bytes,
      fullGzipBytes: full.gzipBytes,
      installedBytes: installed.reduce((sum, bytes) => sum + bytes, 0),
      packages: installed.length,
      oneToolGzipBytes: oneTool.gzipBytes,
    };
  },
};

async function bundle(input) {
  const dir = await installPackages('esbuild', { esbuild: '0.28.2' });
  const esbuild = createRequire(path.join(dir, 'package.json'))('esbuild');
  const options = { bundle: true, minify: true, platform: 'node', format: 'esm', target: 'node20', write: false };
  const [{ contents }] = (await esbuild.build({ ...input, ...options })).outputFiles;
  await esbuild.stop();
  return { bytes: contents.length, gzipBytes: gzipSync(contents, { level: 9 }).length };
}

/** Bytes of the package as npm would publish it, then of each package it depends on. */
function projectInstall(dir) {
  const args = ['pack', '--dry-run', '--json', '--ignore-scripts'];
  const [packed] = Object.values(JSON.parse(execFileSync('npm', args, { cwd: dir, stdio: 'pipe', timeout: 60_000 })));
  return [packed.unpackedSize, ...dependencyInstall(dir, requiredBy(dir))];
}

/** Bytes of each package reachable from `dependencies`. */
function dependencyInstall(root, dependencies) {
  const found = new Set();
  function visit(from, names) {
    for (const name of Object.keys(names)) {
      const candidates = createRequire(path.join(from, 'package.json')).resolve.paths(`${name}/`);
      const dir = candidates.map((folder) => path.join(folder, name)).find((folder) => fs.existsSync(folder));
      if (!dir) throw new Error(`${name} is not installed in ${root}`);
      if (found.has(dir)) continue;
      found.add(dir);
      visit(dir, requiredBy(dir));
    }
  }
  visit(root, dependencies);
  return [...found].map(folderBytes);
}

function requiredBy(dir) {
  const manifest = JSON.parse(fs.readFileSync(path.join(dir, 'package.json'), 'utf8'));
  const peers = Object.entries(manifest.peerDependencies ?? {});
  const required = peers.filter(([name]) => !manifest.peerDependenciesMeta?.[name]?.optional);
  return { ...Object.fromEntries(required), ...manifest.dependencies };
}

function folderBytes(dir) {
  let bytes = 0;
  for (const entry of fs.readdirSync(dir, { withFileTypes: true })) {
    const file = path.join(dir, entry.name);
    if (entry.isFile()) bytes += fs.statSync(file).size;
    else if (entry.isDirectory() && entry.name !== 'node_modules') bytes += folderBytes(file);
  }
  return bytes;
}
