import type { CodeList } from "../opinion.js";
import { adopt, setRootCause, toggleCode, toggleNoFault, toggleStep, undo } from "./editing.js";
import { act, goToMark, goToStep, move, scrollPane, showResults, toggleComparison, toggleFold } from "./navigation.js";
import { cursor, dialog, item, session } from "./state.js";

interface Shortcut {
  keys: string[];
  does: string;
  run(): unknown;
  /** It runs ahead of waiting actions, since the next keys are text. */
  atOnce?: boolean;
}

const focus = (id: string) => (): void => document.getElementById(id)?.focus();
const showDialog = (name: typeof dialog.value) => (): void => {
  dialog.value = name;
};

export const shortcuts: Shortcut[] = [
  { keys: ["Enter", "l", "ArrowRight"], does: "Next item", run: () => move(1) },
  { keys: ["h", "ArrowLeft"], does: "Previous item", run: () => move(-1) },
  { keys: ["j", "ArrowDown"], does: "Next step", run: () => goToStep(cursor.value + 1) },
  { keys: ["k", "ArrowUp"], does: "Previous step", run: () => goToStep(cursor.value - 1) },
  { keys: ["m"], does: "Next error, repeat, match or suggestion", run: () => goToMark(1) },
  { keys: ["M"], does: "Previous one", run: () => goToMark(-1) },
  { keys: ["g", "Home"], does: "First step", run: () => goToStep(1) },
  { keys: ["G", "End"], does: "Last step", run: () => goToStep(Number.POSITIVE_INFINITY) },
  { keys: ["J", "PageDown"], does: "Scroll down", run: () => scrollPane("main .scroll", 1) },
  { keys: ["K", "PageUp"], does: "Scroll up", run: () => scrollPane("main .scroll", -1) },
  { keys: ["f"], does: "Scroll the grader's feedback", run: () => scrollPane(".feedback", 1, true) },
  { keys: [" "], does: "Unfold or fold the step", run: () => toggleFold() },
  { keys: ["c"], does: "Compare with a successful run", run: toggleComparison },
  { keys: ["s"], does: "It went wrong at this step", run: () => toggleStep() },
  { keys: ["x"], does: "No code applies", run: toggleNoFault },
  { keys: ["a"], does: "Accept the first suggestion", run: () => adopt() },
  { keys: ["n"], does: "Write a note; Enter ends it", run: focus("note"), atOnce: true },
  { keys: ["u"], does: "Undo", run: undo },
  { keys: ["/"], does: "Search; Tab reaches the filters", run: focus("search"), atOnce: true },
  { keys: ["b"], does: "Edit the codebook", run: showDialog("codebook") },
  { keys: ["p"], does: "Prevalence and agreement", run: showResults },
  { keys: ["?"], does: "These keys", run: showDialog("help") },
];

export const codeKeys: Record<CodeList, string> = { modes: "1234567890", strategies: "qwertyio" };

function codeShortcut({ key, code, shiftKey }: KeyboardEvent): (() => void) | undefined {
  // By the key's place, since Shift and a digit give another character on each layout.
  const digit = /^(?:Digit|Numpad)(\d)$/.exec(code)?.[1];
  const { modes = [], strategies = [] } = session.value?.codebook ?? {};
  const mode = digit && modes[codeKeys.modes.indexOf(digit)];
  if (mode) return () => (shiftKey ? setRootCause(mode.name) : toggleCode("modes", mode.name));
  const strategy = strategies[codeKeys.strategies.indexOf(key)];
  return strategy && (() => item.value?.diff !== undefined && toggleCode("strategies", strategy.name));
}

export function onKey(event: KeyboardEvent): void {
  const target = event.target as HTMLElement;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || dialog.value) return;
  if (target.matches("input, textarea, select")) {
    if (event.key !== "Escape" && (event.key !== "Enter" || event.shiftKey)) return;
    event.preventDefault();
    target.blur();
    return;
  }
  if (target.matches("button") && (event.key === "Enter" || event.key === " ")) return;
  const shortcut = shortcuts.find(({ keys }) => keys.includes(event.key));
  const run = shortcut?.run ?? codeShortcut(event);
  if (!run) return;
  event.preventDefault();
  if (shortcut?.atOnce) run();
  else act(run);
}
