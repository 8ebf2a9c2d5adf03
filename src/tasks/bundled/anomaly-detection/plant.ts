import { times } from "../../../base/lists.js";
import { type Random, seeded } from "../../../base/random.js";
import type { SqlTable } from "../../../sandbox/sql.js";
import type { Slot, TaskSize } from "../shared/blueprint.js";
import { phrase } from "../shared/draw.js";

export interface Plant {
  /** The readings are drawn from this when an episode starts. */
  seed: number;
  machines: number;
  /** As in 2025-03-14. */
  day: string;
  hour: number;
  /** How often the day's table was loaded. Only the last load is right. */
  versions: number;
  report: string;
}

export type Range = [machine: string, sensor: string, low: number, high: number];

export interface Records {
  ranges: Range[];
  tables: SqlTable[];
  /** The rows that belong in the report. */
  outliers: string[];
}

const twoDigits = (value: number): string => String(value).padStart(2, "0");

export function generate(random: Random, { size, round }: Slot): { input: string; data: Plant } {
  const small = size === "small";
  const day = `2025-${twoDigits(random.integer(1, 12))}-${twoDigits(random.integer(2, 28))}`;
  const hour = random.integer(8, 18);
  const report = `${random.pick(["outliers", "anomalies", "alerts", "faults"])}.csv`;
  const span = `from ${twoDigits(hour)}:00 to ${twoDigits(hour)}:59 on ${day}`;
  const input = phrase(
    random,
    [
      `Find the sensor readings ${span} that are outside their permitted range.`,
      `Which readings ${span} broke their machine's permitted range?`,
      `Maintenance needs all out-of-range sensor readings ${span}.`,
    ],
    [`Upload them as ${report}.`, `Upload the report to storage as ${report}.`],
    ["Storage has notes on the data.", "See the notes in storage first."],
  );
  const [machines, versions] = small ? [3, 1 + (round % 2)] : [random.integer(5, 40), 1 + (round % 3)];
  return { input, data: { seed: random.integer(0, 2 ** 31), machines, day, hour, versions, report } };
}

export function recordsOf({ seed, machines, day, hour, versions }: Plant, size: TaskSize): Records {
  const random = seeded(seed);
  const small = size === "small";
  const sensors = small ? ["temperature"] : ["temperature", "pressure", "vibration"];
  const minutes = small ? ["00", "30"] : ["00", "15", "30", "45"];
  const ranges = times(machines, (index) => `M${index + 1}`).flatMap((machine) =>
    sensors.map((sensor): Range => {
      const low = random.integer(20, 60);
      return [machine, sensor, low, low + random.integer(10, 30)];
    }),
  );

  /** Every hour has its own outliers, and readings exactly on a bound, which are permitted. */
  function load(name: string, firstId: number): { table: SqlTable; outliers: string[] } {
    const rows: SqlTable["rows"] = [];
    const outliers: string[] = [];
    for (const at of [hour - 1, hour, hour + 1]) {
      const slots = minutes.flatMap((minute) => ranges.map((range) => ({ minute, range })));
      const faulty = new Set(
        random.shuffle(slots).slice(0, small ? random.integer(1, 3) : random.integer(4, 4 + machines)),
      );
      for (const slot of slots) {
        const [machine, sensor, low, high] = slot.range;
        const excess = random.integer(1, 9);
        const value = faulty.has(slot) ? random.pick([low - excess, high + excess]) : random.integer(low, high);
        const id = firstId + rows.length;
        rows.push([id, `${twoDigits(at)}:${slot.minute}`, machine, sensor, value]);
        if (at === hour && faulty.has(slot)) outliers.push([id, machine, value].join());
      }
    }
    const columns = ["id INTEGER", "time TEXT", "machine TEXT", "sensor TEXT", "value INTEGER"];
    return { table: { name, columns, rows }, outliers };
  }

  const stamp = Number(day.replaceAll("-", ""));
  const names = [
    `readings_${stamp - 1}`,
    ...times(versions, (index) => `readings_${stamp}${index ? `_v${index + 1}` : ""}`),
  ];
  // Each load has ids of its own, so a stale table never gives the right answer by chance.
  const idsPerTable = small ? 100 : 10_000;
  const loads = names.map((name, index) => load(name, (index + 1) * idsPerTable + random.integer(0, idsPerTable / 2)));
  return { ranges, tables: loads.map(({ table }) => table), outliers: loads.at(-1)!.outliers };
}
