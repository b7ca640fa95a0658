// The rows of a sequence diagram: what kind of thing each event is, and which request each response belongs to.
// A batch is a row of its own followed by one for each member. Nothing here touches the page.
import type { Finding } from '../check/findings.ts';
import type { RuleInfo } from '../check/rule.ts';
import type { HttpEventDetails, Side, TranscriptEvent } from '../check/transcript.ts';
import { dig, member } from '../check/values.ts';
import { isObject } from '../jsonrpc/messages.ts';
import { parseJsonOrText } from '../protocol/json.ts';

/** A `question` is what a server asks of a client, by a request or by a result. `text` is no JSON-RPC message. */
export type RowKind =
  | 'connection'
  | 'request'
  | 'result'
  | 'error'
  | 'notification'
  | 'question'
  | 'cancellation'
  | 'batch'
  | 'text'
  | 'http'
  | 'aside';

/** A finding with the rule that it breaks. */
export interface RuleFinding {
  rule: RuleInfo;
  finding: Finding;
  /** The other rows that the finding quotes. */
  evidence?: Row[];
}

/** One line of the diagram. */
export interface Row {
  kind: RowKind;
  /** The title of its connection. */
  connection: string;
  /** The row that opens a connection has none. */
  event?: TranscriptEvent;
  /** The message, or the member of a batch. */
  value?: unknown;
  /** Its own method, or that of the request that it answers. */
  method?: string;
  inBatch?: boolean;
  /** What is known so far of its HTTP request and response. */
  exchange?: { isStream?: boolean; session?: string };
  /** The request that it answers, cancels or reports progress of. */
  request?: Row;
  /** What ended this request: a response or a cancellation. */
  outcome?: Row;
  /** Who owes an answer before this row, and who after it. */
  owing: [before: Side[], after: Side[]];
  /** What to say of it in place of the general sentence. */
  explanation?: string;
  /** Its line as it was written, to be shown where framing is the subject. */
  wire?: string;
  breaches: RuleFinding[];
}

/** Makes the rows of one connection, an event at a time. */
export class RowBuilder {
  readonly #connection: string;
  /** By sender, the requests that are open. Over HTTP, several callers may use one id at once. */
  readonly #open = { client: new Map<string, Row[]>(), server: new Map<string, Row[]>() };
  readonly #exchanges = new Map<number, Row['exchange']>();
  readonly #byProgressToken = new Map<string, Row>();

  constructor(connection: string) {
    this.#connection = connection;
  }

  /** The rows of the next event. */
  rowsOf(event: TranscriptEvent): Row[] {
    const value = event.raw === undefined ? event.message : parseJsonOrText(event.raw);
    if (!Array.isArray(value)) return [this.#row(event, value)];
    const batch = this.#row(event, value, 'batch');
    return [batch, ...value.map((one) => Object.assign(this.#row(event, one), { inBatch: true }))];
  }

  #row(event: TranscriptEvent, value: unknown, kind = kindOf(event, value)): Row {
    const row: Row = { kind, connection: this.#connection, event, value, owing: [this.#owing(), []], breaches: [] };
    const { from, http } = event;
    if (http) row.exchange = this.#exchangeOf(http);
    const [method, id] = [member(value, 'method'), member(value, 'id')];
    if (typeof method === 'string') {
      row.method = method;
      if (id !== undefined) this.#begin(from, id, row);
      else if (kind === 'cancellation') this.#end(from, dig(value, 'params', 'requestId'), row);
      else row.request = this.#byProgressToken.get(`${other(from)} ${keyOf(dig(value, 'params', 'progressToken'))}`);
    } else if (kind === 'result' || kind === 'error' || kind === 'question') {
      this.#end(other(from), id, row);
      row.method = row.request?.method;
    }
    if (event.end !== undefined) for (const open of Object.values(this.#open)) open.clear();
    row.owing[1] = this.#owing();
    return row;
  }

  #exchangeOf({ id, headers }: HttpEventDetails): Row['exchange'] {
    const exchange = this.#exchanges.get(id) ?? {};
    this.#exchanges.set(id, exchange);
    exchange.isStream ||= headers?.['content-type']?.startsWith('text/event-stream');
    exchange.session ??= headers?.['mcp-session-id'];
    return exchange;
  }

  #begin(sender: Side, id: unknown, row: Row): void {
    const sameId = this.#open[sender].get(keyOf(id)) ?? [];
    sameId.push(row);
    this.#open[sender].set(keyOf(id), sameId);
    const token = dig(row.value, 'params', '_meta', 'progressToken');
    if (token !== undefined) this.#byProgressToken.set(`${sender} ${keyOf(token)}`, row);
  }

  #end(sender: Side, id: unknown, row: Row): void {
    const sameId = this.#open[sender].get(keyOf(id)) ?? [];
    const sameExchange = sameId.findIndex(({ event }) => event?.http?.id === row.event?.http?.id);
    [row.request] = sameId.splice(Math.max(sameExchange, 0), 1);
    if (row.request) row.request.outcome = row;
    if (sameId.length === 0) this.#open[sender].delete(keyOf(id));
  }

  #owing(): Side[] {
    return (['client', 'server'] as const).filter((side) => this.#open[other(side)].size > 0);
  }
}

/** The side that did not send it. */
export const other = (side: Side): Side => (side === 'client' ? 'server' : 'client');

/** The number 1 and the string "1" are different ids. */
const keyOf = (id: unknown): string => JSON.stringify(id) ?? '';

const QUESTIONS = ['elicitation/create', 'sampling/createMessage', 'roots/list'];

function kindOf({ http }: TranscriptEvent, value: unknown): RowKind {
  if (value === undefined) return http ? 'http' : 'aside';
  if (!isObject(value)) return 'text';
  const { method, id } = value;
  if (typeof method === 'string') {
    if (id === undefined) return method === 'notifications/cancelled' ? 'cancellation' : 'notification';
    return QUESTIONS.includes(method) ? 'question' : 'request';
  }
  if ('error' in value) return 'error';
  if (dig(value, 'result', 'resultType') === 'input_required') return 'question';
  return 'result' in value ? 'result' : 'text';
}
