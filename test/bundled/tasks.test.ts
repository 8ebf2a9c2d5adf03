import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { solveInstance } from "../../src/agent/reference.js";
import { diversity } from "../../src/analysis/diversity.js";
import { bundledTasks, tasks } from "../../src/tasks/bundled/index.js";
import { callsOf } from "../../src/trajectory/record.js";
import { expectSolvable, play, playAfter, playAltered, sizes } from "./support.js";

const solveAll = (task) => Promise.all(task.instances.map((instance) => solveInstance(task, instance)));

describe.each(Object.entries(bundledTasks))("%s", (_, create) => {
  test("a seed fixes its instances, asking for more keeps them, and none repeats", () => {
    const { instances } = create({ instances: 40 });
    expect(create({ instances: 10 }).instances).toEqual(instances.slice(0, 10));
    expect(create({ instances: 10, seed: 1 }).instances).not.toEqual(instances.slice(0, 10));
    expect(new Set(instances.map(({ input, data }) => JSON.stringify([input, data]))).size).toBe(40);
  });
});

test("a setting out of range is refused with the range", () => {
  expect(() => tasks.budgetApproval({ templates: 21 })).toThrow("from 1 to 20");
  expect(() => tasks.stockAlert({ instances: 0.5 })).toThrow("from 1 to 10000");
  expect(() => tasks.stockAlert({ size: "big" })).toThrow("Use small or full");
});

describe.each(sizes)("at size %s, the reference scores 1 and an idle agent 0", (size) => {
  test.each([
    ["budget-approval", 20],
    ["stock-alert", 2],
    ["anomaly-detection", 2],
    ["attendance-audit", 1],
  ])("%s, for any seed", (name, instances) => {
    const templates = bundledTasks[name].maxTemplates;
    const solvable = (seed) => expectSolvable(bundledTasks[name]({ size, templates, instances, seed }));
    return fc.assert(fc.property(fc.nat(), solvable), { seed: 1, numRuns: 3 });
  });
});

test.each([
  ["budget-approval", "small", 40],
  ["budget-approval", "full", 100],
  ["attendance-audit", "small", 20],
])("the diversity of %s at size %s rises over 1, 3, 8 and 20 templates", async (name, size, instances) => {
  let previous = -1;
  for (const templates of [1, 3, 8, 20]) {
    const solved = await solveAll(bundledTasks[name]({ size, templates, instances }));
    expect(solved.map(({ score }) => score)).toEqual(solved.map(() => 1));
    const measured = diversity(solved).diversity;
    expect(measured).toBeGreaterThan(previous);
    previous = measured;
  }
});

describe("budget-approval", () => {
  const task = tasks.budgetApproval({ instances: 20 });
  const waiting = ({ data }) => data.teams.find(({ request }) => request).name;

  test.each(["approve", "reject"])("a blind %s scores 0, even when it is right", async (decision) => {
    for (const index of [0, 1]) {
      const guess = (call, instance) => call("submit_decision", { team: waiting(instance), decision });
      expect((await play(task, guess, index)).score).toBe(0);
    }
  });

  test("a decision cannot be followed by its opposite", async () => {
    const hedge = (call, instance) => call("submit_decision", { team: waiting(instance), decision: "reject" });
    await expect(playAfter(task, hedge)).rejects.toThrow("already decided");
  });

  test("the right decision is quantity times price against the budget, and is to approve half the time", async () => {
    const decisions = (await solveAll(task)).map((trajectory) => {
      const [, request, price, budget, ruling] = callsOf(trajectory).map(({ result }) => result);
      const fits = /\d+/.exec(request)[0] * JSON.parse(price).unit_price <= JSON.parse(budget).remaining;
      expect(JSON.parse(ruling).decision).toBe(fits ? "approve" : "reject");
      return fits;
    });
    expect(decisions.filter(Boolean)).toHaveLength(10);
  });

  test("the wrong decision keeps only the credit for the look-ups, and is explained", async () => {
    const grade = await playAltered(task, (name, args) =>
      name === "submit_decision" ? { ...args, decision: "reject" } : args,
    );
    expect(grade.score).toBeCloseTo(0.6);
    expect(grade.feedback).toMatch(/should be approve, not reject: it costs \$\d+/);
  });

  test("Security's refusal is enough to reject a request that is also restricted", async () => {
    // Among these are terms that no request can be rejected under, on which drawing must still end.
    const many = tasks.budgetApproval({ templates: 20, instances: 700 });
    const index = many.instances.findIndex(({ data: { teams, terms } }) =>
      teams.some(
        ({ request, facts }) => request && facts.cleared === false && facts.lines[0].category === terms.restricted,
      ),
    );
    const act = async (call, instance) => {
      const team = waiting(instance);
      await call("read_document", { title: "Purchasing policy" });
      for (const asked of [team, "Security"]) {
        await call("send_message", { to: JSON.parse(await call("find_manager", { team: asked })).manager, text: team });
      }
      await call("submit_decision", { team, decision: "reject" });
    };
    expect((await play(many, act, index)).score).toBe(1);
  });
});

describe.each(sizes)("stock-alert at size %s", (size) => {
  const task = tasks.stockAlert({ size, instances: 1 });
  const { products, sheet, columns, buyer } = task.instances[0].data;
  const report = async (call, listed) => {
    for (const product of listed) {
      await call("sheets_append_row", { sheet, row: columns.map((column) => product[column]).join() });
      await call("email_send", { to: buyer, subject: product.sku, body: "" });
    }
  };

  test.each([
    [
      "only those below threshold",
      1,
      (call) =>
        report(
          call,
          products.filter((one) => one.stock < one.threshold),
        ),
    ],
    [
      "one at its threshold too",
      0,
      (call) =>
        report(
          call,
          products.filter((one) => one.stock <= one.threshold),
        ),
    ],
    ["every product", 0, (call) => report(call, products)],
    [
      "nothing, after restocking",
      0,
      (call) => Promise.all(products.map(({ sku }) => call("shop_set_stock", { sku, stock: 99 }))),
    ],
  ])("reporting %s scores %i", async (_, score, act) => {
    expect((await play(task, act)).score).toBe(score);
  });

  test("e-mails that name every product score 0", async () => {
    const subject = products.map(({ sku }) => sku).join(" ");
    expect((await playAltered(task, (name, args) => (name === "email_send" ? { ...args, subject } : args))).score).toBe(
      0,
    );
  });
});

describe.each(sizes)("anomaly-detection at size %s", (size) => {
  const task = tasks.anomalyDetection({ size, instances: 2 });

  test.each([
    ["every reading of the hour", / AND value.*/, ""],
    ["the outliers of every hour", /time LIKE \S+ AND/, ""],
    ["the outliers of a replaced table", /_v\d/, ""],
    ["no rows", /$/, " LIMIT 0"],
  ])("uploading %s scores 0", async (_, pattern, replacement) => {
    const alter = (name, args) => (name === "sql_query" ? { sql: args.sql.replace(pattern, replacement) } : args);
    expect(await playAltered(task, alter, 1)).toMatchObject({ score: 0, feedback: expect.stringContaining("95%") });
  });
});

describe("attendance-audit", () => {
  const task = tasks.attendanceAudit({ instances: 1 });
  const files = ["hours.csv", "lateness.csv", "payroll.csv"];
  const shell = (command) => (call) => call("shell", { command });

  test.each([
    ["only headers", (file) => `sed -i '2,$d' ${file}`],
    ["zeros", (file) => `sed -i -E '2,$s/[0-9]/0/g' ${file}`],
    ["a second guess for each row", (file) => `sed 1d ${file} | sed 's/,/,1/' >> ${file}`],
  ])("reports with %s score 0", async (_, spoil) => {
    expect((await playAfter(task, shell(files.map(spoil).join("; ")))).score).toBe(0);
  });

  test("rewriting the records does not change the right answers", async () => {
    const act = (call, instance) =>
      shell("sed -i 's/..:../00:00/g' clock.csv")(call).then(() => task.solve(instance, call));
    expect((await play(task, act)).score).toBe(0);
  });

  test("each file earns its share, and the feedback names the one that is missing", async () => {
    expect(await playAfter(task, shell("rm payroll.csv"))).toMatchObject({
      score: 2 / 3,
      feedback: "payroll.csv is missing.",
    });
  });
});
