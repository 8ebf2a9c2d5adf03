import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { defineTask } from "harness-lab";

const complaints = {
  billing: [
    "I was charged twice for the #.",
    "The invoice for my # shows the wrong amount.",
    "You took more from my card than the # costs.",
    "Please send a receipt for the #, with the tax on it.",
    "My coupon was not taken off the price of the #.",
    "The payment for the # left my bank, but you say I still owe it.",
    "Can I pay for the # in three instalments?",
    "There is a fee on the bill for my # that I never agreed to.",
  ],
  delivery: [
    "My # has still not arrived.",
    "The courier took the # to the wrong address.",
    "The tracking page for my # has not changed in a week.",
    "Can the # be shipped on Friday instead?",
    "I was out when the driver came with the #.",
    "Where is the parcel with my #?",
    "The # is stuck at customs.",
    "Please send the # to my office, not to my home.",
  ],
  repairs: [
    "My # stopped working after two days.",
    "The # makes a loud noise and smells of smoke.",
    "A button fell off my #.",
    "The # will not turn on any more.",
    "There is a crack in the side of my #.",
    "Can you fix my #? It gets very hot.",
    "The # switches itself off every few minutes.",
    "The cable of my # is broken.",
  ],
};
const teams = ["billing", "delivery", "repairs"] as const;
const products = ["kettle", "printer", "lamp", "toaster", "radio", "heater", "blender"];
const customers = ["Anna", "Ben", "Carla", "David", "Emma", "Frank", "Grace", "Henry", "Julia", "Leo", "Maria"];
const requests = [
  "File the message from #.",
  "# wrote to us. File the message.",
  "Pass #'s message to the right team.",
];

function message(number: number, sender: number) {
  const team = teams[number % teams.length]!;
  const customer = customers[sender % customers.length]!;
  const text = complaints[team][number % 8]!.replace("#", products[number % products.length]!);
  return { team, customer, text, file: `${customer.toLowerCase()}${10 + ((number * 37) % 89)}.txt` };
}

// No two instances have the same request, and neither the wording nor the sender tells the team.
const instances = Array.from({ length: 99 }, (_, at) => {
  const wanted = message(at, at);
  const request = requests[Math.floor(at / 33)]!.replace("#", wanted.customer);
  const other = message(at + 100 + (at % 5), at + 1 + (at % 10));
  return { id: `message-${at + 1}`, input: `Ticket ${101 + ((at * 53) % 199)}: ${request}`, wanted, other };
});

export default defineTask({
  name: "mcp-files",
  instructions:
    "You file customers' messages, which are in the folder inbox. Find the message and read it. Then move it, under the same name, to the folder billing, delivery or repairs. Reply briefly when done.",
  instances,
  files: ({ wanted, other }) => ({
    [`inbox/${wanted.file}`]: wanted.text,
    [`inbox/${other.file}`]: other.text,
    ...Object.fromEntries(teams.map((team) => [`${team}/.keep`, ""])),
  }),
  mcpServers: {
    files: {
      command: "node",
      args: ["dist/index.js", "{dir}"],
      cwd: dirname(createRequire(import.meta.url).resolve("@modelcontextprotocol/server-filesystem/package.json")),
    },
  },
  grade(_answer, { instance: { wanted, other }, dir }) {
    const holds = (folder: string, { file, text }: typeof wanted): boolean =>
      existsSync(join(dir, folder, file)) && readFileSync(join(dir, folder, file), "utf8") === text;
    if (!holds("inbox", other)) return { score: 0, feedback: `${other.file} should have been left alone.` };
    const places = ["inbox", ...teams].filter((folder) => holds(folder, wanted)).join(" and ");
    if (places === wanted.team) return { score: 1, feedback: "Correct." };
    return {
      score: 0,
      feedback: `${wanted.file} belongs in ${wanted.team}, but is in ${places || "no team's folder"}.`,
    };
  },
  async solve({ wanted: { customer, team } }, call) {
    const listing = await call("list_directory", { path: "inbox" });
    const file = listing.split(/\s/).find((name) => name.startsWith(customer.toLowerCase()));
    await call("read_text_file", { path: `inbox/${file}` });
    await call("move_file", { source: `inbox/${file}`, destination: `${team}/${file}` });
    return `Filed under ${team}.`;
  },
  maxSteps: 6,
  maxOutputTokens: 96,
});
