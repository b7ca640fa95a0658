// Playing a transcript to our server and to our client, and recording one again. Needs only ECMAScript, so each
// driver returns what it saw and leaves the asserting to its caller.
import { connect, textTransport } from 'baremcp/client';
import { serveText } from 'baremcp/server';
import { describeDifference } from '../../dist/check/replay/difference.js';
import { replay } from '../../dist/check/replay/replay.js';
import { formatLine } from '../../dist/check/transcript.js';
import { fixtureServer } from './fixture-server.js';

/** Plays the client to our server. Resolves to the differences, as text. */
export async function driveServer(transcript) {
  const run = replay(transcript, { as: 'client', send: (text) => server.receive(text) });
  const server = serveText(fixtureServer(transcript.header), (text) => run.receive(text));
  return (await run.done).map(describeDifference);
}

/** Sends the client's lines to our server, and resolves to the text of a transcript with today's answers. */
export async function recordAgain({ header, events }) {
  const lines = [header];
  const ours = events.filter(({ from }) => from === 'client').values();
  const send = (text) => {
    const event = ours.next().value;
    lines.push(event.raw === undefined ? { ...event, message: JSON.parse(text) } : event);
    server.receive(text);
    return settle();
  };
  const run = replay({ events }, { as: 'client', send });
  const server = serveText(fixtureServer(header), (text) => {
    const message = JSON.parse(text);
    // The wording of an error is free, bar that bad params must be named. Why a state is refused may stay unsaid.
    const isFree = message.error && (message.error.code !== -32602 || /requestState/.test(message.error.message));
    lines.push({ from: 'server', message, ignore: isFree ? ['/error/message'] : undefined });
    run.receive(text);
  });
  await run.done;
  // Random names are numbered, so that a recording changes only when the server does.
  const names = lines.flatMap(({ from, message }) =>
    from === 'server' ? (message.result?.requestState ?? message.params?.elicitationId ?? []) : [],
  );
  return names.reduce(
    (text, name, index) => text.replaceAll(JSON.stringify(name), `"opaque-${index + 1}"`),
    lines.map(formatLine).join(''),
  );
}

/**
 * Plays the server to our client, which is worked through its public methods. Resolves to the differences on the
 * wire, and to what the client's user `got` beside what the transcript makes `expected`. Lines marked `foreign` are
 * those that our client would never send; their answers still reach it.
 */
export async function driveClient(transcript) {
  const events = transcript.events.filter(({ foreign }) => !foreign);
  const run = replay({ events }, { as: 'server', send: (text) => transport.receive(text) });
  const transport = textTransport((text) => run.receive(text));
  const [sent, heard] = ['client', 'server'].map((side) =>
    events.filter(({ from }) => from === side).map(({ message }) => message),
  );
  const questions = questionsIn(sent, heard);
  const got = { calls: [], unreadable: [], asked: [], logs: [], changes: [] };
  const expected = {
    calls: [],
    asked: questions
      .filter(({ method }) => /^(elicitation|sampling|roots)\//.test(method))
      .map(({ method, params }) => (method === 'roots/list' ? method : params)),
    logs: heard.filter(({ method }) => method === 'notifications/message').map(({ params }) => params),
    changes: changesIn(events),
    unreadable: heard.filter(({ id, error }) => error && (id ?? null) === null).map(({ error }) => error.code),
  };

  const { params } = sent[0];
  const declared = params.capabilities ?? params._meta['io.modelcontextprotocol/clientCapabilities'];
  const client = await connect(transport, {
    ...(params.clientInfo ?? params._meta['io.modelcontextprotocol/clientInfo']),
    revision: params.protocolVersion,
    capabilities: declared,
    ...callbacksFor(declared, questions, got.asked),
    onLog: (message) => got.logs.push(message),
    // No level is asked for until the transcript does so.
    logLevel: null,
    methods: { 'acme/whoami': () => ({ user: 'tester' }) },
    onError: (error) => got.unreadable.push(error.code ?? error.message),
  });
  const { capabilities, instructions } = heard.find(({ result }) => result).result;
  expected.agreed = { revision: transcript.header.revision, capabilities, instructions };
  got.agreed = { revision: client.revision, capabilities: client.capabilities, instructions: client.instructions };

  const cancels = new Map();
  const connected = sent.findIndex(({ method }) => method === 'notifications/initialized');
  for (const request of sent.slice(Math.max(connected, 0) + 1)) {
    const { id, method, params: { _meta, ...params } = {} } = request;
    // The client answers the server, and follows cursors that it was given, by itself.
    if (!method || heard.some(({ result }) => params.cursor && result?.nextCursor === params.cursor)) continue;
    // It also calls again by itself, with the state that it was given.
    if (sent.some((one) => retryOf(one, sent, heard) === request)) continue;
    await settle();
    if (_meta?.[LOG_LEVEL]) await client.setLogLevel(_meta[LOG_LEVEL]);
    if (method === 'notifications/cancelled') cancels.get(params.requestId)(params.reason);
    else if (method === 'notifications/roots/list_changed') await client.rootsChanged();
    else if (method === 'resources/unsubscribe') await cancels.get(params.uri)();
    else if (method === 'resources/subscribe' || method === 'subscriptions/listen') {
      const subscription = await client.subscribe(interestOf(params), (change) => got.changes.push(change));
      cancels.set(params.uri ?? id, () => subscription.close());
    } else if (method === 'logging/setLevel') await client.setLogLevel(params.level);
    else if (id === undefined) await client.notify(method, request.params);
    else {
      const call = { id, progress: [] };
      const onProgress = _meta?.progressToken === undefined ? undefined : (report) => call.progress.push(report);
      const signal = bareSignal((abort) => cancels.set(id, abort));
      got.calls.push(call);
      expected.calls.push(expectationOf(request, sent, heard));
      const own = Object.entries(_meta ?? {}).filter(
        ([key]) => !/^(io\.modelcontextprotocol\/|progressToken$)/.test(key),
      );
      const meta = own.length > 0 ? Object.fromEntries(own) : undefined;
      const once = () => invoke(client, method, request.params && params, { onProgress, signal, meta });
      // What may be cached is asked for twice, and a second request on the wire would be a difference.
      const outcome = answerTo(id, heard)?.result?.ttlMs > 0 ? once().then(once) : once();
      outcome.then(
        (value) => Object.assign(call, { value }),
        (error) =>
          Object.assign(call, {
            error: error.name === 'RpcError' ? { code: error.code, message: error.message, data: error.data } : error,
          }),
      );
      // Rounds of questions take longer than `settle` waits, and a slow call ends only after a later one.
      for (let turn = 0; turn < 600 && !('value' in call || 'error' in call); turn++) await Promise.resolve();
    }
  }
  const differences = (await run.done).map(describeDifference);
  await client.close();
  return { differences, got, expected };
}

const LOG_LEVEL = 'io.modelcontextprotocol/logLevel';
const CHANGING = ['tools', 'prompts', 'resources'];

const answerTo = (id, heard) => heard.find((one) => one.id === id && !one.method);

/** The request that goes on with this one, if it was sent back for input. */
function retryOf({ id, method }, sent, heard) {
  const state = method && answerTo(id, heard)?.result?.requestState;
  return state && sent.find((one) => one.params?.requestState === state);
}

/** After a handshake every list is heard of anyway, so a subscription to a resource takes them in too. */
const interestOf = ({ uri, notifications }) =>
  uri
    ? { lists: CHANGING, uris: [uri] }
    : {
        lists: CHANGING.filter((list) => notifications[`${list}ListChanged`]),
        uris: notifications.resourceSubscriptions,
      };

/** The changes that were announced while a subscription was open. */
function changesIn(events) {
  let isOpen = false;
  return events.flatMap(({ message }) => {
    const { method = '', params } = message ?? {};
    if (/^(resources\/(un)?subscribe|subscriptions\/listen)$/.test(method)) isOpen = method !== 'resources/unsubscribe';
    if (!isOpen) return [];
    if (method === 'notifications/resources/updated') return { uri: params.uri };
    return CHANGING.filter((list) => method === `notifications/${list}/list_changed`).map((list) => ({ list }));
  });
}

/** The server's questions, as requests or in rounds, each with its recorded answer. */
const questionsIn = (sent, heard) =>
  heard.flatMap(({ id, method, params, result }) => {
    if (method) return { method, params, answer: sent.find((one) => one.id === id && !one.method)?.result };
    return Object.entries(result?.inputRequests ?? {}).map(([key, question]) => ({
      ...question,
      answer: sent.find((one) => one.params?.requestState === result.requestState).params.inputResponses[key],
    }));
  });

/** A callback for each declared capability, which gives the recorded answers in turn. */
function callbacksFor({ elicitation, sampling, roots }, questions, asked) {
  const answers = (method) => {
    const left = questions.filter((one) => one.method === method);
    return (request) => {
      asked.push(request ?? method);
      return left.shift().answer;
    };
  };
  const nextRoots = answers('roots/list');
  return {
    elicit: elicitation && answers('elicitation/create'),
    sample: sampling && answers('sampling/createMessage'),
    roots: roots && (() => nextRoots().roots),
  };
}

const LISTS = {
  'tools/list': ['listTools', 'tools'],
  'resources/list': ['listResources', 'resources'],
  'resources/templates/list': ['listResourceTemplates', 'resourceTemplates'],
  'prompts/list': ['listPrompts', 'prompts'],
};

function invoke(client, method, params, options) {
  if (LISTS[method] && !params?.cursor) return client[LISTS[method][0]](options);
  if (params?.requestState) return client.request(method, params, options);
  if (method === 'completion/complete') {
    const { ref, argument, context } = params;
    const of = ref.uri ? { template: ref.uri } : { prompt: ref.name };
    return client.complete(of, { ...argument, chosen: context?.arguments }, options);
  }
  if (method === 'tools/call') return client.callTool(params.name, params.arguments, options);
  if (method === 'prompts/get') return client.getPrompt(params.name, params.arguments, options);
  if (method === 'resources/read') return client.readResource(params.uri, options);
  if (method === 'ping' || method === 'server/discover') return client.ping(options);
  return client.request(method, params, options);
}

function expectationOf({ id, method, params }, sent, heard) {
  const retry = retryOf({ id, method }, sent, heard);
  if (retry) return { ...expectationOf(retry, sent, heard), id };
  const progress = heard
    .filter(
      (one) => one.method === 'notifications/progress' && one.params.progressToken === params?._meta?.progressToken,
    )
    .map(({ params: { progressToken: _token, ...report } }) => report);
  const cancel = sent.find((one) => one.params?.requestId === id);
  if (cancel) return { id, progress, error: cancel.params.reason };
  const { result, error } = answerTo(id, heard);
  if (error) return { id, progress, error: { data: undefined, ...error } };
  if (method === 'ping' || method === 'server/discover') return { id, progress, value: undefined };
  if (method === 'completion/complete') return { id, progress, value: result.completion };
  const entriesFrom = ({ nextCursor, [LISTS[method][1]]: entries }) =>
    nextCursor
      ? [...entries, ...entriesFrom(answerTo(sent.find((one) => one.params?.cursor === nextCursor).id, heard).result)]
      : entries;
  return { id, progress, value: LISTS[method] ? entriesFrom(result) : result };
}

/** Stands in for an `AbortSignal`, which a bare engine lacks. */
function bareSignal(withAbort) {
  const listeners = new Set();
  const signal = {
    addEventListener: (_, one) => listeners.add(one),
    removeEventListener: (_, one) => listeners.delete(one),
  };
  withAbort((reason) => {
    Object.assign(signal, { aborted: true, reason });
    for (const listener of listeners) listener();
  });
  return signal;
}

/** Lets both halves do all that they can without further input. */
async function settle() {
  for (let turn = 0; turn < 100; turn++) await Promise.resolve();
}
