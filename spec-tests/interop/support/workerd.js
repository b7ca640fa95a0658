// Cloudflare's runtime for workers, on loopback and with no way out to a network.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import workerd from 'workerd';
import { bundle } from './bundle.js';
import { listening } from './listening.js';
import { scratch } from './places.js';

/** Serves the worker in `file` until `t` ends. Its Durable Object class `durable` is bound under the same name. */
export async function serveWorker(t, file, durable) {
  const folder = scratch();
  const { code } = await bundle(`export { default, ${durable} } from ${JSON.stringify(file)}`, { minify: false });
  writeFileSync(join(folder, 'worker.js'), code);
  writeFileSync(
    join(folder, 'config.capnp'),
    `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (
      services = [(name = "internet", network = (allow = [])), (name = "main", worker = (
        modules = [(name = "worker.js", esModule = embed "worker.js")],
        compatibilityDate = "2026-12-01",
        durableObjectNamespaces = [(className = "${durable}", uniqueKey = "test")],
        durableObjectStorage = (inMemory = void),
        bindings = [(name = "${durable}", durableObjectNamespace = "${durable}")],
      ))],
      sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")],
    );`,
  );
  const args = ['serve', join(folder, 'config.capnp'), '--control-fd=1'];
  const { line, stderr } = await listening(t, workerd.default, args);
  return { origin: `http://127.0.0.1:${JSON.parse(line).port}`, stderr };
}
