//! What a change did to the results.

use std::collections::{BTreeSet, HashMap};

use runsayer_api as api;
use runsayer_execute::UpgradedPackage;
use runsayer_execute::change::BehaviourChange;
use runsayer_execute::diff::{ChangeGroup, Diff, PartNotes, RuleLine};
use runsayer_execute::search::FoundExample;
use runsayer_job::gate::Finding;
use runsayer_trace::Verdict;
use runsayer_workflow::approve::ChosenRuns;

use crate::summary::{CheckMessage, GateDetails, code, table, whole_code};
use crate::{change, escape, excerpt, noise, row_changes, search, search_inputs, text_diff, words};

/// How many of a group's runs are shown when someone is asked about it.
const EXAMPLES: usize = 2;
const MOST_OTHERS: usize = 10;
const SOURCE_WIDTH: usize = 160;

/// A group, or the runs that are in none.
pub struct DiffSection<'d> {
    pub choice: ChosenRuns,
    pub(crate) group: Option<&'d ChangeGroup>,
    pub runs: &'d [String],
    diff: &'d Diff,
}

/// The groups, and then the unexplained runs.
pub fn sections(diff: &Diff) -> Vec<DiffSection<'_>> {
    let numbered = (1..).zip(&diff.groups);
    let groups = numbered.map(|(n, group)| (ChosenRuns::Group(n), Some(group), &group.runs));
    let all = groups.chain([(ChosenRuns::Unexplained, None, &diff.unexplained)]);
    let sections = all.map(|(choice, group, runs)| DiffSection { choice, group, runs, diff });
    sections.filter(|section| !section.runs.is_empty()).collect()
}

fn rule(group: &ChangeGroup) -> String {
    if group.when.is_empty() { "every run".to_owned() } else { group.when.join(" and ") }
}

fn place(RuleLine { path, line, is_gone, .. }: &RuleLine) -> String {
    format!("{}:{line}{}", escape::line(path), if *is_gone { " of the base" } else { "" })
}

fn places(group: &ChangeGroup) -> Vec<String> {
    group.places.iter().map(place).collect()
}

impl DiffSection<'_> {
    /// Whether each of its runs is approved or rejected.
    pub fn is_settled(&self) -> bool {
        self.runs.iter().all(|run| self.diff.verdicts.contains_key(run))
    }

    /// The example, if the search found this group.
    fn found(&self) -> Option<&FoundExample> {
        self.diff.found(self.runs.first()?)
    }

    /// The call or input that the search found, with its two results.
    fn found_lines(&self) -> Option<Vec<String>> {
        let of_input =
            || self.diff.found_input(self.runs.first()?).map(search_inputs::example_lines);
        self.found().map(search::example_lines).or_else(of_input)
    }

    pub fn title(&self) -> String {
        let of_input = || self.diff.found_input(self.runs.first()?).map(search_inputs::title);
        if let (Some(title), Some(group)) =
            (self.found().map(search::title).or_else(of_input), self.group)
        {
            let rule =
                (!group.when.is_empty()).then(|| format!(" where {}", escape::line(&rule(group))));
            return title + &rule.unwrap_or_default();
        }
        match self.group {
            None => "unexplained".to_owned(),
            Some(group) if group.when.is_empty() => "whatever the input".to_owned(),
            Some(group) => format!("where {}", escape::line(&rule(group))),
        }
    }

    /// What a person needs to see, to approve it.
    pub fn question(&self) -> String {
        let title = format!("{} changed, {}", words::count(self.runs.len(), "run"), self.title());
        let example = |run: &String| {
            format!("{}\n{}", escape::line(run), change::in_full(&self.diff.changed[run]))
        };
        format!("\n{title}\n{}", self.examples().take(EXAMPLES).map(example).collect::<String>())
    }

    /// A line for every run.
    pub fn listing(&self) -> String {
        self.runs.iter().map(|run| self.example(run) + "\n").collect()
    }

    /// The open ones first, and among those the quickest to read.
    fn examples(&self) -> impl Iterator<Item = &String> {
        let mut runs: Vec<_> = self.runs.iter().collect();
        runs.sort_by_key(|run| (self.diff.is_approved(run), self.diff.changed[*run].input.length));
        runs.into_iter()
    }

    fn example(&self, run: &str) -> String {
        format!("{}: {}", escape::clipped_in_the_middle(run, 70), self.brief(run))
    }

    fn brief(&self, run: &str) -> String {
        let of_row = self.diff.rows().and_then(|rows| row_changes::brief(rows.changes.get(run)?));
        of_row.unwrap_or_else(|| change::brief(&self.diff.changed[run]))
    }

    fn first_example(&self) -> String {
        self.examples().next().map(|run| self.example(run)).unwrap_or_default()
    }

    fn first_change(&self) -> Option<&BehaviourChange> {
        self.examples().next().map(|run| &self.diff.changed[run])
    }

    pub(crate) fn remarks(&self) -> Vec<String> {
        let labelled = |verdict, name: &str| {
            let has_it = |run: &&String| self.diff.verdicts.get(*run) == Some(&verdict);
            match self.runs.iter().filter(has_it).count() {
                0 => None,
                all if all == self.runs.len() => Some(name.to_owned()),
                some => Some(format!("{some} {name}")),
            }
        };
        let others = self.group.map(|group| group.unchanged.len()).filter(|&count| count > 0);
        let others =
            others.map(|count| format!("also true of {}", words::count(count, "unchanged run")));
        let failed = self.runs.iter().filter(|run| self.diff.used_to_fail.contains(*run)).count();
        let failed = (failed > 0).then(|| format!("{failed} labelled failing before"));
        let approved = labelled(Verdict::Pass, "approved");
        let rejected = labelled(Verdict::Fail, "rejected");
        [others, failed, approved, rejected].into_iter().flatten().collect()
    }

    /// What `approve` calls it.
    fn name(&self) -> String {
        match self.choice {
            ChosenRuns::Group(number) => number.to_string(),
            _ => "unexplained".into(),
        }
    }
}

pub(crate) fn notes(diff: &Diff) -> String {
    let only = [(&diff.added, "the new version"), (&diff.removed, "the base")];
    let note = |(runs, side): (&Vec<String>, &str)| {
        let count = words::grouped(runs.len());
        (!runs.is_empty()).then(|| format!("Tests or other runs that only {side} has: {count}.\n"))
    };
    let mut text: String = only.into_iter().filter_map(note).collect();
    let both_sides = [
        (diff.dead.len(), "were skipped, failed or crashed"),
        (diff.timed_out.len(), "timed out, and were not compared"),
    ];
    for (runs, how) in both_sides.into_iter().filter(|(runs, _)| *runs > 0) {
        text += &format!("Runs that {how} on both sides: {}.\n", words::grouped(runs));
    }
    text.extend(diff.parts.iter().flat_map(notes_on_parts));
    if diff.changed.is_empty() && diff.parts.as_ref().is_some_and(|parts| parts.has_other_output) {
        text += "The command's own output differs, though no call's does; a diff without --each compares that.\n";
    }
    text.extend(row_changes::note(diff));
    text.extend(diff.search.as_ref().map(search::notes));
    let upgrade = |UpgradedPackage { name, versions }: &UpgradedPackage| match versions {
        [Some(old), Some(new)] => escape::line(&format!("{name} {old} → {new}")),
        _ => escape::line(name),
    };
    if !diff.upgrades.is_empty() {
        let upgrades = Vec::from_iter(diff.upgrades.iter().map(upgrade)).join(", ");
        text += &format!("Dependencies that differ, and were traced: {upgrades}.\n");
    }
    if !diff.held_out.is_empty() {
        let held = |runs: &mut dyn Iterator<Item = &String>| {
            BTreeSet::from_iter(runs.filter(|run| diff.held_out.contains(*run))).len()
        };
        text += &format!(
            "Of {} held out, {} changed; the rules hold in {} of those, and in {} unchanged.\n",
            words::count(diff.held_out.len(), "run"),
            held(&mut diff.changed.keys()),
            held(&mut diff.groups.iter().flat_map(|group| &group.runs)),
            held(&mut diff.groups.iter().flat_map(|group| &group.unchanged)),
        );
    }
    text
}

fn notes_on_parts(parts: &PartNotes) -> Vec<String> {
    let PartNotes { noun, left_out: [old, new], made_alone, not_made, failures, .. } = parts;
    let count = |count: usize| (count > 0).then(|| words::count(count, noun));
    let sample = (old + new > 0).then(|| {
        let [old, new] = [old, new].map(|&left_out| words::count(left_out as usize, noun));
        format!("Only a sample was compared: the base left out {old}, and the new version {new}; --max-runs keeps more.\n")
    });
    let alone = count(*made_alone).map(|calls| format!("Compared by calling the function alone, since only one version's command made them: {calls}.\n"));
    let lost = count(*not_made).map(|calls| {
        format!("Not compared, since only the running server can make them: {calls}.\n")
    });
    let failures = failures.iter().take(MOST_OTHERS).map(|(command, said)| {
        let said = escape::line(said.lines().next().unwrap_or_default());
        format!("The new version's command failed, in {}: {said}\n", escape::line(command))
    });
    [sample, alone, lost].into_iter().flatten().chain(failures).collect()
}

pub fn text(diff: &Diff) -> String {
    let (mut text, sections) = (diff.headline() + "\n", sections(diff));
    let width =
        sections.iter().map(|section| words::grouped(section.runs.len()).len()).max().unwrap_or(0);
    for section in &sections {
        text += &format!("  {:>width$}  {}\n", words::grouped(section.runs.len()), section.title());
        for changed in section.group.iter().flat_map(|group| &group.places) {
            let source = escape::clipped(&changed.source, SOURCE_WIDTH);
            text += format!("  {:width$}  {}   {source}", "", place(changed)).trim_end();
            text += "\n";
        }
        let columns = row_changes::summary(diff, section.runs);
        text.extend(columns.map(|columns| format!("  {:width$}  {columns}\n", "")));
        let group = section.group.map(|_| format!("group {}", section.name()));
        let remarks: Vec<_> = group.into_iter().chain(section.remarks()).collect();
        let remarks =
            if remarks.is_empty() { String::new() } else { format!("   ({})", remarks.join("; ")) };
        match section.found_lines() {
            Some(lines) => {
                text += &format!("  {:width$}  found by the search{remarks}\n", "");
                text += &excerpt::indented(&lines, &" ".repeat(width + 4));
            }
            None => {
                text += &format!("  {:width$}  e.g. {}{remarks}\n", "", section.first_example());
                let (first, indent) = (
                    section.first_change().filter(|_| diff.rows().is_none()),
                    " ".repeat(width + 6),
                );
                text.extend(first.map(|first| change::beyond_brief(first, &indent)));
            }
        }
    }
    for (run, what) in others(diff).take(MOST_OTHERS) {
        text += &format!("  {}: {what}\n", escape::line(run));
    }
    let left_out = others(diff).count().saturating_sub(MOST_OTHERS);
    text += &words::and_more("  ", left_out, "--json lists every run");
    for (heading, example) in search::set_apart(diff) {
        text += &format!("{heading}\n{}", excerpt::indented(&search::example_lines(example), "  "));
    }
    text + &notes(diff) + &noise::text(&diff.noise)
}

/// The runs that need approval and are in no group, each with what is the matter.
fn others(diff: &Diff) -> impl Iterator<Item = (&String, String)> {
    diff.others().map(|(run, finding)| {
        let what = match finding {
            Finding::NewAndFailing => "new, and failing".to_owned(),
            Finding::Vanished => "no longer run".to_owned(),
            _ => format!("not compared, since {}", diff.not_compared[run]),
        };
        (run, what + if diff.is_approved(run) { " (approved)" } else { "" })
    })
}

/// The commands that settle what is open.
pub fn next_steps(diff: &Diff, tool: &str) -> String {
    let Some(section) = sections(diff).into_iter().find(|section| !section.is_settled()) else {
        let open = diff.others().find(|(run, _)| !diff.verdicts.contains_key(*run));
        let Some(run) = open.map(|(run, _)| escape::shell_word(run)) else { return String::new() };
        return format!("\nNext, if that is meant:\n  {tool} approve --run {run}\n");
    };
    let approve = format!("approve {}", section.name());
    let reject = format!("{approve} --reject");
    let steps = [(&*approve, "the new results are right"), (&*reject, "they are wrong")];
    format!("\nNext:\n{}", words::commands(tool, &steps))
}

pub fn json(diff: &Diff) -> api::DiffDocument {
    let group = |group: &ChangeGroup| api::DiffGroupRow {
        rule: match (diff.found(&group.runs[0]), diff.found_input(&group.runs[0])) {
            (Some(example), _) if group.when.is_empty() => search::title(example),
            (_, Some(example)) if group.when.is_empty() => search_inputs::title(example),
            _ => rule(group),
        },
        runs: group.runs.clone(),
        unchanged: group.unchanged.clone(),
        places: places(group),
        columns: row_changes::columns(diff, &group.runs)
            .into_iter()
            .map(|(name, _)| name)
            .collect(),
    };
    let labelled = |wanted| {
        let runs = diff.verdicts.iter().filter(|&(_, &verdict)| verdict == wanted);
        runs.map(|(run, _)| run.clone()).collect()
    };
    let upgrade = |UpgradedPackage { name, versions: [before, after] }| api::UpgradeRow {
        name,
        before,
        after,
    };
    api::DiffDocument {
        changed: diff.changed.keys().cloned().collect(),
        groups: diff.groups.iter().map(group).collect(),
        unexplained: diff.unexplained.clone(),
        compared: diff.changed.len() + diff.unchanged.len(),
        approved: labelled(Verdict::Pass),
        rejected: labelled(Verdict::Fail),
        used_to_fail: diff.used_to_fail.clone(),
        added: diff.added.clone(),
        removed: diff.removed.clone(),
        new_failures: diff.new_failures.clone(),
        vanished: diff.vanished.clone(),
        not_compared: diff.not_compared.clone(),
        noise: noise::json(&diff.noise),
        upgrades: diff.upgrades.iter().cloned().map(upgrade).collect(),
        held_out: diff.held_out.clone(),
        left_out: diff.parts.iter().flat_map(|parts| parts.left_out).max().unwrap_or(0),
        failed_commands: diff.parts.iter().flat_map(|parts| parts.failures.clone()).collect(),
        rows: row_changes::json(diff),
        search: diff.search.as_ref().map(search::json),
        base: api::DiffBaseSummary { commit: diff.commit.clone(), cached: diff.is_base_cached },
        changes: diff.changed.values().map(change::json).collect(),
    }
}

impl GateDetails for Diff {
    fn messages(&self) -> HashMap<&str, CheckMessage> {
        let mut messages = HashMap::new();
        let failures = self.parts.iter().flat_map(|parts| &parts.failures);
        for (run, reason) in self.not_compared.iter().chain(failures).chain(&self.noise.flaky) {
            let message = CheckMessage { line: reason.clone(), details: String::new() };
            messages.insert(run.as_str(), message);
        }
        for section in sections(self) {
            for changed in section.runs.iter().map(|run| &self.changed[run]) {
                let line = format!("{}: {}", section.title(), section.brief(&changed.run));
                let details = change::in_full(changed);
                messages.insert(changed.run.as_str(), CheckMessage { line, details });
            }
        }
        messages
    }

    fn headline(&self) -> String {
        let (changed, runs) = (self.changed.len(), self.changed.len() + self.unchanged.len());
        let runs = self.rows().map_or(runs, |rows| runs.max(rows.compared));
        let least =
            if self.rows().is_some_and(|rows| rows.not_kept > 0) { "At least " } else { "" };
        let results = if runs == 1 { "result" } else { "results" };
        format!("{least}{} of {} {results} changed", words::grouped(changed), words::grouped(runs))
    }

    fn reservation(&self) -> Option<&'static str> {
        self.search.as_ref().and_then(search::reservation)
    }

    fn markdown(&self) -> String {
        let row = |section: &DiffSection| {
            let places = section.group.map(places).unwrap_or_default();
            let columns = row_changes::summary(self, section.runs).map(|text| code(&text));
            [
                section.name(),
                words::grouped(section.runs.len()),
                section
                    .group
                    .map(|group| {
                        if section.found_lines().is_some() { section.title() } else { rule(group) }
                    })
                    .map(|words| whole_code(&words.replace('`', "")))
                    .unwrap_or_default(),
                places.iter().map(|place| code(place)).collect::<Vec<_>>().join(" "),
                section
                    .found_lines()
                    .map_or_else(|| code(&section.first_example()), |_| "below".into()),
                Vec::from_iter(columns.into_iter().chain(section.remarks())).join("; "),
            ]
        };
        let others: Vec<_> = others(self).map(|(run, what)| [code(run), what]).collect();
        let others = table(["Run", "What"], others.into_iter());
        let header = ["Group", "Runs", "Where", "Code", "Example", "Note"];
        let table = table(header, sections(self).iter().map(row));
        let notes: String = notes(self).lines().map(|line| format!("\n{line}\n")).collect();
        let sections = sections(self);
        let found = sections.iter().filter_map(|section| {
            Some((
                format!("Group {}, found by the search:", section.name()),
                section.found_lines()?,
            ))
        });
        let apart =
            search::set_apart(self).map(|(heading, own)| (heading, search::example_lines(own)));
        let block = |(heading, lines): (String, Vec<String>)| {
            format!("\n{heading}\n\n{}", text_diff::markdown(&lines))
        };
        let examples: String = found.chain(apart).map(block).collect();
        let titled = sections.iter().filter(|section| section.found_lines().is_none()).filter_map(
            |section| {
                let title = section
                    .group
                    .map_or("Unexplained".into(), |_| format!("Group {}", section.name()));
                Some((title + ", as in ", section.first_change()?))
            },
        );
        format!(
            "{table}{}{examples}{others}{notes}{}",
            change::markdown(titled),
            noise::markdown(&self.noise)
        )
    }
}
