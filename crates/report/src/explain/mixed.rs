//! Why a test fails in some attempts, or for some examples.

use runsayer_analysis::mixed::{
    AttemptDifference, Flakiness, MixedCause, MixedTest, PropertyFailure,
};
use runsayer_oracle::DescribedRule;
use serde_json::{Value as Json, json};

use super::{conditions_json, conditions_text};
use crate::{escape, words};

/// Adds `flaky` and `properties` to an oracle's document, or to an empty one.
pub fn add_json(document: &mut Json, tests: &[MixedTest]) {
    let (mut flaky, mut properties) = (Vec::new(), Vec::new());
    for test in tests {
        let mut row = json!({"test": test.name, "failing": test.failing, "passing": test.passing});
        match &test.contrast {
            MixedCause::Attempts(flakiness) => {
                row["differences"] = flakiness.differences.iter().map(difference_json).collect();
                row["may_be_chance"] = flakiness.may_be_chance.into();
                flaky.push(row);
            }
            MixedCause::Examples(property) => {
                row["input"] = property.of_the_input.as_ref().map(reading_json).into();
                row["code"] = property.of_the_code.as_ref().map(reading_json).into();
                row["smallest"] = property.smallest.as_deref().map(String::from_utf8_lossy).into();
                properties.push(row);
            }
        }
    }
    document["flaky"] = flaky.into();
    document["properties"] = properties.into();
}

fn difference_json(difference: &AttemptDifference) -> Json {
    let AttemptDifference { condition, failing, passing, threads } = difference;
    let when = conditions_json(std::slice::from_ref(condition));
    json!({"when": when, "failing": failing, "passing": passing, "threads": threads})
}

fn reading_json(reading: &DescribedRule) -> Json {
    let terms = reading.terms.iter().map(|term| json!({"when": conditions_json(term)}));
    json!({"rules": terms.collect::<Json>(), "failing": reading.failing, "passing": reading.passing})
}

/// So many `more` were left out.
pub fn text(tests: &[MixedTest], more: usize) -> String {
    let one = |test: &MixedTest| {
        let (name, failing) = (escape::line(&test.name), test.failing.len());
        let all = failing + test.passing.len();
        match &test.contrast {
            MixedCause::Attempts(flakiness) => format!(
                "{name} is flaky: it failed in {failing} of {all} attempts.\n{}",
                flakiness_text(flakiness, test.read)
            ),
            MixedCause::Examples(property) => format!(
                "{name} fails for {failing} of the {} that were kept.\n{}",
                words::count(all, "example"),
                property_text(property, test.read)
            ),
        }
    };
    let rest = (more > 0).then(|| format!("--all shows {more} more.\n"));
    tests.iter().map(one).chain(rest).collect::<Vec<_>>().join("\n")
}

fn flakiness_text(flakiness: &Flakiness, read: [usize; 2]) -> String {
    let [first, later @ ..] = &flakiness.differences[..] else {
        return "Nothing in the traced code sets the failing attempts apart. The cause may be in the \
                test itself, or in code that --source does not cover.\n"
            .to_owned();
    };
    let lines = |it: &AttemptDifference| {
        let threads =
            (it.threads > 1).then(|| format!("      {} threads ran that line\n", it.threads));
        conditions_text(std::slice::from_ref(&it.condition), "for example")
            + &threads.unwrap_or_default()
    };
    let mut text = format!("The failing attempts first differ in that\n{}", lines(first));
    if !later.is_empty() {
        text += &format!("and then in that\n{}", later.iter().map(lines).collect::<String>());
    }
    text += &tally([first.failing, first.passing], read, "attempts");
    if flakiness.may_be_chance {
        text += "With so few attempts that may be chance; record more with --repeat.\n";
    }
    text
}

fn property_text(property: &PropertyFailure, read: [usize; 2]) -> String {
    let rule = |title: &str, reading: &DescribedRule| {
        let terms: Vec<_> =
            reading.terms.iter().map(|it| conditions_text(it, "for example")).collect();
        let covered = [reading.failing, reading.passing].map(|it| it as usize);
        format!("{title}\n{}{}", terms.join("or when\n"), tally(covered, read, "examples"))
    };
    let mut text = match &property.of_the_input {
        Some(reading) => rule("It fails when", reading),
        None if read[1] == 0 => {
            "No example passed, so there is nothing to set them against.\n".to_owned()
        }
        None => "No short rule about the arguments tells when.\n".to_owned(),
    };
    text.extend(property.of_the_code.iter().map(|it| rule("In the code, it fails when", it)));
    let smallest =
        property.smallest.iter().map(|it| escape::clipped(&String::from_utf8_lossy(it), 300));
    text.extend(smallest.map(|it| format!("The shortest that fails: {it}\n")));
    text
}

fn tally([failing, passing]: [usize; 2], read: [usize; 2], noun: &str) -> String {
    format!(
        "That holds in {failing} of {} failing {noun}, and in {passing} of {} passing ones.\n",
        read[0], read[1]
    )
}
