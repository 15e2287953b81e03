// The frame around the views: their tabs, the keys, the theme, and a sitting's traffic.

import { answerView } from "./answer.js";
import { curvesView } from "./curves.js";
import { card, h, keyButton, put } from "./dom.js";
import { listView } from "./list.js";
import { mapView } from "./map.js";
import { reviewView } from "./review.js";
import { call } from "./server.js";
import { sourceView } from "./source.js";
import { applyTurn, data, go, isDiff, isLive } from "./state.js";

const MS_BETWEEN_POLLS = 1500;

const VIEWS = [
  isLive && ["review", "Review", () => reviewView(act)],
  ["answer", "Answer", answerView],
  ["map", "Map", mapView],
  ["runs", "Runs", () => listView(isLive && act)],
  ["source", "Source and values", sourceView],
  !isDiff && ["curves", "Curves", curvesView],
].filter(Boolean);

const KEY_HELP = [
  [`1 to ${VIEWS.length}`, "Go to a view"],
  ["j, k", "The next run of the list, and the one before"],
  ["/", "Search the runs; Enter or Escape goes back to the list"],
  ["c", "Show a run beside another, or alone"],
  isLive && ["p, f, s", "Pass, fail or skip the run in sight"],
  isLive && ["u", "Undo the latest answer"],
  isLive && ["d", "Show or hide the question's calls"],
  isLive && ["q", "Save the oracle and quit"],
  ["t", "Light or dark"],
].filter(Boolean);

const main = h("main");
const message = h("div.message", { role: "status" });
const tabs = VIEWS.map(([name, title], at) =>
  h("a", { href: `#${name}` }, title, h("kbd", at + 1)),
);
const help = h(
  "dialog",
  { "aria-label": "Keys" },
  h("h2", "Keys"),
  h(
    "dl",
    KEY_HELP.map(([key, does]) => [h("dt", key), h("dd", does)]),
  ),
  h("button", { type: "button", onclick: () => help.close() }, "Close"),
);
let view;
let isBusy = false;
let isOver = false;

function tell(text, isTrouble = false) {
  message.classList.toggle("trouble", isTrouble);
  put(message, text);
}

function show() {
  if (isOver) return;
  const at = Math.max(
    0,
    VIEWS.findIndex(([name]) => `#${name}` === location.hash),
  );
  for (const tab of tabs) tab.setAttribute("aria-current", tab === tabs[at] ? "page" : "false");
  view = VIEWS[at][2]();
  put(main, view.element);
  view.open?.();
}

function toggleTheme() {
  const { style } = document.documentElement;
  const wantsDark = matchMedia("(prefers-color-scheme: dark)").matches;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : wantsDark;
  style.colorScheme = isDark ? "light" : "dark";
}

// A key that comes before the next question shows would answer one that nobody has seen.
async function act(action, run) {
  if (isBusy || isOver) return;
  isBusy = true;
  main.setAttribute("aria-busy", "true");
  try {
    const { said } = await call(action, run);
    isOver = action === "quit";
    tell(isOver ? "" : said);
    if (isOver) put(main, card("The sitting is over", h("pre.words", said)));
    else (view.refresh ?? show)();
  } finally {
    isBusy = false;
    main.setAttribute("aria-busy", "false");
  }
}

// Another command, or another page, may have given labels or recorded runs.
async function poll() {
  if (isOver) return;
  if (!isBusy && !document.hidden) {
    const before = JSON.stringify(data.turn.standings);
    const { turn, outdated } = await call("news");
    if (outdated) tell("Runs were recorded meanwhile. Reload this page to take them in.", true);
    if (turn && !isOver && JSON.stringify(turn.standings) !== before) (view.refresh ?? show)();
  }
  setTimeout(poll, MS_BETWEEN_POLLS);
}

const GLOBAL_KEYS = {
  ...Object.fromEntries(VIEWS.map(([name], at) => [at + 1, () => go(name)])),
  ...(isLive && { u: () => act("undo"), q: () => act("quit") }),
  t: toggleTheme,
  "?": () => help.showModal(),
};

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || help.open || isOver) return;
  if (event.target.matches("input[type=search], select")) {
    const leaves =
      event.target.matches("input") && ["Enter", "Escape", "ArrowDown"].includes(event.key);
    if (!leaves) return;
    // Escape would empty the box, and leave the list as it is.
    event.preventDefault();
    main.querySelector(".list").focus();
    return;
  }
  const key = event.key.toLowerCase();
  const action = view.keys?.[key] ?? GLOBAL_KEYS[key];
  // A key that is held down must not label run after run.
  if (!action || (event.repeat && !"jk".includes(key))) return;
  event.preventDefault();
  action();
}

if (isLive) applyTurn(data.turn);
document.title = `${data.title} · runsayer`;
const tools = [keyButton("t", "Theme", toggleTheme), keyButton("?", "Keys", GLOBAL_KEYS["?"])];
const name = h("div.name", h("b", "runsayer"), h("span", data.title));
put(document.body, h("nav", name, tabs, h("div.end", tools)), main, message, help);
addEventListener("hashchange", show);
addEventListener("keydown", onKey);
addEventListener("unhandledrejection", (event) => isOver || tell(event.reason.message, true));
show();
if (isLive) setTimeout(poll, MS_BETWEEN_POLLS);
