//! Chooses the inputs to edit, and how much to edit them.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use runsayer_edits::{Edited, Editor};
use runsayer_learn::Random;
use runsayer_trace::{Units, Verdict};

use super::sample::Sample;

/// A short string or a whole number, as any language writes them.
static LITERAL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""([^"\\{ ]{1,24})"|'([^'\\{ ]{1,24})'|\b(\d{1,12})\b"#).expect("a valid pattern")
});

const REACH: [usize; 2] = [3, 8];

pub(super) struct Breeder {
    pub editor: Editor,
    random: Random,
    /// The most edits between a parent and its child.
    reach: usize,
}

pub(super) struct Child {
    pub edited: Edited,
    /// It is one edit away from a failing input.
    pub is_near: bool,
}

impl Breeder {
    pub fn new(sample: &Sample, units: &Units, id_field: Option<&str>, seed: u64) -> Self {
        // Refining again should not try the same inputs.
        let mut random = Random::new(seed, sample.members.len() as u64);
        let mut editor = Editor::new(random.share().to_bits(), id_field.map(str::to_owned));
        sample.members.iter().flat_map(|it| &it.input).for_each(|input| editor.add_input(input));
        let texts = sample.sites.iter().map(|&site| units.site(site).text.as_str());
        let found = texts.flat_map(|text| LITERAL.captures_iter(text));
        let literals: BTreeSet<_> = found.map(|it| it.extract::<1>().1[0]).collect();
        literals.into_iter().for_each(|literal| editor.add_literal(literal));
        sample
            .switches
            .iter()
            .for_each(|(name, value)| editor.add_option(name, &value.to_string()));
        Self { editor, random, reach: REACH[1] / 2 }
    }

    /// Takes longer strides while most children are valid, and shorter ones when they are not.
    pub fn adapt(&mut self, valid: usize, tried: usize) {
        let reach = match valid as f64 / tried as f64 {
            0.7.. => self.reach + 2,
            ..0.5 => self.reach - 1,
            _ => self.reach,
        };
        self.reach = reach.clamp(REACH[0], REACH[1]);
    }

    /// Small edits of failing inputs find the edge of a failure, large ones show what it does not
    /// depend on, and the rest keep the pool as varied as real inputs are.
    pub fn children<'b>(
        &'b mut self,
        sample: &'b Sample,
        p_fail: &'b [f64],
    ) -> impl Iterator<Item = Child> + 'b {
        let parents = |is_one: &dyn Fn(usize) -> bool| {
            let rows = (0..sample.members.len()).filter(|&row| is_one(row));
            Vec::from_iter(rows.filter_map(|row| sample.members[row].input.as_deref()))
        };
        let failing = parents(&|row| sample.verdict(row) == Some(Verdict::Fail));
        let suspect =
            parents(&|row| p_fail[row] >= 0.5 && sample.verdict(row) != Some(Verdict::Pass));
        let (labelled, all) = (parents(&|row| sample.verdict(row).is_some()), parents(&|_| true));
        let most = self.reach;
        std::iter::from_fn(move || {
            let (parents, fewest, most) = match self.random.share() {
                ..0.25 if !failing.is_empty() => (&failing, 1, 1),
                ..0.5 if !suspect.is_empty() => (&suspect, 2, most),
                ..0.65 if !labelled.is_empty() => (&labelled, 1, 3),
                _ => (&all, 1, most),
            };
            let mut pick = || parents.get(self.random.below(parents.len()));
            let (one, other) = (pick()?, pick()?);
            // In a shorter input, more edits go to the part that matters.
            let parent =
                if other.len() < one.len() && !std::ptr::eq(parents, &all) { other } else { one };
            let edited = self.editor.edit(parent, fewest + self.random.below(most - fewest + 1));
            Some(Child { edited, is_near: most == 1 })
        })
    }
}
