import type { Harness } from "../agent/harness.js";
import type { Json } from "../base/json.js";
import { seeded } from "../base/random.js";
import type { ToolSpec } from "../base/terms.js";
import { succeeded, type Trajectory } from "../trajectory/record.js";
import { type Candidate, type Cell, cellsOf, episodesAt, failedAt } from "./candidate.js";
import { proposalFault } from "./check.js";
import type { Brief, Proposal, Proposer } from "./contract.js";
import type { Pool } from "./pool.js";

/** What every search of a run is given besides its instances. */
export interface Sources {
  proposers: Proposer[];
  tools: ToolSpec[];
  /** Successful trajectories of training instances. */
  teacher: Trajectory[];
  labels: Brief["labels"];
  dir?: string;
}

const batch = 3;
const mostLookedAt = 48;

/** Runs the parent on training instances, a batch at a time, until it has shown `failures` failures. */
export async function gatherFailures(
  { lab, train, random }: Pool,
  parent: Candidate,
  failures: number,
): Promise<Cell[]> {
  const cells = cellsOf(train);
  lab.activity = `Finding where candidate ${parent.index} fails`;
  const fresh = random.shuffle(cells.filter(({ key }) => !parent.episodes.has(key)));
  while (failedAt(parent, cells).length < failures && fresh.length > Math.max(0, cells.length - mostLookedAt)) {
    await lab.play([parent], fresh.splice(0, batch), "train");
  }
  return cells;
}

/** The teacher's success on each training instance, or failing that the model's own. */
async function successesOf({ lab, train, tried }: Pool, teacher: Trajectory[]): Promise<Trajectory[]> {
  const taught = new Map(teacher.map((trajectory) => [trajectory.instance, trajectory]));
  const found = cellsOf(train).map(({ key, instance }) => {
    if (taught.has(instance.id)) return taught.get(instance.id);
    const own = [...tried].map(({ episodes }) => episodes.get(key)).find((episode) => episode && succeeded(episode));
    return own && lab.run.trajectory(own);
  });
  return (await Promise.all(found)).filter((trajectory) => trajectory !== undefined);
}

/** Runs a proposal's code on one instance that its parent failed, to catch what only running it shows. */
async function crashOf({ lab }: Pool, harness: Harness, cell: Cell): Promise<string | undefined> {
  if (!harness.components.some(({ code }) => code)) return undefined;
  const [episode] = await lab.run.play([{ task: lab.task, model: lab.model, harness, ...cell, split: "train" }]);
  const [fault] = Object.entries(episode!.faults ?? {});
  return fault && `The code of ${fault[0]} failed on a training instance: ${fault[1]}`;
}

/** Shows a proposer the parent's episodes at `cells`, and enters the proposals that pass the checks. */
export async function consult(
  pool: Pool,
  sources: Sources,
  proposer: Proposer,
  parent: Candidate,
  cells: Cell[],
): Promise<Candidate[]> {
  const { lab } = pool;
  const { run, task, model } = lab;
  const failing = cells.find((cell) => failedAt(parent, [cell]).length > 0);
  if (!failing) return [];
  const key = `${pool.name}-round${++pool.rounds}-${parent.id}`;
  lab.activity = `Asking ${proposer.name} for edits`;
  const known = {
    parent: parent.harness,
    tools: sources.tools,
    trajectories: await Promise.all(episodesAt(parent, cells).map((episode) => run.trajectory(episode))),
    successes: await successesOf(pool, sources.teacher),
  };
  const brief: Brief = {
    ...known,
    instructions: task.instructions,
    model: { name: model.name, contextWindow: model.contextWindow },
    memory: [...pool.memory.values()],
    labels: sources.labels,
    key,
    random: seeded("proposal", key),
    check: async (proposal) => (await proposalFault(proposal, known)) ?? crashOf(pool, proposal.harness, failing),
    meter: (other) => run.meter(other, key),
    async once(propose) {
      const recorded = run.notes().find((note) => note.type === "proposals" && note.key === key);
      const proposals = (recorded?.proposals as Proposal[] | undefined) ?? (await propose());
      run.note({ type: "proposals", key, proposals: proposals as unknown as Json });
      return proposals;
    },
    dir: sources.dir,
    signal: lab.host.signal,
  };

  const entered: Candidate[] = [];
  for (const proposal of await proposer.propose(brief)) {
    const { harness, reason } = proposal;
    const fault = await proposalFault(proposal, known);
    if (!fault) entered.push(...pool.enter(harness, { parents: [parent], proposer: proposer.name, reason }));
    else {
      pool.memory.set(proposal, { harness, edit: "", reason, outcome: `refused: ${fault}`, score: null });
      run.note({ type: "refusal", key, proposer: proposer.name, reason, fault });
    }
  }
  return entered;
}
