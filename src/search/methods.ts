import { UserError } from "../base/errors.js";
import type { Model } from "../models/contract.js";
import { repeatedSampling, studyProcedure, tryEach } from "./baselines.js";
import type { Sources } from "./briefing.js";
import type { Proposer } from "./contract.js";
import type { Pool } from "./pool.js";
import { diagnosis } from "./proposers/diagnosis.js";
import { metaAgent } from "./proposers/meta-agent.js";
import { fewShot, opro, randomEdits } from "./proposers/simple.js";
import { search } from "./search.js";
import { isModel } from "./teacher.js";

export type Proposers = Model | Proposer | Proposer[];

interface Method {
  run(pool: Pool, sources: Sources): Promise<void>;
  proposers(given: Proposers | undefined): Proposer[];
}

/** Free diagnosis goes first, and a stronger model takes what is left. */
function diagnosisFirst(given: Proposers | undefined): Proposer[] {
  if (isModel(given)) return [diagnosis(), metaAgent(given)];
  return given ? [given].flat() : [diagnosis()];
}

function only(make: () => Proposer[]): Method["proposers"] {
  return (given) => {
    if (given) throw new UserError("This method brings its own proposer. Leave the proposer out.");
    return make();
  };
}

function writer(given: Proposers | undefined): Proposer[] {
  if (!isModel(given)) throw new UserError("OPRO needs a model to write instructions. Give one as the proposer.");
  return [opro(given)];
}

/** Our search, and the baselines that run under the same budget and test. */
export const methods = {
  race: { run: search, proposers: diagnosisFirst },
  study: { run: studyProcedure, proposers: diagnosisFirst },
  "few-shot": { run: tryEach, proposers: only(() => [fewShot]) },
  opro: { run: tryEach, proposers: writer },
  random: { run: tryEach, proposers: only(() => [randomEdits()]) },
  sampling: { run: repeatedSampling, proposers: only(() => []) },
} satisfies Record<string, Method>;

export type MethodName = keyof typeof methods;
