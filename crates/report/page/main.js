// The frame around the views: their tabs, the keys, the theme, and a review session's traffic.

import { answerView } from "./answer.js";
import { curvesView } from "./curves.js";
import { card, h, keyButton, put } from "./dom.js";
import { listView } from "./list.js";
import { mapView } from "./map.js";
import { forgetQuestion, reviewView } from "./review.js";
import { call } from "./server.js";
import { sourceView } from "./source.js";
import { applyTurn, data, go, isDiff, isLive } from "./state.js";
import { warningList } from "./warnings.js";

const MS_BETWEEN_POLLS = 1500;
// Nobody reads a run in less.
const MS_TO_SEE = 250;
// A letter that follows another so soon is part of a word.
const MS_WITHIN_A_WORD = 700;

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
  isLive && ["n", "The next question, when someone else has labelled this one"],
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
let lastStrayKey = -Infinity;

function tell(text, isError = false) {
  message.classList.toggle("error", isError);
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

// A key that comes before the next run has been in sight would label one that nobody has seen.
async function withPause(work) {
  if (isBusy || isOver) return;
  isBusy = true;
  main.setAttribute("aria-busy", "true");
  try {
    await work();
    await new Promise((resolve) => setTimeout(resolve, MS_TO_SEE));
  } finally {
    isBusy = false;
    main.setAttribute("aria-busy", "false");
  }
}

// "next" leaves a question without an answer.
function act(action, run) {
  if (action === "quit") return quit();
  return withPause(async () => {
    const { said } = await call(action === "next" ? "news" : action, run);
    if (isOver) return;
    tell(said);
    forgetQuestion();
    await (view.refresh ?? show)();
  });
}

async function quit() {
  if (isOver) return;
  isOver = true;
  main.setAttribute("aria-busy", "true");
  try {
    const { said, warnings } = await call("quit");
    data.warnings = warnings;
    tell("");
    put(main, warningList(), card("The sitting is over", h("pre.words", said)));
  } catch (error) {
    isOver = false;
    throw error;
  } finally {
    main.setAttribute("aria-busy", "false");
  }
}

// Another command, or another page, may have given labels or recorded runs.
async function poll() {
  if (isOver) return;
  if (!isBusy && !document.hidden) {
    const before = JSON.stringify(data.turn);
    const { outdated } = await call("news");
    if (outdated) tell("Runs were recorded meanwhile. Reload this page to take them in.", true);
    const hasNews = JSON.stringify(data.turn) !== before;
    if (hasNews && !isOver) (view.refresh ?? show)({ keepsRun: true });
  }
  setTimeout(poll, MS_BETWEEN_POLLS);
}

const GLOBAL_KEYS = {
  ...Object.fromEntries(VIEWS.map(([name], at) => [at + 1, () => go(name)])),
  ...(isLive && { u: () => act("undo"), q: () => act("quit") }),
  "/": () => {
    go("runs");
    main.querySelector("input[type=search]").focus();
  },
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
  const isLetter = /^\p{L}$/u.test(key);
  const isInWord = isLetter && event.timeStamp - lastStrayKey < MS_WITHIN_A_WORD;
  if (isInWord || (isLetter && !action)) {
    lastStrayKey = event.timeStamp;
    return;
  }
  // A key that is held down must not label run after run, nor press a button again and again.
  if (event.repeat && key === "enter") event.preventDefault();
  if (!action || (event.repeat && !"jk".includes(key))) return;
  event.preventDefault();
  action();
}

// The second click of a double click would go to the next run.
function onClick(event) {
  if (event.detail > 1 && event.target.closest("main button")) event.stopPropagation();
}

if (isLive) applyTurn(data.turn);
document.title = `${data.title} · runsayer`;
const tools = [keyButton("t", "Theme", toggleTheme), keyButton("?", "Keys", GLOBAL_KEYS["?"])];
const name = h("div.name", h("b", "runsayer"), h("span", data.title));
put(document.body, h("nav", name, tabs, h("div.end", tools)), main, message, help);
addEventListener("hashchange", show);
addEventListener("keydown", onKey);
addEventListener("click", onClick, { capture: true });
addEventListener("unhandledrejection", (event) => isOver || tell(event.reason.message, true));
show();
if (isLive) setTimeout(poll, MS_BETWEEN_POLLS);
