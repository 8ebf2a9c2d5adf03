import { escapeHtml } from "../../../base/render.js";
import type { TaskSize } from "../shared/blueprint.js";
import {
  categories,
  revenueByMonth,
  type Store,
  spendingByCustomer,
  statuses,
  unitsByProduct,
  years,
} from "./store.js";

type Row = (string | number)[];

/** A listing with filters and pages. */
interface Grid {
  section: string;
  note?: string;
  /** The options of each filter by its label. A text box has none. */
  filters: Record<string, string[]>;
  columns: string[];
  /** `given` has the text in each filter, which is empty when it is not set. */
  rows(store: Store, given: (filter: string) => string): Row[];
}

const has = (text: string, part: string): boolean => text.toLowerCase().includes(part.toLowerCase());
const link = (text: string | number, href: string): string => `<a href="${escapeHtml(href)}">${text}</a>`;
const pathOf = (title: string): string => `/${title.toLowerCase().replaceAll(" ", "-")}`;
const menu = (titles: string[]): string => `<p>${titles.map((title) => link(title, pathOf(title))).join(" ")}</p>`;

function reportGrid(columns: string[], totals: typeof unitsByProduct): Grid {
  return {
    section: "Reports",
    note: "Counts complete orders.",
    filters: { Year: years },
    columns,
    rows: (store, given) => [...totals(store, given("Year"))],
  };
}

const grids: Record<string, Grid> = {
  Orders: {
    section: "Sales",
    filters: { Search: [], Status: statuses },
    columns: ["Order", "Date", "Customer", "Status", "Total"],
    rows: ({ orders }, given) =>
      orders
        .filter(
          ({ id, customer, status }) => has(`${id} ${customer.name}`, given("Search")) && has(status, given("Status")),
        )
        .map(({ id, date, customer, status, total }) => [
          link(id, `/orders/${id}`),
          date,
          customer.name,
          status,
          total,
        ]),
  },
  Customers: {
    section: "Sales",
    filters: { Search: [] },
    columns: ["Name", "Phone"],
    rows: ({ customers }, given) =>
      customers
        .filter(({ name, phone }) => has(`${name} ${phone}`, given("Search")))
        .map(({ name, phone }) => [link(name, `/customers${pathOf(name)}`), phone]),
  },
  Products: {
    section: "Catalogue",
    filters: { Category: Object.keys(categories) },
    columns: ["Product", "Category", "Price", "Stock"],
    rows: ({ products }, given) =>
      products
        .filter(({ category }) => has(category, given("Category")))
        .map(({ name, category, price, stock }) => [name, category, price, stock]),
  },
  Reviews: {
    section: "Catalogue",
    filters: { Search: [] },
    columns: ["Product", "Author", "Rating", "Text"],
    rows: ({ reviews }, given) =>
      reviews
        .filter(({ product, text }) => has(`${product.name} ${text}`, given("Search")))
        .map(({ product, author, rating, text }) => [product.name, author, rating, text]),
  },
  "Product sales": reportGrid(["Product", "Units"], unitsByProduct),
  "Monthly revenue": reportGrid(["Month", "Revenue"], revenueByMonth),
  "Customer spending": reportGrid(["Customer", "Spent"], spendingByCustomer),
};

const sections = ["Sales", "Catalogue", "Reports"];

/** The links that lead from the home page to a listing. */
export function routeTo(title: string): string[] {
  return [grids[title]!.section, title];
}

function table(columns: string[], rows: Row[]): string {
  const line = (tag: string, cells: Row): string =>
    `<tr>${cells.map((cell) => `<${tag}>${cell}</${tag}>`).join("")}</tr>`;
  return `<table>${line("th", columns)}${rows.map((row) => line("td", row)).join("")}</table>`;
}

function field(label: string, options: string[], value: string): string {
  const named = `name="${label.toLowerCase()}" aria-label="${label}"`;
  if (!options.length) return `<input ${named} value="${escapeHtml(value)}">`;
  const listed = options.map((option) => `<option${option === value ? " selected" : ""}>${option}</option>`);
  return `<select ${named}><option value="">any</option>${listed.join("")}</select>`;
}

function gridPage(
  { note, filters, columns, rows }: Grid,
  store: Store,
  query: URLSearchParams,
  size: TaskSize,
): string {
  const given = (filter: string): string => query.get(filter.toLowerCase())?.trim() ?? "";
  const found = rows(store, given);
  const perPage = size === "small" ? 4 : 20;
  const pages = Math.max(1, Math.ceil(found.length / perPage));
  const page = Math.min(pages, Math.max(1, Math.floor(Number(query.get("page"))) || 1));
  const turn = (text: string, to: number): string =>
    to >= 1 && to <= pages && to !== page
      ? ` ${link(text, `?${new URLSearchParams({ ...Object.fromEntries(query), page: String(to) })}`)}`
      : "";
  const fields = Object.entries(filters).map(([label, options]) => field(label, options, given(label)));
  return [
    note ? `<p>${note}</p>` : "",
    `<form autocomplete="off">${fields.join(" ")} <button>Apply</button></form>`,
    table(columns, found.slice((page - 1) * perPage, page * perPage)),
    `<p>${found.length} found, page ${page} of ${pages}${turn("Previous", page - 1)}${turn("Next", page + 1)}</p>`,
  ].join("");
}

function contentOf(store: Store, { pathname, searchParams }: URL, size: TaskSize): [title: string, body: string] {
  const path = pathname.toLowerCase().replace(/\/$/, "");
  if (path === "") return ["Shop admin", menu(sections)];
  const section = sections.find((title) => pathOf(title) === path);
  if (section) return [section, menu(Object.keys(grids).filter((title) => grids[title]!.section === section))];
  const grid = Object.keys(grids).find((title) => pathOf(title) === path);
  if (grid) return [grid, gridPage(grids[grid]!, store, searchParams, size)];
  const order = store.orders.find(({ id }) => `/orders/${id}` === path);
  if (order) {
    const { id, date, status, customer, lines } = order;
    const rows = lines.map(({ product, units }) => [product.name, units, product.price]);
    const buyer = link(customer.name, `/customers${pathOf(customer.name)}`);
    return [`Order ${id}`, `<p>${date}, ${status}, ${buyer}</p>${table(["Product", "Units", "Price"], rows)}`];
  }
  const customer = store.customers.find(({ name }) => `/customers${pathOf(name)}` === path);
  if (!customer) return ["No such page", ""];
  return [customer.name, table(["E-mail", "Phone", "City"], [[customer.email, customer.phone, customer.city]])];
}

export function pageAt(store: Store, url: URL, size: TaskSize): string {
  const [title, body] = contentOf(store, url, size);
  const home = url.pathname === "/" ? "" : ` ${link("Home", "/")}`;
  return `<!doctype html><title>${title}</title><link rel="icon" href="data:,"><body><h1>${title}${home}</h1>${body}`;
}
