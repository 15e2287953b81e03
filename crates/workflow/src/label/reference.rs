//! Labels by comparing each run with what a trusted program does on the same input.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};

use runsayer_record::{Case, Program};
use runsayer_store::{Entry, Origin, Recording, Store};
use runsayer_trace::{Behaviour, Comparison, Exit, Likeness, Output, Verdict};

use super::crash::{Crash, CrashKind};
use super::helper::{Answer, Launcher, Question, command, refuse_if_broken, words};
use super::survey::Survey;
use super::{Budget, Helper, Labelled, Unanswered, results};
use crate::record::{function_name, other_call, program_of};
use crate::{Error, Observer, stderr};

/// What counts as the same behaviour. Whatever is not said is as it was for the recording.
#[derive(Clone, Debug, Default)]
pub struct Sameness {
    pub scrub: Vec<String>,
    pub tolerance: Option<f64>,
}

/// With a `budget`, only the runs whose labels teach most are compared.
pub fn by_reference(
    store: &mut Store,
    helper: &Helper,
    sameness: &Sameness,
    budget: Option<&Budget>,
    observer: &dyn Observer,
) -> Result<Labelled, Error> {
    let survey = Survey::new(store, helper, observer)?;
    let answers = compare(&survey, store, helper, sameness, budget)?;
    let hint = "if the outputs differ only in a time or in rounding, add --scrub or --tolerance";
    survey.save(store, &answers, Origin::Reference, hint)
}

/// What it says of the wanted runs. Nothing is saved.
pub(crate) fn verdicts_by_reference(
    store: &mut Store,
    helper: &Helper,
    is_wanted: impl Fn(&str) -> bool,
    observer: &dyn Observer,
) -> Result<BTreeMap<String, Verdict>, Error> {
    let mut survey = Survey::new(store, helper, observer)?;
    survey.entries.retain(|entry| is_wanted(&entry.name));
    let mut verdicts = BTreeMap::new();
    let mut unanswered = Unanswered::default();
    for (entry, answer) in compare(&survey, store, helper, &Sameness::default(), None)? {
        match answer.verdict {
            Ok(verdict) => _ = verdicts.insert(entry.name.clone(), verdict),
            Err(cause) => unanswered.add(&entry.name, &cause),
        }
    }
    if observer.stop().load(Ordering::Relaxed) {
        return Err(Error::Interrupted { kept: "the store's runs and labels are kept".into() });
    }
    unanswered.warn(observer);
    Ok(verdicts)
}

fn compare<'s>(
    survey: &'s Survey,
    store: &mut Store,
    helper: &Helper,
    sameness: &Sameness,
    budget: Option<&Budget>,
) -> Result<Vec<(&'s Entry, Answer)>, Error> {
    let (words, observer) = (words(&helper.command)?, survey.observer);
    let mut references = BTreeMap::new();
    for (&id, recording) in &survey.recordings {
        references.insert(id, Reference::new(&words, recording, sameness)?);
    }
    let compare = |question: &Question| {
        let Question { recording, case, behaviour, stderr } = question;
        references[recording].check(
            &survey.launcher,
            case,
            behaviour,
            stderr.as_ref(),
            observer.stop(),
        )
    };
    let answers = match budget {
        Some(budget) => survey.ask_within(budget, store, compare)?,
        None => survey.ask(store, compare)?,
    };
    refuse_if_broken("reference", &answers)?;
    Ok(answers)
}

/// The reference for the runs of one recording.
pub(super) struct Reference {
    program: Program,
    comparison: Comparison,
    /// The runs are calls of a function, and the reference is a command that prints the result.
    prints_result: bool,
}

impl Reference {
    /// `run_stderr` tells which error the run ended with, where that is known.
    pub fn check(
        &self,
        launcher: &Launcher,
        case: &Case,
        behaviour: &Behaviour,
        run_stderr: Option<&Output>,
        stop: &AtomicBool,
    ) -> Result<Answer, Error> {
        let (right, stderr) = match launcher.run(&self.program, case, None, stop)? {
            Ok(ran) => ran,
            Err(cause) => return Ok(Answer::none(cause)),
        };
        let behaviour = &crate::secrets::revealed(behaviour, &right, &case.input);
        let likeness = match self.prints_result {
            true => results::compare(behaviour, &right, &self.comparison),
            false => self.comparison.compare(behaviour, &right),
        };
        if let Likeness::Unknown(reason) = likeness {
            return Ok(Answer::none(format!("they cannot be compared, since {reason}")));
        }
        let same = likeness == Likeness::Same;
        let crash = (right.exit != Exit::Code(0)).then(|| Crash::of(right.exit, &stderr)).flatten();
        let run_crash = || Crash::of(behaviour.exit, run_stderr?);
        let is_behaviour = |crash: &Crash| match crash.kind {
            CrashKind::Assertion | CrashKind::Rejection => matches!(right.exit, Exit::Code(_)),
            // A function's result names its error.
            CrashKind::Fault => {
                same && (right.result.is_some()
                    || run_crash().is_some_and(|own| own.is_like(crash)))
            }
            CrashKind::Death => false,
        };
        let complaint = match crash {
            Some(crash) if !is_behaviour(&crash) => return Ok(Answer::crashed(crash.message)),
            _ if right.exit == Exit::Code(0) || right.stdout.length > 0 => None,
            Some(crash) => Some(crash.message),
            None => stderr::complaint(&stderr),
        };
        Ok(Answer { verdict: Ok(if same { Verdict::Pass } else { Verdict::Fail }), complaint })
    }

    pub fn new(
        words: &[String],
        recording: &Recording,
        sameness: &Sameness,
    ) -> Result<Self, Error> {
        let scrub = if sameness.scrub.is_empty() { &recording.scrub } else { &sameness.scrub };
        let comparison = Comparison::new(scrub, sameness.tolerance.unwrap_or(recording.tolerance))?;
        let function = if let [word] = words { function_name(word) } else { None };
        let (program, prints_result) = match (program_of(recording)?, function) {
            (Program::Call(call), _) => {
                let other =
                    |word: &String| other_call(&call, word, &recording.folder, &recording.sources);
                match words.first().filter(|_| words.len() == 1).map(other).transpose()?.flatten() {
                    Some(call) => (Program::Call(call), false),
                    None => (command(words), true),
                }
            }
            (Program::Command(_), Some(_)) => {
                return Err(Error::usage(
                    "a function is a reference only for runs of --call; give a command, as in \
                     'CMD {}'",
                ));
            }
            (Program::Command(recorded), None) => {
                let wrote = recorded.iter().any(|word| word.to_string_lossy().contains("{out}"));
                if wrote != words.iter().any(|word| word.contains("{out}")) {
                    return Err(Error::usage(
                        "only one of the recorded command and the reference writes {out}, \
                         so they would always differ; give it to both",
                    ));
                }
                (command(words), false)
            }
        };
        Ok(Self { program, comparison, prints_result })
    }
}
