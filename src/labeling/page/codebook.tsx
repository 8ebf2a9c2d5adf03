import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import type { Code } from "../../analysis/failures/codebook.js";
import type { CodebookEdit } from "../codebook.js";
import type { CodeList } from "../opinion.js";
import { allSaved, ask } from "./client.js";
import { act, filter, open } from "./navigation.js";
import { item, query, session } from "./state.js";

function change(edit: CodebookEdit): void {
  act(async () => {
    await allSaved();
    session.value = { ...session.value!, codebook: await ask("codebook", edit) };
    const key = item.value?.key;
    await filter({ code: "rename" in edit || "merge" in edit ? undefined : query.value.code });
    if (key) await open(key);
  });
}

/** A field that is emptied once it is sent. */
function Entry({ placeholder, send }: { placeholder: string; send(text: string): void }): JSX.Element {
  const text = useSignal("");
  return (
    <input
      placeholder={placeholder}
      value={text.value}
      onInput={({ currentTarget }) => (text.value = currentTarget.value)}
      onKeyDown={({ key }) => {
        if (key !== "Enter" || !text.value.trim()) return;
        send(text.value);
        text.value = "";
      }}
    />
  );
}

function CodeRow({ code: { name, description, parent }, codes }: { code: Code; codes: Code[] }): JSX.Element {
  return (
    <div class={parent ? "code-row child" : "code-row"}>
      <input
        aria-label="Name"
        defaultValue={name}
        onChange={({ currentTarget }) => change({ rename: name, to: currentTarget.value })}
      />
      <input
        aria-label="Description"
        placeholder="Description"
        defaultValue={description}
        onChange={({ currentTarget }) => change({ describe: name, as: currentTarget.value })}
      />
      <Entry placeholder="Split into a, b ↵" send={(names) => change({ split: name, into: names.split(",") })} />
      <select
        aria-label="Merge into"
        value=""
        onChange={({ currentTarget: select }) => {
          const into = select.value;
          select.value = "";
          if (confirm(`Count every "${name}" label as "${into}" from now on?`)) change({ merge: name, into });
        }}
      >
        <option value="">Merge into…</option>
        {codes.map((other) => other.name !== name && <option>{other.name}</option>)}
      </select>
    </div>
  );
}

const headings: Record<CodeList, string> = { modes: "Failure modes", strategies: "Strategies" };

export function CodebookEditor(): JSX.Element {
  const { codebook } = session.value!;
  return (
    <>
      <p class="quiet">
        Labels follow a renamed or merged code. A split code keeps its labels: filter the queue by it to sort them.
      </p>
      {(["modes", "strategies"] as const).map((list) => (
        <section>
          <h3>{headings[list]}</h3>
          {codebook[list].map((code) => (
            <CodeRow key={code.name} code={code} codes={codebook[list]} />
          ))}
          <div class="code-row">
            <Entry placeholder="Add a code ↵" send={(name) => change({ add: name, to: list })} />
          </div>
        </section>
      ))}
    </>
  );
}
