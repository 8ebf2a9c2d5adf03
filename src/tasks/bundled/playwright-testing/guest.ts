/** Methods that narrow a locator. */
export const finders = [
  ...["locator", "getByRole", "getByText", "getByLabel", "getByPlaceholder", "getByTestId"],
  ...["first", "last", "nth", "filter"],
];
/** Readings that need no element to match. */
export const surveys = ["count", "allTextContents", "allInnerTexts", "isVisible", "isHidden"];
export const readings = [
  "textContent",
  "innerText",
  "inputValue",
  "getAttribute",
  "isEnabled",
  "isDisabled",
  "isChecked",
];
export const actions = [
  ...["click", "dblclick", "hover", "focus", "blur", "check", "uncheck"],
  ...["fill", "clear", "type", "pressSequentially", "press", "selectOption"],
];

/**
 * The part of @playwright/test that tests see inside QuickJS. It only describes each step to the host. Nothing in it
 * reads the page's script, a clock or chance, so only the page's behaviour tells it from a broken copy.
 */
export const testLibrary = `
  Math.random = () => 0.5;
  globalThis.Date = { now: () => 0 };
  RegExp.prototype.toJSON = function () { return { regex: this.source, flags: this.flags }; };

  const strict = (methods) => new Proxy(methods, {
    get(known, name) {
      if (name in known || typeof name === "symbol" || ["then", "toJSON"].includes(name)) return known[name];
      throw new Error(name + " is not supported here. There are: " + Object.keys(known).join(", "));
    },
  });
  const each = (names, make) => Object.fromEntries(names.map((name) => [name, make(name)]));
  const finders = ${JSON.stringify(finders)};
  const steps = ${JSON.stringify([...surveys, ...readings, ...actions])};
  const locate = (path) => strict({
    ...each(finders, (name) => (...args) => locate([...path, { name, args }])),
    ...each(steps, (name) => (...args) => tools.step({ path, name, args })),
  });
  const page = strict({
    ...each(finders.slice(0, 6), (name) => locate([])[name]),
    ...each(steps, (name) => (selector, ...args) => page.locator(selector).first()[name](...args)),
    ...each(["goto", "reload", "title"], (name) => (...args) => tools.step({ path: [], name, args })),
    ...each(["waitForTimeout", "waitForLoadState"], () => async () => {}),
  });

  const show = (value) => (value instanceof RegExp ? String(value) : JSON.stringify(value));
  const tidy = (text) => text.replace(/\\s+/g, " ").trim();
  const equal = (got, want) => (want instanceof RegExp ? want.test(got) : got === want);
  const sameText = (got, want) => equal(tidy(got), want instanceof RegExp ? want : tidy(want));
  const hasText = (got, want) => (want instanceof RegExp ? want.test(got) : tidy(got).includes(tidy(want)));
  const texts = (matches) => [
    (target, want) => (Array.isArray(want) ? target.allTextContents() : target.textContent()),
    (got, want) => Array.isArray(want)
      ? got.length === want.length && got.every((text, index) => matches(text, want[index]))
      : matches(got, want),
  ];
  const pageMatchers = {
    toHaveText: texts(sameText),
    toContainText: texts(hasText),
    toBeEmpty: [(target) => target.inputValue().catch(() => target.textContent()), (got) => !tidy(got)],
    toHaveValue: [(target) => target.inputValue(), equal],
    toHaveCount: [(target) => target.count(), equal],
    toHaveTitle: [(target) => target.title(), equal],
    toHaveAttribute: [
      (target, name) => target.getAttribute(name),
      (got, name, want) => got !== null && (want === undefined || equal(got, want)),
    ],
    ...Object.fromEntries(["Visible", "Hidden", "Enabled", "Disabled", "Checked"].map((state) => [
      "toBe" + state,
      [(target) => target["is" + state](), Boolean],
    ])),
  };
  const valueMatchers = {
    toBe: Object.is,
    toEqual: (got, want) => show(got) === show(want),
    toContain: (got, want) => got.includes(want),
    toMatch: (got, want) => (want instanceof RegExp ? want.test(got) : got.includes(want)),
    toHaveLength: (got, want) => got.length === want,
    toBeTruthy: Boolean,
    toBeFalsy: (got) => !got,
    toBeGreaterThan: (got, want) => got > want,
    toBeLessThan: (got, want) => got < want,
  };
  function assertions(target, wanted) {
    const judge = (name, matches, got, args) => {
      if (matches(got, ...args) === wanted) return;
      throw new Error("Expected " + (wanted ? "" : "not.") + name + "(" + args.map(show) + "), but got " + show(got));
    };
    return strict({
      ...each(Object.keys(pageMatchers), (name) => async (...args) =>
        judge(name, pageMatchers[name][1], await pageMatchers[name][0](target, ...args), args)),
      ...each(Object.keys(valueMatchers), (name) => (...args) => judge(name, valueMatchers[name], target, args)),
      get not() { return assertions(target, !wanted); },
    });
  }

  const declared = [];
  let hooks = [];
  const test = (title, body) => declared.push({ title: String(title), body, hooks });
  test.beforeEach = (hook) => hooks.push(hook);
  test.describe = (title, declare) => {
    const outer = hooks;
    hooks = [...outer];
    declare();
    hooks = outer;
  };
  test.step = (title, body) => body();
  packages["@playwright/test"] = { test, expect: (target) => assertions(target, true) };

  function titles(file) {
    load(file);
    return declared.map(({ title }) => title);
  }
  async function run(file, index) {
    load(file);
    for (const part of [...declared[index].hooks, declared[index].body]) await part({ page });
  }`;
