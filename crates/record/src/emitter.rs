//! Hands runs to the sink, each after what it depends on, and none until something was traced.

mod rows;

use runsayer_trace::{
    Behaviour, Credentials, Exit, Output, Run, SiteKind, SiteRef, Split, UnitId, Units,
};
use rustc_hash::FxHashSet;
use tracing::trace;

use crate::code_registry::CodeRegistry;
use crate::error::{Error, Result};
use crate::events::{CallBatch, TraceBuilder};
use crate::failure::{FailureMessage, has_complained, is_build_failure};
use crate::http::{self, RequestNames};
use crate::language::Probe;
use crate::parts::{FinishedPart, PartLedger, name_of_call, outermost_function};
use crate::recorded::{Recorded, RecordedSink, RecorderWarning, SourceFailure};
use crate::recorder::Recorder;
use crate::rows::FrameLog;

/// After this many runs in which no source was even loaded, the rest would fare no better.
const MOST_RUNS_WITHOUT_SOURCE: usize = 100;

const MOST_HELD_BYTES: usize = 64 << 20;

/// So many calls of a case that ran twice show what chance decides.
const MOST_RERUN_CALLS: usize = 10;

/// Enough to read an input, go through its items, call a library and print the result.
const MOST_HARNESS_LINES: usize = 30;
const MOST_HARNESS_DECISIONS: usize = 3;

/// How a command ended that failed.
pub struct FailedCommand {
    pub exit: Exit,
    pub stderr: Output,
    pub stdout: Output,
}

/// A run as it comes from the supervisor.
pub struct FinishedRun {
    pub run: Run,
    pub damage: Option<String>,
    /// What confinement kept it from doing.
    pub refusal: Option<String>,
    /// It shared a process's start with other runs.
    pub has_forked: bool,
    /// Where calls or requests become runs: those that it made.
    pub calls: CallBatch,
    /// Where rows become runs: what its data frames held.
    pub frames: FrameLog,
}

impl FinishedRun {
    /// `run` has no trace yet.
    pub fn new(run: Run, builder: TraceBuilder, refusal: Option<String>) -> Self {
        let TraceBuilder { trace, damage, .. } = builder;
        let complete = run.complete && damage.is_none();
        let (run, calls) = (Run { complete, trace, ..run }, CallBatch::default());
        Self { run, damage, refusal, has_forked: false, calls, frames: FrameLog::default() }
    }
}

/// Redacts and prunes runs, and says in the end why nothing was traced, if so.
pub struct RunEmitter<'a> {
    recorder: &'a Recorder<'a>,
    sink: RecordedSink<'a>,
    /// None once something was traced.
    held: Option<Vec<FinishedRun>>,
    held_bytes: usize,
    harness: HarnessCheck,
    parts: PartLedger,
    rows: rows::RowNotes,
    requests: RequestNames,
}

impl<'a> RunEmitter<'a> {
    pub fn new(recorder: &'a Recorder<'a>, sink: RecordedSink<'a>) -> Self {
        let (harness, parts) =
            (HarnessCheck::default(), PartLedger::new(recorder.setup.most_parts));
        let (rows, requests) = Default::default();
        let held = Some(Vec::new());
        Self { recorder, sink, held, held_bytes: 0, harness, parts, rows, requests }
    }

    /// For when an earlier batch has shown that the program is traced.
    pub fn without_holding(self) -> Self {
        Self { held: None, ..self }
    }

    /// For a command that starts again, and so would make each part twice.
    pub fn forget_parts(&mut self) {
        self.parts = PartLedger::new(self.recorder.setup.most_parts);
        self.rows = rows::RowNotes::default();
        self.requests = RequestNames::default();
    }

    pub fn warn(&mut self, warning: RecorderWarning) {
        (self.sink)(Recorded::Warning(warning));
    }

    pub fn emit(&mut self, finished: FinishedRun) {
        let run = &finished.run;
        if let Some(refusal) = finished.refusal {
            let run = self.recorder.redaction.text(&run.name).into_owned();
            return (self.sink)(Recorded::Stopped { run, refusal });
        }
        if self.recorder.setup.capture.split.is_some() {
            let source = run.name.clone();
            return self.emit_split(finished, Some(&source));
        }
        if let Some(held) = &mut self.held
            && run.trace.is_empty()
            && !self.recorder.registry.filter.explains_empty_trace(run)
            && self.held_bytes < MOST_HELD_BYTES
        {
            self.held_bytes += run.input.len() + run.behaviour.stdout.start.len();
            self.held_bytes += run.stderr.start.len();
            trace!("a run has an empty trace, so it is held back until something is traced");
            return held.push(finished);
        }
        self.pass_on_pending();
        for finished in self.held.take().into_iter().flatten().chain([finished]) {
            let run = self.prepare(finished.run);
            if let Some(cause) = finished.damage {
                self.warn(RecorderWarning::TraceDamaged { run: run.name.clone(), cause });
            }
            (self.sink)(Recorded::Run(run));
        }
    }

    /// Emits the parts of a command's work in its place. `source` names its input.
    pub fn emit_split(&mut self, mut whole: FinishedRun, source: Option<&str>) {
        let Run { input, behaviour: Behaviour { exit, stdout, .. }, stderr, .. } = &whole.run;
        self.emit_calls(std::mem::take(&mut whole.calls), source, Some(*exit));
        self.parts.behaviours.insert(source.map(str::to_owned), whole.run.behaviour.digest());
        if exit.is_crash() {
            let [stderr, stdout] =
                [stderr, stdout].map(|output| self.recorder.redaction.quotable(output, input));
            let said = FailureMessage::find(&stderr, &stdout, *exit);
            let source = source.map(str::to_owned);
            self.parts.failures.push(SourceFailure { source, exit: *exit, said });
        }
        if let Some(key) = self.recorder.setup.capture.row_key() {
            self.emit_rows(&whole, source, key);
        }
        if let Some(cause) = whole.damage.clone() {
            self.warn(RecorderWarning::TraceDamaged { run: whole.run.name.clone(), cause });
        }
        // The first says why there is no part, should there be none.
        if let Some(held) = self.held.as_mut().filter(|held| held.is_empty()) {
            held.push(FinishedRun { damage: None, ..whole });
        }
    }

    /// `exit` is the command's, once it has ended.
    pub fn emit_calls(&mut self, batch: CallBatch, source: Option<&str>, exit: Option<Exit>) {
        if self.recorder.setup.capture.row_key().is_some() {
            return self.rows.calls.append(batch);
        }
        self.parts.count_left_out(batch.left_out);
        for (digest, count) in batch.repeats {
            self.parts.count_repeats(digest, count);
        }
        // What the user cut short shows nothing of the program.
        let has_ended = |digest: Option<u64>| digest.is_some() || exit != Some(Exit::Interrupted);
        for call in batch.calls.into_iter().filter(|call| has_ended(call.digest)) {
            let part = FinishedPart::of_call(call, source, exit);
            if self.is_wanted(&part.run) {
                self.emit_part(part);
            }
        }
        (self.sink)(Recorded::Pause);
    }

    /// False for a call of a function that only has a name like the one that the user gave,
    /// and for a request to a server that has none of the sources.
    fn is_wanted(&self, call: &Run) -> bool {
        if self.recorder.setup.capture.split == Some(Split::Requests) {
            return self.recorder.registry.has_traced_a_file();
        }
        let (units, filter) = (self.recorder.registry.units(), &self.recorder.registry.filter);
        let function = outermost_function(&call.trace, &units);
        function.is_none_or(|function| filter.is_best_match(&units.qualified_name(function)))
    }

    pub fn emit_part(&mut self, part: FinishedPart) {
        self.emit_part_with(part, None);
    }

    /// With `found`, it is a request that has its final input and behaviour, but for these secrets.
    pub fn emit_part_with(&mut self, part: FinishedPart, found: Option<Credentials>) {
        if !self.parts.admits(&part) {
            return;
        }
        self.held = None;
        self.pass_on_pending();
        let mut run = self.prepare_part(part.run, found);
        if self.recorder.setup.capture.split == Some(Split::Requests) {
            self.requests.number(&mut run.name);
        }
        if self.parts.enter(&mut run, part.digest) {
            if let Some(cause) = part.damage {
                self.warn(RecorderWarning::TraceDamaged { run: run.name.clone(), cause });
            }
            (self.sink)(Recorded::Run(run));
        }
    }

    fn prepare_part(&mut self, mut run: Run, found: Option<Credentials>) -> Box<Run> {
        if self.recorder.setup.capture.split == Some(Split::Requests) {
            let found = found.unwrap_or_else(|| http::tidy(&mut run, &self.recorder.redaction));
            return self.prepare_knowing(run, Some(found));
        }
        // A mask on one side would be a difference. A search masks the few runs that it keeps.
        if self.recorder.setup.capture.split == Some(Split::Searched) {
            run.name = String::from_utf8_lossy(&run.input).into();
            return Box::new(run);
        }
        let mut run = self.prepare(run);
        if run.name.is_empty() {
            run.name = name_of_call(&run, &self.recorder.registry.units());
        }
        run
    }

    /// Call it right after emitting the run that this one repeats.
    pub fn emit_rerun(&mut self, rerun: FinishedRun) {
        if self.held.is_some() {
            return;
        }
        if self.recorder.setup.capture.split.is_none() {
            let rerun = self.prepare(rerun.run);
            return (self.sink)(Recorded::Rerun(rerun));
        }
        let mut names = FxHashSet::default();
        for call in rerun.calls.calls.into_iter().take(MOST_RERUN_CALLS) {
            let rerun = self.prepare_part(FinishedPart::of_call(call, None, None).run, None);
            if names.insert(rerun.name.clone()) {
                (self.sink)(Recorded::Rerun(rerun));
            }
        }
    }

    fn pass_on_pending(&mut self) {
        self.pass_on(self.recorder.registry.take_pending());
        let dependencies = self.recorder.dependencies.take_pending();
        if !dependencies.is_empty() {
            (self.sink)(Recorded::Dependencies(dependencies));
        }
    }

    fn pass_on(&mut self, pending: Vec<Recorded>) {
        for recorded in pending {
            (self.sink)(match recorded {
                Recorded::Unit(unit) => Recorded::Unit(self.recorder.redaction.unit(unit)),
                other => other,
            });
        }
    }

    /// Without its secrets, and the kinds of observation that are not to be kept.
    fn prepare(&mut self, run: Run) -> Box<Run> {
        self.prepare_knowing(run, None)
    }

    fn prepare_knowing(&mut self, mut run: Run, found: Option<Credentials>) -> Box<Run> {
        let units = self.recorder.registry.units();
        // Values that are not to be kept still show what the secrets are.
        let changed = match found {
            Some(found) => http::mask_and_name(&mut run, &units, found, &self.recorder.redaction),
            None => self.recorder.redaction.run(&mut run, &units),
        };
        self.harness.add(&run, &units);
        run.trace.prune(self.recorder.setup.capture.keep, &units);
        drop(units);
        changed.into_iter().map(Recorded::Unit).for_each(&mut *self.sink);
        Box::new(run)
    }

    pub fn should_give_up(&self) -> bool {
        self.held.as_ref().is_some_and(|held| held.len() >= MOST_RUNS_WITHOUT_SOURCE)
            && !self.recorder.registry.has_traced_a_file()
            || self.held.is_some() && self.rows.refusal.is_some()
    }

    /// `ending` is the whole command's, if it failed.
    pub fn finish(mut self, ending: Option<FailedCommand>) -> Result<()> {
        let mut pending = self.recorder.registry.take_pending();
        pending.retain(|recorded| self.held.is_none() || matches!(recorded, Recorded::Warning(_)));
        self.pass_on(pending);
        (self.sink)(Recorded::Dependencies(self.recorder.dependencies.finish()));
        self.recorder.registry.filter.warnings().into_iter().for_each(|warning| self.warn(warning));
        let Some(held) = self.held.take() else {
            self.final_warnings().into_iter().for_each(|warning| self.warn(warning));
            if self.recorder.setup.capture.row_key().is_some() {
                self.warn_of_rows_without_values();
            }
            if self.recorder.setup.capture.split.is_some() {
                (self.sink)(Recorded::Parts(self.parts.finish()));
            }
            return Ok(());
        };
        let Some(FinishedRun { run, damage, .. }) = held.into_iter().next() else { return Ok(()) };
        if let Some(cause) = damage {
            self.warn(RecorderWarning::TraceDamaged { run: run.name.clone(), cause });
        }
        Err(self.why_nothing_was_traced(run, ending))
    }

    /// What may be amiss with a recording that traced something.
    fn final_warnings(&self) -> Vec<RecorderWarning> {
        use RecorderWarning::{NothingRedacted, SourceUnmatched, ThinHarness};
        let Recorder { redaction, registry, probes, setup, .. } = self.recorder;
        let unmet = redaction.unmet().map(|name| NothingRedacted { name: name.into() });
        // A black box loads no probe, and so meets no package.
        let missing = registry.missing_package().filter(|_| !setup.capture.black_box);
        let missing = missing.map(|name| SourceUnmatched { name: name.into() });
        let has_chosen = setup.capture.is_filtered()
            || setup.capture.split.is_some()
            || !registry.sources.packages().is_empty();
        let thin = self.harness.lines().filter(|_| !has_chosen).and_then(|lines| {
            let imported = probes.iter().flat_map(Probe::libraries);
            let libraries: Vec<_> = registry.libraries().into_iter().chain(imported).collect();
            (!libraries.is_empty()).then_some(ThinHarness { lines, libraries })
        });
        unmet.chain(missing).chain(thin).collect()
    }

    fn why_nothing_was_traced(&self, first: Run, ending: Option<FailedCommand>) -> Error {
        let Recorder { redaction, registry, probes, setup, .. } = self.recorder;
        if setup.capture.row_key().is_some() {
            return self.why_no_row();
        }
        let Behaviour { exit, stdout, .. } = first.behaviour;
        let has_failed = matches!(exit, Exit::Code(1..)) && has_complained(&first.stderr, &stdout);
        let ending = ending.or(Some(FailedCommand { exit, stderr: first.stderr, stdout }));
        let ending =
            ending.filter(|ending| matches!(ending.exit, Exit::Code(1..) | Exit::Signal(_)));
        let is_unbuilt =
            ending.iter().flat_map(|ending| [&ending.stderr, &ending.stdout]).any(is_build_failure);
        let failure = ending.map(|FailedCommand { exit, stderr, stdout }| {
            let [stderr, stdout] =
                [stderr, stdout].map(|output| redaction.quotable(&output, &first.input));
            FailureMessage::find(&stderr, &stdout, exit)
        });
        if let Some(name) = registry.missing_package().filter(|_| !is_unbuilt) {
            return Error::UnknownSource { name: name.to_owned(), failure };
        }

        let cause = match registry.filter.why_nothing_was_traced() {
            _ if is_unbuilt => "the build failed; mend that first".to_owned(),
            Some(cause) => cause,
            None => match setup.capture.split.as_ref().filter(|_| registry.has_traced_a_file()) {
                Some(split) => why_no_part(split, registry),
                None => probes.why_nothing_was_traced(has_failed),
            },
        };
        let cause = redaction.text(&cause).into_owned();
        match failure {
            Some(failure) => Error::CommandFailed { failure, cause },
            None => Error::NothingTraced { cause },
        }
    }
}

fn why_no_part(split: &Split, registry: &CodeRegistry) -> String {
    match (split, registry.filter.split_function()) {
        (Split::Calls(_), Some(function)) => format!(
            "{function} was never called, other than during an import; check the command, or add \
             --imports"
        ),
        (Split::Calls(function), None) => {
            let advice = match registry.filter.nearest_function(&registry.units()) {
                Some(nearest) => format!("did you mean --each {nearest}?"),
                None => "give --source if it is in a dependency or a test, or --each alone to see \
                         some that would do"
                    .to_owned(),
            };
            format!("the sources that were loaded have no function {function}; {advice}")
        }
        (Split::Requests, _) => {
            "no WSGI, ASGI or servlet application answered a request; send it some while it runs, \
             or give --inputs a HAR file"
                .to_owned()
        }
        _ => format!("there was no {}; check the command", split.noun()),
    }
}

/// Tells whether all that was traced is a thin harness, which leaves the work to other code.
#[derive(Default)]
struct HarnessCheck {
    lines: FxHashSet<(UnitId, u32)>,
    decisions: FxHashSet<SiteRef>,
    /// What has tests of its own is no harness.
    has_tests: bool,
}

impl HarnessCheck {
    fn add(&mut self, Run { trace, behaviour, .. }: &Run, units: &Units) {
        self.has_tests |= matches!(behaviour.exit, Exit::Test(_));
        if !self.is_thin() {
            return;
        }
        let statements = trace.statements(units).into_keys();
        self.lines.extend(statements.map(|site| (site.unit, units.site(site).line)));
        let sites = trace.summaries.iter().map(|summary| summary.site);
        self.decisions.extend(sites.filter(|&site| units.site(site).kind == SiteKind::Branch));
    }

    /// How many lines ran, if they are a harness.
    fn lines(&self) -> Option<usize> {
        Some(self.lines.len()).filter(|&lines| lines > 0 && self.is_thin())
    }

    fn is_thin(&self) -> bool {
        !self.has_tests
            && self.lines.len() <= MOST_HARNESS_LINES
            && self.decisions.len() <= MOST_HARNESS_DECISIONS
    }
}
