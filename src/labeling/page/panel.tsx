import type { JSX } from "preact";
import type { Code } from "../../analysis/failures/codebook.js";
import { type CodeList, codesText } from "../opinion.js";
import type { Hint, ItemView, Session } from "../protocol.js";
import { Button } from "./button.js";
import { adopt, commitNote, setRootCause, toggleCode, toggleNoFault, toggleStep, undo } from "./editing.js";
import { codeKeys } from "./keys.js";
import { goToStep, move } from "./navigation.js";
import { cursor, draft, moving, opinion, settling } from "./state.js";

function Codes({ list, codes }: { list: CodeList; codes: Code[] }): JSX.Element {
  const { rootCause, [list]: chosen } = opinion.value;
  return (
    <>
      {codes.map(({ name, description, parent }, index) => (
        <div class={parent ? "code child" : "code"} key={name}>
          <Button pressed={chosen.includes(name)} title={description} action={() => toggleCode(list, name)}>
            <kbd>{codeKeys[list][index] ?? "·"}</kbd>
            <span>
              {name}
              <small>{description}</small>
            </span>
          </Button>
          {list === "modes" && chosen.includes(name) && (
            <Button
              class="root"
              pressed={rootCause === name}
              title="Shift and the number"
              action={() => setRootCause(name)}
            >
              {rootCause === name ? "root cause" : "make root"}
            </Button>
          )}
        </div>
      ))}
    </>
  );
}

function StepChoice(): JSX.Element {
  const { step } = opinion.value;
  return (
    <div class="code">
      <Button pressed={step !== undefined} action={() => toggleStep()}>
        <kbd>s</kbd>
        <span>{step ? `Went wrong at step ${step}` : `Blame step ${cursor.value}`}</span>
      </Button>
    </div>
  );
}

function Note(): JSX.Element {
  const note = draft.value ?? { was: moving.value ? "" : opinion.value.note, now: undefined };
  return (
    <textarea
      id="note"
      rows={2}
      maxLength={20_000}
      placeholder="Note (n). Enter ends it."
      value={note.now ?? note.was}
      onInput={({ currentTarget }) => (draft.value = { was: note.was, now: currentTarget.value })}
      onBlur={commitNote}
    />
  );
}

function HintCard({ hint, first }: { hint: Hint; first: boolean }): JSX.Element {
  const { source, by, step, note, settles, rootCause, modes } = hint;
  return (
    <div class="hint">
      <div>
        <b>{codesText(hint) || "undecided"}</b>
        <Button class="plain" action={() => adopt(hint)}>
          {first && <kbd>a</kbd>} Accept
        </Button>
      </div>
      <small>
        {by === "person" ? `${settles ? "settled by" : "rater"} ${source}` : `${by} ${source}`}
        {modes.length > 1 && rootCause && ` · root cause ${rootCause}`}
        {step && (
          <Button class="link" action={() => goToStep(step)}>
            step {step}
          </Button>
        )}
      </small>
      {note && <p>{note}</p>}
    </div>
  );
}

export function Panel({ view, session }: { view: ItemView; session: Session }): JSX.Element {
  const isEdit = view.diff !== undefined;
  return (
    <aside aria-label="Label">
      <div class="evidence" key={view.key}>
        <section class="grader">
          <h3>
            {isEdit ? "Proposer's reason" : "Grader"}
            {!isEdit && view.score !== undefined && (
              <span class={view.score < 1 ? "tag error" : "tag passed"}>score {Number(view.score.toFixed(2))}</span>
            )}
          </h3>
          <p class={view.feedback ? "feedback" : "quiet"}>{view.feedback || "The log holds no feedback."}</p>
        </section>
        {view.hints.length > 0 && (
          <section class="hints">
            <h3>Suggestions and other raters</h3>
            {view.hints.map((hint, index) => (
              <HintCard hint={hint} first={index === 0} />
            ))}
          </section>
        )}
      </div>
      <section class="codes">
        <h3>
          {settling.value ? "Settled label" : isEdit ? "Failure modes it addresses" : "Failure modes"}
          <small>with ⇧ for root cause</small>
        </h3>
        <Codes list="modes" codes={session.codebook.modes} />
        {isEdit && <h3>Strategies it uses</h3>}
        {isEdit && <Codes list="strategies" codes={session.codebook.strategies} />}
        <div class="code">
          <Button pressed={Boolean(opinion.value.noFault)} action={toggleNoFault}>
            <kbd>x</kbd>
            <span>No code applies</span>
          </Button>
        </div>
        {!isEdit && <StepChoice />}
      </section>
      <footer>
        <Note />
        <Button class="plain" action={() => move(-1)}>
          <kbd>←</kbd> Back
        </Button>
        <Button class="plain" action={undo}>
          <kbd>u</kbd> Undo
        </Button>
        <Button class="primary" action={() => move(1)}>
          Next <kbd>↵</kbd>
        </Button>
      </footer>
    </aside>
  );
}
