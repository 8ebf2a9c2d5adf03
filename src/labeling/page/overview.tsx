import type { JSX } from "preact";
import type { ItemView } from "../protocol.js";
import { Button } from "./button.js";
import { goToStep, toggleComparison } from "./navigation.js";
import { comparison, cursor, opinion } from "./state.js";

const mostCells = 80;

/** The whole trajectory as one strip. In a long one, a cell stands for several steps. */
function Strip({ view: { stepCount, marks, hints } }: { view: ItemView }): JSX.Element {
  const size = Math.ceil(stepCount / mostCells);
  const cellOf = (step: number): number => Math.floor((step - 1) / size);
  const cells = Array.from({ length: cellOf(stepCount) + 1 }, (_, index) => ({ step: index * size + 1, kind: "" }));
  const suggested = hints.map(({ step }) => ({ step, kind: "suggested" }));
  for (const { step, kind } of [...suggested, ...marks, { step: opinion.value.step, kind: "chosen" }]) {
    if (step && step <= stepCount) cells[cellOf(step)] = { step, kind };
  }
  return (
    <div class="strip">
      {cells.map(({ step, kind }, index) => (
        <Button
          class={kind}
          title={`Step ${step} ${kind}`}
          pressed={index === cellOf(cursor.value)}
          action={() => goToStep(step)}
          skipTab
        />
      ))}
    </div>
  );
}

export function Overview({ view }: { view: ItemView }): JSX.Element {
  return (
    <div class="overview">
      <div class="title">
        <h2 title={view.name}>{view.name}</h2>
        {view.hasSuccess && (
          <Button class="plain" pressed={Boolean(comparison.value)} action={toggleComparison}>
            <kbd>c</kbd> Compare with a success
          </Button>
        )}
      </div>
      <p>{view.facts.join(" · ")}</p>
      {view.stepCount > 0 && <Strip view={view} />}
    </div>
  );
}
