//! Replays requests against the server that a command starts, and makes a run of each.
//!
//! A run has the request as it was recorded and the response as the client got it. A probe adds the
//! trace.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::process::Command;
use std::sync::atomic::AtomicBool;

use runsayer_trace::typed_json::UNCOMPARABLE;
use runsayer_trace::{Credentials, Exit, Output, Redaction, Run, Split, Units};
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::client::NoResponse;
use super::message::{Exchange, NUMBER_HEADER, Request};
use super::runs::{
    RequestNames, blank_run, fill, mask_and_name, note_credentials, note_headers, take_response,
};
use super::server::{Answer, Server, ServerEnding};
use crate::access_control::AccessControl;
use crate::emitter::{FinishedRun, RunEmitter};
use crate::error::{Error, Result};
use crate::events::{CallBatch, Finished, FinishedCall};
use crate::invocation::CommandTemplate;
use crate::parts::FinishedPart;
use crate::process::{ChildProcess, RunWatcher};
use crate::recorded::{PartsSummary, Recorded, RecordedSink, SourceFailure};
use crate::recorder::Recorder;
use crate::setup::{Confinement, RecordingSetup};

/// The runs reach the sink in the order of the traffic.
pub fn replay(
    setup: &RecordingSetup,
    traffic: &[Exchange],
    stop: &AtomicBool,
    sink: RecordedSink,
) -> Result<()> {
    if setup.confinement == Confinement::All {
        let cause = "no request can reach a server that is confined".to_owned();
        return Err(Error::CannotConfine { cause });
    }
    if setup.capture.black_box {
        return replay_untraced(setup, traffic, stop, sink);
    }
    let has_requests = setup.capture.split == Some(Split::Requests);
    // No sample is taken of what the user has listed.
    let most_parts = if has_requests { i32::MAX as u64 } else { setup.most_parts };
    let setup = &RecordingSetup { most_parts, ..setup.clone() };
    let recorder = &Recorder::open(setup, stop, false)?;
    let Recorder { template, redaction, .. } = recorder;
    let mut server = Server::new(setup, &template.words, traffic, redaction, stop, has_requests);
    let (emitter, calls) = (RunEmitter::new(recorder, sink), FxHashMap::default());
    let held = CallBatch::default();
    let mut runs =
        TracedRuns { recorder, emitter, traffic, has_requests, calls, held, is_traced: false };
    let mut replay_all = || {
        for start in 0.. {
            if !server.has_work()? {
                break;
            }
            runs.record_start(&mut server, start)?;
        }
        Ok(())
    };
    let replayed = replay_all();
    if has_requests && !runs.is_traced && replayed.is_ok() {
        let cause = "the server answered, and no WSGI, ASGI or servlet application of the sources \
                     did; check --source, or add --black-box for a server of another kind";
        return Err(Error::NothingTraced { cause: cause.to_owned() });
    }
    let emitted = runs.emitter.finish(None);
    replayed.and(emitted)
}

/// Pairs each answer with the call that a probe saw.
struct TracedRuns<'r> {
    recorder: &'r Recorder<'r>,
    emitter: RunEmitter<'r>,
    traffic: &'r [Exchange],
    /// Otherwise the runs are the calls of a function.
    has_requests: bool,
    /// By the number of their request.
    calls: FxHashMap<usize, FinishedCall>,
    /// The calls of a function wait for the end, since they may hold a cookie that is yet to be set.
    held: CallBatch,
    is_traced: bool,
}

impl TracedRuns<'_> {
    fn record_start(&mut self, server: &mut Server, start: usize) -> Result<()> {
        let (recorder, finished) = (self.recorder, RefCell::new(CallBatch::default()));
        let mut on_finished = |news| {
            if let Finished::Calls(batch) = news {
                finished.borrow_mut().append(batch);
            }
        };
        let events = recorder.create_folders(start)?.memory.join("run");
        let mut collector = recorder.collector(events.clone(), &mut on_finished)?;
        let control = recorder.access_control(true)?;
        let spawn = |command: &mut Command| recorder.spawn(command, &events, &control);
        let ending = server.run(spawn, &mut |answers, clock| {
            collector.tick(clock);
            self.emit_ready(answers, finished.take(), None);
        })?;
        let builder = collector.finish();
        self.emit_ready(&mut server.answers, finished.take(), Some(&ending));

        let ServerEnding { exit, stdout, stderr } = ending;
        let mut whole = Run { stderr, ..blank_run() };
        whole.behaviour.stdout = stdout;
        whole.behaviour.exit = if exit == Exit::Interrupted { Exit::Code(0) } else { exit };
        self.emitter.emit_split(FinishedRun::new(whole, builder, None), None);
        Ok(())
    }

    /// Once the server has ended, no answer waits any longer for its call.
    fn emit_ready(
        &mut self,
        answers: &mut VecDeque<Answer>,
        batch: CallBatch,
        ending: Option<&ServerEnding>,
    ) {
        if !self.has_requests {
            let redaction = &self.recorder.redaction;
            for answer in answers.drain(..) {
                let found = complete(&mut blank_run(), self.traffic, answer, None, redaction);
                redaction.keep_for_all_runs(found);
            }
            self.held.append(batch);
            if let Some(ending) = ending.filter(|_| !self.held.is_empty()) {
                self.emitter.emit_calls(std::mem::take(&mut self.held), None, Some(ending.exit));
            }
            return;
        }
        for call in batch.calls {
            let request = Request::of_json(&call.input).unwrap_or_default();
            // A server that passes its headers on to itself gives two calls. The outer ends last.
            self.calls.extend(request.headers.get(NUMBER_HEADER).parse().map(|at| (at, call)));
        }
        self.is_traced |= !self.calls.is_empty() && self.recorder.registry.has_traced_a_file();
        let waiting = answers.len();
        while let Some(first) = answers.front().filter(|_| self.is_traced) {
            let has_call = self.calls.contains_key(&first.number)
                || matches!(first.response, Err(NoResponse::Withheld(_)));
            let Some(answer) = next_settled(answers, has_call, ending) else { break };
            let (number, call) = (answer.number, self.calls.remove(&answer.number));
            let (mut run, damage) = match call.map(|call| FinishedPart::of_call(call, None, None)) {
                Some(part) => (part.run, part.damage),
                None => (blank_run(), None),
            };
            let ending = ending.filter(|_| answers.is_empty());
            let found = complete(&mut run, self.traffic, answer, ending, &self.recorder.redaction);
            let part =
                FinishedPart { run, damage, digest: number as u64, bytes: 0, features: vec![] };
            self.emitter.emit_part_with(part, Some(found));
        }
        if answers.len() < waiting {
            self.emitter.emit_calls(CallBatch::default(), None, None);
        }
    }
}

/// The first answer, if nothing more will be known of it. A broken one may have ended the server.
fn next_settled(
    answers: &mut VecDeque<Answer>,
    has_call: bool,
    ending: Option<&ServerEnding>,
) -> Option<Answer> {
    let may_be_fatal =
        answers.len() == 1 && matches!(answers[0].response, Err(NoResponse::Broken(_)));
    (ending.is_some() || has_call && !may_be_fatal).then(|| answers.pop_front())?
}

/// Gives a probe's run, or a blank one, its input and behaviour. `ending` is the server's, if this
/// was its last request.
fn complete(
    run: &mut Run,
    traffic: &[Exchange],
    answer: Answer,
    ending: Option<&ServerEnding>,
    redaction: &Redaction,
) -> Credentials {
    let (seen, has_raised) = (take_response(run, redaction), run.behaviour.exit == Exit::Code(1));
    let death = ending.filter(|ending| ending.exit != Exit::Interrupted);
    // Of the two responses only one is kept, and either may set a cookie.
    let responses = seen.iter().chain(&answer.response);
    let mut headers = Vec::from_iter(responses.map(|response| response.headers.clone()));
    headers.push(answer.headers);
    let seen = seen.filter(|_| has_raised);
    (run.behaviour.result, run.behaviour.exit) = (None, Exit::Code(has_raised.into()));
    let response = match answer.response {
        // The server's own page for an error is no part of a live request's run either.
        Ok(response) => seen.filter(|seen| seen.status == 500).or(Some(response)),
        Err(_) if seen.is_some() => seen,
        Err(cause) => {
            run.complete = false;
            match cause {
                NoResponse::TimedOut => run.behaviour.exit = Exit::TimedOut,
                NoResponse::Withheld(obstacle) => {
                    let result = Json::from_iter([(UNCOMPARABLE, obstacle)]).to_string();
                    run.behaviour.result = Some(Output::of(result.as_bytes()));
                }
                NoResponse::Broken(_) | NoResponse::Refused => {
                    let exit = death.map(|death| death.exit).filter(|exit| exit.is_crash());
                    let note = format!("no whole response came: {cause}\n");
                    run.behaviour.exit = exit.unwrap_or(Exit::Code(1));
                    run.stderr = Output::of(&[&run.stderr.start, note.as_bytes()].concat());
                }
            }
            None
        }
    };
    let Exchange { request, response: recorded, .. } = &traffic[answer.number];
    let mut found = fill(run, request.clone(), response, redaction);
    headers.iter().for_each(|headers| note_headers(headers, redaction, &mut found));
    // Later requests hold the tokens that were given out then, perhaps under no name.
    recorded.iter().for_each(|recorded| note_credentials(request, recorded, redaction, &mut found));
    found
}

fn replay_untraced(
    setup: &RecordingSetup,
    traffic: &[Exchange],
    stop: &AtomicBool,
    sink: RecordedSink,
) -> Result<()> {
    let (template, redaction) = (CommandTemplate::new(&setup.program, &[])?, &setup.redaction()?);
    let mut server = Server::new(setup, &template.words, traffic, redaction, stop, false);
    let (mut names, mut failures) = (RequestNames::default(), Vec::new());
    let mut emit_ready = |answers: &mut VecDeque<Answer>, ending: Option<&ServerEnding>| {
        while let Some(answer) = next_settled(answers, true, ending) {
            let (mut run, ending) = (blank_run(), ending.filter(|_| answers.is_empty()));
            let found = complete(&mut run, traffic, answer, ending, redaction);
            mask_and_name(&mut run, &Units::default(), found, redaction);
            names.number(&mut run.name);
            sink(Recorded::Run(run.into()));
        }
        sink(Recorded::Pause);
    };
    while server.has_work()? {
        let spawn = |command: &mut Command| {
            let command = command.envs(setup.environment.clone());
            ChildProcess::new(AccessControl::None.spawn(command)?, None)
        };
        let ending = server.run(spawn, &mut |answers, _| emit_ready(answers, None))?;
        emit_ready(&mut server.answers, Some(&ending));
        if ending.exit.is_crash() && ending.exit != Exit::Interrupted {
            let said = server.last_words(&ending);
            failures.push(SourceFailure { source: None, exit: ending.exit, said });
        }
    }
    let total = traffic.len() as u64;
    sink(Recorded::Parts(PartsSummary { total, failures, ..PartsSummary::default() }));
    Ok(())
}
