// The second step of the build. Node takes about a millisecond to load a module, whatever its size, and a stdio
// server needs some thirty, which is most of what it adds to Node's own start-up. So the modules that
// `baremcp/server` and `baremcp/node` always load are joined into three files, in dependency order.
// Each is left behind as a re-export, so every module still exists exactly once, under its own name.
import fs from 'node:fs';
import path from 'node:path/posix';

const ENTRIES = ['dist/server/index.js', 'dist/node/index.js'];

/** Folders that go into the file of another, ahead of its own modules. */
const GUESTS = { 'dist/jsonrpc': 'dist/protocol', 'dist/schema': 'dist/server' };

/** The compiler writes each of these on one line. */
const IMPORT = /^(import|export) {([^}]*)} from ['"]([^'"]+)['"];\n/gm;
const EXPORT = /^export (?:async )?(?:const|function\*?|class) ([\w$]+)/gm;

const sources = new Map();
const locate = (from, specifier) => (specifier.startsWith('.') ? path.join(path.dirname(from), specifier) : specifier);
const homeOf = (folder) => path.join(GUESTS[folder] ?? folder, 'joined.js');
const joinedOf = (file) => (sources.has(file) ? homeOf(path.dirname(file)) : file);
const isGuest = (file) => path.dirname(file) in GUESTS;
const specify = (from, file) => (file.startsWith('dist/') ? `./${path.relative(path.dirname(from), file)}` : file);

function visit(file) {
  if (sources.has(file) || !file.startsWith('dist/')) return;
  const source = fs.readFileSync(file, 'utf8');
  for (const [, , , specifier] of source.matchAll(IMPORT)) visit(locate(file, specifier));
  if (!ENTRIES.includes(file)) sources.set(file, source);
}
ENTRIES.forEach(visit);

for (const joined of new Set([...sources.keys()].map(joinedOf))) {
  const imports = new Map();
  let body = '';
  for (const [file, source] of [...sources].sort(([a], [b]) => isGuest(b) - isGuest(a))) {
    if (joinedOf(file) !== joined) continue;
    const hoist = (_, __, names, specifier) => {
      const target = joinedOf(locate(file, specifier));
      if (target !== joined) imports.set(target, [...(imports.get(target) ?? []), ...names.split(',')]);
      return '';
    };
    body += `\n// ${file.replace('dist/', 'lib/').replace(/js$/, 'ts')}\n${source.replace(IMPORT, hoist)}`;
    const exported = Array.from(source.matchAll(EXPORT), ([, name]) => name);
    fs.writeFileSync(file, `export { ${exported.join(', ')} } from '${specify(file, joined)}';\n`);
  }
  const header = Array.from(imports, ([target, names]) => {
    const unique = new Set(names.map((name) => name.trim()).filter(Boolean));
    return `import { ${[...unique].join(', ')} } from '${specify(joined, target)}';\n`;
  });
  fs.writeFileSync(joined, header.join('') + body);
}

for (const entry of ENTRIES) {
  const redirect = (_, verb, names, specifier) =>
    `${verb} {${names}} from '${specify(entry, joinedOf(locate(entry, specifier)))}';\n`;
  fs.writeFileSync(entry, fs.readFileSync(entry, 'utf8').replace(IMPORT, redirect));
  // Two modules of one file that declare the same top-level name fail the build here.
  await import(new URL(`../${entry}`, import.meta.url));
}
