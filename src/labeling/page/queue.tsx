import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { QueueQuery, Session } from "../protocol.js";
import { Button } from "./button.js";
import { act, filter, open } from "./navigation.js";
import { position, query, rows } from "./state.js";

const rowHeight = 48;

type Option = [value: string, text: string];

function Choice({ field, options }: { field: keyof QueueQuery; options: (Option | false)[] }): JSX.Element {
  return (
    <select
      aria-label={field}
      value={query.value[field] ?? ""}
      onChange={({ currentTarget: { value } }) => act(() => filter({ [field]: value || undefined }))}
      // A choice made with the mouse hands the keyboard back to the shortcuts.
      onPointerDown={({ currentTarget: select }) =>
        select.addEventListener("change", () => select.blur(), { once: true })
      }
    >
      {options.map((option) => option && <option value={option[0]}>{option[1]}</option>)}
    </select>
  );
}

function anyOf(text: string, names: string[]): Option[] {
  return [["", text], ...names.map((name): Option => [name, name])];
}

function Filters({ session: { counts, blind, groups, detectors, codebook } }: { session: Session }): JSX.Element {
  return (
    <div class="filters">
      <input
        id="search"
        type="search"
        maxLength={1000}
        placeholder="Search  /"
        aria-label="Search transcripts and notes"
        onChange={({ currentTarget: { value } }) => act(() => filter({ search: value }))}
      />
      <Choice
        field="show"
        options={[
          ["failed", "Not passed"],
          ["passed", "Passed"],
          ["all", "All runs"],
          counts.edits > 0 && ["edits", "Harness edits"],
        ]}
      />
      <Choice
        field="order"
        options={[
          ["random", "Random order"],
          ["stratified", "Stratified"],
          ["cluster", "By cluster"],
        ]}
      />
      <Choice
        field="status"
        options={[
          ["any", "Any status"],
          ["open", "To do"],
          ["done", "Labelled"],
          !blind && ["disputed", "Disagreements"],
        ]}
      />
      <Choice
        field="code"
        options={anyOf(
          "Any code",
          [...codebook.modes, ...codebook.strategies].map(({ name }) => name),
        )}
      />
      {groups.length > 1 && <Choice field="group" options={anyOf("Any group", groups)} />}
      {detectors.length > 0 && <Choice field="detector" options={anyOf("Any detector", detectors)} />}
    </div>
  );
}

/** Draws only the rows in sight, so that its cost does not grow with the queue. */
function Rows(): JSX.Element {
  const list = useRef<HTMLDivElement>(null);
  const scrolled = useSignal(0);
  const all = rows.value ?? [];
  const current = position.value;
  useLayoutEffect(() => {
    const element = list.current!;
    const lowest = (current + 3) * rowHeight - element.clientHeight;
    element.scrollTop = Math.min(Math.max(element.scrollTop, lowest), (current - 1) * rowHeight);
    scrolled.value = element.scrollTop;
  }, [current]);
  const first = Math.max(0, Math.floor(scrolled.value / rowHeight) - 3);
  return (
    <div class="rows" ref={list} onScroll={({ currentTarget }) => (scrolled.value = currentTarget.scrollTop)}>
      <div style={{ height: `${all.length * rowHeight}px` }}>
        {all.slice(first, first + Math.ceil(innerHeight / rowHeight) + 6).map((row, offset) => (
          <Button
            key={row.key}
            skipTab
            class={row.done ? "row done" : "row"}
            pressed={first + offset === current}
            style={{ top: `${(first + offset) * rowHeight}px`, height: `${rowHeight}px` }}
            title={row.name}
            action={() => open(row.key)}
          >
            <span class="name">
              <bdi>{row.name}</bdi>
            </span>
            <small>{row.hint}</small>
          </Button>
        ))}
      </div>
    </div>
  );
}

export function Queue({ session }: { session: Session }): JSX.Element {
  return (
    <nav aria-label="Queue">
      <Filters session={session} />
      <Rows />
    </nav>
  );
}
