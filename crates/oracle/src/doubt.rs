//! The reasons to withhold a verdict.

use std::fmt;

use runsayer_trace::Capture;

use crate::FunctionChange;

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
