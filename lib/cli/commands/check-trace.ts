// What `--trace` shows in `check` and `check-client`: each event, and the stderr of the peer.
import type { CheckRedactor } from '../../check/check-redactor.ts';
import type { TranscriptEvent } from '../../check/transcript.ts';
import { StderrLog } from '../stderr-log.ts';
import { ARROWS, err, oneLine } from '../terminal.ts';

/** Shows an event on one line, after the name of its scenario if it has one. */
export function traceEvent({ from, line, message, raw, ...rest }: TranscriptEvent, scenario?: string): void {
  const parts = [raw ?? message, Object.keys(rest).length > 0 ? rest : undefined];
  const place = scenario === undefined ? line : `${scenario} ${line}`;
  err.line(err.paint('dim', `${place} ${ARROWS[from]} ${parts.map(oneLine).join(' ').trim()}`));
}

/** Passes a peer's stderr on, without secrets. */
export function stderrTrace(redactor: CheckRedactor): Pick<StderrLog, 'write' | 'flush'> {
  const [log, chunks] = [new StderrLog(true), redactor.chunks()];
  return {
    write: (text) => log.write(chunks.write(text)),
    flush() {
      log.write(chunks.end());
      log.flush();
    },
  };
}
