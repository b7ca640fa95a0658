// Bundles a program as an embedder would, against the built package.
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { inRoot } from './places.js';

/** A server with one tool, whose host provides `write` and calls `receive`. `more` is the source of other features. */
export const oneTool = (more = '') => `
  import { createServer, interactive, logging, prompt, resource, serveText, tool } from 'baremcp/server';
  const input = { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] };
  const server = createServer({ name: 'echo', version: '1' }, [tool('echo', { input }, ({ text }) => text), ${more}]);
  globalThis.receive = serveText(server, globalThis.write).receive;
`;

/** Resolves to the minified code, its gzipped size in bytes, and the files that left code in it. */
export async function bundle(contents, { resolveDir = inRoot(), ...options } = {}) {
  const { outputFiles, metafile } = await build({
    stdin: { contents, resolveDir },
    absWorkingDir: inRoot(),
    bundle: true,
    minify: true,
    format: 'esm',
    write: false,
    metafile: true,
    logLevel: 'silent',
    ...options,
  });
  const [{ text: code }] = outputFiles;
  const [{ inputs }] = Object.values(metafile.outputs);
  const files = Object.keys(inputs).filter((file) => inputs[file].bytesInOutput > 0);
  return { code, files, gzipped: gzipSync(code, { level: 9 }).length };
}
