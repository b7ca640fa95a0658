// The style sheet that all pages share. Colours follow the system's light or dark scheme, and only repeat what a word
// or a style of line already says.

/** Type, colours, controls, and the conversation with its diagram. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --paper: #fbfaf8; --panel: #fff; --ink: #1f2328; --muted: #636a73; --rule: #dedcd6; --wash: #f3f2ee;
  --accent: #2456b3; --chosen: #e6eefc; --good: #1a6f3c; --bad: #b3261e; --warn: #855500; --ask: #7a3fb0;
  --marked: #fff0c2; --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --paper: #15171a; --panel: #1c1f23; --ink: #e4e6e9; --muted: #9ba3ad; --rule: #353a41; --wash: #23272c;
    --accent: #8db4ff; --chosen: #22324e; --good: #72d197; --bad: #ff958c; --warn: #e6b85c; --ask: #cba6f7;
    --marked: #4a3c12;
  }
}
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body {
  max-width: 84rem; margin: 0 auto; padding: 2rem clamp(.75rem, 3vw, 2.5rem);
  background: var(--paper); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere;
}
h1 { font-size: 1.7rem; line-height: 1.2; margin: 0 0 .5rem; }
h2 { font-size: 1.1rem; margin: 2rem 0 .75rem; }
h3 { font-size: 1rem; margin: 0; }
h4 { font-size: .8rem; margin: 1rem 0 .25rem; color: var(--muted); }
p { margin: .35rem 0; }
code, pre { font: .82rem/1.5 var(--mono); }
a, button.link { color: var(--accent); text-decoration: underline; text-underline-offset: 2px; }
button, select, input, textarea, ::file-selector-button {
  font: inherit; color: inherit; background: var(--panel); max-width: 100%;
  border: 1px solid var(--rule); border-radius: 6px; padding: .35rem .7rem;
}
button, summary, ::file-selector-button { cursor: pointer; }
input[type=file] { padding: 0; border: 0; background: none; }
::file-selector-button { margin-right: .6rem; }
button.link { border: 0; padding: 0; background: none; text-align: left; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 1px; }
::placeholder { color: var(--muted); }
.muted { color: var(--muted); }
.notice { padding: .5rem .8rem; border-left: 3px solid var(--warn); background: var(--wash); }
.unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
.level {
  padding: 1px 5px; border: 1px solid; border-radius: 4px; color: var(--muted);
  font: 700 .66rem/1.4 system-ui, sans-serif; letter-spacing: .03em; white-space: nowrap;
}
.level.MUST { background: var(--bad); border-color: var(--bad); color: var(--panel); }
.level.SHOULD { color: var(--warn); }
.kind { font: 600 .66rem system-ui, sans-serif; letter-spacing: .05em; text-transform: uppercase; color: var(--tone, var(--muted)); }

.conversation { container-type: inline-size; }
.panes {
  display: grid; grid-template: minmax(0, 1fr) / minmax(0, 3fr) minmax(0, 2fr); overflow: hidden;
  height: var(--conversation-height, 80vh); min-height: 24rem;
  background: var(--panel); border: 1px solid var(--rule); border-radius: 10px;
}
.diagram { display: flex; flex-direction: column; --left: 3.6rem; --right: 4.6rem; }
.heads, .rows { scrollbar-gutter: stable; }
.heads {
  display: flex; flex: none; justify-content: space-between; overflow: hidden; font-size: .85rem;
  padding: .55rem calc(var(--right) - 1.5rem) .55rem calc(var(--left) - 1.3rem); border-bottom: 1px solid var(--rule);
}
.rows { flex: 1; min-height: 0; overflow: hidden auto; isolation: isolate; }
.rows:focus-visible, .detail:focus-visible { outline-offset: -2px; }
/* Behind the focus ring of the list. */
.canvas { position: relative; z-index: -1; }
.canvas:empty::after { content: "No messages to show."; display: block; padding: 2rem; text-align: center; color: var(--muted); }
.row {
  position: absolute; left: 2px; right: 2px; height: var(--row); cursor: pointer; white-space: nowrap;
  display: grid; grid-template-columns: var(--left) minmax(0, 1fr) var(--right); --tone: var(--muted); --stroke: solid;
}
.row:hover, .row.related { background: var(--wash); }
.row[aria-selected=true] { background: var(--chosen); box-shadow: inset 3px 0 var(--accent); }
.row.connection { display: flex; align-items: center; justify-content: center; padding: 0 1rem; background: var(--wash); border-block: 1px solid var(--rule); }
.row.connection .name { font: 600 .82rem system-ui, sans-serif; }
.row .line { align-self: center; padding-right: .8rem; text-align: right; font: .7rem var(--mono); color: var(--muted); }
.row .verdict { align-self: center; padding-left: .6rem; }
.lane { position: relative; border-inline: 1px solid var(--muted); }
.owing { position: absolute; width: 7px; border-inline: 1px solid var(--accent); background: var(--chosen); }
.owing.client { left: -4px; } .owing.server { right: -4px; }
.owing.before { top: 0; height: 30px; } .owing.after { top: 30px; bottom: 0; }
.label { position: relative; display: flex; align-items: baseline; gap: .5rem; padding: 8px 1rem 0; font-size: .82rem; line-height: 18px; overflow: hidden; }
.from-server .label { justify-content: flex-end; }
.label > *, .row.connection .name { overflow: hidden; text-overflow: ellipsis; }
.label .kind, .label .exchange, .label .id { flex: none; }
.label .id { max-width: 7rem; font: .75rem var(--mono); color: var(--muted); }
.label .name { font: .8rem var(--mono); }
.label .hint { flex: 0 10000 auto; color: var(--muted); }
.label .hint:empty { display: none; }
.label .exchange { padding: 0 .4rem; border: 1px solid var(--rule); border-radius: 9px; font-size: .68rem; line-height: 14px; color: var(--muted); }
.arrow { position: absolute; top: 29px; left: 4px; right: 4px; border-top: 1.5px var(--stroke) var(--tone); color: var(--tone); }
.arrow::after { content: ""; position: absolute; top: -5px; right: 0; width: 9px; height: 9px; background: currentColor; clip-path: polygon(0 0, 100% 50%, 0 100%); }
.from-server .arrow { scale: -1 1; }
.row.request { --tone: var(--accent); }
.row.response { --stroke: dashed; }
.row.result { --tone: var(--good); }
.row.error, .row.text { --tone: var(--bad); }
.row.question { --tone: var(--ask); }
.row.cancellation { --tone: var(--warn); }
.row.notification, .row.cancellation { --stroke: dotted; }
.notification .arrow, .cancellation .arrow { border-top-width: 2px; }
.question .kind::before { content: "? "; } .cancellation .kind::before { content: "× "; } .error .kind::before { content: "! "; }
.batch .arrow { border-top: 4px double; top: 28px; } .batch .arrow::after { top: -6.5px; }
.in-batch .label { margin-inline: 1rem; height: 100%; border-left: 3px double var(--muted); padding-inline: .6rem; }
.in-batch.from-server .label { border-left: 0; border-right: 3px double var(--muted); }
.in-batch .arrow { left: 1.6rem; right: 1.6rem; }
.http .arrow { opacity: .4; }
.aside .arrow { display: none; } .aside .label { padding-top: 11px; } .aside .name { font: italic .82rem system-ui, sans-serif; color: var(--muted); }

.detail { position: relative; overflow: auto; padding: 1rem 1.25rem; border-left: 1px solid var(--rule); font-size: .9rem; }
.detail h3 { font: 600 .9rem/1.5 var(--mono); }
.meaning { font-size: .97rem; margin: .6rem 0; }
.breach { margin: .75rem 0; padding: .1rem 0 .1rem .8rem; border-left: 3px solid var(--rule); }
.json { margin: .6rem 0 0; padding: .75rem; white-space: pre-wrap; background: var(--wash); border-radius: 6px; }
.json .string { color: var(--good); } .json .literal { color: var(--accent); }
.json mark { color: inherit; background: var(--marked); text-decoration: underline wavy var(--bad); text-underline-offset: 3px; }
button.fold { padding: 0 .4rem; font: .75rem/1.4 system-ui, sans-serif; color: var(--muted); }
@container (width > 52rem) {
  /* A lone finding stays in view, however far down its place is. */
  .detail .breach:only-of-type { position: sticky; top: -1rem; max-height: 55%; overflow: auto; background: var(--panel); }
}
@container (max-width: 52rem) {
  .panes { grid-template: minmax(0, 11fr) minmax(0, 9fr) / minmax(0, 1fr); }
  .detail { border-left: 0; border-top: 1px solid var(--rule); padding: .75rem; }
}
@container (max-width: 32rem) {
  .diagram { --left: 1.7rem; --right: 2.1rem; }
  /* A level shows only its first letter. */
  .row .verdict { padding-left: .45rem; }
  .row .level { display: block; width: fit-content; font-size: 0; }
  .row .level::first-letter { font-size: .66rem; }
  .row .line { visibility: hidden; }
  .label { padding-inline: .5rem; gap: .35rem; }
  .roomy { display: none; }
}
`;
