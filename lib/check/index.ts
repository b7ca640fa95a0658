// baremcp/check: judging a server or a recording by the rules of the spec, and replaying a recording.
export type { Finding } from './judge.ts';
export { formatJunit } from './junit.ts';
export { type CheckOptions, checkServer } from './live/check.ts';
export { checkTranscript, type Report, type RuleReport } from './report.ts';
export type { Target, Wire, WireEvent } from './wire.ts';
export { type Difference, ReplayError } from './replay/difference.ts';
export { type MockServer, mockServer } from './replay/mock.ts';
export { assertReplay, type RegressionOptions } from './replay/regression.ts';
