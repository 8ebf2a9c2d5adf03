import { type JSX, render } from "preact";
import type { Session } from "../protocol.js";
import { Button } from "./button.js";
import { saveProblem, unsaved } from "./client.js";
import { Dialog } from "./dialogs.js";
import { onKey } from "./keys.js";
import { act, forgetAhead, showResults, start } from "./navigation.js";
import { Overview } from "./overview.js";
import { Panel } from "./panel.js";
import { Queue } from "./queue.js";
import { dialog, draft, item, notice, position, rows, session } from "./state.js";
import { Transcript } from "./transcript.js";

function Header({ session: { rater, blind, dir } }: { session: Session }): JSX.Element {
  const all = rows.value ?? [];
  const done = all.filter((row) => row.done).length;
  const status = saveProblem.value ? "Not saved" : unsaved.value ? "Saving…" : draft.value ? "Typing…" : "Saved";
  return (
    <header>
      <h1>harness-lab</h1>
      <progress max={all.length || 1} value={done} />
      <span id="progress">
        {done.toLocaleString()} of {all.length.toLocaleString()} labelled
      </span>
      {position.value >= 0 && <span class="quiet">item {(position.value + 1).toLocaleString()}</span>}
      <span class="gap" />
      <output id="status" class={saveProblem.value ? "tag error" : "quiet"} title={dir}>
        {status}
      </output>
      <b>{rater}</b>
      {blind && <span class="tag chosen">blind</span>}
      {!blind && (
        <Button class="plain" action={showResults}>
          <kbd>p</kbd> Results
        </Button>
      )}
      <Button class="plain" action={() => (dialog.value = "codebook")}>
        <kbd>b</kbd> Codebook
      </Button>
      <Button class="plain" action={() => (dialog.value = "help")}>
        <kbd>?</kbd> Keys
      </Button>
    </header>
  );
}

function Toast(): JSX.Element | null {
  const text = saveProblem.value ? `${unsaved.value} not saved. ${saveProblem.value}` : notice.value;
  return text && !dialog.value ? <output class="toast">{text}</output> : null;
}

function Workbench({ session }: { session: Session }): JSX.Element {
  const view = item.value;
  return (
    <>
      <Header session={session} />
      <Queue session={session} />
      <main>
        {view && <Overview view={view} />}
        {view ? <Transcript view={view} /> : rows.value && <p class="empty">Nothing matches these filters.</p>}
      </main>
      {view && <Panel view={view} session={session} />}
      {dialog.value && <Dialog name={dialog.value} />}
    </>
  );
}

function App(): JSX.Element {
  return (
    <>
      {session.value && <Workbench session={session.value} />}
      <Toast />
    </>
  );
}

addEventListener("keydown", onKey);
addEventListener("focus", forgetAhead);
addEventListener("beforeunload", (event) => {
  if (unsaved.value || draft.value) event.preventDefault();
});
render(<App />, document.body);
act(start);
