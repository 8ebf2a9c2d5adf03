import { bundleOf, displayKey, type MimeBundle, type Output } from "./outputs.js";

type Screen = (output: Output | Promise<Output>) => void;

let screen: Screen | undefined;

export function attachScreen(next: Screen): void {
  screen = next;
}

/** Shows each value as a cell's last value would show. Outside a notebook, prints it. */
export function display(...values: unknown[]): void {
  const output = (data: MimeBundle): Output => ({ output_type: "display_data", data, metadata: {} });
  for (const value of values) {
    if (screen) {
      const bundle = bundleOf(value);
      screen(bundle instanceof Promise ? bundle.then(output) : output(bundle));
    } else console.log(value);
  }
}

/** Shows one thing in several forms, by MIME type, such as `{ "image/png": base64, "text/plain": "A plot" }`. */
display.bundle = (forms: Record<string, unknown>): void =>
  display(Object.defineProperty({ ...forms }, displayKey, { value: () => forms }));

/** Shows markup as it is, iframes included. `text` stands in for it in a terminal. */
display.html = (html: string, text = "[HTML]"): void => display.bundle({ "text/html": html, "text/plain": text });

display.markdown = (markdown: string): void => display.bundle({ "text/markdown": markdown, "text/plain": markdown });

/** Removes what the cell has shown so far. */
display.clear = (): void => screen?.({ output_type: "clear_output", wait: false });
