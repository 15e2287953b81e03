//! Runs one case after another, by forking or in one JVM where that is allowed.

use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use runsayer_trace::{Exit, Run, Trace};

use crate::confinement::Sandbox;
use crate::delivery::Finished;
use crate::error::{During, Error, Result};
use crate::events::{Collector, Room, hide_paths};
use crate::fork_server::{ForkServer, Offer};
use crate::invocation::Invocation;
use crate::jvm::{KeptJvm, Launch};
use crate::process::{Oversight, Process, Started, Streams, supervise};
use crate::session::Session;
use crate::setup::Case;

pub struct Runner<'a> {
    session: &'a Session<'a>,
    memory: PathBuf,
    disk: PathBuf,
    runs: u64,
    oversight: Oversight,
    server: Option<ForkServer>,
    /// How to start a JVM that is kept alive.
    launch: Option<Launch>,
    jvm: Option<KeptJvm>,
    has_forked: bool,
    /// Why the program declined to fork, if it said.
    pub refusal: Option<String>,
}

impl<'a> Runner<'a> {
    pub fn new(session: &'a Session<'a>, number: usize, oversight: Oversight) -> Result<Self> {
        let [memory, disk] = session.folders(number)?;
        let launch = session.setup.keep_alive.then(|| Launch::of(&session.template.words));
        let launch = launch.transpose()?;
        Ok(Self {
            session,
            memory,
            disk,
            runs: 0,
            oversight,
            server: None,
            launch,
            jvm: None,
            has_forked: false,
            refusal: None,
        })
    }

    /// Whether the last run shared a process's start with others.
    pub fn has_forked(&self) -> bool {
        self.has_forked
    }

    pub fn keeps_a_jvm(&self) -> bool {
        self.launch.is_some()
    }

    pub fn run(&mut self, case: &Case, may_fork: bool) -> Result<Finished> {
        let invocation = self.session.template.invoke(
            Some(case),
            &self.session.setup.folder,
            &self.disk,
            &self.session.copies,
        )?;
        self.oversight.begin(invocation.input.clone());
        self.runs += 1;
        let folder = self.memory.join(self.runs.to_string());
        let room = Room::new(self.session.setup.capture.exact);
        let mut no_tests = |_| ();
        let mut collector =
            Collector::new(folder, room, self.session.catalogue.units(), &mut no_tests)
                .during("create a temporary folder")?;
        let began = Instant::now();
        let (exit, streams) = self.execute(&invocation, &mut collector, may_fork)?;
        self.has_forked = may_fork && (self.server.is_some() || self.keeps_a_jvm());
        if exit != Exit::TimedOut {
            self.session.slowest.fetch_max(began.elapsed().as_millis() as u64, Relaxed);
        }
        if exit == Exit::Interrupted {
            return Err(Error::Interrupted);
        }
        let (is_spoilt, refusal) =
            (self.oversight.has_interfered(exit), self.oversight.take_refusal(exit.is_crash()));
        if self.oversight.sandbox().is_some_and(Sandbox::take_is_used)
            || refusal.is_some()
            || is_spoilt
        {
            // The next run must not find what this one left, nor lack what its start was refused.
            (self.server, self.jvm) = (None, None);
        }
        if is_spoilt {
            drop(invocation);
            return self.run(case, may_fork);
        }
        let [stdout, stderr] = self.session.outputs(streams, &self.oversight);
        let run = Run {
            name: case.name.clone(),
            input: case.input.clone(),
            behaviour: invocation.behaviour(stdout, exit),
            stderr: invocation.without_private_paths(stderr),
            complete: exit.is_its_own(),
            trace: Trace::default(),
            provenance: case.provenance.clone(),
            aliases: Vec::new(),
        };
        let mut finished = Finished { refusal, ..Finished::new(run, collector.finish()) };
        hide_paths(&mut finished.run.trace, &invocation.paths);
        Ok(finished)
    }

    fn execute(
        &mut self,
        invocation: &Invocation,
        collector: &mut Collector,
        may_fork: bool,
    ) -> Result<(Exit, Streams)> {
        let session = self.session;
        let watch =
            |process: &mut dyn Process, streams: &mut Streams, collector: &mut Collector| {
                session.with_limits(|limits| supervise(process, streams, collector, limits))
            };
        if let Some(launch) =
            self.launch.as_ref().filter(|it| may_fork && it.can_run(&invocation.words))
        {
            let kept = self.jvm.take().map(Ok);
            let mut jvm = kept.unwrap_or_else(|| {
                KeptJvm::start(session, launch, &self.memory, &self.oversight)
            })?;
            let mut streams = jvm.begin(
                collector.folder(),
                &invocation.stdin,
                launch.arguments(&invocation.words),
            );
            if let Some(exit) = watch(&mut jvm, &mut streams, collector)? {
                return Ok((exit, streams));
            }
            let exit = jvm.end(&streams).during("read the program's output")?;
            self.jvm = Some(jvm);
            return Ok((exit, streams));
        }
        self.server.take_if(|server| !server.is_ready());
        let can_serve = |server: &ForkServer| server.can_run(&invocation.words);
        if !(may_fork && self.server.as_ref().is_some_and(can_serve)) {
            let mut command = invocation.command(&session.setup.folder)?;
            let marker = session.probes.attach(&mut command, collector.folder());
            if !may_fork || self.server.is_some() {
                let (mut process, mut streams) =
                    Started::spawn(&mut command, Some(marker), &self.oversight)?;
                let exit = watch(&mut process, &mut streams, collector)?;
                return Ok((exit.expect("it was not asked to serve"), streams));
            }
            // This is a plain run of the case, unless the program takes up the offer.
            let socket = self.memory.join("fork");
            let (mut offer, mut streams) = Offer::make(
                &mut command,
                marker,
                socket,
                &session.template.words,
                &self.oversight,
            )?;
            if let Some(exit) = watch(&mut offer, &mut streams, collector)? {
                self.refusal = offer.refusal;
                return Ok((exit, streams));
            }
            self.server = Some(offer.into_server(streams));
        }
        let server = self.server.as_mut().expect("it was there, or has just been started");
        let (mut child, mut streams) = server
            .fork(collector.folder(), &invocation.stdin, &invocation.words)
            .during("fork the program")?;
        let exit = watch(&mut child, &mut streams, collector)?;
        Ok((exit.expect("a forked child does not serve"), streams))
    }
}
