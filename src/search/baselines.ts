import { sum } from "simple-statistics";
import { maxBy } from "../base/lists.js";
import { combine } from "./allowance.js";
import { consult, gatherFailures, type Sources } from "./briefing.js";
import { type Candidate, cellsOf, scoreAt } from "./candidate.js";
import { withComponents } from "./edits.js";
import { compare } from "./evidence.js";
import type { Pool } from "./pool.js";
import { patience } from "./search.js";

/** Scores a candidate on every validation instance. The highest mean leads. */
async function validate(pool: Pool, candidate: Candidate): Promise<void> {
  const { leader, lab } = pool;
  const cells = cellsOf(pool.validation);
  lab.activity = `Validating candidate ${candidate.index}`;
  await lab.play([leader, candidate], cells, "validation");
  const best = maxBy([leader, candidate], (one) => scoreAt(one, cells) ?? 0)!;
  pool.promote(best);
  pool.judge(candidate, leader, best === candidate ? "kept" : "dropped");
}

/** The procedure of Yang et al.: a child that beats its parent on three training instances is validated in full. */
export async function studyProcedure(pool: Pool, sources: Sources): Promise<void> {
  const { lab, random } = pool;
  await lab.play([pool.leader], cellsOf(pool.validation), "validation");
  for (let round = 1, fruitless = 0; !pool.perfect && fruitless < patience; round++) {
    const { leader } = pool;
    const parent = pool.drawParent();
    const batch = cellsOf(random.shuffle(pool.train).slice(0, 3));
    await lab.play([parent], batch, "train");
    const proposer = sources.proposers[(round - 1) % sources.proposers.length]!;
    const children = await consult(pool, sources, proposer, parent, batch);
    // The study tries one child a round, so the others stay open for later rounds.
    for (const spare of children.splice(1)) pool.tried.delete(spare);
    for (const child of children) {
      await lab.play([child], batch, "train");
      if (sum(compare(child, parent, batch).differences) > 0) {
        await validate(pool, child);
        pool.members.push(child);
      } else pool.judge(child, parent, "lost on its batch");
    }
    fruitless = pool.leader === leader ? fruitless + 1 : 0;
  }
}

/** Validates every proposal in full, as bootstrapped few-shot, OPRO and random search do. */
export async function tryEach(pool: Pool, sources: Sources): Promise<void> {
  const start = pool.members[0]!;
  for (let fruitless = 0; !pool.perfect && fruitless < patience;) {
    const { leader } = pool;
    // Without a teacher, the examples have to come from the model's own successes.
    const seen = await gatherFailures(pool, start, sources.teacher.length > 0 ? 1 : Infinity);
    for (const child of await consult(pool, sources, sources.proposers[0]!, start, seen)) await validate(pool, child);
    fruitless = pool.leader === leader ? fruitless + 1 : 0;
  }
}

/** Spends the search's budget on the test instead: the unchanged harness votes among as many samples as it buys. */
export async function repeatedSampling(pool: Pool): Promise<void> {
  const { lab, leader } = pool;
  const one = lab.episodeCost(leader);
  const extra = (samples: number): typeof one => combine([one, (samples - 1) * lab.testEpisodes]);
  const samples = [15, 11, 9, 7, 5].find((count) => lab.shareUsed(leader, extra(count)) <= 1) ?? 3;
  const harness = withComponents(leader.harness, [{ kind: "voting", name: "voting", samples }]);
  pool.promote(
    lab.add(harness, { parents: [leader], proposer: "repeated sampling", reason: `Votes among ${samples} samples.` }),
  );
}
