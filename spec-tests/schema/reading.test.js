// A schema is read once, into a form of its own, for a tool as for `compileSchema`. Both must judge alike.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { compileSchema } from 'baremcp/schema';
import { answerSchema } from '../../dist/protocol/questions.js';
import { checkerFor } from '../../dist/schema/checker.js';
import { readSchema } from '../../dist/schema/read.js';

const DRAFT_7 = 'http://json-schema.org/draft-07/schema#';
const around = (field) => ({ type: 'object', properties: { field } });

test('the schema of each answer is written just as reading it would leave it', () => {
  const asJson = (schema) => JSON.stringify(schema, (_, value) => (value instanceof RegExp ? value.source : value));
  for (const method of ['elicitation/create', 'sampling/createMessage', 'roots/list']) {
    const written = asJson(answerSchema(method));
    assert.equal(asJson(readSchema(JSON.parse(written))), written);
  }
});

const CASES = [
  ['keywords out of order', { maximum: 1, type: 'string' }, 2, ['must be a string, got 2', 'must be at most 1, got 2']],
  ['an undefined keyword', { type: 'number', minimum: undefined }, 2, []],
  ['an inherited keyword', Object.create({ type: 'string' }), 2, []],
  ['a keyword of another dialect', { $schema: DRAFT_7, prefixItems: [false] }, [1], []],
  ['an annotation named as a member of a node', { needsSeen: 1, $id: '#a', type: 'null' }, 2, ['must be null, got 2']],
  ['a pattern', { pattern: '^a' }, 'b', ['must be like /^a/, got "b"']],
  ['a reference', { $ref: '#' }, 2, ['must be an object, got 2']],
  ['a choice of objects', { enum: [{ a: 1 }] }, { a: 1 }, []],
];

for (const [name, field, value, problems] of CASES) {
  test(`a schema with ${name} gives the same issues in a tool as when compiled`, () => {
    const issues = problems.map((problem) => `field: ${problem}`);
    assert.deepEqual(checkerFor(around(field), 'input', 'Tool').check({ field: value }).issues, issues);
    assert.deepEqual(compileSchema(around(field))({ field: value }), issues);
  });
}

test('a compiled schema takes no notice of a later change to its source', () => {
  const schema = around({ maximum: 1, enum: [1] });
  const validate = compileSchema(schema);
  schema.properties.field.maximum = 5;
  schema.properties.field.enum.push(2);
  schema.properties.other = false;
  assert.equal(validate({ field: 2, other: 1 }).length, 2);
});
