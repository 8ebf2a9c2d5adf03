import { type Harness, harnessId } from "../agent/harness.js";
import { UserError } from "../base/errors.js";
import { present } from "../base/view.js";
import type { Trajectory } from "../trajectory/record.js";
import { knownUsd, noCharge, spendOf } from "./budget.js";
import type { Episode, Note, Spend } from "./contract.js";
import { closeFiles, loadIndex, openFile, openFiles, trajectoryOf } from "./files.js";
import { type Header, readHeader } from "./header.js";

/** A run folder as it stood when it was read. */
export interface RecordedRun extends Header {
  notes: Note[];
  episodes: Episode[];
  /** By id, as in `episode.harness`. */
  harnesses: Record<string, Harness>;
  /** All that the run paid for, as the caps count it. */
  spent: Spend;
  /** Null when the cost of any reply is unknown. */
  spentUsd: number | null;
  /** Reads the transcripts of these episodes, or of all. */
  trajectories(episodes?: Episode[]): Promise<Trajectory[]>;
}

/** Reads a finished, live or gzipped run, without its transcripts. It takes no lock and writes nothing. */
export async function readRun(dir: string): Promise<RecordedRun> {
  const header = readHeader(dir);
  const files = openFiles(dir, "read");
  try {
    const index = loadIndex(files, ({ at, bytes, episode }) => ({ at, bytes, episode }));
    const charge = files.replies.last()?.spent ?? noCharge;
    const run: RecordedRun = {
      ...header,
      notes: Array.from(files.notes.entries(), ([note]) => note),
      episodes: Array.from(index.values(), ({ episode }) => episode),
      harnesses: Object.fromEntries(
        Array.from(files.setups.entries(), ([{ harness }]) => [harnessId(harness), harness]),
      ),
      spent: spendOf(charge),
      spentUsd: knownUsd(charge),
      async trajectories(episodes = run.episodes) {
        const file = openFile(dir, "trajectories", "read");
        try {
          return episodes.map(({ id }) => {
            const place = index.get(id);
            if (!place) throw new UserError(`${dir} has no episode ${id}. Give one of its own.`);
            return trajectoryOf(file.read(place));
          });
        } finally {
          file.close();
        }
      },
    };
    return present(run, () => [
      {
        facts: {
          kind: run.kind,
          episodes: run.episodes.length,
          missing: run.episodes.filter(({ missing }) => missing !== undefined).length,
          harnesses: Object.keys(run.harnesses).length,
          "model calls": run.spent.calls,
          "spent ($)": run.spentUsd ?? "unknown",
        },
      },
    ]);
  } finally {
    closeFiles(files);
  }
}
