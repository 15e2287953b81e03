//! What a person sees while labelling one run after another.

use std::path::Path;

use runsayer_analysis::labelling::SuggestedRun;
use runsayer_analysis::training::OracleUpdate;
use runsayer_api as api;
use runsayer_execute::labeller::places::OutputParts;
use runsayer_learn::{LabellingState, QuestionReason};
use runsayer_store::Mark;
use runsayer_trace::Verdict;
use runsayer_workflow::review::{AnswerOutcome, ReviewTurn, UndoneAnswer};

use crate::{conditions, escape, excerpt, judge, labels, learn, question, words};

pub const KEYS: &str = "[p]ass [f]ail [w]rong at… [s]kip [u]ndo [d]etails [q]uit";
pub const LAST_KEYS: &str = "No run is left to label. [u]ndo [q]uit";
pub const ASK_FOR_PLACES: &str = "All the wrong places, or Enter to go back: ";
const LONGEST_RULE: usize = 300;
/// Of the screen, for the prompt and the answer before.
const ROWS_AROUND: usize = 2;

/// The status, and then the run. Nothing in it says what the oracle expects of that run.
pub fn turn(turn: &ReviewTurn, (rows, columns): (usize, usize)) -> String {
    let ReviewTurn { question, runs, failing, passing, assessment, rule, .. } = turn;
    let advice = advice(turn);
    let mut text = format!("\nLabels: {failing} fail, {passing} pass; {advice}.\n");
    if let Some((terms, covered)) = rule {
        let rule = escape::clipped(&conditions::rule_line(terms), LONGEST_RULE);
        text += &format!("Rule so far, failing {covered} of {runs} runs: {rule}\n");
    }
    text.extend(turn.audit.iter().map(labels::audit_text));
    text.extend(assessment.doubted.first().map(labels::doubt_text));
    let rows = rows.saturating_sub(excerpt::height(&Vec::from_iter(text.lines()), columns.max(1)));
    text.extend(question.iter().map(|run| self::question(run, (rows, columns))));
    text
}

pub(crate) fn advice(turn: &ReviewTurn) -> &'static str {
    match turn.assessment.state {
        LabellingState::OneSided if turn.failing == 0 => "looking for a first failure",
        LabellingState::OneSided => "looking for a passing run",
        LabellingState::Unexplained => "no rule explains the labels",
        LabellingState::Learning => "not enough yet",
        LabellingState::Enough => "that is enough, you can stop",
    }
}

/// A run, for a screen of so many rows and columns.
pub fn question(question: &SuggestedRun, (rows, columns): (usize, usize)) -> String {
    question::within(question, (rows.saturating_sub(ROWS_AROUND), columns))
}

/// The parts of a run's output, each after what to type for it.
pub fn places(question: &SuggestedRun, columns: usize) -> String {
    let parts = OutputParts::finest(question.behaviour.output());
    let line = |(place, text): &(String, String)| {
        escape::clipped(&format!("{place:>4}  {text}"), columns) + "\n"
    };
    "wrong at\n".to_owned()
        + &String::from_iter(parts.iter().flat_map(OutputParts::parts).map(line))
}

/// The answer, and only now the oracle's guess, if it was the answer to a `question`.
pub fn answer(question: Option<&SuggestedRun>, mark: Mark, answered: AnswerOutcome) -> String {
    let name = mark.name();
    let guessed = question.filter(|asked| {
        matches!(asked.reason, QuestionReason::Disputed | QuestionReason::Unfamiliar)
    });
    match (answered, guessed.zip(mark.verdict())) {
        (AnswerOutcome::Saved, None) => name.to_owned(),
        (AnswerOutcome::Saved, Some((SuggestedRun { p_fail, .. }, verdict))) => {
            let guess = if *p_fail >= 0.5 { Verdict::Fail } else { Verdict::Pass };
            let did = if verdict == guess { "also guessed" } else { "had guessed" };
            format!("{name}; the oracle {did} {} (p_fail {p_fail:.2})", judge::word(Some(guess)))
        }
        (AnswerOutcome::ForEarlierBehaviour, _) => format!(
            "{name}, for what you saw; the run was recorded anew meanwhile, and now behaves \
             differently"
        ),
        (AnswerOutcome::LabelledMeanwhile, _) => {
            "not skipped, since someone else has labelled it meanwhile".to_owned()
        }
    }
}

/// What an undo did.
pub fn undone(undone: Option<UndoneAnswer>) -> String {
    let Some(UndoneAnswer { entry, is_relabelled }) = undone else {
        return "there is nothing to undo".to_owned();
    };
    let (name, label) = (escape::line(&entry.name), entry.label.current());
    let has = label.map_or("no label".into(), |label| format!("the label {}", label.mark.name()));
    if is_relabelled {
        format!("undo: someone else has changed the label of {name} since, so it still has {has}")
    } else {
        format!("undo: {name} has {has} again")
    }
}

/// What became of the store's oracle, and of `out`.
pub fn saved(answers: usize, update: &OracleUpdate, out: Option<&Path>, tool: &str) -> String {
    let answers = words::count(answers, "answer");
    match (&update.kept, &update.learned) {
        (None, Some(learned)) => format!("Saved the oracle. {}", learn::text(learned, out, tool)),
        _ => {
            let copy = out.map(|out| format!("Wrote rules to {}.\n", escape::path(out)));
            format!(
                "Saved {answers}. The store's oracle is as it was.\n{}Next: {tool} learn  # \
                 replace it with rules\n",
                copy.unwrap_or_default()
            )
        }
    }
}

/// For when the labels cannot make an oracle yet.
pub fn unlearned(answers: usize, tool: &str) -> String {
    format!(
        "Saved {}. An oracle needs a failing and a passing label, so none was saved.\nNext: \
         {tool} status\n",
        words::count(answers, "answer")
    )
}

const COMMANDS: [(&str, &str); 7] = [
    ("next", "the run to look at"),
    ("label RUN pass|fail|skip", "your answer"),
    ("label RUN --remove", "undo"),
    ("show RUN --all", "details"),
    ("status", "whether the labels are enough; if not, start again"),
    ("learn", "save the oracle"),
    ("explain", "read its rule"),
];

pub fn without_terminal(tool: &str) -> String {
    let commands = words::commands(tool, &COMMANDS);
    format!("`review` needs a terminal. These commands do the same:\n{commands}")
}

pub fn without_terminal_json(tool: &str) -> api::ReviewDocument {
    let commands = COMMANDS.map(|(command, _)| format!("{tool} {command}")).into();
    api::ReviewDocument::NoTerminal { answers: 0, commands }
}
