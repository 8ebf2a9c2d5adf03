import { z } from "zod";
import { runAgent } from "../../agent/deploy.js";
import type { Component, Harness } from "../../agent/harness.js";
import type { Tool } from "../../agent/task.js";
import { messageOf } from "../../base/errors.js";
import type { Model } from "../../models/contract.js";
import { defineTool } from "../../tasks/own/tool.js";
import type { Brief, Proposal, Proposer } from "../contract.js";
import { withComponents, without } from "../edits.js";
import { citationsSchema, dossier, job, layout } from "./dossier.js";

const pageLength = 8000;
const repairs = 2;
const alternatives = 3;

/** Tools that read the dossier page by page, and that edit a draft and submit it into `accepted`. */
function deskFor(brief: Brief, files: Record<string, string>, accepted: Proposal[]): Tool[] {
  let draft: Harness = brief.parent;
  let refusals = 0;
  function redraft(edit: () => Harness): void {
    try {
      draft = edit();
    } catch (error) {
      // As a UserError it would end the run, but this mistake is the meta-agent's to mend.
      throw new Error(messageOf(error));
    }
  }
  return [
    defineTool({
      name: "read",
      description: "Read one page of a file.",
      parameters: z.object({ path: z.string(), page: z.int().min(1).default(1) }),
      run({ path, page }) {
        if (!Object.hasOwn(files, path))
          throw new Error(`There is no ${path}. The files are: ${Object.keys(files).join(", ")}`);
        const text = files[path]!;
        return `${text.slice((page - 1) * pageLength, page * pageLength)}\n[page ${page} of ${Math.ceil(text.length / pageLength)}]`;
      },
    }),
    defineTool({
      name: "set_component",
      description: "Add a component to your draft, or replace the one with its name. Give its text or code as a field.",
      parameters: z.object({ component: z.looseObject({ kind: z.string(), name: z.string() }) }),
      run({ component }) {
        redraft(() => withComponents(draft, [component as Component]));
        return "Set.";
      },
    }),
    defineTool({
      name: "remove_component",
      description: "Remove a component from your draft.",
      parameters: z.object({ name: z.string() }),
      run({ name }) {
        redraft(() => without(draft, [name]));
        return `The draft has: ${draft.components.map((component) => component.name).join(", ") || "nothing"}.`;
      },
    }),
    defineTool({
      name: "submit",
      description: "Submit your draft as a proposal.",
      parameters: z.object({ reason: z.string(), citations: citationsSchema }),
      async run(grounds) {
        if (refusals > repairs || accepted.length === alternatives)
          throw new Error("No more can be submitted. Finish now.");
        const proposal = { harness: draft, ...grounds };
        const fault = await brief.check(proposal);
        if (fault)
          throw new Error(`Refused. ${fault} ${++refusals > repairs ? "Finish now." : "Repair it and submit again."}`);
        accepted.push(proposal);
        [draft, refusals] = [brief.parent, 0];
        return "Accepted, and your draft is reset. Finish, or submit a different fix as an alternative.";
      },
    }),
  ];
}

/** A stronger model on our own agent loop, which reads raw trajectories and edits the harness. */
export function metaAgent(model: Model): Proposer {
  return {
    name: `meta-agent on ${model.name}`,
    settings: model.settings,
    async propose(brief) {
      const files = dossier(brief);
      const accepted: Proposal[] = [];
      const window = model.contextWindow ?? 128_000;
      await runAgent({
        model: brief.meter(model),
        harness: { components: [{ kind: "context", name: "context", strategy: "T4", window }] },
        instructions: `${job}\n\n${layout} Edit with set_component and remove_component, then submit. You may submit up to ${alternatives} alternatives.`,
        input: `Improve the harness. The files are: ${Object.keys(files).join(", ")}`,
        tools: deskFor(brief, files, accepted),
        maxSteps: 40,
        maxOutputTokens: Math.min(8192, Math.floor(window / 4)),
        signal: brief.signal,
      });
      return accepted;
    },
  };
}
