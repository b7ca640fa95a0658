// Splits lines in linear time and makes one write per input chunk.
import { handle } from './server.js';

let partial = '';
let output = '';
let reading = false;

function reply(json) {
  if (reading) output += `${json}\n`;
  else process.stdout.write(`${json}\n`);
}

process.stdin.setEncoding('utf8').on('data', (chunk) => {
  reading = true;
  let start = 0;
  for (let end; (end = chunk.indexOf('\n', start)) !== -1; start = end + 1) {
    handle(JSON.parse(partial + chunk.slice(start, end)), reply);
    partial = '';
  }
  partial += chunk.slice(start);
  reading = false;
  if (output) process.stdout.write(output);
  output = '';
});
