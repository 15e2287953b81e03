//! Sorts a diff's changed runs into groups, each with a rule that tells it from the unchanged ones.
//!
//! Reading all the facts of a run can take longer than making it. So that is done for the base,
//! whose facts are cached with its runs, and the new version adds only those that are quick to read.

use std::collections::{BTreeSet, HashMap};

use runsayer_execute::diff::{ChangeGroup, RuleLine};
use runsayer_execute::side_store::VersionRuns;
use runsayer_job::{Error, Observer};
use runsayer_learn::{ChangeRule, PriorKind, SiteLocation, SiteWeights, with_whole_code};
use runsayer_oracle::Condition;
use runsayer_store::{Entry, Store};
use runsayer_trace::{Capture, Digest, Units};

use crate::hints::warn_of_idle_patterns;
use crate::pool::{RunPool, SAMPLE, shuffle_by_name};
use crate::{Hints, edit_nearness};

/// How the rules are searched for.
pub struct GroupingOptions<'o> {
    /// The share of the runs that rules are not learned from.
    pub hold_out: Option<f64>,
    pub hints: &'o Hints,
    pub seed: u64,
}

impl GroupingOptions<'_> {
    pub fn is_held_out(&self, name: &str) -> bool {
        let draw = Digest::of_parts([name.as_bytes(), &self.seed.to_le_bytes()]);
        self.hold_out.is_some_and(|share| (draw.0 as f64) < share * u64::MAX as f64)
    }
}

/// `shared` are the runs of the `new` store that the base made too. The largest group comes first.
pub fn find(
    new: &Store,
    shared: Vec<Entry>,
    base: &VersionRuns,
    changed: &BTreeSet<&str>,
    options: &GroupingOptions,
    observer: &dyn Observer,
) -> Result<Vec<ChangeGroup>, Error> {
    if changed.is_empty() {
        return Ok(Vec::new());
    }
    let (old_code, new_code) = (base.store.units(&base.recorded.runs)?, new.units(&shared)?);
    let before = base_pool(base, &edit_nearness::weights(&old_code, &new_code), options, observer)?;
    let prior = if before.is_some() { PriorKind::ChangesInBrief } else { PriorKind::Changes };
    let prior = (prior, &edit_nearness::weights(&new_code, &old_code));
    let capture = capture_of(new, &shared)?;
    let (entries, sample) =
        sample_first(shared, options, [SAMPLE / 2; 2], |name| changed.contains(name));
    let after = RunPool::unlabelled(new, entries, capture, sample, prior, options.hints, observer)?;
    let mut idle = after.index.idle_patterns.clone();
    idle.retain(|pattern| before.iter().all(|pool| pool.index.idle_patterns.contains(pattern)));
    warn_of_idle_patterns(&idle, observer);
    let rules = change_rules(&after, before.as_ref(), changed, options);

    let conditions = |side: usize, pool: &RunPool, hints: &Hints, store| {
        let literals: Vec<_> = rules.iter().flat_map(|rule| &rule.when[side]).copied().collect();
        pool.conditions(&literals, hints, store).map(Vec::into_iter)
    };
    let mut own = conditions(0, &after, options.hints, new)?;
    let former = before.map(|pool| conditions(1, &pool, &Hints::default(), &base.store));
    let mut former = former.transpose()?.unwrap_or_default();
    let units = new.units_by_id(after.index.coverage.units.all().collect())?;
    let (mut open, mut groups) = (changed.clone(), Vec::new());
    for ChangeRule { when, rows } in &rules {
        let mut names: Vec<_> = rows.iter().map(|&row| after.entries[row].name.clone()).collect();
        names.sort();
        let (mut runs, unchanged): (Vec<_>, _) =
            names.into_iter().partition(|name| changed.contains(name.as_str()));
        runs.retain(|name| open.remove(name.as_str()));
        let mut group = ChangeGroup { when: Vec::new(), places: Vec::new(), runs, unchanged };
        let former = former.by_ref().take(when[1].len()).map(in_the_base);
        let former = former.map(|condition| uncut(condition, &old_code));
        let own = own.by_ref().take(when[0].len()).map(|condition| uncut(condition, &new_code));
        for Condition { sentence, sites, .. } in own.chain(former) {
            let place = sites.last().map(|site| place_of(site, &units));
            group.places.extend(place.filter(|place| !group.places.contains(place)));
            group.when.push(sentence);
        }
        groups.push(group);
    }
    groups.retain(|group| !group.runs.is_empty());
    Ok(groups)
}

/// Only the input is the same on both sides.
fn in_the_base(mut condition: Condition) -> Condition {
    if !condition.sites.is_empty() {
        condition.sentence += " (in the base)";
    }
    condition
}

/// A fact's sentence shortens long code, and the edit may be in the part that it leaves out.
fn uncut(mut condition: Condition, code: &Units) -> Condition {
    for at in &condition.sites {
        let units = code.iter().filter(|unit| unit.path == at.path);
        let on_its_line = units.flat_map(|unit| &unit.sites).filter(|site| site.line == at.line);
        // The site's own text goes before that of an operand which starts alike.
        let (own, others): (Vec<_>, Vec<_>) =
            on_its_line.partition(|site| site.tokens == at.tokens);
        for site in own.into_iter().chain(others) {
            condition.sentence = with_whole_code(&condition.sentence, &site.text);
        }
    }
    condition
}

fn change_rules(
    after: &RunPool,
    before: Option<&RunPool>,
    changed: &BTreeSet<&str>,
    options: &GroupingOptions,
) -> Vec<ChangeRule> {
    let names = &after.index.coverage.names;
    let former: HashMap<_, _> =
        before.iter().flat_map(|pool| &pool.index.coverage.names).zip(0..).collect();
    let rows: Vec<_> = names.iter().map(|name| former.get(name).copied()).collect();
    let studied = (0..names.len()).filter(|&row| !options.is_held_out(&names[row]));
    let (yes, no): (Vec<_>, Vec<_>) = studied.partition(|&row| changed.contains(&*names[row]));
    after.index.space.change_rules(before.map(|pool| (&pool.index.space, &rows[..])), &yes, &no)
}

/// Where the site is in `today`'s code.
fn place_of(site: &SiteLocation, today: &Units) -> RuleLine {
    let mut units = today.iter().filter(|unit| unit.path == site.path);
    let now = units.find_map(|unit| {
        let mut alike = unit.sites.iter().filter(|other| other.tokens == site.tokens);
        let same = alike.find(|other| unit.key(other) == site.key())?;
        Some((same.line, unit.line(same.line)))
    });
    let (line, source) =
        now.filter(|&(line, _)| line != site.line).unwrap_or((site.line, &site.source));
    RuleLine { path: site.path.clone(), line, source: source.to_owned(), is_gone: now.is_none() }
}

/// None if the base has no traces. It does not depend on which runs changed.
fn base_pool(
    base: &VersionRuns,
    sites: &SiteWeights,
    options: &GroupingOptions,
    observer: &dyn Observer,
) -> Result<Option<RunPool>, Error> {
    let capture = capture_of(&base.store, &base.recorded.runs)?;
    if capture.black_box {
        return Ok(None);
    }
    let (entries, sample) =
        sample_first(base.recorded.runs.clone(), options, [SAMPLE, 0], |_| false);
    let (prior, hints) = ((PriorKind::ChangesBefore, sites), options.hints.without_facts());
    RunPool::unlabelled(&base.store, entries, capture, sample, prior, &hints, observer).map(Some)
}

fn capture_of(store: &Store, entries: &[Entry]) -> Result<Capture, Error> {
    let recording = entries.first().map(|entry| store.recording(entry.recording)).transpose()?;
    Ok(recording.map(|recording| recording.capture).unwrap_or_default())
}

/// The sample has `room` for so many unchanged and changed runs. Also gives its size.
fn sample_first(
    mut entries: Vec<Entry>,
    options: &GroupingOptions,
    mut room: [usize; 2],
    has_changed: impl Fn(&str) -> bool,
) -> (Vec<Entry>, usize) {
    shuffle_by_name(&mut entries);
    let (sample, rest): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| {
        let room = &mut room[usize::from(has_changed(&entry.name))];
        let is_taken = *room > 0 && !options.is_held_out(&entry.name);
        *room -= usize::from(is_taken);
        is_taken
    });
    let size = sample.len();
    ([sample, rest].concat(), size)
}
