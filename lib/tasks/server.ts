// The tasks extension, on the server's side. To a client that declares it, a tool may answer at once with a task
// (CreateTaskResult) and go on working. The client polls `tasks/get` for its state and, in the end, its result. It
// answers the task's questions with `tasks/update`, and stops it with `tasks/cancel`. If it names the task in a
// `subscriptions/listen`, it is sent each change as `notifications/tasks`.
// https://modelcontextprotocol.io/extensions/tasks/overview
import { INTERNAL_ERROR, INVALID_PARAMS, METHOD_NOT_FOUND, messageOf, RpcError } from '../jsonrpc/errors.ts';
import { isObject } from '../jsonrpc/messages.ts';
import { LONGEST_TIMER_MS } from '../jsonrpc/platform.ts';
import { MISSING_CAPABILITY } from '../protocol/revisions.ts';
import type { ServerCall, Handler } from '../server/call.ts';
import { initialize } from '../server/lifecycle.ts';
import { expectArgument } from '../server/mistakes.ts';
import { expectParam } from '../server/params.ts';
import type { Feature, CapabilityHandlers } from '../server/server.ts';
import type { FilterHandler } from '../server/subscriptions.ts';
import { preparedForCall, type ToolFeature } from '../server/prepared-tool.ts';
import { toErrorResult, toCallToolResult } from '../server/tool.ts';
import { answerTo, CANCEL, type TaskInput, RunningTask, remainingMs, type TaskRecord } from './run.ts';
import { memoryStore, type TaskStore, withinTime } from './store.ts';
import { isOver, TASKS, type Task } from './task.ts';

/** How a server keeps its tasks. */
export interface TaskOptions {
  /** Default: memory, up to `maxStoredBytes`. */
  store?: TaskStore;
  /** From a task's creation until it is stopped and forgotten. Default: 3,600,000. */
  ttlMs?: number;
  /** How often clients should ask, and how often a running task looks in the store. Default: 1,000. */
  pollIntervalMs?: number;
  /** The tasks that may run at once in this process. Default: 1,000. */
  maxRunning?: number;
  /** What the requests of the running tasks may hold together, in characters of JSON. Default: 64 MiB. */
  maxRunningBytes?: number;
  /** How long one `get` or `set` of the store may take. Default: 30,000, or `ttlMs` if that is less. */
  storeTimeoutMs?: number;
  /** What the default store may hold, in characters of JSON. Default: 64 MiB. */
  maxStoredBytes?: number;
}

interface TasksFeature extends Feature {
  begin(call: ServerCall, work: (call: ServerCall) => Promise<object>): Promise<object>;
}

/** Declares the tasks extension. Add it to a server's features, and wrap long handlers in `asTask`. */
export function tasks(options: TaskOptions = {}): Feature {
  const { ttlMs = 3_600_000, pollIntervalMs = 1000, maxRunning = 1000, maxStoredBytes = 67_108_864 } = options;
  const {
    store = memoryStore(maxStoredBytes),
    storeTimeoutMs = Math.min(30_000, ttlMs),
    maxRunningBytes = 67_108_864,
  } = options;
  for (const [name, ms] of Object.entries({ ttlMs, pollIntervalMs, storeTimeoutMs })) {
    if (!Number.isSafeInteger(ms) || ms < 1) throw new RangeError(`${name} must be a whole number above 0, not ${ms}`);
  }
  const settings = { store, ttlMs, pollIntervalMs: Math.min(pollIntervalMs, LONGEST_TIMER_MS), storeTimeoutMs };
  const read = (key: string) => withinTime(storeTimeoutMs, () => store.get(key));
  const running = new Map<string, RunningTask>();
  let runningBytes = 0;

  async function begin(call: ServerCall, work: (call: ServerCall) => Promise<object>): Promise<object> {
    if (running.size >= maxRunning) throw new RpcError(INTERNAL_ERROR, `More tasks than maxRunning (${maxRunning})`);
    // A task keeps its request for as long as it runs.
    const bytes = JSON.stringify(call.params).length;
    if (runningBytes + bytes > maxRunningBytes) {
      throw new RpcError(INTERNAL_ERROR, `The running tasks would hold more than maxRunningBytes (${maxRunningBytes})`);
    }
    const run = new RunningTask(call, settings);
    const { task } = run;
    const release = () => {
      if (running.delete(task.taskId)) runningBytes -= bytes;
    };
    running.set(task.taskId, run);
    runningBytes += bytes;
    // A client that has left will never learn the id.
    let hasStarted = false;
    call.onCancel(() => hasStarted || release());
    await run.save().catch((error: unknown) => {
      release();
      call.server.report(error);
      throw new RpcError(INTERNAL_ERROR, `The task could not be stored: ${messageOf(error)}`);
    });
    hasStarted = !call.cancelled;
    if (hasStarted) run.start(work, release);
    return { resultType: 'task', ...task };
  }

  /** Another user's task is refused just as one that does not exist. */
  async function find(call: ServerCall): Promise<Task> {
    const { method, params, peer, principal } = call;
    if (peer.revision.handshake) throw new RpcError(METHOD_NOT_FOUND, `Method not found: ${method}`);
    expectTasks(call);
    expectParam(typeof params.taskId === 'string', 'taskId', 'a string');
    const text = /^[\da-f-]{36}$/.test(params.taskId) && (await read(params.taskId));
    const record: TaskRecord | undefined = text ? JSON.parse(text) : undefined;
    if (record && record.owner === principal?.id && remainingMs(record.task) > 0) return record.task;
    throw new RpcError(INVALID_PARAMS, `No such task; it may have outlived ttlMs (${ttlMs})`);
  }

  /** A task that runs here is told directly, so that a full store cannot keep it from being cancelled. */
  async function deliver(task: Task, inputs: TaskInput[]): Promise<object> {
    const run = running.get(task.taskId);
    await run?.receive(inputs);
    for (const [name, value] of run || isOver(task) ? [] : inputs) {
      const key = `${task.taskId}:${name}`;
      if (await read(key)) continue;
      await withinTime(storeTimeoutMs, () => store.set(key, JSON.stringify(value), Math.max(1, remainingMs(task))));
    }
    return {};
  }

  async function update(call: ServerCall): Promise<object> {
    const task = await find(call);
    const { inputResponses } = call.params;
    expectParam(isObject(inputResponses), 'inputResponses', 'an object');
    const awaited = Object.entries(inputResponses).filter(([key]) => Object.hasOwn(task.inputRequests ?? {}, key));
    const inputs = awaited.map(([key, answer]): TaskInput => [answerTo(key), answer]);
    return deliver(task, inputs);
  }

  const cancel = async (call: ServerCall) => deliver(await find(call), [[CANCEL, true]]);

  /** Grants the caller's own tasks that run in this process. For any other, the client is left to poll. */
  const listen: FilterHandler = ({ taskIds }, subscription, call) => {
    if (taskIds === undefined) return undefined;
    expectTasks(call);
    const isList = Array.isArray(taskIds) && taskIds.every((id) => typeof id === 'string');
    expectParam(isList, 'notifications.taskIds', 'an array of strings');
    const own = new Set(
      taskIds.flatMap((id) => running.get(id) ?? []).filter(({ owner }) => owner === call.principal?.id),
    );
    const notify = (task: Task) => subscription.notify('notifications/tasks', { ...task });
    // The acknowledgement goes out when this returns, and must come first.
    call.server.guard(async () => {
      await Promise.resolve();
      for (const run of call.finished ? [] : own) call.onCancel(run.onStored(notify));
    });
    return { taskIds: Array.from(own, ({ task }) => task.taskId) };
  };

  const handlers: CapabilityHandlers = {
    capabilities: ({ extensions }) => ({ extensions: { ...extensions, [TASKS]: {} } }),
    methods: { initialize: initializeWithoutTasks, 'tasks/get': find, 'tasks/update': update, 'tasks/cancel': cancel },
    listen,
  };
  const feature: TasksFeature = { type: 'extension', key: TASKS, capabilityHandlers: [handlers], begin };
  return feature;
}

/**
 * Wraps a tool's handler so that it runs as a task. For a client without the extension it runs as any call does,
 * unless it is `required`. Wrap an `interactive` handler to ask while it runs; `call.progress` sets its status message.
 */
export function asTask<Args, Outcome>(
  handler: Handler<Args, Outcome>,
  { required = false } = {},
): Handler<Args, Outcome> {
  expectArgument('asTask()', 'the handler', handler, 'function', 'asTask(handler, options)');
  return (args, given) => {
    const call = given as ServerCall;
    const feature = call.server.features<TasksFeature>('extension').get(TASKS);
    const tool = call.server.features<ToolFeature>('tool').get(call.params.name as string);
    if (!feature || !tool || call.method !== 'tools/call')
      throw new TypeError('asTask is for a tool, on a server with tasks()');
    if (!hasTasks(call) && !required) return handler(args, call);
    expectTasks(call);
    const work = async (background: ServerCall) => {
      const outcome = await (async () => handler(args, background))().catch((error: unknown) =>
        toErrorResult(error, background),
      );
      return toCallToolResult(outcome, preparedForCall(tool, call.server).output, background);
    };
    return feature.begin(call, work) as Promise<Outcome>;
  };
}

const hasTasks = ({ peer }: ServerCall): boolean =>
  !peer.revision.handshake && isObject(peer.capabilities.extensions?.[TASKS]);

/** Only a revision with no handshake has an error code for this. On the others it is an ordinary failure. */
function expectTasks(call: ServerCall): void {
  if (hasTasks(call)) return;
  if (call.peer.revision.handshake)
    throw new Error(`This tool runs only as a task, which MCP ${call.revision} cannot carry`);
  const requiredCapabilities = { extensions: { [TASKS]: {} } };
  throw new RpcError(MISSING_CAPABILITY, `The client did not declare the extension ${TASKS}`, { requiredCapabilities });
}

/** The extension is not defined for the revisions with a handshake, so they are not promised it. */
function initializeWithoutTasks(call: ServerCall): object {
  const result = initialize(call);
  const declared = result.capabilities;
  const others = Object.entries(declared.extensions ?? {}).filter(([name]) => name !== TASKS);
  const extensions = others.length > 0 ? Object.fromEntries(others) : undefined;
  return { ...result, capabilities: { ...declared, extensions } };
}
