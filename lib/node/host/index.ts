// baremcp/node/host: what a host keeps in files.
export { type ConfigOptions, readConfig } from './config.ts';
export { pinFile } from './pin-file.ts';
