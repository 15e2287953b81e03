// The labelling loop. Nothing about the question says what the oracle expects of it.

import { ruleText, tallyBar } from "./answer.js";
import { callTree } from "./calls.js";
import { card, count, h, keyButton, note, number, put } from "./dom.js";
import { streamsOf } from "./run.js";
import { data, runs, tally } from "./state.js";

let showsCalls = false;

// `act` takes an action, and the number of the run that it is about.
export function reviewView(act) {
  const [question, progress] = [h("div"), h("div")];
  const answer = (mark) => () => data.turn.question !== null && act(mark, data.turn.question);
  const keys = {
    p: answer("pass"),
    f: answer("fail"),
    s: answer("skip"),
    d: () => {
      showsCalls = !showsCalls;
      refresh();
    },
  };
  const buttons = h(
    "div.answers",
    keyButton("p", "Pass", keys.p, "pass"),
    keyButton("f", "Fail", keys.f, "fail"),
    keyButton("s", "Skip", keys.s),
    keyButton("u", "Undo", () => act("undo")),
    keyButton("d", "Calls", keys.d),
    keyButton("q", "Save the oracle and quit", () => act("quit")),
  );

  function refresh() {
    const { details, labels, advice, rule, learning } = data.turn;
    put(
      question,
      details
        ? [
            note("Is this output right?"),
            h("h2.question", details.name),
            streamsOf(details),
            showsCalls && [h("h3", "Calls"), callTree(details)],
          ]
        : h("h2", "No run is left to label."),
    );
    put(
      progress,
      card(
        count(labels[0] + labels[1], "label"),
        h(`p.sureness.${learning.state === "enough" ? "pass" : ""}`, advice),
        note(`${number(labels[0])} fail, ${number(labels[1])} pass. With them, the runs stand at:`),
        tallyBar(tally(runs)),
        learning.notes.map((it) => note(it)),
      ),
      rule && card(`Rule so far, true of ${count(rule.covered, "run")}`, ruleText(rule.terms)),
    );
  }

  const element = h("div.columns", h("section.card", buttons, question), progress);
  return { element, keys, open: refresh, refresh };
}
