// Resources and prompts: text, bytes and a template of each, with suggestions for one argument.
import { type Feature, prompt, resource } from 'baremcp/server';
import { image } from './media.ts';

/** The resources for the scenarios on listing, reading and subscribing. */
export const resources: Feature[] = [
  resource(
    'test://static-text',
    { name: 'static-text', description: 'A line of text.', mimeType: 'text/plain' },
    () => 'This is the content of the static text resource.',
  ),
  resource(
    'test://static-binary',
    { name: 'static-binary', description: 'A picture.', mimeType: image.mimeType },
    () => ({
      blob: image.data,
    }),
  ),
  resource(
    'test://watched-resource',
    { name: 'watched-resource', description: 'Something to subscribe to.', mimeType: 'text/plain' },
    () => 'Nothing has changed.',
  ),
  resource(
    'test://template/{id}/data',
    { name: 'template', description: 'A record for any id.', mimeType: 'application/json' },
    ({ id }) => JSON.stringify({ id, templateTest: true, data: `Data for ID: ${id}` }),
  ),
];

/** The prompts for the scenarios on listing, getting and completing. */
export const prompts: Feature[] = [
  prompt('test_simple_prompt', { description: 'A line of text.' }, () => 'This is a simple prompt for testing.'),
  prompt(
    'test_prompt_with_arguments',
    {
      description: 'A line with two blanks.',
      arguments: [
        { name: 'arg1', required: true },
        { name: 'arg2', required: true },
      ],
      complete: { arg1: ['paris', 'park', 'party'] },
    },
    ({ arg1, arg2 }) => `Prompt with arguments: arg1='${arg1}', arg2='${arg2}'`,
  ),
  prompt(
    'test_prompt_with_embedded_resource',
    { description: 'A resource, and what to do with it.', arguments: [{ name: 'resourceUri', required: true }] },
    ({ resourceUri: uri }) => [
      {
        role: 'user',
        content: {
          type: 'resource',
          resource: { uri, mimeType: 'text/plain', text: 'Embedded resource content for testing.' },
        },
      },
      'Please process the embedded resource above.',
    ],
  ),
  prompt('test_prompt_with_image', { description: 'A picture, and what to do with it.' }, () => [
    { role: 'user', content: image },
    'Please analyze the image above.',
  ]),
];
