// The same tool in Zod, ArkType and Valibot. It is type-checked and then served, so each line counts twice.
import { toStandardJsonSchema } from '@valibot/to-json-schema';
import { type } from 'arktype';
import * as v from 'valibot';
import * as z from 'zod';
import { createServer, tool } from '../../../dist/server/index.js';

/** Compiles only when given `true` for two types that are the same, so `any` does not pass. */
const same = <A, B>(proof: (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false) => proof;

const zod = {
  input: z.object({ word: z.string().transform((word) => word.length), times: z.number().max(10).default(2) }),
  output: z.object({ total: z.number().min(1) }),
};
const arktype = {
  input: type({ word: type('string').pipe((word) => word.length), times: 'number <= 10 = 2' }),
  output: type({ total: 'number >= 1' }),
};
const valibot = {
  input: toStandardJsonSchema(
    v.object({
      word: v.pipe(
        v.string(),
        v.transform((word) => word.length),
      ),
      times: v.optional(v.pipe(v.number(), v.maxValue(10)), 2),
    }),
  ),
  output: toStandardJsonSchema(v.object({ total: v.pipe(v.number(), v.minValue(1)) })),
};

export const server = createServer({ name: 'schemas', version: '1.0.0' }, [
  tool('zod', zod, ({ word, times }) => {
    same<[typeof word, typeof times], [number, number]>(true);
    return { structuredContent: { total: word * times } };
  }),
  tool('arktype', arktype, ({ word, times }) => {
    same<[typeof word, typeof times], [number, number]>(true);
    return { structuredContent: { total: word * times } };
  }),
  tool('valibot', valibot, ({ word, times }) => {
    same<[typeof word, typeof times], [number, number]>(true);
    return { structuredContent: { total: word * times } };
  }),
]);

const wrong = () => ({ structuredContent: { total: 'many' } });
// @ts-expect-error: total must be a number
tool('zod', zod, wrong);
// @ts-expect-error: total must be a number
tool('arktype', arktype, wrong);
// @ts-expect-error: total must be a number
tool('valibot', valibot, wrong);
