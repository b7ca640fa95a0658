// One task while its handler runs. Only this process writes the task's record. Answers and cancellation reach it
// under keys of their own, so they may be left by any replica.
import { ClosedError, toErrorObject } from '../jsonrpc/errors.ts';
import type { JsonObject } from '../jsonrpc/messages.ts';
import type { Question } from '../protocol/questions.ts';
import { Exchange } from '../server/call.ts';
import type { TaskStore } from './store.ts';
import { isOver, type Task } from './task.ts';

/** What is stored under a task's id. */
export interface TaskRecord {
  /** The id of the principal that began it. */
  owner?: string;
  task: Task;
}

export const cancelKey = (id: string): string => `${id}:cancel`;
export const answerKey = (id: string, key: string): string => `${id}:answer:${key}`;

export const remainingMs = ({ createdAt, ttlMs }: Task): number => Date.parse(createdAt) + (ttlMs ?? 0) - Date.now();

export class Run {
  task: Task;
  /** The call as the handler sees it. It outlives the request, and has no way back to the client but the record. */
  readonly call: Exchange;
  /** Resolves when the task is over and its last state is stored. */
  readonly over: Promise<void>;
  readonly #store: TaskStore;
  /** Every key that a question has had, since none may be used twice. */
  readonly #keys = new Set<string>();
  readonly #waiting = new Map<string, { resolve: (answer: unknown) => void; reject: (error: Error) => void }>();
  #saved: Promise<unknown> = Promise.resolve();
  #unsaved = false;
  #finish!: () => void;

  constructor(request: Exchange, store: TaskStore, ttlMs: number, pollIntervalMs: number) {
    const { id, method, params, peer, connection, principal } = request;
    const now = new Date().toISOString();
    this.task = {
      taskId: crypto.randomUUID(),
      status: 'working',
      createdAt: now,
      lastUpdatedAt: now,
      ttlMs,
      pollIntervalMs,
    };
    this.#store = store;
    this.over = new Promise((resolve) => (this.#finish = resolve));
    const reply = { send() {}, end() {}, principal };
    const progress = (done: number, total?: number, message?: string) =>
      this.#update({ statusMessage: message ?? (total === undefined ? `${done}` : `${done} of ${total}`) });
    this.call = Object.defineProperties(
      new Exchange({ kind: 'request', id, method, params }, peer, reply, connection),
      {
        progress: { value: progress },
        ask: { value: (questions: Map<string, Question>) => this.#ask(questions) },
      },
    );
  }

  async save(): Promise<void> {
    const record: TaskRecord = { owner: this.call.principal?.id, task: this.task };
    await this.#store.set(this.task.taskId, JSON.stringify(record), Math.max(1, remainingMs(this.task)));
  }

  start(work: () => Promise<object>): void {
    work().then(
      (result) => this.#end({ status: 'completed', result: { resultType: 'complete', ...result } }),
      (error: unknown) => this.#end(failure(error)),
    );
  }

  /** Looks for what the client has left, and resolves when the record shows it. */
  async look(): Promise<void> {
    const id = this.task.taskId;
    if (remainingMs(this.task) <= 0 || (await this.#store.get(cancelKey(id)))) this.#end({ status: 'cancelled' });
    for (const [key, { resolve }] of this.#waiting) {
      const answer = await this.#store.get(answerKey(id, key));
      if (!answer || !this.#waiting.delete(key)) continue;
      const open = Object.entries(this.task.inputRequests ?? {}).filter(([other]) => other !== key);
      this.#update(
        open.length > 0 ? { inputRequests: Object.fromEntries(open) } : { status: 'working', inputRequests: undefined },
      );
      resolve(JSON.parse(answer));
    }
    await this.#saved;
  }

  async #ask(questions: Map<string, Question>): Promise<JsonObject> {
    if (isOver(this.task)) throw new ClosedError('The task is over');
    const inputRequests = new Map(Object.entries(this.task.inputRequests ?? {}));
    const answers = Array.from(questions, async ([own, question]) => {
      let key = own;
      while (this.#keys.has(key)) key += '+';
      this.#keys.add(key);
      inputRequests.set(key, question);
      return [own, await new Promise((resolve, reject) => this.#waiting.set(key, { resolve, reject }))];
    });
    this.#update({ status: 'input_required', inputRequests: Object.fromEntries(inputRequests) });
    return Object.fromEntries(await Promise.all(answers));
  }

  #end(change: Partial<Task>): void {
    if (isOver(this.task)) return;
    this.#update({ statusMessage: undefined, inputRequests: undefined, ...change });
    if (change.status !== 'completed') this.call.cancel();
    for (const { reject } of this.#waiting.values()) reject(new ClosedError('The task is over'));
    this.#waiting.clear();
    void this.#saved.then(this.#finish);
  }

  /** Saves go one after another, and changes that come during one are saved together. */
  #update(change: Partial<Task>): void {
    if (isOver(this.task)) return;
    this.task = { ...this.task, ...change, lastUpdatedAt: new Date().toISOString() };
    if (this.#unsaved) return;
    this.#unsaved = true;
    this.#saved = this.#saved.then(async () => {
      this.#unsaved = false;
      try {
        await this.save();
      } catch (error) {
        // A result that cannot be kept must not leave its client polling for ever.
        this.call.server.report(error);
        this.#end(failure(error));
        this.task = { ...this.task, result: undefined, ...failure(error) };
        await this.save().catch(() => {});
      }
    });
  }
}

function failure(thrown: unknown): Partial<Task> {
  const error = toErrorObject(thrown);
  return { status: 'failed', statusMessage: error.message.slice(0, 200), error };
}
