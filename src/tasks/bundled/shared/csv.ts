type Row = (string | number | null)[];

/** For generated cells, which hold no comma or quote. */
export function toCsv(rows: Row[]): string {
  return rows.map((row) => `${row.join(",")}\n`).join("");
}

/** Reads an agent's CSV, with or without quotes, spaces after commas or blank lines. */
export async function parseCsv(text: string): Promise<string[][]> {
  const { default: papa } = await import("papaparse");
  return papa.parse<string[]>(text, { delimiter: ",", skipEmptyLines: "greedy", transform: (cell) => cell.trim() })
    .data;
}
