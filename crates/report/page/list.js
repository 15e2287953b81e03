// Every run in a list that can be searched and filtered, beside the chosen one in full.

import { count, h, keyButton, note, number, put } from "./dom.js";
import { runAlone, runBeside, runHeading } from "./run.js";
import { loadRun } from "./server.js";
import {
  badge,
  chosen,
  data,
  effectiveVerdict,
  isDiff,
  isLive,
  labelWords,
  runs,
  tally,
  VERDICTS,
  WORDS,
} from "./state.js";

// In pixels. Only the rows in sight exist, so all have one height.
const ROW_HEIGHT = 52;
const SPARE_ROWS = 8;

let isComparing = true;

// The run numbered `kept` stays in the list, even if it no longer matches.
function matchingRuns(kept) {
  const words = chosen.search.toLowerCase().split(/\s+/).filter(Boolean);
  const hasWords = (run) => {
    run.searchText ??= [run.name, run.input, run.output, run.why].join("\n").toLowerCase();
    return words.every((word) => run.searchText.includes(word));
  };
  const isWanted = (run) =>
    (!chosen.verdict || effectiveVerdict(run) === chosen.verdict) &&
    (chosen.group === "" || run.group === Number(chosen.group)) &&
    (!chosen.isLabelled || run.label) &&
    (words.length === 0 || hasWords(run));
  const rank = (run) => VERDICTS.indexOf(effectiveVerdict(run));
  return runs.filter((run) => run.id === kept || isWanted(run)).sort((a, b) => rank(a) - rank(b));
}

function filters(onChange) {
  const set = (key, value) => {
    chosen[key] = value;
    onChange();
  };
  const menu = (key, title, all, options) => {
    const option = ([value, text]) => h("option", { value }, text);
    const onchange = (event) => set(key, event.target.value);
    const select = h(
      "select",
      { "aria-label": title, onchange },
      [["", all], ...options].map(option),
    );
    select.value = chosen[key];
    return select;
  };
  const verdicts = VERDICTS.map((verdict) => [verdict, WORDS[verdict]]);
  const groups = data.groups.map((why, at) => [at, `${at + 1}. ${why.replaceAll("`", "")}`]);
  return h(
    "div.filters",
    h("input", {
      type: "search",
      value: chosen.search,
      placeholder: "Search names, inputs and outputs  /",
      "aria-label": "Search",
      oninput: (event) => set("search", event.target.value),
    }),
    menu("verdict", "Verdict", "All verdicts", verdicts),
    menu("group", "Group", "All groups", groups),
    h(
      "label",
      h("input", {
        type: "checkbox",
        checked: chosen.isLabelled ? "" : null,
        onchange: (event) => set("isLabelled", event.target.checked),
      }),
      isDiff ? "Settled" : "Labelled",
    ),
  );
}

// `label` takes a mark and a run's number; only a review session has it.
export function listView(label) {
  const [rows, found, pane] = [
    h("div.rows"),
    h("p.note", { role: "status" }),
    h("section.card.pane"),
  ];
  const list = h(
    "div.list",
    { tabindex: 0, role: "listbox", "aria-label": "Runs", onscroll: drawRows },
    rows,
  );
  let shown = [];
  // The run that the pane shows, which lags behind the chosen one while that loads.
  let shownRun = null;

  function drawRows() {
    const first = Math.max(0, Math.floor(list.scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const last = first + Math.ceil(innerHeight / ROW_HEIGHT) + 2 * SPARE_ROWS;
    const row = (run, at) =>
      h(
        "div.row",
        {
          id: `run-${run.id}`,
          role: "option",
          "aria-selected": run.id === chosen.run,
          style: { top: `${(first + at) * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px` },
          onclick: () => choose(run),
        },
        h("div", badge(effectiveVerdict(run)), h("b", run.name), h("span.note", labelWords(run))),
        h("div.preview", h("span", run.input), run.output && h("span", `→ ${run.output}`)),
      );
    rows.style.height = `${shown.length * ROW_HEIGHT}px`;
    put(rows, shown.slice(first, last).map(row));
    list.setAttribute("aria-activedescendant", `run-${chosen.run}`);
  }

  async function drawPane(run) {
    const loaded = await loadRun(run.id);
    if (chosen.run !== run.id) return;
    const { details, other } = loaded;
    const beside = isDiff ? "Before and after" : "Beside the nearest passing run";
    const buttons = [
      other && keyButton("c", isComparing ? "This run alone" : beside, keys.c),
      label && [keyButton("p", "Pass", keys.p, "pass"), keyButton("f", "Fail", keys.f, "fail")],
    ];
    const missing = () =>
      note(
        "To stay small, this report has only the start of this run. See all of it with ",
        h("code", "runsayer show"),
        ".",
      );
    const body = () => (other && isComparing ? runBeside(run, loaded, true) : runAlone(details));
    const preview = () => [h("div.text", h("pre", `${run.input}\n→ ${run.output}`)), missing()];
    const hadFocus = pane.contains(document.activeElement);
    put(pane, h("div.tools", buttons), runHeading(run, details), details ? body() : preview());
    shownRun = run.id;
    if (hadFocus) pane.querySelector("button")?.focus();
  }

  async function choose(run) {
    chosen.run = run?.id ?? null;
    const top = shown.indexOf(run) * ROW_HEIGHT;
    rows.style.height = `${shown.length * ROW_HEIGHT}px`;
    list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + ROW_HEIGHT - list.clientHeight));
    drawRows();
    if (run) return await drawPane(run);
    shownRun = null;
    put(pane, note("No run matches. Search for less, or change the filters."));
  }

  const current = () => shown.find((run) => run.id === chosen.run);

  // With `keepsRun`, a label from elsewhere does not take the chosen run from under the reader.
  async function refresh({ keepsRun = false } = {}) {
    shown = matchingRuns(keepsRun ? chosen.run : null);
    const counts = tally(runs);
    for (const option of element.querySelector("select[aria-label=Verdict]").options) {
      if (option.value) put(option, `${WORDS[option.value]} (${number(counts[option.value])})`);
    }
    const leftOut =
      data.total > runs.length
        ? ` The ${number(data.total - runs.length)} least telling are left out.`
        : "";
    put(found, `${number(shown.length)} of ${count(runs.length, "run")}.${leftOut}`);
    await choose(current() ?? shown[0]);
  }

  const step = (by) => () => {
    choose(shown[Math.max(0, Math.min(shown.length - 1, shown.indexOf(current()) + by))]);
  };
  const keys = {
    j: step(1),
    k: step(-1),
    c: () => {
      isComparing = !isComparing;
      choose(current());
    },
  };
  for (const mark of isLive ? ["pass", "fail", "skip"] : []) {
    keys[mark[0]] = () => shownRun !== null && shownRun === chosen.run && label(mark, shownRun);
  }
  const steps = {
    ArrowDown: 1,
    ArrowUp: -1,
    PageDown: 10,
    PageUp: -10,
    End: Infinity,
    Home: -Infinity,
  };
  list.addEventListener("keydown", (event) => {
    if (!steps[event.key]) return;
    event.preventDefault();
    step(steps[event.key])();
  });
  const element = h("div.browser", h("div.index", filters(refresh), found, list), pane);
  const open = () => {
    refresh();
    list.focus();
  };
  return { element, keys, open, refresh };
}
