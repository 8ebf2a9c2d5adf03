import { unique } from "../base/lists.js";

export interface Named {
  task?: string;
  instance?: string | number;
}

/** Tasks often number their instances alike, so an instance's name is unique only together with its task. */
export function instanceKeyOf({ task, instance }: Named): string | undefined {
  return instance === undefined || instance === null ? undefined : JSON.stringify([task, String(instance)]);
}

/**
 * Names instances so that two sets of runs can be paired. The task is part of the name only where names would clash
 * without it, since two logs of one job may spell its task differently, or not at all.
 */
export function instanceNamer(...sets: (readonly Named[])[]): (run: Named) => string | undefined {
  const bare = ({ instance }: Named): string | undefined => instance?.toString();
  const clashes = (runs: readonly Named[]): boolean =>
    runs.some(({ task }) => task !== runs[0]!.task) &&
    unique(runs.map(instanceKeyOf)).length > unique(runs.map(bare)).length;
  return sets.some(clashes) ? instanceKeyOf : bare;
}
