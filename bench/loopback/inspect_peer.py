"""Inspect AI's side of bench/loop.ts. Prints the seconds and CPU seconds of each batch of prompts, as JSON."""

import json
import sys
import time

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import get_model
from inspect_ai.scorer import match
from inspect_ai.solver import generate, system_message, use_tools
from inspect_ai.tool import tool

job = json.load(sys.stdin)


@tool
def lookup():
    async def execute(page: int):
        """Read a page.

        Args:
            page: Its number.
        """
        return job["page"]

    return execute


def run(prompts):
    task = Task(
        dataset=[Sample(input=prompt, target="done") for prompt in prompts],
        solver=[system_message(job["instructions"]), use_tools(lookup()), generate()],
        scorer=match(),
    )
    model = get_model("openai-api/loopback/scripted", base_url=job["baseUrl"], api_key="none", memoize=False)
    wall, cpu = time.perf_counter(), time.process_time()
    # Its quickest settings that still keep a log.
    [log] = eval(task, model, display="none", log_dir=job["dir"], log_realtime=False, max_samples=1)
    spent = {"seconds": time.perf_counter() - wall, "cpuSeconds": time.process_time() - cpu}
    assert log.results.scores[0].metrics["accuracy"].value == 1
    return spent


print(json.dumps([run(prompts) for prompts in job["batches"]]))
