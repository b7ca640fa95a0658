// What the tour adds to the style sheet that all pages share.
import { REPORT_STYLE } from '../report-style.ts';

/** The list of steps, the panes, the editor, the form and the source. A recording looks as in a report. */
export const TOUR_STYLE = `${REPORT_STYLE}
body { padding-top: 1.5rem; }
header h1 { font-size: 1.4rem; margin: 0 0 .3rem; }
main h2 { font-size: 1.25rem; margin: 0; }
nav { position: relative; display: flex; flex-wrap: wrap; gap: .25rem; margin: .9rem 0 1.25rem; padding-bottom: .9rem; border-bottom: 1px solid var(--rule); }
nav a { padding: .15rem .6rem; border-radius: 6px; font-size: .85rem; color: var(--muted); text-decoration: none; }
nav a:hover { background: var(--wash); }
nav a[aria-current] { background: var(--chosen); color: var(--ink); text-decoration: underline; }
button.primary { background: var(--accent); border-color: var(--accent); color: var(--panel); font-weight: 600; }
button:disabled { opacity: .5; cursor: default; }
.step { display: flex; flex-wrap: wrap; align-items: center; justify-content: space-between; gap: .25rem 1rem; }
.step > :first-child { flex: 1 1 24rem; }
dialog .step > h3:first-child { flex-basis: 0; }
.step .link, .controls a { margin-right: .5rem; }
.controls { display: flex; flex-wrap: wrap; align-items: center; gap: .4rem .6rem; margin: .5rem 0; font-size: .9rem; }
.revisions { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(26rem, 100%), 1fr)); gap: 2rem 1.25rem; }
.pane { min-width: 0; container-type: inline-size; }
.pane .panes { height: 27rem; }
.caption { min-height: 3em; margin: .6rem 0; }
.pane > .notice { margin: .6rem 0; }
.asking { padding: .6rem .9rem; border: 1px solid var(--ask); border-left-width: 4px; border-radius: 8px; background: var(--panel); }
.asking p { flex-basis: 100%; margin: 0; }
.asking .controls { margin: 0; }
.editor { margin-top: 1.25rem; }
.editor textarea { display: block; width: 100%; font: .82rem/1.5 var(--mono); resize: vertical; }
.halves { display: grid; grid-template-columns: minmax(0, 1fr) minmax(0, 1fr); gap: 0 1.25rem; }
.outcome { font-size: .9rem; scroll-margin-bottom: 1rem; }
.outcome > h4:first-child, .outcome .json { margin-top: .25rem; }
.outcome .breach { margin: .25rem 0; }
.recording { margin-top: 1rem; }
.recording h2 { margin-top: 2rem; }
dialog { width: min(62rem, 96vw); max-width: none; padding: 1rem 1.25rem; color: inherit; background: var(--panel); border: 1px solid var(--rule); border-radius: 10px; }
dialog::backdrop { background: #0008; }
dialog pre { max-height: 75vh; margin: .75rem 0 0; overflow: auto; }
@media (max-width: 44rem) {
  body { padding-top: 1rem; }
  header h1 { font-size: 1.15rem; }
  header p { font-size: .87rem; }
  nav { margin: .5rem 0 .75rem; flex-wrap: nowrap; overflow-x: auto; padding: 3px 3px .6rem; }
  nav a { flex: none; }
}
@container (width > 52rem) {
  .caption { position: absolute; width: 1px; overflow: hidden; clip-path: inset(50%); white-space: nowrap; }
}
@container (max-width: 52rem) {
  .pane .meaning { display: none; }
  .pane .panes { height: 37rem; }
  .halves { grid-template-columns: minmax(0, 1fr); }
}
`;
