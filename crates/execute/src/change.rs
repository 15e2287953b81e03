//! One input, with what two versions of a program did with it.

use runsayer_job::crash::{self, Crash};
use runsayer_job::{Error, runs};
use runsayer_store::{Entry, Label, Mark, Origin, SplitCommand, Store};
use runsayer_trace::{Behaviour, Exit, Output, TestOutcome};
use serde::{Deserialize, Serialize};

use crate::structure::{self, DifferingPart, OutputReader};

/// So many bytes of an input or an output are kept, to be shown.
const SHOWN: usize = 4096;
/// An output is shown from a line this near to its first difference.
const LEAD: usize = 1024;

/// Long texts are cut, so that any number of these fits in memory.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BehaviourChange {
    pub run: String,
    pub input: Output,
    pub before: Behaviour,
    /// None if the run was not made again.
    pub after: Option<Behaviour>,
    /// Both outputs start with so many equal bytes, which are left out.
    pub skipped: usize,
    /// The first of them, found in the whole outputs.
    pub differences: Vec<DifferingPart>,
}

impl BehaviourChange {
    pub fn new(
        (store, entry): (&Store, &Entry),
        before: Behaviour,
        after: Option<Behaviour>,
    ) -> Result<Self, Error> {
        Ok(Self::of_input(entry.name.clone(), &store.input(entry)?, before, after))
    }

    pub fn of_input(
        run: String,
        input: &[u8],
        mut before: Behaviour,
        mut after: Option<Behaviour>,
    ) -> Self {
        let mut input = Output::of(input);
        keep(&mut input, 0);
        let differences = after.as_ref().map(|after| {
            let has_types = before.result_types().and(after.result_types()).is_some();
            let [old, new] =
                [&before, after].map(|side| OutputReader::default().behaviour(side, has_types));
            structure::between(&old, &new)
        });
        let differences = differences.unwrap_or_default();
        let skipped =
            after.as_ref().map_or(0, |after| equal_start(before.output(), after.output()));
        for behaviour in [&mut before].into_iter().chain(&mut after) {
            let mut outputs = behaviour.outputs_mut();
            outputs.next().into_iter().for_each(|main| keep(main, skipped));
            outputs.for_each(|other| keep(other, 0));
        }
        Self { run, input, before, after, skipped, differences }
    }

    /// For a command whose parts are the runs, and which used to end well. It shows what that said.
    pub fn of_command(command: &SplitCommand) -> Self {
        let ending = |said: &str, exit| Behaviour {
            stdout: Output::of(said.as_bytes()),
            file: None,
            result: None,
            exit,
        };
        let (before, after) =
            (ending("", Exit::Code(0)), Some(ending(&command.said, command.exit)));
        Self {
            run: command.name().to_owned(),
            input: Output::default(),
            before,
            after,
            skipped: 0,
            differences: Vec::new(),
        }
    }
}

/// A test that passes has not approved of what it printed, a row without hashes names no
/// behaviour, and a model may be the author of the change.
pub(crate) fn can_approve(label: &Label) -> bool {
    let can_only_reject = label.origin == Origin::File || label.origin.is_fallible();
    label.origin != Origin::Framework && (!can_only_reject || label.mark == Mark::Fail)
}

/// Whether a run broke down, so that its being the same on both sides shows little. A program that
/// prints its findings and exits with an error, as a linter does, has not.
pub fn is_dead(store: &Store, entry: &Entry) -> Result<bool, Error> {
    Ok(match entry.exit {
        Exit::Code(0) | Exit::Test(TestOutcome::Passed) => false,
        // What a call raises is its result. A server's page for an error shows nothing.
        Exit::Code(_) if entry.provenance.part().is_some() => runs::is_request(store, entry)?,
        Exit::Code(_) => {
            store.stderr(entry)?.length > 0 || store.behaviour(entry)?.output().length == 0
        }
        _ => true,
    })
}

/// Stderr is no part of a behaviour, but an uncaught error of another type is another ending.
pub fn other_error(before: (&Store, &Entry), after: (&Store, &Entry)) -> Option<String> {
    let (now, then) = (Crash::kind_of(after.0, after.1)?, Crash::kind_of(before.0, before.1)?);
    let has_a_type = ["Error", "Exception"].iter().any(|ending| now.ends_with(ending));
    (has_a_type && now != then).then(|| format!("it ends with {now}, and did with {then}"))
}

/// Why nothing was compared, when no run lived on both sides.
pub fn all_dead(store: &Store, runs: &[Entry]) -> String {
    let complaint = |entry: &Entry| {
        let said = crash::complaint(&store.stderr(entry).ok()?)?;
        Some(format!(", and {} said: {said}", entry.name))
    };
    let said = runs.iter().take(10).find_map(complaint).unwrap_or_default();
    format!(
        "nothing was compared, since every run crashed, timed out or was skipped on both \
         sides{said}; check the command and its files"
    )
}

fn equal_start(before: &Output, after: &Output) -> usize {
    let equal = before.start.iter().zip(&after.start).take_while(|(a, b)| a == b).count();
    if equal < SHOWN - LEAD || before == after {
        return 0;
    }
    let lead = &before.start[equal - LEAD..equal];
    equal - LEAD + lead.iter().position(|&byte| byte == b'\n').map_or(0, |at| at + 1)
}

fn keep(output: &mut Output, from: usize) {
    output.start = output.start.iter().skip(from).take(SHOWN).copied().collect();
}
