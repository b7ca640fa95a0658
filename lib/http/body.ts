// Reading the body of a Fetch request or response, no further than a limit.

type Body = ReadableStream<Uint8Array> | null;

/** The chunks of a body. Leaving the loop early lets go of the connection. */
export async function* chunksOf(body: Body): AsyncGenerator<Uint8Array> {
  const reader = body?.getReader();
  try {
    for (let next = await reader?.read(); next?.value; next = await reader?.read()) yield next.value;
  } finally {
    reader?.cancel().catch(() => {});
  }
}

/** The whole body as text, or nothing if it has more than `maxBytes`. */
export async function textOf(body: Body, maxBytes: number): Promise<string | undefined> {
  const decoder = new TextDecoder();
  let text = '';
  let bytes = 0;
  for await (const chunk of chunksOf(body)) {
    if ((bytes += chunk.length) > maxBytes) return undefined;
    text += decoder.decode(chunk, { stream: true });
  }
  return text + decoder.decode();
}
