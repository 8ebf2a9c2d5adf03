"""Runs the GEPA package on the worlds that the parent process serves, one JSON line each way."""

import json
import sys

import gepa
from gepa.core.adapter import EvaluationBatch


def ask(**message):
    print(json.dumps(message), flush=True)
    return json.loads(sys.stdin.readline())


class Adapter:
    def __init__(self, prices):
        self.prices = prices
        self.spent = 0

    def evaluate(self, batch, candidate, capture_traces=False):
        self.spent += self.prices["episode"] * len(batch)
        scores = ask(play=candidate["edits"], instances=batch)
        return EvaluationBatch(outputs=scores, scores=scores, trajectories=batch if capture_traces else None)

    def make_reflective_dataset(self, candidate, eval_batch, components_to_update):
        pairs = zip(eval_batch.trajectories, eval_batch.scores)
        return {"edits": [{"instance": instance} for instance, score in pairs if score < 1]}

    def propose_new_texts(self, candidate, reflective_dataset, components_to_update):
        self.spent += self.prices["proposal"]
        edit = ask(propose=[row["instance"] for row in reflective_dataset["edits"]])
        return {"edits": f"{candidate['edits']} {edit}"}


class Quiet:
    def log(self, message):
        pass


job = ask()
while job:
    adapter = Adapter(job["prices"])
    result = gepa.optimize(
        seed_candidate={"edits": ""},
        trainset=job["train"],
        valset=job["validation"],
        adapter=adapter,
        logger=Quiet(),
        stop_callbacks=lambda state: adapter.spent >= job["usd"] or state.i > 1000,
        seed=job["seed"],
        **job["settings"],
    )
    job = ask(best=result.best_candidate["edits"], spent=adapter.spent)
