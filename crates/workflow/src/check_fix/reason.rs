//! What one run says about a fix.

use runsayer_execute::noise::NoiseFindings;
use runsayer_execute::{change, is_labelled};
use runsayer_job::Error;
use runsayer_oracle::{Doubt, Ruling};
use runsayer_store::{EffectiveLabel, Entry, Mark, Store};
use runsayer_trace::{Behaviour, Equivalence, Exit, Split, TestOutcome};

/// Above this chance of failing, a run is expected to change.
const EXPECTED: f64 = 0.5;
/// A fix that changes only labelled runs may know them by heart, so then far less is enough.
const SUSPECTED: f64 = 0.08;

/// The verdict on a fix, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FixVerdict {
    Rejected,
    Unsure,
    Accepted,
}

/// Why a run speaks for or against a fix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FixReason {
    /// It behaves as it did when it was labelled as failing.
    StillFails,
    /// It was labelled as passing, and has changed.
    Broken,
    NewCrash,
    UnlikeTheReference,
    /// The store has no run of this row, and the reference writes it otherwise.
    UnlikeOutsideSample,
    /// The search found an input whose result is not the reference's.
    UnlikeNearby,
    /// It was not run, as when a test is deleted or skipped.
    Gone,
    /// The command no longer makes this call, request or row, and it cannot be made alone.
    NotMade,
    /// Its row is no longer written, which changes a wrong result without mending it.
    Dropped,
    /// Its results cannot be compared.
    NotCompared,
    /// It is unchanged, and the oracle calls it failing.
    LooksUnfixed,
    /// It has changed, and the oracle calls it passing.
    LooksBroken,
    /// The search found an input that looks like the failing ones, and that the fix passes over.
    TooNarrow,
    /// It found one that looks like the passing ones, and that the fix changes.
    TooWide,
    /// It was labelled as failing, and has changed.
    Mended,
    /// It has changed, and the oracle does not object.
    Changed,
    LikeTheReference,
    /// It has changed to a behaviour that is labelled as passing.
    Approved,
}

/// A run before and after the fix.
pub(super) struct RunPair<'e> {
    pub before: &'e Entry,
    pub has_changed: bool,
    pub p_fail: Option<f64>,
    pub is_dead_on_both_sides: bool,
    is_part: bool,
    is_newly_dropped: bool,
    is_comparable: bool,
    is_new_crash: bool,
    is_newly_skipped: bool,
    /// It fails as a test, is killed or times out, which no fix means it to.
    is_plainly_failing: bool,
    /// The label for the new behaviour, or else a stale one for another. None if it was not run.
    effective: Option<EffectiveLabel>,
}

impl FixReason {
    /// The best that a fix can get with it.
    pub fn ruling(self) -> FixVerdict {
        use FixReason::*;
        match self {
            StillFails | Broken | NewCrash | UnlikeTheReference | UnlikeOutsideSample
            | UnlikeNearby | Gone => FixVerdict::Rejected,
            NotMade | Dropped | NotCompared | LooksUnfixed | LooksBroken | TooNarrow | TooWide => {
                FixVerdict::Unsure
            }
            Mended | Changed | LikeTheReference | Approved => FixVerdict::Accepted,
        }
    }

    /// Whether nobody has yet said if the new behaviour is right.
    pub fn needs_a_look(self) -> bool {
        use FixReason::*;
        matches!(self, NewCrash | Dropped | LooksUnfixed | LooksBroken | Mended | Changed)
    }
}

impl<'e> RunPair<'e> {
    pub fn new(
        (store, before): (&Store, &'e Entry),
        after: Option<(&Store, &Entry)>,
        p_fail: Option<f64>,
        split: Option<&Split>,
        noise: &NoiseFindings,
    ) -> Result<Self, Error> {
        let is_part = split.is_some();
        let mut run = Self {
            before,
            has_changed: false,
            p_fail,
            is_dead_on_both_sides: false,
            is_part,
            is_newly_dropped: false,
            is_comparable: true,
            is_new_crash: false,
            is_newly_skipped: false,
            is_plainly_failing: false,
            effective: None,
        };
        if let Some((owner, after)) = after {
            let comparison = owner.comparison(after.recording)?;
            let now = owner.behaviour(after)?;
            let (name, then) = (&before.name, store.behaviour(before)?);
            let is_as_before =
                noise.is_same(name) || noise.is_flaky(name) && !noise.is_all_noise(name);
            let likeness = match is_as_before {
                true => Equivalence::Same,
                false if noise.is_all_noise(name) => {
                    Equivalence::Unknown("all of its output varies")
                }
                false => comparison.compare_versions(&then, &now),
            };
            run.has_changed = likeness == Equivalence::Different;
            run.is_newly_dropped = run.has_changed
                && matches!(split, Some(Split::Rows(_)))
                && now.output().start == b"null";
            run.is_comparable =
                !matches!(likeness, Equivalence::Unknown(_)) || after.exit == Exit::TimedOut;
            run.is_dead_on_both_sides =
                change::is_dead(store, before)? && change::is_dead(owner, after)?;
            run.is_new_crash = after.exit.is_crash() && !before.exit.is_crash();
            run.is_newly_skipped =
                after.exit == Exit::Test(TestOutcome::Skipped) && before.exit != after.exit;
            run.is_plainly_failing = after.exit.is_crash() && !matches!(after.exit, Exit::Code(_));
            // Labels go by a part's earlier name and input, which a new parameter changes.
            let Entry { name, input, .. } = if is_part { before } else { after }.clone();
            let is_alike = |judged: &Behaviour| is_as_before && comparison.same(judged, &then);
            let after_as_labelled = (&Entry { name, input, ..after.clone() }, owner);
            let effective =
                store.effective_label_if_alike(after_as_labelled, |_| true, &is_alike)?;
            // A person has failed a test that passes, and its code is no longer what they judged.
            let is_overtaken = run.mark() == Some(Mark::Fail)
                && after.is_test()
                && !run.has_changed
                && effective.current().is_none_or(|label| label.mark != Mark::Fail);
            if is_overtaken {
                run.has_changed = results(store, before)? != results(owner, after)?;
            }
            run.effective = Some(if is_overtaken { EffectiveLabel::Unlabelled } else { effective });
        }
        Ok(run)
    }

    /// Whether it was not made again, and nothing says that it mattered.
    pub fn may_be_missed(&self) -> bool {
        self.is_part
            && self.effective.is_none()
            && self.mark().is_none()
            && self.p_fail.is_none_or(|chance| chance < EXPECTED)
    }

    fn mark(&self) -> Option<Mark> {
        self.before.label.any().filter(|_| is_labelled(self.before)).map(|label| label.mark)
    }

    fn reason(&self, expected: f64) -> Option<FixReason> {
        let Some(effective) = &self.effective else {
            if self.is_part {
                return Some(FixReason::NotMade);
            }
            // A command has a run of its own only while it fails outside its tests.
            let was_a_failed_command = !self.before.is_test() && self.before.exit.is_crash();
            return Some(if was_a_failed_command { FixReason::Changed } else { FixReason::Gone });
        };
        if !self.is_comparable {
            return Some(FixReason::NotCompared);
        }
        match (effective.current().map(|label| label.mark), self.mark()) {
            (Some(Mark::Fail), _) => Some(FixReason::StillFails),
            (Some(Mark::Pass), _) => self.has_changed.then_some(FixReason::Approved),
            _ if self.is_newly_skipped => Some(FixReason::Gone),
            _ if self.is_new_crash => Some(FixReason::NewCrash),
            (_, Some(Mark::Pass)) if !self.has_changed && self.before.verdict().is_some() => None,
            (_, Some(Mark::Pass)) => Some(FixReason::Broken),
            _ if self.is_newly_dropped => Some(FixReason::Dropped),
            (_, Some(Mark::Fail)) if self.is_plainly_failing => Some(FixReason::StillFails),
            (_, Some(Mark::Fail)) if !self.has_changed && self.before.verdict().is_some() => {
                Some(FixReason::LooksUnfixed)
            }
            (_, Some(Mark::Fail)) => Some(FixReason::Mended),
            // Someone has looked at it already, and could not tell.
            (_, Some(_)) => self.has_changed.then_some(FixReason::Changed),
            (_, None) => match (self.has_changed, self.p_fail) {
                (true, Some(..EXPECTED)) => Some(FixReason::LooksBroken),
                (true, _) => Some(FixReason::Changed),
                (false, p_fail) => {
                    p_fail.filter(|&chance| chance >= expected).map(|_| FixReason::LooksUnfixed)
                }
            },
        }
    }
}

/// What the traced functions gave to the test that called them.
fn results(store: &Store, entry: &Entry) -> Result<Vec<String>, Error> {
    let units = store.units([entry])?;
    let run = store.run(entry, &units)?;
    let outermost = run.trace.calls(&units).into_iter().filter(|call| call.caller.is_none());
    Ok(outermost.map(|call| format!("{:?}", call.ending)).collect())
}

/// None for a run that behaves as it did, and should.
pub(super) fn for_all(runs: &[RunPair]) -> Vec<Option<FixReason>> {
    let generalises = runs.iter().any(|run| run.has_changed && run.mark().is_none());
    runs.iter().map(|run| run.reason(if generalises { EXPECTED } else { SUSPECTED })).collect()
}

/// Whether the oracle's chance of failing says anything of the run.
pub(super) fn has_a_view(ruling: &Ruling) -> bool {
    use Doubt::{CommandNotRun, Damaged, NotTraced, OtherCapture, OtherCode};
    let Ruling::Unsure(doubt) = ruling else { return true };
    !matches!(doubt, Damaged | OtherCode | NotTraced | OtherCapture { .. } | CommandNotRun { .. })
}
