import { useComputed } from "@preact/signals";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Comparison, ItemView, StepView } from "../protocol.js";
import { Button } from "./button.js";
import { toggleStep } from "./editing.js";
import { act, goToStep } from "./navigation.js";
import { comparison, cursor, item, opinion, steps, unfolded } from "./state.js";
import { StepBody } from "./step.js";

/** Where the cursor stood last, which tells a move to a neighbour from a jump. */
let lastCurrent: Element | undefined;

function reveal(element: HTMLElement): void {
  const pane = element.closest(".scroll")!;
  const [box, frame] = [element.getBoundingClientRect(), pane.getBoundingClientRect()];
  const near = lastCurrent?.isConnected && box.bottom > frame.top - 40 && box.top < frame.bottom + 40;
  const margin = Math.max(0, Math.min(near ? 90 : frame.height, (frame.height - box.height) / 2));
  // Unlike scrollIntoView, this leaves a surrounding notebook where it is.
  pane.scrollTop += Math.min(box.top - frame.top - margin, Math.max(0, box.bottom - frame.bottom + margin));
  lastCurrent = element;
}

function OwnStep({ step }: { step: StepView }): JSX.Element {
  const element = useRef<HTMLElement>(null);
  // Each step follows only its own share of the state, so that a key redraws two steps and not all.
  const current = useComputed(() => cursor.value === step.number).value;
  const chosen = useComputed(() => opinion.value.step === step.number).value;
  const open = useComputed(() => unfolded.value.has(step.number)).value;
  useLayoutEffect(() => {
    if (current) reveal(element.current!);
  }, [current, open]);
  return (
    <article
      ref={element}
      class={`step ${step.role}${chosen ? " chosen" : ""}`}
      aria-current={current}
      onPointerUp={() => act(() => goToStep(step.number))}
    >
      <Button
        skipTab
        class="gutter"
        title="It went wrong at this step (s)"
        pressed={chosen}
        action={() => toggleStep(step.number)}
      >
        <b>{step.number}</b>
        {step.role}
      </Button>
      <div>
        {chosen && <span class="tag chosen">went wrong here</span>}
        <StepBody step={step} fold={{ step: step.number, open }} />
        {item.peek()?.hints.map(
          (hint) =>
            hint.step === step.number && (
              <p class="finding">
                <b>{hint.source}</b> {hint.note}
              </p>
            ),
        )}
      </div>
    </article>
  );
}

function OtherStep({ step }: { step: StepView }): JSX.Element {
  // Negative, to keep its folds apart from those of the run that is being labelled.
  const fold = { step: -step.number, open: unfolded.value.has(-step.number) };
  return (
    <article class={`step ${step.role}`}>
      <div class="gutter">
        <b>{step.number}</b>
        {step.role}
      </div>
      <StepBody step={step} fold={fold} />
    </article>
  );
}

function SideBySide({ name, rows, divergence, omitted }: Comparison): JSX.Element {
  return (
    <div class="aligned">
      <h3>This run</h3>
      <h3>Successful run: {name}</h3>
      {omitted[0] > 0 && <p class="across">{omitted[0]} earlier rows are alike</p>}
      {rows.map(({ own, other, same }, index) => (
        <>
          {index === divergence && <p class="across divergence">First divergence</p>}
          <div class={same ? "" : "differs"}>{own && <OwnStep step={own} />}</div>
          <div class={same ? "" : "differs"}>{other && <OtherStep step={other} />}</div>
        </>
      ))}
      {omitted[1] > 0 && <p class="across">{omitted[1]} later rows are not shown</p>}
    </div>
  );
}

function Steps({ view }: { view: ItemView }): JSX.Element {
  const [first = 1, last = 0] = [steps.value[0]?.number, steps.value.at(-1)?.number];
  return (
    <div class="steps">
      {first > 1 && (
        <Button class="more" action={() => goToStep(first - 1)}>
          {(first - 1).toLocaleString()} earlier steps
        </Button>
      )}
      {steps.value.map((step) => (
        <OwnStep key={step.number} step={step} />
      ))}
      {last < view.stepCount && (
        <Button class="more" action={() => goToStep(last + 1)}>
          {(view.stepCount - last).toLocaleString()} later steps
        </Button>
      )}
    </div>
  );
}

const lineClasses: Record<string, string> = { "+": "added", "-": "removed", "@": "place" };

export function Transcript({ view }: { view: ItemView }): JSX.Element {
  return (
    <div class="scroll" key={view.key}>
      {view.diff !== undefined ? (
        <pre class="diff">
          {view.diff.split("\n").map((line) => (
            <div class={lineClasses[line.charAt(0)]}>{line || " "}</div>
          ))}
        </pre>
      ) : comparison.value ? (
        <SideBySide {...comparison.value} />
      ) : (
        <Steps view={view} />
      )}
    </div>
  );
}
