//! Starts a server, sends it requests in order, and ends it.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::net::SocketAddr;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Sender, TryRecvError, channel};
use std::thread;
use std::time::Duration;

use runsayer_trace::{Exit, Output, Redaction};
use tracing::{debug, trace};

use super::carrying::CarriedState;
use super::client::{Client, NoResponse};
use super::message::{Exchange, Headers, Response, without_origin};
use super::ports::PortFinder;
use crate::error::{Error, Result};
use crate::failure::FailureMessage;
use crate::process::{
    ChildProcess, OutputStreams, Process, RunLimits, RunWatcher, command_of, kill, supervise,
};
use crate::setup::RecordingSetup;

/// A server gets at least this long to open its port, and again to give its first response.
const TIME_TO_START: Duration = Duration::from_secs(60);
/// For work that goes on after the last response.
const TIME_TO_FINISH: Duration = Duration::from_secs(3);
/// A server that has dropped a connection may be dying, and must not take the next request with it.
const TIME_TO_DIE: Duration = Duration::from_millis(200);
const MOST_STARTS: usize = 10;

/// What became of one request.
pub(super) struct Answer {
    /// Its place in the traffic.
    pub number: usize,
    /// As they were sent, with this server's cookies in the place of the recorded ones.
    pub headers: Headers,
    pub response: Result<Response, NoResponse>,
}

/// How one start of the server ended.
pub(super) struct ServerEnding {
    /// `Interrupted` unless it ended by itself.
    pub exit: Exit,
    pub stdout: Output,
    pub stderr: Output,
}

pub(super) struct Server<'s> {
    setup: &'s RecordingSetup,
    words: &'s [OsString],
    stop: &'s AtomicBool,
    redaction: &'s Redaction,
    requests: RequestSender<'s>,
    starts: usize,
    /// In order. Whoever makes runs of them takes them out.
    pub answers: VecDeque<Answer>,
}

struct RequestSender<'s> {
    traffic: &'s [Exchange],
    state: CarriedState,
    next: usize,
    timeout: Option<Duration>,
    /// Whether a probe is to tell the requests apart.
    is_numbered: bool,
}

impl<'s> Server<'s> {
    pub fn new(
        setup: &'s RecordingSetup,
        words: &'s [OsString],
        traffic: &'s [Exchange],
        redaction: &'s Redaction,
        stop: &'s AtomicBool,
        is_numbered: bool,
    ) -> Self {
        let (state, timeout) = (CarriedState::new(traffic), setup.timeout);
        let requests = RequestSender { traffic, state, next: 0, timeout, is_numbered };
        Self { setup, words, stop, redaction, requests, starts: 0, answers: VecDeque::new() }
    }

    /// Whether it has to be started, or started again after it died or got stuck.
    pub fn has_work(&self) -> Result<bool> {
        let left = self.requests.traffic.len() - self.requests.next;
        match self.starts {
            _ if self.stop.load(Relaxed) => Err(Error::Interrupted),
            MOST_STARTS.. if left > 0 => Err(Error::CannotReplay(format!(
                "the server died or got stuck {MOST_STARTS} times, so {left} requests were not \
                 sent; `runsayer runs` lists those that were"
            ))),
            _ => Ok(left > 0),
        }
    }

    /// `watch` is called every few milliseconds. The server is kept a little longer while that
    /// leaves answers in the queue.
    pub fn run(
        &mut self,
        spawn: impl FnOnce(&mut Command) -> Result<(ChildProcess, OutputStreams)>,
        watch: &mut dyn FnMut(&mut VecDeque<Answer>, Duration),
    ) -> Result<ServerEnding> {
        let Self { setup, stop, requests, answers, .. } = self;
        self.starts += 1;
        let mut words = self.words.to_vec();
        let host = requests.traffic[requests.next].request.headers.get("host");
        let mut finder = PortFinder::new(&mut words, host)?;
        let (mut process, mut streams) =
            spawn(command_of(&words, &setup.folder).stdin(Stdio::null()))?;
        let (family, is_over) = (process.family(), &AtomicBool::new(false));
        let limits = RunLimits { timeout: None, stop: is_over, waiting: None };
        let time_to_start = setup.timeout.map(|limit| limit.max(TIME_TO_START));

        let (mut port, mut last_answer) = (None, Duration::ZERO);
        let (sender, receiver) = channel();
        let exit = thread::scope(|threads| {
            let mut idle = Some((requests, sender));
            let mut tick = |clock: Duration| {
                if port.is_none() {
                    port = finder.look(&family);
                }
                if let Some(Ok(address)) = port
                    && let Some((requests, sender)) = idle.take()
                {
                    debug!(%address, took = ?clock, "the server is listening");
                    threads.spawn(move || requests.send(address, time_to_start, is_over, sender));
                }
                let is_all_sent = loop {
                    match receiver.try_recv() {
                        Ok(answer) => answers.push_back(answer),
                        Err(cause) => break cause == TryRecvError::Disconnected,
                    }
                    last_answer = clock;
                };
                watch(answers, clock);
                let must_end = match port {
                    None => time_to_start.is_some_and(|limit| clock >= limit),
                    Some(Err(_)) => true,
                    _ => {
                        is_all_sent && (answers.is_empty() || clock >= last_answer + TIME_TO_FINISH)
                    }
                };
                is_over.store(must_end || stop.load(Relaxed), Relaxed);
            };
            let exit = supervise(&mut process, &mut streams, &mut Ticker(&mut tick), &limits);
            // A worker that outlives its parent would keep the port, and the sender waiting.
            if !is_over.swap(true, Relaxed) {
                kill(&family);
            }
            exit
        });
        let exit = exit?.expect("only a corpus is served by forking");
        // What the user cut short shows nothing of the server.
        let is_stopped = stop.load(Relaxed);
        answers.extend(receiver.try_iter().filter(|_| !is_stopped));
        let [stdout, stderr] = streams.outputs();
        let ending = ServerEnding { exit, stdout, stderr };
        match port {
            Some(Err(ports)) => Err(Error::BadCommand {
                cause: format!(
                    "the command listens on the ports {ports:?}; write {{port}} where it is told \
                     the application's, as in `--port {{port}}`"
                ),
            }),
            None if !is_stopped => Err(self.never_listened(&ending)),
            _ => Ok(ending),
        }
    }

    pub fn last_words(
        &self,
        ServerEnding { exit, stdout, stderr }: &ServerEnding,
    ) -> FailureMessage {
        let [stderr, stdout] = [stderr, stdout].map(|output| self.redaction.quotable(output, b""));
        FailureMessage::find(&stderr, &stdout, *exit)
    }

    fn never_listened(&self, ending: &ServerEnding) -> Error {
        let (what, advice) = match ending.exit {
            Exit::Interrupted => ("did not listen in time", "allow more with --timeout"),
            _ => ("ended before it listened", "give one that starts the server and stays"),
        };
        Error::CannotReplay(format!(
            "the command {what} on a port of the loopback interface, so no request was sent; \
             {advice}\nit said: {}",
            self.last_words(ending)
        ))
    }
}

struct Ticker<'t>(&'t mut dyn FnMut(Duration));

impl RunWatcher for Ticker<'_> {
    fn tick(&mut self, clock: Duration) -> Duration {
        self.0(clock);
        clock
    }
}

impl RequestSender<'_> {
    /// Goes on until all are sent, or the server is gone or stuck.
    fn send(
        &mut self,
        address: SocketAddr,
        mut timeout: Option<Duration>,
        is_over: &AtomicBool,
        answers: Sender<Answer>,
    ) {
        let (client, mut timeouts) = (Client::new(address), 0);
        while let Some(exchange) = self.traffic.get(self.next)
            && !is_over.load(Relaxed)
            && timeouts < 2
        {
            let (number, request) = (self.next, self.state.updated(&exchange.request));
            let mut response = match exchange.obstacle {
                Some(obstacle) => Err(NoResponse::Withheld(obstacle)),
                None => {
                    let timeout = std::mem::replace(&mut timeout, self.timeout);
                    client.send(&request, self.is_numbered.then_some(number), timeout)
                }
            };
            trace!(number, status = ?response.as_ref().map(|own| own.status).ok(), "sent a request");
            match &mut response {
                Ok(response) => {
                    timeouts = 0;
                    response.edit(|bytes| without_origin(bytes, &client.host()));
                    self.state.learn(exchange, response);
                    self.state.restore_ids(response);
                }
                Err(NoResponse::Refused) => return,
                Err(NoResponse::TimedOut) => timeouts += 1,
                Err(NoResponse::Broken(_)) => thread::sleep(TIME_TO_DIE),
                Err(NoResponse::Withheld(_)) => {}
            }
            self.next += 1;
            let answer = Answer { number, headers: request.headers, response };
            answers.send(answer).expect("the receiver outlives this thread");
        }
    }
}
