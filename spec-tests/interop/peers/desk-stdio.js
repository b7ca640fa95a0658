// Our desk server over stdio.
import { serveStdio } from '../../../dist/node/index.js';
import { desk } from './desk.js';

serveStdio(desk());
