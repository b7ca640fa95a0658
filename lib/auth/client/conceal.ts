// A server may quote the token that it was sent, in a refusal or in a result. It is taken out as the response
// arrives, so that it reaches no error, trace, recording or model.
import { redact } from '../../http/redact.ts';

/** Anything shorter is no secret, and could be part of an ordinary word. */
const MIN_LENGTH = 12;

/** The same response, with `…` wherever its body had the token and `...` wherever a header had it. */
export function conceal(response: Response, token: string): Response {
  const { status, url, body } = response;
  if (token.length < MIN_LENGTH || response.type === 'opaqueredirect') return response;
  // Some writers of JSON escape the slash.
  const forms = [...new Set([token, token.replaceAll('/', '\\/')])];
  let held = '';
  const filter = new TransformStream<string, string>({
    transform(chunk, output) {
      const text = redact(held + chunk, forms);
      const cut = Math.min(...forms.map((form) => startOfPart(text, form)));
      held = text.slice(cut);
      output.enqueue(text.slice(0, cut));
    },
    flush: (output) => output.enqueue(held),
  });
  const headers = new Headers();
  for (const [name, value] of response.headers) headers.append(name, value.replaceAll(token, '...'));
  const text = body?.pipeThrough(new TextDecoderStream()).pipeThrough(filter);
  const copy = new Response(text?.pipeThrough(new TextEncoderStream()), { status, headers });
  return Object.defineProperty(copy, 'url', { value: url });
}

/** Where the text ends in what the next chunk could make a whole token. An event ends in a newline, so never waits. */
function startOfPart(text: string, token: string): number {
  let at = Math.max(0, text.length - token.length);
  while (!token.startsWith(text.slice(at))) at++;
  return at;
}
