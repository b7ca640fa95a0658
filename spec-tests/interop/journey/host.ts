// A host that approves no late booking, and prints what happened as JSON.
import { startHost } from 'baremcp/host';
import { pinFile, readConfig } from 'baremcp/node/host';

const asked: string[] = [];
const host = await startHost(await readConfig('mcp.json'), {
  name: 'guest',
  version: '1.0.0',
  pins: pinFile('pins.json'),
  approve: ({ allowed, tool, arguments: { hour } }) => allowed || (tool.name === 'book' && hour !== 22),
  elicit({ message }, { server }) {
    asked.push(`${server}: ${message}`);
    return { action: 'accept', content: { count: 4 } };
  },
});
const results = [
  await host.callTool('tables__menu'),
  await host.callTool('tables__book'),
  await host.callTool('tables__book', { hour: 22 }),
];
const said = results.map(({ content: [block] }) => block?.type === 'text' && block.text);
const withheld = host.withheld.map(({ name, reason }) => `${name}: ${reason}`);
console.log(JSON.stringify({ withheld, asked, said }));
await host.close();
