// The labelling loop. Nothing about the question says what the oracle expects of it.

import { ruleText, tallyBar } from "./answer.js";
import { callTree } from "./calls.js";
import { card, count, h, keyButton, note, number, put } from "./dom.js";
import { sectionsOf, siteLine } from "./run.js";
import { data, runById, runs, tally } from "./state.js";
import { warningList } from "./warnings.js";

let showsCalls = false;
// The question in sight. Only the reader moves on from it, whatever labels others give.
let asked = null;

export function forgetQuestion() {
  asked = null;
}

function isLabelledMeanwhile() {
  return asked !== null && runById.get(asked.id).label !== null;
}

// `act` takes an action, and the number of the run that it is about.
export function reviewView(act) {
  const [question, meanwhile, progress] = [h("div"), h("div"), h("div")];
  const answer = (mark) => () => asked && act(mark, asked.id);
  const keys = {
    p: answer("pass"),
    f: answer("fail"),
    // A skip would take the place of the other label.
    s: () => answer(isLabelledMeanwhile() ? "next" : "skip")(),
    n: () => isLabelledMeanwhile() && act("next"),
    d: () => {
      showsCalls = !showsCalls;
      drawQuestion();
    },
  };
  const quit = keyButton("q", "", () => act("quit"));
  const quitWords = quit.insertBefore(h("span"), quit.firstChild);
  const buttons = h(
    "div.answers",
    keyButton("p", "Pass", keys.p, "pass"),
    keyButton("f", "Fail", keys.f, "fail"),
    keyButton("s", "Skip", keys.s),
    keyButton("u", "Undo", () => act("undo")),
    keyButton("d", "Calls", keys.d),
    quit,
  );

  function drawQuestion() {
    const details = asked?.details;
    put(
      question,
      details
        ? [
            note("Is this output right?"),
            h("h2.question", details.name),
            details.origin && note(details.origin),
            sectionsOf(details),
            asked.values.length > 0 &&
              h("div.values", h("h3", "On the way"), asked.values.map(siteLine)),
            h("p.note.asked", asked.why),
            showsCalls && [h("h3", "Calls"), callTree(details)],
          ]
        : h("h2", "No run is left to label."),
    );
  }

  function refresh() {
    const { details, why, values, labels, advice, rule, state, notes, keepsOracle } = data.turn;
    if (asked === null) {
      asked = details && { id: data.turn.question, details, why, values };
      drawQuestion();
    }
    put(quitWords, keepsOracle || labels.includes(0) ? "Quit" : "Save the oracle and quit");
    put(
      meanwhile,
      isLabelledMeanwhile() &&
        h(
          "p.meanwhile.unsure",
          "Someone else has labelled this run meanwhile. Pass or Fail replaces their label.",
          keyButton("n", "Next question", keys.n),
        ),
    );
    put(
      progress,
      card(
        count(labels[0] + labels[1], "label"),
        h(`p.sureness.${state === "enough" ? "pass" : ""}`, advice),
        note(`${number(labels[0])} fail, ${number(labels[1])} pass. With them, the runs stand at:`),
        tallyBar(tally(runs)),
        notes.map((line) => note(line)),
      ),
      warningList(),
      rule && card(`Rule so far, true of ${count(rule.covered, "run")}`, ruleText(rule.terms)),
    );
  }

  const open = () => {
    if (isLabelledMeanwhile()) forgetQuestion();
    drawQuestion();
    refresh();
  };
  const element = h("div.columns", h("section.card", buttons, meanwhile, question), progress);
  return { element, keys, open, refresh };
}
