// baremcp/tasks: long calls that a client polls, by the extension io.modelcontextprotocol/tasks, for both halves.
export { followTasks, resumeTask, startTask, type TaskHandle } from './client.ts';
export { asTask, type TaskOptions, tasks } from './server.ts';
export type { TaskStore } from './store.ts';
