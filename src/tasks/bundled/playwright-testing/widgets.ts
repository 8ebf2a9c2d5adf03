import type { Random } from "../../../base/random.js";
import { words } from "../shared/draw.js";

export type Blanks = Record<string, string | number>;

/** One independent part of a page. Its texts share the blanks that `draw` fills. */
export interface Widget {
  draw(random: Random): Blanks;
  /** Its requirement in the specification. */
  wordings: [string];
  html: string;
  script: string;
  /** The edit to the script that breaks the requirement. The page still looks the same until it is used. */
  fault: [right: string, wrong: string];
  /** The reference solver's test, which has only the requirement's blanks. */
  test: string[];
}

const click = 'await page.getByRole("button", { name: "{button}" }).click();';
const typeIn = (text: string): string => `await page.getByLabel("{field}").fill(${text});`;
const expects = (id: string, assertion: string): string => `await expect(page.locator("#${id}")).${assertion};`;

export const widgets: Widget[] = [
  {
    draw: (random) => ({ button: random.pick(words("More Plus Increase")), step: random.integer(2, 9) }),
    wordings: ['Each click on "{button}" adds {step} to #count, which starts at 0.'],
    html: '<button id="more">{button}</button> <span id="count">0</span>',
    script: '$("more").onclick = () => ($("count").textContent = Number($("count").textContent) + {step});',
    fault: ["+ {step}", "+ 1"],
    test: [click, expects("count", 'toHaveText("{step}")')],
  },
  {
    draw: (random) => ({ button: random.pick(words("Details Help Info")) }),
    wordings: ['Clicking "{button}" shows #panel, which starts hidden.'],
    html: '<button id="toggle">{button}</button> <p id="panel" hidden>Open daily.</p>',
    script: '$("toggle").onclick = () => ($("panel").hidden = false);',
    fault: ["false", "true"],
    test: [click, expects("panel", "toBeVisible()")],
  },
  {
    draw: (random) => ({ field: random.pick(words("Name Nickname")), hello: random.pick(words("Hello Welcome Hi")) }),
    wordings: ['Typing X into "{field}" makes #greeting say "{hello}, X".'],
    html: '<label>{field} <input id="who"></label> <p id="greeting"></p>',
    script: '$("who").oninput = () => ($("greeting").textContent = "{hello}, " + $("who").value);',
    fault: ['$("who").value', '"undefined"'],
    test: [typeIn('"Ada"'), expects("greeting", 'toHaveText("{hello}, Ada")')],
  },
  {
    draw: (random) => ({ field: random.pick(["I agree", "Accept terms"]) }),
    wordings: ['Ticking "{field}" enables #submit, which starts disabled.'],
    html: '<label><input id="terms" type="checkbox"> {field}</label> <button id="submit" disabled>Send</button>',
    script: '$("terms").onchange = () => ($("submit").disabled = !$("terms").checked);',
    fault: ['!$("terms").checked', "true"],
    test: ['await page.getByLabel("{field}").check();', expects("submit", "toBeEnabled()")],
  },
  {
    draw: (random) => ({ field: random.pick(words("Task Chore")), button: random.pick(words("Add Save")) }),
    wordings: ['Clicking "{button}" puts the text of "{field}" in a new item of #list.'],
    html: '<label>{field} <input id="entry"></label> <button id="add">{button}</button> <ul id="list"></ul>',
    script:
      '$("add").onclick = () => ($("list").appendChild(document.createElement("li")).textContent = $("entry").value);',
    fault: ['$("entry").value', '"undefined"'],
    test: [typeIn('"Sweep"'), click, expects("list li", 'toHaveText("Sweep")')],
  },
  {
    draw: (random) => ({
      field: random.pick(words("Shipping Delivery")),
      option: random.pick(words("Express Courier Overnight")),
      fee: random.integer(11, 29),
    }),
    wordings: ['Choosing "{option}" under "{field}" sets #fee to {fee}.'],
    html: '<label for="speed">{field}</label> <select id="speed"><option>Standard<option>{option}</select> <span id="fee">5</span>',
    script: '$("speed").onchange = () => ($("fee").textContent = $("speed").selectedIndex ? {fee} : 5);',
    fault: ["? {fee}", "? 5"],
    test: ['await page.getByLabel("{field}").selectOption("{option}");', expects("fee", 'toHaveText("{fee}")')],
  },
  {
    draw: (random) => ({ field: random.pick(words("Comment Message")), limit: 10 * random.integer(3, 9) }),
    wordings: ['While typing into "{field}", #left shows {limit} minus the number of characters.'],
    html: '<label>{field} <input id="note"></label> <span id="left">{limit}</span>',
    script: '$("note").oninput = () => ($("left").textContent = {limit} - $("note").value.length);',
    fault: [" - ", " + "],
    test: [typeIn('"abc"'), expects("left", "toHaveText(String({limit} - 3))")],
  },
  {
    draw: (random) => ({ field: random.pick(words("Password Passcode")), least: random.integer(6, 12) }),
    wordings: ['Typing fewer than {least} characters into "{field}" makes #warning say "Too short".'],
    html: '<label>{field} <input id="secret"></label> <p id="warning"></p>',
    script:
      '$("secret").oninput = () => ($("warning").textContent = $("secret").value.length < {least} ? "Too short" : "");',
    fault: [" < ", " >= "],
    test: [typeIn('"abc"'), expects("warning", 'toHaveText("Too short")')],
  },
  {
    draw: (random) => ({ field: random.pick(words("Tickets Seats")), price: random.integer(12, 49) }),
    wordings: ['Typing a number into "{field}" sets #total to {price} times that number.'],
    html: '<label>{field} <input id="amount"></label> <span id="total">0</span>',
    script: '$("amount").oninput = () => ($("total").textContent = {price} * Number($("amount").value));',
    fault: [" * ", " + "],
    test: [typeIn('"3"'), expects("total", "toHaveText(String({price} * 3))")],
  },
  {
    draw: (random) => ({ button: random.pick(words("Reset Clear")), field: random.pick(words("Search Filter")) }),
    wordings: ['Clicking "{button}" empties the field "{field}".'],
    html: '<label>{field} <input id="query"></label> <button id="wipe">{button}</button>',
    script: '$("wipe").onclick = () => ($("query").value = "");',
    fault: ['.value = ""', ".focus()"],
    test: [typeIn('"abc"'), click, 'await expect(page.getByLabel("{field}")).toHaveValue("");'],
  },
];
