import type { Block, Cell, Table } from "./view.js";

const shownRows = 60;

export function cellText(cell: Cell, digits?: number): string {
  if (cell === null || cell === undefined) return "–";
  if (typeof cell !== "number") return String(cell);
  if (digits !== undefined) return cell.toFixed(digits);
  return Number.isInteger(cell) || Math.abs(cell) >= 1000 ? cell.toFixed(0) : String(Number(cell.toPrecision(3)));
}

/** Such as "1 run" and "2 runs". */
export function countText(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

export function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Shortens text to `length` characters, marking the cut. */
export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

function layOut({ columns, rows }: Table): { header: string[]; body: string[][]; numeric: boolean[]; rest: string } {
  const shown = rows.slice(0, shownRows);
  return {
    header: columns.map(({ key, label }) => label ?? key),
    body: shown.map((row) => columns.map(({ key, digits }) => cellText(row[key], digits))),
    numeric: columns.map(({ key }) => shown.some((row) => typeof row[key] === "number")),
    rest: rows.length > shownRows ? `… and ${rows.length - shownRows} more rows` : "",
  };
}

function aligned(rows: string[][], numeric: boolean[]): string {
  const flat = rows.map((row) => row.map((cell) => cell.replace(/\s+/g, " ")));
  const widths = numeric.map((_, column) => Math.max(...flat.map((row) => row[column]!.length)));
  const pad = (cell: string, column: number): string =>
    numeric[column] ? cell.padStart(widths[column]!) : cell.padEnd(widths[column]!);
  return flat.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}

function factRows(facts: Record<string, Cell>): string[][] {
  return Object.entries(facts).map(([label, cell]) => [label, cellText(cell)]);
}

function blockText(block: Block): string {
  if ("heading" in block) return `${block.heading}\n${"─".repeat(Math.min(block.heading.length, 100))}`;
  if ("text" in block) return block.text;
  if ("code" in block) return block.code;
  if ("svg" in block) return `[${block.alt}]`;
  if ("facts" in block) return aligned(factRows(block.facts), [false, false]);
  const { header, body, numeric, rest } = layOut(block.table);
  return `${aligned([header, ...body], numeric)}\n${rest}`.trimEnd();
}

/** Control characters are dropped, since a terminal would obey those in a log or a model's reply. */
export function toText(blocks: Block[]): string {
  return blocks
    .map(blockText)
    .join("\n\n")
    .replace(/[^\P{Cc}\n\t]/gu, "");
}

const diffTints: Record<string, string> = { "+": "#0072b226", "-": "#d55e0026" };

function diffLine(line: string): string {
  const tint = diffTints[line.charAt(0)];
  return tint ? `<span style="background:${tint}">${escapeHtml(line)}</span>` : escapeHtml(line);
}

function htmlRow(tag: "th" | "td", cells: string[], numeric: boolean[]): string {
  const cell = (text: string, column: number): string =>
    `<${tag} style="text-align:${numeric[column] ? "right" : "left"}">${escapeHtml(text)}</${tag}>`;
  return `<tr>${cells.map(cell).join("")}</tr>`;
}

function blockHtml(block: Block): string {
  if ("heading" in block) return `<h4>${escapeHtml(block.heading)}</h4>`;
  if ("text" in block) return `<p>${escapeHtml(block.text)}</p>`;
  if ("svg" in block) {
    const data = Buffer.from(block.svg).toString("base64");
    return `<p><img alt="${escapeHtml(block.alt)}" src="data:image/svg+xml;base64,${data}"></p>`;
  }
  if ("code" in block) {
    const lines = block.code.split("\n").map(block.language === "diff" ? diffLine : escapeHtml);
    return `<pre style="white-space:pre-wrap">${lines.join("\n")}</pre>`;
  }
  if ("facts" in block) {
    const rows = factRows(block.facts).map((row) => htmlRow("td", row, []));
    return `<table>${rows.join("")}</table>`;
  }
  const { header, body, numeric, rest } = layOut(block.table);
  const rows = body.map((row) => htmlRow("td", row, numeric)).join("");
  return `<table><thead>${htmlRow("th", header, numeric)}</thead><tbody>${rows}</tbody></table>${rest}`;
}

/** The classes stop Jupyter from reading the text between two dollar amounts as mathematics. */
export function toHtml(blocks: Block[]): string {
  return `<div class="tex2jax_ignore mathjax_ignore">${blocks.map(blockHtml).join("\n")}</div>`;
}
