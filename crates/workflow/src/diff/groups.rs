//! Sorts the changed runs into groups, each with a rule that tells it from the unchanged ones.

use std::collections::{BTreeSet, HashMap};

use runsayer_analysis::Hints;
use runsayer_analysis::hints::warn_of_idle_patterns;
use runsayer_analysis::pool::RunPool;
use runsayer_execute::diff::{Group, Place};
use runsayer_execute::side_store::VersionRuns;
use runsayer_job::{Error, Observer};
use runsayer_learn::{ChangeRule, SiteLocation};
use runsayer_oracle::Condition;
use runsayer_store::{Entry, Store};
use runsayer_trace::Units;

use super::Request;
use super::pools::{self, is_held_out};

/// `shared` are the runs of the `new` store that the base made too. The largest group comes first.
pub(super) fn find(
    (new, shared): (&Store, Vec<Entry>),
    base: &VersionRuns,
    changed: &BTreeSet<&str>,
    request: &Request,
    observer: &dyn Observer,
) -> Result<Vec<Group>, Error> {
    if changed.is_empty() {
        return Ok(Vec::new());
    }
    let before = pools::before(base, request, observer)?;
    let after = pools::after((new, shared), before.is_some(), changed, request, observer)?;
    let mut idle = after.index.idle_patterns.clone();
    idle.retain(|pattern| before.iter().all(|pool| pool.index.idle_patterns.contains(pattern)));
    warn_of_idle_patterns(&idle, observer);
    let contrasts = contrasts(&after, before.as_ref(), changed, request);

    let conditions = |side: usize, pool: &RunPool, hints: &Hints, store| {
        let literals: Vec<_> = contrasts.iter().flat_map(|it| &it.when[side]).copied().collect();
        pool.conditions(&literals, hints, store).map(Vec::into_iter)
    };
    let mut own = conditions(0, &after, &request.hints, new)?;
    let former = before.map(|pool| conditions(1, &pool, &Hints::default(), &base.store));
    let mut former = former.transpose()?.unwrap_or_default();
    let units = new.units_by_id(after.index.coverage.units.all().collect())?;
    let (mut open, mut groups) = (changed.clone(), Vec::new());
    for ChangeRule { when, rows } in &contrasts {
        let mut names: Vec<_> = rows.iter().map(|&row| after.entries[row].name.clone()).collect();
        names.sort();
        let (mut runs, unchanged): (Vec<_>, _) =
            names.into_iter().partition(|it| changed.contains(it.as_str()));
        runs.retain(|name| open.remove(name.as_str()));
        let mut group = Group { when: Vec::new(), places: Vec::new(), runs, unchanged };
        let former = former.by_ref().take(when[1].len()).map(in_the_base);
        for Condition { sentence, sites, .. } in own.by_ref().take(when[0].len()).chain(former) {
            let place = sites.last().map(|site| place_of(site, &units));
            group.places.extend(place.filter(|it| !group.places.contains(it)));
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

fn contrasts(
    after: &RunPool,
    before: Option<&RunPool>,
    changed: &BTreeSet<&str>,
    request: &Request,
) -> Vec<ChangeRule> {
    let names = &after.index.coverage.names;
    let former: HashMap<_, _> =
        before.iter().flat_map(|it| &it.index.coverage.names).zip(0..).collect();
    let rows: Vec<_> = names.iter().map(|name| former.get(name).copied()).collect();
    let studied = (0..names.len()).filter(|&row| !is_held_out(&names[row], request));
    let (yes, no): (Vec<_>, Vec<_>) = studied.partition(|&row| changed.contains(&*names[row]));
    after.index.space.change_rules(before.map(|it| (&it.index.space, &rows[..])), &yes, &no)
}

/// Where the site is in `today`'s code.
fn place_of(site: &SiteLocation, today: &Units) -> Place {
    let mut units = today.iter().filter(|unit| unit.path == site.path);
    let now = units.find_map(|unit| {
        let mut alike = unit.sites.iter().filter(|it| it.tokens == site.tokens);
        alike.find(|it| unit.key(it) == site.key()).map(|it| (it.line, unit.line(it.line)))
    });
    let (line, source) = now.filter(|it| it.0 != site.line).unwrap_or((site.line, &site.source));
    Place { path: site.path.clone(), line, source: source.to_owned(), is_gone: now.is_none() }
}
