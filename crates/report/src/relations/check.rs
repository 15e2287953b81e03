//! The result of `relations check`.

use std::collections::BTreeMap;
use std::path::Path;

use runsayer_workflow::relations::{
    Call, Checked, Claim, Expected, Family, Finding, Outcome, Row, Value,
};
use serde_json::{Value as Json, json};

use super::{grid, title};
use crate::escape;
use crate::words::count;

const WIDEST_VALUES: usize = 300;
/// Of the functions that were skipped, and of the reasons, unless all are asked for.
const MOST_NAMES: usize = 3;
const MOST_REASONS: usize = 8;

pub fn json(checked: &Checked) -> Json {
    let row = |row: &Row| {
        let function = &checked.functions[row.function];
        json!({
            "function": function.name,
            "signature": function.signature,
            "relation": row.relation,
            "holds": row.finding.counterexample().is_none(),
            "trials": if let Finding::Holds { trials, .. } = row.finding { Some(trials) } else { None },
            "probability": row.probability,
            "expected": row.expected.map(|it| if it == Expected::ByModel { "model" } else { "file" }),
            "counterexample": row.finding.counterexample().map(|it| counterexample(it, checked)),
        })
    };
    checked.rows.iter().map(row).collect()
}

fn counterexample(claim: &Claim, checked: &Checked) -> Json {
    let call = |call: &Call| {
        let (key, outcome) = match &call.outcome {
            Outcome::Returned(value) => ("result", value.to_json()),
            Outcome::Raised(cause) | Outcome::Unreadable(cause) => ("raised", json!(cause)),
        };
        let args: Json = call.arguments.iter().map(Value::to_json).collect();
        json!({"function": checked.functions[call.way.function].name, "args": args, key: outcome})
    };
    json!({
        "calls": claim.calls.iter().map(call).collect::<Json>(),
        "compared": claim.compared().map(|sides| sides.map(Value::to_json)),
        "comparison": claim.comparison.symbol(),
    })
}

/// With `all`, every counterexample and every function that was skipped is shown.
pub fn text(checked: &Checked, emitted: Option<&Path>, all: bool) -> String {
    let mut text = [Family::Sequence, Family::Matrix].map(|it| family_grid(checked, it)).concat();
    if !text.is_empty() {
        text += "  ✓ holds   · does not   ✗ does not, but was expected to\n\n";
    }
    let holds = |row: &&Row| row.finding.counterexample().is_none();
    let own = checked.rows.iter().filter(|row| row.is_own).filter(holds);
    let own = own.map(|it| {
        format!("  ✓ {}: {}\n", title(&checked.functions[it.function]), escape::line(&it.relation))
    });
    text += &paragraph(own.collect());
    text += &paragraph(skipped(checked, all));
    let mut shown: Vec<_> = checked.rows.iter().filter(|row| all || row.is_likely_bug()).collect();
    shown.sort_by_key(|row| row.is_likely_bug());
    shown.iter().for_each(|row| text += &paragraph(violation(row, checked)));

    let (holding, bugs) = (
        checked.rows.iter().filter(holds).count(),
        shown.iter().filter(|it| it.breaks_a_declaration()),
    );
    let functions = checked.rows.chunk_by(|a, b| a.function == b.function).count();
    text += &format!(
        "{holding} of {} hold, in {}. ",
        count(checked.rows.len(), "relation"),
        count(functions, "function")
    );
    text += &match bugs.count() {
        0 => "No declared relation is violated.\n".into(),
        bugs => format!("Violated, though declared: {bugs}.\n"),
    };
    if let guesses @ 1.. =
        shown.iter().filter(|row| row.is_likely_bug() && !row.breaks_a_declaration()).count()
    {
        text += &format!(
            "The model expected {guesses} more to hold. If it is right, declare them with \
             --relations.\n"
        );
    }
    text + &emitted.map_or(String::new(), |path| {
        let tests = checked.rows.iter().filter(|row| row.deserves_test()).count();
        format!("Wrote {} to {}.\n", count(tests, "test"), escape::line(&path.to_string_lossy()))
    })
}

fn paragraph(text: String) -> String {
    if text.is_empty() { text } else { text + "\n" }
}

fn family_grid(checked: &Checked, family: Family) -> String {
    let relations: Vec<_> = family.relations().map(|it| it.name).collect();
    let lines = checked.rows.chunk_by(|a, b| a.function == b.function).filter_map(|rows| {
        let mark = |name: &&str| match rows.iter().find(|row| !row.is_own && row.relation == *name)
        {
            None => "",
            Some(row) if row.is_likely_bug() => "✗",
            Some(row) if row.finding.counterexample().is_some() => "·",
            Some(_) => "✓",
        };
        let marks: Vec<_> = relations.iter().map(|name| mark(name).to_owned()).collect();
        marks.iter().any(|it| !it.is_empty()).then(|| (&checked.functions[rows[0].function], marks))
    });
    let lines: Vec<_> = lines.collect();
    if lines.is_empty() { String::new() } else { grid(&relations, &lines) }
}

fn violation(row: &Row, checked: &Checked) -> String {
    let Some(claim) = row.finding.counterexample() else { return String::new() };
    let function = &checked.functions[row.function];
    let place =
        function.place.as_ref().map_or(String::new(), |it| format!(" at {}", escape::line(it)));
    let expected = match (row.expected, row.probability) {
        (Some(Expected::ByUser), _) => ", which your file expects".into(),
        (Some(Expected::ByModel), Some(it)) => format!(", which the model expects (p = {it:.2})"),
        _ => String::new(),
    };
    let mut lines = vec![format!(
        "{}{place} violates {}{expected}",
        title(function),
        escape::line(&row.relation)
    )];
    lines.extend(
        (row.statement != row.relation)
            .then(|| format!("should: {}", escape::line(&row.statement))),
    );
    let shown = |text: String| escape::clipped(&text, WIDEST_VALUES);
    lines.extend(claim.calls.iter().map(|call| {
        let name = checked.functions[call.way.function].name.rsplit('.').next().unwrap_or_default();
        let arguments = call.arguments.iter().map(Value::to_string).collect::<Vec<_>>().join(", ");
        let outcome = match &call.outcome {
            Outcome::Returned(value) => format!("= {value}"),
            Outcome::Raised(cause) | Outcome::Unreadable(cause) => format!("failed: {cause}"),
        };
        format!("{} {}", shown(format!("{name}({arguments})")), shown(outcome))
    }));
    let is_plain = |side: &&Value| {
        claim.calls.iter().any(|it| it.outcome == Outcome::Returned((*side).clone()))
    };
    if let Some([left, right]) = claim.compared().filter(|sides| !sides.iter().all(is_plain)) {
        let (left, right) = (shown(left.to_string()), shown(right.to_string()));
        lines.push(format!("so not {left} {} {right}", claim.comparison.symbol()));
    }
    lines.join("\n    ") + "\n"
}

/// Grouped by reason, the commonest first.
pub fn skipped(checked: &Checked, all: bool) -> String {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    checked
        .skipped
        .iter()
        .for_each(|(at, why)| groups.entry(why).or_default().push(&checked.functions[*at]));
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|it| std::cmp::Reverse(it.1.len()));
    let is_short = all || checked.skipped.len() <= MOST_NAMES * MOST_REASONS;
    let (reasons, names) =
        if is_short { (usize::MAX, usize::MAX) } else { (MOST_REASONS, MOST_NAMES) };
    let mut text = String::new();
    for (why, functions) in groups.iter().take(reasons) {
        text += &format!("  {}\n", escape::line(why));
        functions.iter().take(names).for_each(|it| text += &format!("      {}\n", title(it)));
        if functions.len() > names {
            text += &format!("      and {} more\n", functions.len() - names);
        }
    }
    let rest = if is_short { "" } else { " (--all lists each)" };
    if text.is_empty() {
        text
    } else {
        format!("Skipped {}{rest}:\n{text}", count(checked.skipped.len(), "function"))
    }
}
