import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import pLimit from "p-limit";
import { UserError } from "../base/errors.js";

export type Cell = string | number | null;

export interface SqlTable {
  name: string;
  /** Each with its type, such as "value REAL". */
  columns: string[];
  rows: Cell[][];
}

export interface SqlResult {
  columns: string[];
  rows: Cell[][];
  /** There were more rows than were asked for. */
  truncated: boolean;
}

/** Runs one SQLite statement on a read-only copy of `tables`. */
export type Query = (tables: SqlTable[], sql: string, maxRows: number) => Promise<SqlResult>;

const sqlLimits = { seconds: 10, memoryBytes: 64 * 2 ** 20 };

// SQLite in WebAssembly cannot be interrupted, so it runs in a thread that can be ended.
const workerSource = `
  const { parentPort, workerData } = process.getBuiltinModule("node:worker_threads");
  const loading = process.getBuiltinModule("node:module").createRequire(workerData)(workerData)();
  parentPort.on("message", async ({ tables, sql, maxRows }) => {
    const db = new (await loading).Database();
    try {
      db.run("PRAGMA hard_heap_limit = ${sqlLimits.memoryBytes}; PRAGMA temp_store = MEMORY; BEGIN");
      for (const { name, columns, rows } of tables) {
        const insert = db.run(\`CREATE TABLE \${name} (\${columns})\`)
          .prepare(\`INSERT INTO \${name} VALUES (\${columns.map(() => "?")})\`);
        for (const row of rows) insert.run(row);
      }
      const statement = db.run("COMMIT; PRAGMA query_only = ON").prepare(sql);
      const rows = [];
      while (rows.length <= maxRows && statement.step()) rows.push(statement.get());
      const truncated = rows.length > maxRows;
      parentPort.postMessage({ columns: statement.getColumnNames(), rows: rows.slice(0, maxRows), truncated });
    } catch (error) {
      parentPort.postMessage({ error: error.message ?? error });
    } finally {
      db.close();
    }
  });`;

const oneAtATime = pLimit(1);
let worker: Worker | undefined;

function findSqlite(): string {
  try {
    return createRequire(import.meta.url).resolve("sql.js");
  } catch (cause) {
    throw new UserError("SQL needs a package that is not installed. Run: npm install sql.js", { cause });
  }
}

export function openSql(): Query {
  const workerData = findSqlite();
  return (tables, sql, maxRows) =>
    oneAtATime(async () => {
      // Some pragmas, such as the memory limit, would outlast the query and so reach other episodes.
      if (/\bpragma\b(?!\s+table_info\b)/i.test(sql)) throw new Error("The only PRAGMA allowed is table_info.");
      worker ??= new Worker(workerSource, { eval: true, workerData, env: {} });
      worker.ref();
      worker.postMessage({ tables, sql, maxRows });
      const signal = AbortSignal.timeout(sqlLimits.seconds * 1000);
      const [reply] = await once(worker, "message", { signal }).catch(async (error: unknown) => {
        await worker?.terminate();
        worker = undefined;
        throw signal.aborted ? new Error(`The query ran for over ${sqlLimits.seconds} seconds.`) : error;
      });
      worker.unref();
      if (reply.error) throw new Error(reply.error);
      return reply;
    });
}
