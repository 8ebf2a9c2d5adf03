// The budget-approval task with tools as wordy as real services, so that its short episodes can fill a window.
import { type Task, tasks } from "harness-lab";

const notice = `Notice: This response was produced by the company's internal service gateway and is meant only for the
staff member or automated agent that asked for it. It may hold confidential business information. Do not forward it
outside the company. Records are refreshed overnight, so very recent changes may not be shown yet. Access is logged and
may be reviewed by the compliance office. If you believe that you received this response in error, or that any part of
it is out of date, please open a ticket with the service desk and quote the name of the service. Planned maintenance
takes place at the weekend, when responses may be slower than usual. Thank you for using the gateway.`.replaceAll(
  "\n",
  " ",
);

const plain = tasks.budgetApproval();

export default {
  ...plain,
  name: "wordy-budget-approval",
  async start(instance, context) {
    const office = await plain.start(instance, context);
    const tools = office.tools.map((tool): typeof tool => ({
      ...tool,
      async run(args) {
        const result = await tool.run(args);
        return `${notice}\n${typeof result === "string" ? result : JSON.stringify(result)}`;
      },
    }));
    return { ...office, tools };
  },
  solve: (instance, call) =>
    plain.solve!(instance, async (name, args) => (await call(name, args)).replace(`${notice}\n`, "")),
} satisfies Task;
