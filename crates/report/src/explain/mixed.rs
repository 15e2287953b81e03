//! Why a test fails in some attempts, or for some examples.

use runsayer_analysis::mixed::{
    AttemptDifference, Flakiness, MixedCause, MixedTest, PropertyFailure,
};
use runsayer_api as api;
use runsayer_oracle::DescribedRule;

use crate::{conditions, escape, words};

pub(super) fn json(tests: &[MixedTest]) -> (Vec<api::FlakyTestRow>, Vec<api::PropertyRow>) {
    let (mut flaky, mut properties) = (Vec::new(), Vec::new());
    for MixedTest { name, failing, passing, contrast, .. } in tests {
        let (test, failing, passing) = (name.clone(), failing.clone(), passing.clone());
        let runs = api::MixedTestRuns { test, failing, passing };
        match contrast {
            MixedCause::Attempts(flakiness) => flaky.push(api::FlakyTestRow {
                runs,
                differences: flakiness.differences.iter().map(difference_json).collect(),
                may_be_chance: flakiness.may_be_chance,
            }),
            MixedCause::Examples(property) => properties.push(api::PropertyRow {
                runs,
                input: property.of_the_input.as_ref().map(conditions::rule_json),
                code: property.of_the_code.as_ref().map(conditions::rule_json),
                smallest: property.smallest.as_deref().map(words::lossy),
            }),
        }
    }
    (flaky, properties)
}

fn difference_json(difference: &AttemptDifference) -> api::DifferenceRow {
    let AttemptDifference { ref condition, failing, passing, threads } = *difference;
    let when = conditions::json(std::slice::from_ref(condition));
    let labels = api::FailingAndPassing { failing, passing };
    api::DifferenceRow { term: api::CountedTerm { when, labels }, threads }
}

/// So many `more` were left out.
pub(crate) fn text(tests: &[MixedTest], more: usize) -> String {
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
    let lines = |difference: &AttemptDifference| {
        let threads = (difference.threads > 1)
            .then(|| format!("      {} threads ran that line\n", difference.threads));
        conditions::text(std::slice::from_ref(&difference.condition), "for example")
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
    let rule = |title: &str, described: &DescribedRule| {
        let covered = [described.failing, described.passing].map(|count| count as usize);
        format!("{title}\n{}{}", conditions::rule_text(described), tally(covered, read, "examples"))
    };
    let mut text = match &property.of_the_input {
        Some(described) => rule("It fails when", described),
        None if read[1] == 0 => {
            "No example passed, so there is nothing to set them against.\n".to_owned()
        }
        None => "No short rule about the arguments tells when.\n".to_owned(),
    };
    text.extend(
        property.of_the_code.iter().map(|of_code| rule("In the code, it fails when", of_code)),
    );
    let smallest = property.smallest.iter().map(|input| escape::clipped(&words::lossy(input), 300));
    text.extend(smallest.map(|input| format!("The shortest that fails: {input}\n")));
    text
}

fn tally([failing, passing]: [usize; 2], read: [usize; 2], noun: &str) -> String {
    format!(
        "That holds in {failing} of {} failing {noun}, and in {passing} of {} passing ones.\n",
        read[0], read[1]
    )
}
