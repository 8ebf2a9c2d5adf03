import type { CallTool } from "../../../agent/task.js";
import { type BundledTask, bundle } from "../shared/blueprint.js";
import { extract } from "../shared/reading.js";
import { openServices } from "./services.js";
import { generate, isLow, type Product } from "./shop.js";

async function solve(input: string, call: CallTool): Promise<string> {
  const sheet = extract(input, /sheet "(\w+)"/);
  const to = extract(input, /(\S+@\S+)/);
  const low: Product[] = [];
  for (let page = 1, pages = 1; page <= pages; page++) {
    const listing = JSON.parse(await call("shop_list_products", { page }));
    low.push(...listing.products.filter(isLow));
    pages = listing.pages;
  }
  const columns: (keyof Product)[] = JSON.parse(await call("sheets_read", { sheet }))[0];
  for (const product of low) {
    const { sku, stock, threshold } = product;
    await call("sheets_append_row", { sheet, row: columns.map((column) => product[column]).join(",") });
    await call("email_send", { to, subject: `Low stock: ${sku}`, body: `${stock} left, threshold ${threshold}.` });
  }
  return `I recorded and reported ${low.map(({ sku }) => sku).join(", ")}.`;
}

export const stockAlert: BundledTask = bundle({
  name: "stock-alert",
  description: "Page through a shop's products, record those low on stock, and send one e-mail for each.",
  version: 1,
  instructions:
    "You look after an online shop. Use the tools to get the facts and do the whole job, and never guess. Then reply briefly.",
  limits: (size) =>
    size === "small" ? { maxSteps: 11, maxOutputTokens: 128 } : { maxSteps: 70, maxOutputTokens: 4096 },
  generate,
  start: openServices,
  solve,
});
