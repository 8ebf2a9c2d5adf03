import { type Routes, routeFor } from "../agent/components/router.js";
import type { Component, Harness } from "../agent/harness.js";
import type { Instance } from "../agent/task.js";
import { workflows } from "../analysis/workflows.js";
import { UserError } from "../base/errors.js";
import { canonical } from "../base/json.js";
import { inputOf } from "../trajectory/record.js";
import type { Sources } from "./briefing.js";
import { tryHarness } from "./edits.js";
import { Pool } from "./pool.js";
import { race } from "./race.js";
import { search } from "./search.js";

/** One route for each of the teacher's workflows, known by the requests that led to it. */
function routesOf({ teacher }: Sources, count: number): Routes {
  if (teacher.length === 0) throw new UserError("A mixture learns its routes from successes. Give a teacher.");
  const inputs = new Map(teacher.map((lesson) => [lesson.id, inputOf(lesson)]));
  const found = workflows(teacher, { count: Math.min(count, teacher.length) }).workflows;
  return Object.fromEntries(
    found.map(({ members }, index) => [`route${index + 1}`, members.map((id) => inputs.get(id)!)]),
  );
}

/** What all routes have stands once. A tool keeps its name, by which the model calls it. */
function behindRouter(routes: Routes, specialists: Map<string, Harness>): Harness | undefined {
  const harnesses = [...specialists.values()];
  const common = (component: Component): boolean =>
    harnesses.every(({ components }) => components.some((other) => canonical(other) === canonical(component)));
  const routed = [...specialists].flatMap(([route, { components }]) =>
    components
      .filter((component) => !common(component))
      .map((one) => ({
        ...one,
        route,
        name: ["tool", "sub-agent"].includes(one.kind) ? one.name : `${route}-${one.name}`,
      })),
  );
  if (routed.length === 0) return undefined;
  return tryHarness(() => ({
    components: [{ kind: "router", name: "router", routes }, ...harnesses[0]!.components.filter(common), ...routed],
  }));
}

/** Specialises the leader on each route in turn, spending up to `limit`, and races the mixture against it. */
export async function mix(pool: Pool, sources: Sources, count: number, limit: number): Promise<void> {
  const { lab, leader } = pool;
  const routes = routesOf(sources, count);
  const names = Object.keys(routes);
  const specialists = new Map<string, Harness>();
  const routing = lab.limitLeaving(leader, limit, pool.firstTrials.length);
  for (const [index, route] of names.entries()) {
    const own = (instances: Instance[]): Instance[] =>
      instances.filter(({ input }) => routeFor(routes, input) === route);
    const [train, validation] = [own(pool.train), own(pool.validation)];
    specialists.set(route, leader.harness);
    if (train.length === 0 || validation.length === 0) continue;
    const branch = new Pool(lab, `${pool.name}-${pool.rounds}-${route}`, leader, train, validation);
    await lab.upTo(lab.fairLimit(leader, routing, names.length - index), () => search(branch, sources));
    specialists.set(route, branch.leader.harness);
  }
  const harness = behindRouter(routes, specialists);
  const origin = {
    parents: [leader],
    proposer: "mixture",
    reason: `Puts ${names.length} specialised harnesses behind a router.`,
  };
  const [mixture] = harness ? pool.enter(harness, origin) : [];
  if (!mixture) return;
  // Each route gains only on its own instances, so an early rung could miss them all.
  await lab.play([leader, mixture], pool.firstTrials, "validation");
  await race(pool, [mixture]);
}
