//! A reference or a checker, for a job that asks about one run at a time.

use std::sync::atomic::AtomicBool;

use runsayer_record::Case;
use runsayer_store::{Origin, Recording};
use runsayer_trace::{Behaviour, Output};

use super::helper::{Answer, Launcher, words};
use super::reference::Reference;
use super::{Checker, Helper, Sameness};
use crate::Error;

/// How a helper tells whether a run is right.
#[derive(Clone, Debug)]
pub enum Authority {
    Reference(Sameness),
    Checker,
}

pub(crate) struct Examiner(Kind);

enum Kind {
    Reference(Box<Reference>, Launcher),
    Checker(Checker),
}

impl Examiner {
    /// For runs like those of the recording.
    pub fn new(
        helper: &Helper,
        authority: &Authority,
        recording: &Recording,
    ) -> Result<Self, Error> {
        let (words, launcher) = (words(&helper.command)?, Launcher::of(helper, [recording])?);
        Ok(Self(match authority {
            Authority::Reference(sameness) => {
                Kind::Reference(Box::new(Reference::new(&words, recording, sameness)?), launcher)
            }
            Authority::Checker => Kind::Checker(Checker { words, launcher }),
        }))
    }

    pub fn origin(&self) -> Origin {
        match self.0 {
            Kind::Reference(..) => Origin::Reference,
            Kind::Checker(_) => Origin::Checker,
        }
    }

    pub fn examine(
        &self,
        case: &Case,
        behaviour: &Behaviour,
        stderr: Option<&Output>,
        stop: &AtomicBool,
    ) -> Result<Answer, Error> {
        match &self.0 {
            Kind::Reference(reference, launcher) => {
                reference.check(launcher, case, behaviour, stderr, stop)
            }
            Kind::Checker(checker) => checker.check(case, behaviour, stop),
        }
    }
}
