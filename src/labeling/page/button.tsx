import type { ComponentChildren, JSX } from "preact";
import { act } from "./navigation.js";

interface Props {
  action(): unknown;
  children?: ComponentChildren;
  class?: string;
  title?: string;
  pressed?: boolean;
  /** For one of many, which a shortcut reaches faster. */
  skipTab?: boolean;
  style?: Record<string, string>;
}

/** After a click it gives up the focus, so that Enter moves on and does not press it again. */
export function Button({ action, pressed, skipTab, ...rest }: Props): JSX.Element {
  return (
    <button
      type="button"
      aria-pressed={pressed}
      tabIndex={skipTab ? -1 : undefined}
      onClick={(event) => {
        if (event.detail) event.currentTarget.blur();
        act(action);
      }}
      {...rest}
    />
  );
}
