import type { JSX } from "preact";
import type { CallView, StepView } from "../protocol.js";
import { Button } from "./button.js";
import { toggleFold } from "./navigation.js";

interface Fold {
  /** The step whose unfolding shows the whole text. */
  step: number;
  open: boolean;
}

/** A browser takes seconds to lay out megabytes of text, so even an unfolded one has an end. */
const longestShown = 200_000;

function indented(text: string): string {
  try {
    // Parsing would round a long number, and an id must read as the model saw it.
    return /^[[{]/.test(text) && !/\d{16}/.test(text) ? JSON.stringify(JSON.parse(text), null, 2) : text;
  } catch {
    return text;
  }
}

function Folded(props: { text: string; lines: number; fold: Fold; class: string }): JSX.Element {
  const { text, lines, fold } = props;
  const opening = text
    .slice(0, lines * 100)
    .split("\n")
    .slice(0, lines)
    .join("\n");
  const long = text.length - opening.length > 60;
  const shown = !long ? text : fold.open ? indented(text).slice(0, longestShown) : `${opening.trimEnd()} … `;
  const fewer =
    text.length > longestShown ? `fold (the first ${longestShown.toLocaleString()} characters are shown)` : "fold";
  return (
    <div class={props.class}>
      {shown}
      {long && (
        <Button skipTab class="link" action={() => toggleFold(fold.step)}>
          {fold.open ? fewer : `${(text.length - opening.length).toLocaleString()} more`}
        </Button>
      )}
    </div>
  );
}

function Call({ call, fold }: { call: CallView; fold: Fold }): JSX.Element {
  return (
    <div class={call.isError ? "call failed" : "call"}>
      <div class="invocation">
        <b>{call.name}</b>
        {call.isError && <span class="tag error">error</span>}
        {call.repeats && <span class="tag repeat">repeats step {call.repeats}</span>}
        {Boolean(call.inner?.length) && (
          <Button skipTab class="link" action={() => toggleFold(fold.step)}>
            {call.inner!.length} calls inside
          </Button>
        )}
        <Folded class="arguments" text={call.arguments} lines={4} fold={fold} />
      </div>
      {fold.open && call.inner?.map((inner) => <Call call={inner} fold={fold} />)}
      {call.result !== undefined && <Folded class="result" text={call.result || "(empty)"} lines={2} fold={fold} />}
    </div>
  );
}

export function StepBody({ step, fold }: { step: StepView; fold: Fold }): JSX.Element {
  return (
    <div class="body">
      {step.reasoning && <Folded class="text reasoning" text={step.reasoning} lines={2} fold={fold} />}
      {step.text && <Folded class="text" text={step.text} lines={step.role === "system" ? 2 : 14} fold={fold} />}
      {!step.text && !step.calls.length && <div class="text reasoning">(empty)</div>}
      {step.cutOff && <span class="tag error">cut off at the output limit</span>}
      {step.calls.map((call) => (
        <Call call={call} fold={fold} />
      ))}
    </div>
  );
}
