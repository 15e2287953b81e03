//! What one run says about a fix.

use runsayer_store::{Entry, Mark, Standing, Store};
use runsayer_trace::Exit;

use super::Ruling;
use crate::Error;

/// Above this chance of failing, a run is expected to change.
const EXPECTED: f64 = 0.5;
/// A fix that changes only labelled runs may know them by heart, so then far less is enough.
const SUSPECTED: f64 = 0.08;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    /// It behaves as it did when it was labelled as failing.
    StillFails,
    /// It was labelled as passing, and has changed.
    Broken,
    NewCrash,
    UnlikeTheReference,
    /// It has a label, and was not run, as when a test is deleted.
    Gone,
    /// It is unchanged, and the oracle calls it failing.
    LooksUnfixed,
    /// It has changed, and the oracle calls it passing.
    LooksBroken,
    /// It was labelled as failing, and has changed.
    Mended,
    /// It has changed, and the oracle does not object.
    Changed,
    LikeTheReference,
    /// It has changed to a behaviour that is labelled as passing.
    Approved,
}

/// A run before and after the fix.
pub(super) struct Observed<'e> {
    pub before: &'e Entry,
    pub has_changed: bool,
    pub p_fail: Option<f64>,
    is_new_crash: bool,
    is_failed_test: bool,
    /// The label for the new behaviour, or else a stale one for another. None if it was not run.
    standing: Option<Standing>,
    input_is_labelled: bool,
}

impl Reason {
    /// The best that a fix can get with it.
    pub fn ruling(self) -> Ruling {
        use Reason::*;
        match self {
            StillFails | Broken | NewCrash | UnlikeTheReference | Gone => Ruling::Rejected,
            LooksUnfixed | LooksBroken => Ruling::Unsure,
            Mended | Changed | LikeTheReference | Approved => Ruling::Accepted,
        }
    }

    /// Whether nobody has yet said if the new behaviour is right.
    pub fn needs_a_look(self) -> bool {
        use Reason::*;
        matches!(self, NewCrash | LooksUnfixed | LooksBroken | Mended | Changed)
    }
}

impl<'e> Observed<'e> {
    pub fn new(
        (store, before): (&Store, &'e Entry),
        after: Option<(&Store, &Entry)>,
        p_fail: Option<f64>,
    ) -> Result<Self, Error> {
        let input_is_labelled =
            before.label.any().is_some_and(|it| it.subject.input == before.input);
        let mut run = Self {
            before,
            has_changed: false,
            p_fail,
            is_new_crash: false,
            is_failed_test: false,
            standing: None,
            input_is_labelled,
        };
        if let Some((home, after)) = after {
            run.has_changed = before.behaviour != after.behaviour
                && !home
                    .comparison(after.recording)?
                    .same(&store.behaviour(before)?, &home.behaviour(after)?);
            run.is_new_crash = after.exit.is_crash() && !before.exit.is_crash();
            run.is_failed_test = after.exit.is_crash() && matches!(after.exit, Exit::Test(_));
            run.standing = Some(store.standing_of(after, home)?);
        }
        Ok(run)
    }

    fn mark(&self) -> Option<Mark> {
        self.before.label.any().filter(|_| self.input_is_labelled).map(|label| label.mark)
    }

    fn reason(&self, expected: f64) -> Option<Reason> {
        let Some(standing) = &self.standing else {
            return self.mark().and_then(Mark::verdict).map(|_| Reason::Gone);
        };
        match (standing.current().map(|label| label.mark), self.mark()) {
            (Some(Mark::Fail), _) => Some(Reason::StillFails),
            (Some(Mark::Pass), _) => self.has_changed.then_some(Reason::Approved),
            _ if self.is_new_crash => Some(Reason::NewCrash),
            (_, Some(Mark::Pass)) => Some(Reason::Broken),
            (_, Some(Mark::Fail)) if self.is_failed_test => Some(Reason::StillFails),
            (_, Some(Mark::Fail)) => Some(Reason::Mended),
            // Someone has looked at it already, and could not tell.
            (_, Some(_)) => self.has_changed.then_some(Reason::Changed),
            (_, None) => match (self.has_changed, self.p_fail) {
                (true, Some(..EXPECTED)) => Some(Reason::LooksBroken),
                (true, _) => Some(Reason::Changed),
                (false, p_fail) => {
                    p_fail.filter(|&it| it >= expected).map(|_| Reason::LooksUnfixed)
                }
            },
        }
    }
}

/// None for a run that behaves as it did, and should.
pub(super) fn for_all(runs: &[Observed]) -> Vec<Option<Reason>> {
    let generalises = runs.iter().any(|run| run.has_changed && run.mark().is_none());
    runs.iter().map(|run| run.reason(if generalises { EXPECTED } else { SUSPECTED })).collect()
}
