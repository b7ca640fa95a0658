// baremcp/host: many servers behind one tool list, with approval, pins and an agent loop.
export { type Host, type ServerStatus, startHost } from './host.ts';
export type { ServerState } from './member.ts';
export type { ApprovalRequest, HostAsking, HostOptions, ServerEntry } from './options.ts';
export type { PinStore } from './pins.ts';
export type { HostTool, WithheldTool } from './tools.ts';
