// The client's half: polling a task to its end, and answering its questions on the way.
import type { Client } from '../client/client.ts';
import type { RequestOptions, TaskSupport } from '../client/options.ts';
import { answerRound } from '../client/questions.ts';
import { toolResult } from '../client/results.ts';
import type { Session } from '../client/session.ts';
import { ClosedError, messageOf, ProtocolError, RpcError, TimeoutError } from '../jsonrpc/errors.ts';
import { isObject, type JsonObject } from '../jsonrpc/messages.ts';
import { LONGEST_TIMER_MS, remoteError } from '../jsonrpc/pending.ts';
import type { ToolResult } from '../protocol/types.ts';
import { TASKS, type Task } from './task.ts';

/** A task to come back to. Any client of the same user can, with its `id`. */
export interface TaskHandle {
  /** Absent if the server answered at once, and made no task. */
  readonly id: string | undefined;
  status(options?: RequestOptions): Promise<Pick<Task, 'status' | 'statusMessage'>>;
  /** Polls until it is over. An abort stops the waiting, and not the task. */
  result(options?: RequestOptions): Promise<ToolResult>;
  cancel(options?: RequestOptions): Promise<void>;
}

/** Pass it to `connect` as `tasks`, and `callTool` awaits a task as it does any call. An abort cancels the task. */
export const followTasks: TaskSupport = {
  extension: TASKS,
  async follow(session, created, options) {
    const task = taskIn(created);
    if (DETACH in options) throw new Detached(task.taskId);
    try {
      return await poll(session, task.taskId, options, task);
    } catch (error) {
      // Nobody else has the id, so a task that we stop following would run on for nothing.
      if (!(error instanceof TaskEnded) && !(error instanceof RpcError) && !session.link.isClosed) {
        session.link.guard(() => session.request('tasks/cancel', { taskId: task.taskId }, {}));
      }
      throw error;
    }
  },
};

/** Calls a tool, and resolves as soon as the server has taken the call on. */
export async function startTask(
  client: Client,
  name: string,
  args?: JsonObject,
  options?: RequestOptions,
): Promise<TaskHandle> {
  expectSupport(client);
  try {
    const result = await client.callTool(name, args, { ...options, [DETACH]: true } as RequestOptions);
    return {
      id: undefined,
      status: async () => ({ status: 'completed' }),
      result: async () => result,
      cancel: async () => {},
    };
  } catch (error) {
    if (error instanceof Detached) return resumeTask(client, error.message);
    throw error;
  }
}

/** The handle of a task that was started earlier, by this client or another. */
export function resumeTask(client: Client, id: string): TaskHandle {
  const session = expectSupport(client);
  return {
    id,
    status: (options = {}) => get(session, id, options),
    result: async (options = {}) => toolResult(await poll(session, id, options), id, undefined),
    async cancel(options = {}) {
      await session.request('tasks/cancel', { taskId: id }, options);
    },
  };
}

const DETACH = Symbol('detach');

/** Carries a task's id out of `callTool`, which would otherwise want a result. */
class Detached extends Error {}

class TaskEnded extends ClosedError {}

/** The polls in a row that may fail on the way. Asking again is always safe. */
const MAX_FAILURES = 3;

async function poll(session: Session, taskId: string, options: RequestOptions, created?: Task): Promise<JsonObject> {
  const { link } = session;
  const { signal, timeoutMs, meta, onProgress } = options;
  const each = { signal, timeoutMs, meta };
  const answered = new Set<string>();
  let [task, failures, progress] = [created, 0, 0];
  // The first look comes at once, since a short task may be over already.
  for (let waitMs = 0; ; waitMs = Math.max(10, Math.min(Number(task?.pollIntervalMs ?? 1000) || 0, LONGEST_TIMER_MS))) {
    let timer: ReturnType<typeof setTimeout> | undefined;
    await link
      .during(signal, () => new Promise((resolve) => (timer = setTimeout(resolve, waitMs))))
      .finally(() => clearTimeout(timer));
    const said = task?.statusMessage;
    try {
      [task, failures] = [await get(session, taskId, each), 0];
    } catch (error) {
      if (error instanceof RpcError || error instanceof ProtocolError || signal?.aborted) throw error;
      if (link.isClosed || ++failures >= MAX_FAILURES)
        throw new ClosedError(`lost sight of task ${taskId}: ${messageOf(error)}`, { cause: error });
      continue;
    }

    const { status, statusMessage: message, result, error, inputRequests = {}, createdAt, ttlMs } = task;
    if (status === 'completed' && isObject(result)) return result;
    if (status === 'failed' && isObject(error)) throw remoteError(error);
    if (status === 'cancelled') throw new TaskEnded(`task ${taskId} was cancelled`);
    if (status !== 'working' && status !== 'input_required')
      throw new ProtocolError(`task ${taskId} is ${status}, with no outcome`);
    // By the server's own clock, which may differ from ours.
    if (ttlMs !== null && Date.parse(task.lastUpdatedAt) - Date.parse(createdAt) > ttlMs) {
      throw new TimeoutError(`task ${taskId} has outlived its ttlMs (${ttlMs})`);
    }
    if (message && message !== said) link.guard(() => onProgress?.({ progress: ++progress, message }));

    const open = Object.entries(inputRequests).filter(([key]) => !answered.has(key));
    if (status !== 'input_required' || open.length === 0) continue;
    const inputResponses = await answerRound(link, Object.fromEntries(open), signal);
    for (const [key] of open) answered.add(key);
    await session.request('tasks/update', { taskId, inputResponses }, each);
  }
}

const get = async (session: Session, taskId: string, options: RequestOptions): Promise<Task> =>
  taskIn(await session.request('tasks/get', { taskId }, options));

function taskIn(result: JsonObject): Task {
  if (typeof result.taskId === 'string' && typeof result.status === 'string') return result as unknown as Task;
  throw new ProtocolError('the server sent a task with no taskId or no status');
}

function expectSupport({ session }: Client): Session {
  if (session.link.options.tasks) return session;
  throw new TypeError('Connect with the option tasks: followTasks');
}
