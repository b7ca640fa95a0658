// The server of check-target.js as a process on stdio. Its argument is a row of faults.js; with none, it is sound.
import { memoryTarget } from './check-target.js';
import { FAULTS } from './faults.js';

const { fault } = FAULTS[process.argv[2]] ?? {};
const wire = memoryTarget(fault).dial(({ from, message, raw, end }) => {
  if (from !== 'server') return;
  if (end) process.stdout.write('', () => process.exit(Number(end.split(' ').at(-1))));
  else process.stdout.write(`${raw ?? JSON.stringify(message)}\n`);
});

// Split here, since readline would hide a CR from the fault.
let rest = '';
for await (const text of process.stdin.setEncoding('utf8')) {
  const lines = (rest + text).split('\n');
  rest = lines.pop();
  for (const line of lines) wire.send(line);
}
if (fault?.lingers) setTimeout(() => {}, 30_000);
await wire.close();
