//! The source files that a rule points at, with how many failing and passing runs reached each line.

use std::collections::{BTreeMap, BTreeSet};

use runsayer_trace::Units;

use super::evidence::{Spot, Witness};

const MOST_FILES: usize = 6;
/// So many lines are kept on each side of a marked one.
const CONTEXT: u32 = 80;

#[derive(Debug)]
pub struct SourceFile {
    pub path: String,
    pub lines: Vec<Line>,
}

#[derive(Debug)]
pub struct Line {
    pub number: u32,
    pub text: String,
    pub is_in_rule: bool,
    pub is_suspect: bool,
    /// The failing runs and the passing ones.
    pub reached: [usize; 2],
}

pub(super) fn around(spots: &[Spot], witnesses: &[Witness], units: &Units) -> Vec<SourceFile> {
    let mut reached = BTreeMap::<_, [usize; 2]>::new();
    for run in witnesses {
        let lines = run
            .statements
            .iter()
            .map(|&it| (units.unit(it.unit).path.as_str(), units.site(it).line));
        BTreeSet::from_iter(lines)
            .into_iter()
            .for_each(|line| reached.entry(line).or_default()[run.side] += 1);
    }
    let file = |path: &str| {
        // Of several versions, the one that these runs went through.
        let mut own =
            witnesses.iter().flat_map(|run| &run.summaries).map(|it| units.unit(it.site.unit));
        let unit = own.find(|unit| unit.path == path && !unit.source.is_empty())?;
        let marks: Vec<_> = spots.iter().filter(|spot| spot.path == path).collect();
        let has = |number, is_in_rule| {
            marks.iter().any(|it| it.line == number && it.is_in_rule == is_in_rule)
        };
        let near = (1..)
            .zip(unit.source.lines())
            .filter(|it| marks.iter().any(|mark| mark.line.abs_diff(it.0) <= CONTEXT));
        let line = |(number, text): (u32, &str)| Line {
            number,
            text: text.to_owned(),
            is_in_rule: has(number, true),
            is_suspect: has(number, false),
            reached: reached.get(&(path, number)).copied().unwrap_or_default(),
        };
        Some(SourceFile { path: path.to_owned(), lines: near.map(line).collect() })
    };
    let mut seen = BTreeSet::new();
    spots
        .iter()
        .filter(|spot| seen.insert(&spot.path))
        .filter_map(|spot| file(&spot.path))
        .take(MOST_FILES)
        .collect()
}
