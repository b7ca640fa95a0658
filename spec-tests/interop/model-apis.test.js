// The converters' types, judged by those in the SDKs of Anthropic and OpenAI. The programs are compiled, never run.
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { inInterop, inRoot, scratch, tsc } from './support/places.js';

const cwd = scratch();
mkdirSync(join(cwd, 'node_modules'));
symlinkSync(inRoot(), join(cwd, 'node_modules/baremcp'));
for (const sdk of ['@anthropic-ai', 'openai'])
  symlinkSync(inInterop(`node_modules/${sdk}`), join(cwd, 'node_modules', sdk));

const IMPORTS = `import type Anthropic from '@anthropic-ai/sdk';
import type OpenAI from 'openai';
import type { AgentMessage, Host, ModelRequest } from 'baremcp/host';
import { fromAnthropic, fromOpenAI, runAgent, toAnthropic, toOpenAI } from 'baremcp/host';`;

function compile(source) {
  writeFileSync(join(cwd, 'user.mts'), IMPORTS + source);
  return tsc(['--noEmit', '--skipLibCheck', 'user.mts'], { cwd });
}

test("the converters' output and input fit the vendors' types", async () => {
  const source = `
    (host: Host, sdk: Anthropic, messages: AgentMessage<Anthropic.ContentBlock>[]) => runAgent(host, {
      messages,
      model: async (request) => fromAnthropic(
        await sdk.messages.create({ model: 'm', max_tokens: 1, ...toAnthropic(request) }, { signal: request.signal }),
      ),
    });
    (host: Host, sdk: OpenAI, messages: AgentMessage<OpenAI.ChatCompletionMessage>[]) => runAgent(host, {
      messages,
      model: async (request) => fromOpenAI(
        await sdk.chat.completions.create({ model: 'm', ...toOpenAI(request) }, { signal: request.signal }),
      ),
    });`;
  assert.equal(await compile(source), '');
});

test("each converter fails against the other vendor's types", async () => {
  const source = `
    (request: ModelRequest): Anthropic.MessageParam[] => toOpenAI(request).messages;
    (request: ModelRequest): Anthropic.Tool[] | undefined => toOpenAI(request).tools;
    (request: ModelRequest): OpenAI.ChatCompletionMessageParam[] => toAnthropic(request).messages;
    (request: ModelRequest): OpenAI.ChatCompletionTool[] | undefined => toAnthropic(request).tools;
    (response: Anthropic.Message) => fromOpenAI(response);
    (response: OpenAI.ChatCompletion) => fromAnthropic(response);`;
  const output = await compile(source).catch((error) => error.message);
  const lines = Array.from(output.matchAll(/user\.mts\((\d+),\d+\): error/g), ([, line]) => Number(line));
  assert.deepEqual(lines, [5, 6, 7, 8, 9, 10]);
});

test('the converters earn their types with no cast', () => {
  for (const name of ['anthropic', 'openai', 'parts']) {
    const source = readFileSync(inRoot(`lib/host/${name}.ts`), 'utf8');
    assert.doesNotMatch(source, /@ts-/, name);
    assert.doesNotMatch(source.replace(/\/\*[^]*?\*\/|\/\/.*/g, ''), /\bas (?!const\b)|\bany\b/, name);
  }
});
