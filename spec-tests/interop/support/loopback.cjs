// Preloaded into the official suite, whose servers would otherwise listen on every interface, and into the programs
// that it examines, which some scenarios point at outside names. With it, all of them stay on loopback.
const { Server, Socket } = require('node:net');

const listen = Reflect.get(Server.prototype, 'listen');
Server.prototype.listen = function (...args) {
  const [port, host] = args;
  if (!/^\d+$/.test(String(port)) || typeof host === 'string') return listen.apply(this, args);
  const onListening = args.find((arg) => typeof arg === 'function');
  if (onListening) this.once('listening', onListening);
  // Given a host, listen() binds only later, and the suite reads address() at once.
  this._listen2('127.0.0.1', Number(port), 4);
  return this;
};

const connect = Reflect.get(Socket.prototype, 'connect');
Socket.prototype.connect = function (...args) {
  const [first, second] = Array.isArray(args[0]) ? args[0] : args;
  const host = typeof first === 'object' ? first.host : second;
  if (typeof host !== 'string' || ['', 'localhost', '127.0.0.1'].includes(host)) return connect.apply(this, args);
  process.nextTick(() => this.destroy(new Error(`Only loopback may be reached, not ${host}`)));
  return this;
};
