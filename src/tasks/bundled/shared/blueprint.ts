import type { CallTool, Environment, Instance, Task } from "../../../agent/task.js";
import { UserError } from "../../../base/errors.js";
import { contentHash } from "../../../base/json.js";
import { type Random, seeded } from "../../../base/random.js";

export type TaskSize = "small" | "full";

export interface BundledTaskOptions {
  /** `small`, the default, fits the embedded model. `full` has the study's scale. */
  size?: TaskSize;
  /** How many variants of the workflow the instances take turns at. The default is 1 for attendance and budget, and all for the rest. */
  templates?: number;
  /** The default is 100. Asking for more keeps the earlier ones. */
  instances?: number;
  seed?: number;
}

/** Which instance a generator is asked for. */
export interface Slot {
  size: TaskSize;
  /** From 0. */
  template: number;
  /** How many earlier instances have this template. Generators balance their answers with it. */
  round: number;
}

/** All that is particular to one bundled task. */
export interface Blueprint<Data> {
  name: string;
  description: string;
  /** Rises with any change to the instances, tools or grader, so that a run folder refuses to mix them. */
  version: number;
  maxTemplates?: number;
  defaultTemplates?: number;
  instructions: string;
  limits(size: TaskSize, templates: number): { maxSteps: number; maxOutputTokens: number };
  generate(random: Random, slot: Slot): { input: string; data: Data };
  start(data: Data, size: TaskSize): Environment | Promise<Environment>;
  /** It is given no more than an agent is, so its success shows that everything needed can be discovered. */
  solve(input: string, call: CallTool, size: TaskSize): Promise<string>;
}

export interface BundledTask {
  (options?: BundledTaskOptions): Task;
  taskName: string;
  description: string;
  maxTemplates: number;
}

const maxInstances = 10_000;
const triesForNewWording = 20;

export function bundle<Data>(blueprint: Blueprint<Data>): BundledTask {
  const { name, description, version, instructions, maxTemplates = 1, defaultTemplates = maxTemplates } = blueprint;
  const create = (options: BundledTaskOptions = {}): Task => {
    const { size = "small", templates = defaultTemplates, instances = 100, seed = 0 } = options;
    if (size !== "small" && size !== "full") throw new UserError(`${name} has no size "${size}". Use small or full.`);
    checkCount(name, "templates", templates, maxTemplates);
    checkCount(name, "instances", instances, maxInstances);
    const task: Task<Data> = {
      name,
      settings: { version, size, templates, seed },
      instructions,
      instances: drawInstances(blueprint, { size, templates, instances, seed }),
      ...blueprint.limits(size, templates),
      start: ({ data }) => blueprint.start(data, size),
      solve: ({ input }, call) => blueprint.solve(input, call, size),
    };
    return task;
  };
  return Object.assign(create, { taskName: name, description, maxTemplates });
}

function checkCount(task: string, option: string, count: number, most: number): void {
  if (Number.isInteger(count) && count >= 1 && count <= most) return;
  const allowed = most === 1 ? "1" : `a whole number from 1 to ${most}`;
  throw new UserError(`${task} cannot have ${count} ${option}. Set ${option} to ${allowed}.`);
}

/** No two instances are equal, and their requests differ too until the wordings run out. */
function drawInstances<Data>(
  { name, generate }: Blueprint<Data>,
  { size, templates, instances, seed }: Required<BundledTaskOptions>,
): Instance<Data>[] {
  const byInput = new Map<string, Data[]>();
  return Array.from({ length: instances }, (_, index) => {
    const random = seeded(name, size, seed, index);
    const slot = { size, template: index % templates, round: Math.floor(index / templates) };
    for (let tries = 1; ; tries++) {
      const { input, data } = generate(random, slot);
      const twins = byInput.get(input) ?? [];
      if (twins.length && tries < triesForNewWording) continue;
      if (twins.some((twin) => contentHash(twin) === contentHash(data))) continue;
      byInput.set(input, [...twins, data]);
      return { id: `${name}-${String(index + 1).padStart(3, "0")}`, input, data };
    }
  });
}
