//! An oracle's verdict on one run, and the reasons to withhold one.

use std::fmt;

use runsayer_learn::{FactDescription, FactId, Literal};
use runsayer_trace::{Capture, Verdict};

use crate::FunctionChange;

/// What an oracle makes of one run, and why.
#[derive(Clone, Debug, PartialEq)]
pub struct Judgement {
    pub ruling: Ruling,
    pub p_fail: f64,
    /// What is true of the run and led to `p_fail`.
    pub because: Vec<Literal>,
    /// The words for those of its facts that the oracle has never met.
    pub novel: Vec<(FactId, FactDescription)>,
    /// The first function on its way that has changed since the oracle was learned.
    pub change: Option<FunctionChange>,
}

impl Judgement {
    /// From this chance on, an oracle leans to failing.
    pub const LEANING: f64 = 0.5;

    pub fn new(ruling: Ruling, p_fail: f64, because: Vec<Literal>) -> Self {
        Self { ruling, p_fail, because, novel: Vec::new(), change: None }
    }

    /// Whether the oracle leans to failing, and is unsure only because the code has changed.
    pub fn leans_to_failing(&self) -> bool {
        matches!(self.ruling, Ruling::Unsure(Doubt::ChangedFunction(_)))
            && self.p_fail >= Self::LEANING
    }
}

/// A verdict, or the reason why there is none.
#[derive(Clone, Debug, PartialEq)]
pub enum Ruling {
    Sure(Verdict),
    Unsure(Doubt),
}

impl Ruling {
    /// None when it is unsure.
    pub fn verdict(&self) -> Option<Verdict> {
        if let Self::Sure(verdict) = self { Some(*verdict) } else { None }
    }
}

/// A reason to withhold a verdict.
#[derive(Clone, Debug, PartialEq)]
pub enum Doubt {
    /// The run cannot be read.
    Damaged,
    /// The run went through none of the files that the oracle learned from.
    OtherCode,
    OtherCapture {
        needed: Capture,
    },
    /// The run is a black box's, and the oracle is not.
    NotTraced,
    ChangedFunction(FunctionChange),
    /// The run was cut short, and `absence` might have ended had it gone on.
    Incomplete {
        absence: String,
    },
    /// The labels of runs like this one disagree.
    Mixed {
        failing: u32,
        passing: u32,
    },
    /// The verdict rests on a command that the user did not give, or that gave no answer.
    CommandNotRun {
        command: String,
    },
    /// No rule explains the labels.
    NothingLearned,
    Unfamiliar {
        how: String,
    },
    RulesDisagree,
    /// A network leans neither way by much.
    NearThreshold,
    /// It crashed or timed out in this way, as no passing run did.
    NewCrash {
        kind: String,
    },
}

impl Doubt {
    /// The stable name of the reason.
    pub fn slug(&self) -> &'static str {
        match self {
            Self::Damaged => "damaged",
            Self::OtherCode => "other-code",
            Self::OtherCapture { .. } => "other-capture",
            Self::NotTraced => "not-traced",
            Self::ChangedFunction(_) => "changed-function",
            Self::Incomplete { .. } => "incomplete",
            Self::Mixed { .. } => "mixed-labels",
            Self::CommandNotRun { .. } => "command-not-run",
            Self::NothingLearned => "nothing-learned",
            Self::Unfamiliar { .. } => "unfamiliar",
            Self::RulesDisagree => "rules-disagree",
            Self::NearThreshold => "near-threshold",
            Self::NewCrash { .. } => "new-crash",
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
            Self::NotTraced => {
                write!(f, "it has no trace, which the oracle needs; record it without --black-box")
            }
            Self::OtherCapture { needed } => match needed.flags().join(" ").as_str() {
                "" => {
                    write!(f, "the oracle needs a recording without --exact, --imports or filters")
                }
                flags => write!(f, "the oracle needs a recording with just `{flags}`"),
            },
            Self::ChangedFunction(change) => {
                write!(f, "{change} has changed since the oracle was learned")
            }
            Self::Incomplete { absence } => {
                write!(f, "it was cut short, and the verdict would rest on this: {absence}")
            }
            Self::Mixed { failing, passing } => {
                write!(f, "runs just like it have {failing} failing and {passing} passing labels")
            }
            Self::CommandNotRun { command } => write!(
                f,
                "the verdict rests on the command `{command}`, which was not run or did not \
                 finish; it runs only if you give it with --fact or in runsayer.toml"
            ),
            Self::NewCrash { kind } => {
                write!(f, "no run with a passing label ended as it did: {kind}")
            }
            Self::NothingLearned => write!(f, "no rule explains the oracle's labels"),
            Self::Unfamiliar { how } => f.write_str(how),
            Self::RulesDisagree => write!(f, "plausible rules disagree about it"),
            Self::NearThreshold => write!(f, "the network puts it near the threshold"),
        }
    }
}
