//! What a comparison ignored or set aside.

use runsayer_api as api;
use runsayer_execute::noise::NoiseNotes;

use crate::summary::{code, table};
use crate::{escape, words};

const MOST_FLAKY: usize = 10;
const MOST_PLACES: usize = 5;

pub(crate) fn text(notes: &NoiseNotes) -> String {
    let line = |(run, what): (&String, &String)| {
        format!("  {}: {}\n", escape::line(run), escape::line(what))
    };
    let flaky: String = notes.flaky.iter().take(MOST_FLAKY).map(line).collect();
    let more = words::and_more(
        "  ",
        notes.flaky.len().saturating_sub(MOST_FLAKY),
        "--json lists every run",
    );
    let title = if flaky.is_empty() {
        String::new()
    } else {
        format!(
            "Set aside as flaky, and not compared: {}.\n",
            words::count(notes.flaky.len(), "run")
        )
    };
    title + &flaky + &more + &sentences(notes, escape::line).concat()
}

pub(crate) fn markdown(notes: &NoiseNotes) -> String {
    let flaky = table(
        ["Flaky, and not compared", "Why"],
        notes.flaky.iter().map(|(run, what)| [code(run), code(what)]),
    );
    flaky + &String::from_iter(sentences(notes, code).iter().map(|line| format!("\n{line}")))
}

/// `quoted` makes a program's own words safe.
fn sentences(notes: &NoiseNotes, quoted: fn(&str) -> String) -> Vec<String> {
    let mut places = Vec::from_iter(&notes.ignored);
    places.sort_by_key(|&(_, runs)| std::cmp::Reverse(runs));
    let place = |&(place, &runs): &(&String, &usize)| {
        format!("{} ({})", quoted(place), words::count(runs, "run"))
    };
    let mut shown = Vec::from_iter(places.iter().take(MOST_PLACES).map(place));
    shown.extend(
        (places.len() > MOST_PLACES).then(|| format!("and {} more", places.len() - MOST_PLACES)),
    );
    let ignored = (!shown.is_empty()).then(|| {
        format!("Ignored, since it varies between runs of one version: {}.\n", shown.join("; "))
    });
    let layout = (!notes.layout_only.is_empty()).then(|| {
        format!("Results that differ only in layout or order: {}; --strict-layout counts layout as a change.\n", words::grouped(notes.layout_only.len()))
    });
    let unrepeated =
        notes.obstacle.as_ref().filter(|_| !notes.not_repeated.is_empty()).map(|obstacle| {
            format!(
                "Not checked for noise: {}, as {}; --unconfined allows that.\n",
                words::count(notes.not_repeated.len(), "changed run"),
                quoted(obstacle)
            )
        });
    [ignored, layout, unrepeated].into_iter().flatten().collect()
}

pub(crate) fn json(notes: &NoiseNotes) -> api::NoiseSummary {
    api::NoiseSummary {
        flaky: notes.flaky.clone(),
        ignored: notes.ignored.clone(),
        layout_only: notes.layout_only.clone(),
        not_repeated: notes.not_repeated.clone(),
    }
}
