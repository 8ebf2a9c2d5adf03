import { mkdirSync } from "node:fs";
import { parseHarness } from "../agent/harness.js";
import { UserError } from "../base/errors.js";
import { canonical } from "../base/json.js";
import type { Reply } from "../models/contract.js";
import type { Trajectory } from "../trajectory/record.js";
import { type Charge, noCharge } from "./budget.js";
import type { Job, Note } from "./contract.js";
import {
  closeFiles,
  type Files,
  type IndexLine,
  indexLineOf,
  type Logs,
  loadIndex,
  memoryLogs,
  openFiles,
  type ReplyLine,
  trajectoryOf,
} from "./files.js";
import { claimFolder, formatVersion, type Header } from "./header.js";
import { describeTask } from "./keys.js";
import { cannotWrite, type Place } from "./lines.js";
import { lockFolder } from "./lock.js";

/** A run's records, for its one writer. Replies and transcripts stay in their files until they are asked for. */
export class Journal {
  episodes = new Map<string, IndexLine>();
  readonly notes = new Map<string, Note>();
  /** What the run had paid before this opening. */
  spentBefore = noCharge;
  private readonly replies = new Map<string, Place & { charge: Charge }>();
  private readonly setups = new Set<string>();

  constructor(
    private readonly logs: Logs = memoryLogs(),
    readonly close: () => void = () => {},
  ) {}

  static async open(dir: string, header: Header): Promise<Journal> {
    try {
      mkdirSync(dir, { recursive: true });
    } catch (error) {
      const isFile = ["EEXIST", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "");
      throw isFile ? new UserError(`${dir} is a file, or lies in one. Choose a folder.`) : cannotWrite(dir, error);
    }
    const unlock = await lockFolder(dir);
    let files: Files | undefined;
    const close = (): void => {
      try {
        if (files) closeFiles(files);
      } finally {
        unlock();
      }
    };
    try {
      claimFolder(dir, header);
      files = openFiles(dir, "write");
      return new Journal(files, close).load(files);
    } catch (error) {
      close();
      throw error;
    }
  }

  reply(key: string): Reply | undefined {
    const place = this.replies.get(key);
    return place && this.logs.replies.read(place).reply;
  }

  chargeOf(key: string): Charge {
    return this.replies.get(key)?.charge ?? noCharge;
  }

  addReply(line: ReplyLine): void {
    this.rememberReply(line, this.logs.replies.append(line));
  }

  trajectory(id: string): Trajectory {
    const line = this.episodes.get(id);
    if (!line) throw new UserError(`This run has no episode ${id}. Give one that it played.`);
    return trajectoryOf(this.logs.trajectories.read(line));
  }

  addEpisode(job: Job, setup: string, trajectory: Trajectory, replies: string[]): IndexLine {
    if (!this.setups.has(setup)) {
      const { name, settings, contextWindow, price } = job.model;
      const model = { name, settings, contextWindow, price };
      this.logs.setups.append({ id: setup, task: describeTask(job.task), model, harness: parseHarness(job.harness) });
      this.setups.add(setup);
    }
    const line = { harnessLab: formatVersion, ...trajectory, setup, replies };
    const indexed = indexLineOf(line, this.logs.trajectories.append(line));
    this.logs.index.append(indexed);
    this.episodes.set(trajectory.id, indexed);
    return indexed;
  }

  addNote(note: Note): void {
    const text = canonical(note);
    if (this.notes.has(text)) return;
    this.notes.set(text, this.logs.notes.read(this.logs.notes.append(note)));
  }

  private rememberReply({ key, reply, charge }: ReplyLine, { at, bytes }: Place): void {
    if (reply) this.replies.set(key, { at, bytes, charge });
  }

  private load(files: Files): this {
    for (const [line, place] of files.replies.entries()) {
      this.rememberReply(line, place);
      this.spentBefore = line.spent;
    }
    for (const [{ id }] of files.setups.entries()) this.setups.add(id);
    for (const [note] of files.notes.entries()) this.notes.set(canonical(note), note);
    this.episodes = loadIndex(
      files,
      (line) => line,
      (line) => files.index.append(line),
    );
    return this;
  }
}
