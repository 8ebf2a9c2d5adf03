import type { Grade } from "../../../agent/task.js";
import { allOrNothing } from "../shared/grading.js";
import { same } from "../shared/reading.js";
import { isLow, type Product, type Shop } from "./shop.js";

export interface Email {
  to: string;
  subject: string;
}

/** The services as the agent left them. */
export interface Outcome {
  products: Product[];
  rows: string[][];
  sent: Email[];
}

export function gradeAlerts({ products, columns, buyer }: Shop, outcome: Outcome): Grade {
  const skuOf = (row: string[]): string => row[columns.indexOf("sku")]!.toUpperCase();
  const skusIn = ({ subject }: Email): string[] => subject.toUpperCase().match(/\b[A-Z]\d{3}\b/g) ?? [];
  const exists = (sku: string): boolean => products.some((product) => product.sku === sku);
  const faults: string[] = [];
  for (const row of outcome.rows) {
    if (!exists(skuOf(row))) faults.push(`The row "${row}" has no product's SKU in the sku column.`);
  }
  for (const email of outcome.sent) {
    const [sku, ...others] = skusIn(email);
    if (!same(email.to, buyer)) faults.push(`An e-mail went to ${email.to}, not ${buyer}.`);
    if (!sku || others.length || !exists(sku))
      faults.push(`The subject "${email.subject}" must name one product's SKU.`);
  }
  for (const [index, product] of products.entries()) {
    const { sku, stock, threshold } = product;
    const rows = outcome.rows.filter((row) => skuOf(row) === sku);
    const emails = outcome.sent.filter((email) => skusIn(email).includes(sku));
    const due = Number(isLow(product));
    const wanted = columns.map((column) => String(product[column]));
    if (rows.length !== due || emails.length !== due) {
      faults.push(
        `${sku} (stock ${stock}, threshold ${threshold}) needs ${due ? "one row and one e-mail" : "no row or e-mail"}, but has ${rows.length} and ${emails.length}.`,
      );
    } else if (rows[0]?.some((cell, column) => !same(cell, wanted[column]!))) {
      faults.push(`The row "${rows[0]}" should be "${wanted}".`);
    }
    if (outcome.products[index]!.stock !== stock) faults.push(`The stock of ${sku} was changed.`);
  }
  return allOrNothing(faults);
}
