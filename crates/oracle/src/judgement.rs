//! An oracle's verdict on one run, and the reasons to withhold it.

use std::fmt;

use runsayer_learn::{Code, Facts, Family, Literal, Location};
use runsayer_trace::{Capture, Run, Unit, Verdict};

use crate::{Model, Oracle};

#[derive(Clone, Debug, PartialEq)]
pub struct Judgement {
    pub ruling: Ruling,
    pub p_fail: f64,
    /// What is true of the run and led to `p_fail`.
    pub because: Vec<Literal>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ruling {
    Sure(Verdict),
    Unsure(Doubt),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Doubt {
    /// The run cannot be read.
    Damaged,
    /// The run went through none of the files that the oracle learned from.
    OtherCode,
    OtherCapture {
        needed: Capture,
    },
    ChangedFunction {
        path: String,
        function: String,
    },
    /// The run was cut short, and `absence` might have ended had it gone on.
    Incomplete {
        absence: String,
    },
    /// The labels of runs like this one disagree.
    Mixed {
        failing: u32,
        passing: u32,
    },
}

impl Oracle {
    /// `capture` is what the run was recorded with, and `code` has the units of its trace.
    pub fn judge(&self, run: &Run, capture: Capture, code: &Code) -> Judgement {
        let Model::Tree(tree) = self.model();
        let units: Vec<_> = run.trace.units().into_iter().map(|id| code.units().unit(id)).collect();
        if !units.iter().any(|unit| self.files().contains(&unit.path)) {
            return self.abstain(Doubt::OtherCode);
        }
        let leaf =
            tree.leaf_of(&Facts::of(run, code, &Family::behind(self.facts().keys().copied())));
        let doubt = (capture != self.capture())
            .then_some(Doubt::OtherCapture { needed: self.capture() })
            .or_else(|| self.changed_function(&leaf.when, &units))
            .or_else(|| self.cut_short(&leaf.when, run));
        let ruling = match (doubt, leaf.failing, leaf.passing) {
            (Some(doubt), ..) => Ruling::Unsure(doubt),
            (None, 1.., 0) => Ruling::Sure(Verdict::Fail),
            (None, 0, 1..) => Ruling::Sure(Verdict::Pass),
            (None, failing, passing) => Ruling::Unsure(Doubt::Mixed { failing, passing }),
        };
        Judgement { ruling, p_fail: leaf.p_fail(), because: leaf.when.clone() }
    }

    /// For a run of which nothing is known: `p_fail` is the share of failing labels.
    pub fn abstain(&self, doubt: Doubt) -> Judgement {
        let Model::Tree(tree) = self.model();
        let count = |of: fn(&_) -> u32| tree.leaves().iter().map(of).map(f64::from).sum::<f64>();
        let (failing, passing) = (count(|leaf| leaf.failing), count(|leaf| leaf.passing));
        let p_fail = failing / (failing + passing).max(1.0);
        Judgement { ruling: Ruling::Unsure(doubt), p_fail, because: Vec::new() }
    }

    /// A file that the run never entered cannot have changed its course, so only `units` count.
    fn changed_function(&self, grounds: &[Literal], units: &[&Unit]) -> Option<Doubt> {
        let has_changed = |site: &&Location| {
            let mut namesakes = units.iter().filter(|unit| unit.path == site.path).peekable();
            namesakes.peek().is_some()
                && !namesakes.flat_map(|unit| &unit.functions).any(|function| {
                    function.fingerprint == site.fingerprint && function.name == site.function
                })
        };
        let mut sites = grounds.iter().flat_map(|it| &self.description(it.fact).key.sites);
        let site = sites.find(has_changed)?;
        Some(Doubt::ChangedFunction { path: site.path.clone(), function: site.function.clone() })
    }

    fn cut_short(&self, grounds: &[Literal], run: &Run) -> Option<Doubt> {
        let absence = grounds.iter().find(|it| !run.complete && it.needs_the_whole_run())?;
        Some(Doubt::Incomplete { absence: self.sentence(absence) })
    }
}

impl Doubt {
    /// The stable name of the reason.
    pub fn slug(&self) -> &'static str {
        match self {
            Self::Damaged => "damaged",
            Self::OtherCode => "other-code",
            Self::OtherCapture { .. } => "other-capture",
            Self::ChangedFunction { .. } => "changed-function",
            Self::Incomplete { .. } => "incomplete",
            Self::Mixed { .. } => "mixed-labels",
        }
    }
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Damaged => write!(f, "it is damaged in the store; record it again with --force"),
            Self::OtherCode => {
                write!(f, "it ran none of the files that the oracle knows; check --source")
            }
            Self::OtherCapture { needed } => {
                let with = |wanted: bool| if wanted { "with" } else { "without" };
                let (exact, imports) = (with(needed.exact), with(needed.imports));
                write!(f, "the oracle needs a recording {exact} --exact and {imports} --imports")
            }
            Self::ChangedFunction { path, function } => {
                write!(f, "`{function}` in {path} has changed since the oracle was learned")
            }
            Self::Incomplete { absence } => {
                write!(f, "it was cut short, and the verdict would rest on this: {absence}")
            }
            Self::Mixed { failing, passing } => {
                write!(f, "runs just like it have {failing} failing and {passing} passing labels")
            }
        }
    }
}
