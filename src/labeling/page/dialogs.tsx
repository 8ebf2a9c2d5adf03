import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { cellText } from "../../base/render.js";
import type { Block } from "../../base/view.js";
import { CodebookEditor } from "./codebook.js";
import { shortcuts } from "./keys.js";
import { dialog, notice, results } from "./state.js";

const keyNames: Record<string, string> = {
  " ": "Space",
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
};

function Help(): JSX.Element {
  const codes = [
    { keys: ["1…0"], does: "Give or take back a failure mode" },
    { keys: ["⇧ 1…0"], does: "Make that mode the root cause" },
    { keys: ["q…o"], does: "Give a harness edit a strategy" },
  ];
  return (
    <dl class="keys">
      {[...codes, ...shortcuts].map(({ keys, does }) => (
        <div>
          <dt>
            {keys.map((key) => (
              <kbd>{keyNames[key] ?? key}</kbd>
            ))}
          </dt>
          <dd>{does}</dd>
        </div>
      ))}
    </dl>
  );
}

function ResultBlock({ block }: { block: Block }): JSX.Element | null {
  if ("heading" in block) return <h3>{block.heading}</h3>;
  if ("text" in block) return <p class="quiet">{block.text}</p>;
  if (!("table" in block)) return null;
  const { columns, rows } = block.table;
  return (
    <table>
      <tr>
        {columns.map(({ key, label }) => (
          <th>{label ?? key}</th>
        ))}
      </tr>
      {rows.map((row) => (
        <tr>
          {columns.map(({ key, digits }) => (
            <td>{cellText(row[key], digits)}</td>
          ))}
        </tr>
      ))}
    </table>
  );
}

function Results(): JSX.Element {
  return (
    <>
      {results.value.map((block) => (
        <ResultBlock block={block} />
      ))}
    </>
  );
}

const dialogs = {
  help: { title: "Keys", Content: Help },
  codebook: { title: "Codebook", Content: CodebookEditor },
  results: { title: "Results so far", Content: Results },
};

export function Dialog({ name }: { name: keyof typeof dialogs }): JSX.Element {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => element.current!.showModal(), []);
  const { title, Content } = dialogs[name];
  return (
    <dialog ref={element} onClose={() => (dialog.value = undefined)}>
      <form method="dialog" class="title">
        <h2>{title}</h2>
        <button type="submit" class="plain">
          <kbd>Esc</kbd> Close
        </button>
      </form>
      {notice.value && <p class="problem">{notice.value}</p>}
      <Content />
    </dialog>
  );
}
