//! Whether a check lets a build pass: only if something was checked, and nothing was found.
//!
//! `judge`, `diff`, `check-fix` and `relations check` each say what became of their runs. The exit
//! status, the JUnit XML, the Markdown and the page are all made from that.

use std::collections::BTreeMap;

use crate::Error;

/// The checks that decide whether a build passes.
#[derive(Clone, Debug)]
pub struct Gate {
    pub checks: Vec<GateCheck>,
    /// What to say if nothing was checked.
    if_unchecked: String,
}

/// Of one run, or of the runs as a whole.
#[derive(Clone, Debug)]
pub struct GateCheck {
    pub name: String,
    pub outcome: CheckOutcome,
}

/// What one check came to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CheckOutcome {
    Passed,
    Found(Finding),
    /// It was checked, and its finding is one that the user knows of.
    Known(Finding),
    /// It says nothing either way, for this reason.
    Skipped(&'static str),
}

/// A reason to fail a build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Finding {
    JudgedFailing,
    LabelledFailing,
    Crashed,
    RowCount,
    LeansFailing,
    TooManyUnsure,
    OutOfDate,
    NotRecorded,
    CommandFailed,
    Changed,
    Vanished,
    NewAndFailing,
    NotCompared,
    FixRejected,
    FixUnsure,
    RelationViolated,
}

/// What all of the checks come to.
#[derive(Clone, Debug, PartialEq)]
pub enum GateConclusion {
    Clear,
    /// How many there are of each.
    Findings(BTreeMap<Finding, usize>),
    /// With the cause, and what to do.
    Unchecked(String),
}

impl Finding {
    /// Its stable name, and what it says of a run.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::JudgedFailing => ("judged-failing", "judged failing"),
            Self::LabelledFailing => ("labelled-failing", "labelled failing"),
            Self::Crashed => ("crashed", "crashed or timed out as no passing run did"),
            Self::RowCount => {
                ("row-count", "dropped, invented or multiplied as no passing row was")
            }
            Self::LeansFailing => {
                ("leans-failing", "like the failing runs, in code that has changed")
            }
            Self::TooManyUnsure => ("too-many-unsure", "oracle that is unsure of too many runs"),
            Self::OutOfDate => {
                ("out-of-date", "recorded before the code, its data or the input changed")
            }
            Self::NotRecorded => ("not-recorded", "not recorded"),
            Self::CommandFailed => {
                ("command-failed", "with a command that failed or was cut short")
            }
            Self::Changed => ("changed", "changed, and not approved"),
            Self::Vanished => ("vanished", "no longer run, and not approved"),
            Self::NewAndFailing => ("new-and-failing", "new and failing"),
            Self::NotCompared => ("not-compared", "not comparable"),
            Self::FixRejected => ("rejects-the-fix", "against the fix"),
            Self::FixUnsure => ("doubts-the-fix", "in doubt"),
            Self::RelationViolated => ("violated", "declared, and violated"),
        }
    }
}

impl CheckOutcome {
    pub fn finding(self) -> Option<Finding> {
        if let Self::Found(finding) = self { Some(finding) } else { None }
    }
}

impl Gate {
    pub fn new(
        checks: impl IntoIterator<Item = (String, CheckOutcome)>,
        if_unchecked: impl Into<String>,
    ) -> Self {
        let checks =
            checks.into_iter().map(|(name, outcome)| GateCheck { name, outcome }).collect();
        Self { checks, if_unchecked: if_unchecked.into() }
    }

    /// For a command that ended before it could check anything.
    pub fn failed(error: &dyn ToString) -> Self {
        Self::new([], error.to_string())
    }

    /// What passed was a program that is older than this source file, and so shows nothing of
    /// today's.
    pub fn unless_unbuilt(mut self, source: Option<&str>) -> Self {
        let Some(source) = source else { return self };
        for check in self.checks.iter_mut().filter(|check| check.outcome.finding().is_none()) {
            check.outcome = CheckOutcome::Skipped("the program is older than its source");
        }
        self.if_unchecked = format!(
            "{source} was edited after the working tree's program was built, so today's code did \
             not run; build it"
        );
        self
    }

    pub fn conclusion(&self) -> GateConclusion {
        let mut findings = BTreeMap::new();
        for finding in self.checks.iter().filter_map(|check| check.outcome.finding()) {
            *findings.entry(finding).or_default() += 1;
        }
        if !findings.is_empty() {
            GateConclusion::Findings(findings)
        } else if self.checks.iter().all(|check| matches!(check.outcome, CheckOutcome::Skipped(_)))
        {
            GateConclusion::Unchecked(self.if_unchecked.clone())
        } else {
            GateConclusion::Clear
        }
    }

    /// It is an error that nothing was checked.
    pub fn is_clear(&self) -> Result<bool, Error> {
        match self.conclusion() {
            GateConclusion::Unchecked(cause) => Err(Error::CannotCompare(cause)),
            conclusion => Ok(conclusion == GateConclusion::Clear),
        }
    }
}
