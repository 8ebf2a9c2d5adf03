/** Names that mean something to LaTeX, Markdown, XML, a spreadsheet or a Vega expression. */
export const awkwardNames = [
  "snake_case 100% R&D #1 $5",
  "\\input{secret} ~^ {x}",
  "[first] *star* `code` a|b",
  '</text><script>"x"</script>',
  "=1+2",
  "it's '] + datum.x + ['",
  "ρ ≥ 0.5 → café",
  "__proto__",
  "constructor",
];

export const awkwardResults = awkwardNames.flatMap((model) =>
  ["a_b%c&d", "plain"].map((task) => ({ task, model, harness: "adapted", score: 0.5, costUsd: 0.25 })),
);
