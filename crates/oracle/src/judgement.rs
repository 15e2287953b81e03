//! An oracle's verdict on one run, and the reasons to withhold one.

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
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Doubt {
    #[error("it is damaged in the store; record it again with --force")]
    Damaged,
    #[error("it ran none of the files that the oracle knows; check --source")]
    OtherCode,
    #[error("the oracle needs a recording {}", capture_in_words(.needed))]
    OtherCapture { needed: Capture },
    #[error("it has no trace, which the oracle needs; record it without --black-box")]
    NotTraced,
    #[error("{0} has changed since the oracle was learned")]
    ChangedFunction(FunctionChange),
    /// `absence` might have ended had the run gone on.
    #[error("it was cut short, and the verdict would rest on this: {absence}")]
    Incomplete { absence: String },
    #[error("runs just like it have {failing} failing and {passing} passing labels")]
    Mixed { failing: u32, passing: u32 },
    #[error(
        "the verdict rests on the command `{command}`, which was not run or did not finish; it \
         runs only if you give it with --fact or in runsayer.toml"
    )]
    CommandNotRun { command: String },
    #[error("no rule explains the oracle's labels")]
    NothingLearned,
    #[error("{how}")]
    Unfamiliar { how: String },
    #[error("it lacks the known bug, but too few labels vouch for such runs; label more")]
    Unvouched,
    #[error("plausible rules disagree about it")]
    RulesDisagree,
    #[error("the network puts it near the threshold")]
    NearThreshold,
    #[error("no run with a passing label ended as it did: {kind}")]
    NewCrash { kind: String },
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
            Self::Unvouched => "unvouched",
            Self::RulesDisagree => "rules-disagree",
            Self::NearThreshold => "near-threshold",
            Self::NewCrash { .. } => "new-crash",
        }
    }
}

fn capture_in_words(capture: &Capture) -> String {
    match capture.flags().join(" ").as_str() {
        "" => "without --exact, --imports or filters".to_owned(),
        flags => format!("with just `{flags}`"),
    }
}
