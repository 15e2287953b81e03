//! One process that has started the program, and forks for each input. The other side is
//! `runsayer_wire::fork_server`.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use runsayer_trace::Exit;
use runsayer_wire::FORK_VARIABLE;
use rustix::fs::{CWD, Mode, OFlags};
use rustix::io::Errno;
use rustix::net::{RecvFlags, recv};
use rustix::process::Pid;
use tracing::debug;

use crate::error::{IoContext, Result};
use crate::languages::LANGUAGES;
use crate::process::{
    ChildProcess, OutputStreams, Process, ProcessFamily, ProcessStatus, wait_for,
};
use crate::worker::{FreshWorker, Worker, WorkerJob};

/// How long a server may take over something that needs none of the program's code.
const TIMEOUT: Duration = Duration::from_secs(10);

/// Offers the program to fork, and runs it afresh for as long as it declines.
#[derive(Default)]
pub struct ForkingWorker {
    /// The command, with its placeholders.
    template: Vec<OsString>,
    server: Option<ForkServer>,
    refusal: Option<String>,
}

impl ForkingWorker {
    pub fn new(template: &[OsString]) -> Self {
        Self { template: template.to_vec(), ..Self::default() }
    }
}

impl Worker for ForkingWorker {
    fn run(&mut self, job: &mut WorkerJob) -> Result<(Exit, OutputStreams)> {
        self.server.take_if(|server| !server.is_ready());
        let server = match &mut self.server {
            Some(server) if server.can_run(job.words) => server,
            Some(_) => return FreshWorker.run(job),
            // This is a plain run of the case, unless the program takes up the offer.
            None => {
                let (mut offer, mut streams) = ForkOffer::make(job, &self.template)?;
                if let Some(exit) = job.supervise(&mut offer, &mut streams)? {
                    debug!(gave_a_reason = offer.refusal.is_some(), "the program declined to fork");
                    self.refusal = offer.refusal;
                    return Ok((exit, streams));
                }
                debug!(process = %offer.link.server, "the program will fork for each case");
                let fixed_words = job.words[..offer.fixed_words].to_vec();
                self.server.insert(ForkServer { link: offer.link, fixed_words, streams })
            }
        };
        let (mut child, mut streams) = server.fork(job).during("fork the program")?;
        let exit = job.supervise(&mut child, &mut streams)?;
        Ok((exit.expect("a forked child does not serve"), streams))
    }

    fn has_shared_a_start(&self) -> bool {
        self.server.is_some()
    }

    fn take_refusal(&mut self) -> Option<String> {
        self.refusal.take()
    }

    fn reset(&mut self) {
        self.server = None;
    }
}

/// A program that was started on a real case, and told that it may serve instead.
struct ForkOffer<'a> {
    link: ServerLink,
    template: &'a [OsString],
    words: Vec<OsString>,
    /// How many of the command's words come before the program's own arguments.
    fixed_words: usize,
    refusal: Option<String>,
}

struct ForkServer {
    link: ServerLink,
    fixed_words: Vec<OsString>,
    /// What the imports printed, which every run would have printed first.
    streams: OutputStreams,
}

struct ForkedChild<'s> {
    link: &'s mut ServerLink,
    child: Pid,
    /// Until the child has exited, these keep its pipes from reading as ended.
    writers: Vec<File>,
}

struct ServerLink {
    /// Closing it ends the server.
    stream: Option<UnixStream>,
    is_waiting_for_a_job: bool,
    listener: UnixListener,
    started: ChildProcess,
    server: Pid,
}

impl ServerLink {
    /// The next message, if one has come.
    fn message(&mut self) -> io::Result<Option<Vec<OsString>>> {
        if self.stream.is_none() {
            let stream = match self.listener.accept() {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => return Ok(None),
                accepted => accepted?.0,
            };
            stream.set_read_timeout(Some(TIMEOUT))?;
            self.stream = Some(stream);
        }
        let (stream, mut length) =
            (self.stream.as_mut().expect("it has just been accepted"), [0; 4]);
        match recv(&*stream, &mut length, RecvFlags::DONTWAIT) {
            Err(Errno::WOULDBLOCK | Errno::INTR) => return Ok(None),
            Ok((count @ 1.., _)) => stream.read_exact(&mut length[count..])?,
            // The server has gone, and its exit status will say how.
            _ => return Ok(self.stream.take().and(None)),
        }
        let mut bytes = Vec::new();
        stream.take(u32::from_le_bytes(length).into()).read_to_end(&mut bytes)?;
        let words = bytes.split(|&byte| byte == 0).map(|word| OsStr::from_bytes(word).to_owned());
        Ok(Some(words.collect()))
    }

    fn give_job(&mut self, job: &[u8]) -> io::Result<()> {
        let is_waiting = std::mem::take(&mut self.is_waiting_for_a_job);
        let stream =
            self.stream.as_mut().filter(|_| is_waiting).ok_or(io::ErrorKind::NotConnected)?;
        stream.write_all(&[&(job.len() as u32).to_le_bytes(), job].concat())
    }

    fn notices(&self) -> Vec<BorrowedFd<'_>> {
        let own = self.stream.as_ref().map_or(self.listener.as_fd(), AsFd::as_fd);
        [self.started.notices(), vec![own]].concat()
    }

    /// Waits for a message that is one number.
    fn await_number(&mut self) -> io::Result<i32> {
        let since = Instant::now();
        while since.elapsed() < TIMEOUT && matches!(self.started.status()?, ProcessStatus::Running)
        {
            self.wait();
            if let Some(words) = self.message()? {
                return number(&words).ok_or(io::ErrorKind::InvalidData.into());
            }
        }
        Err(io::Error::other("the process that forks has gone; try --no-fork"))
    }

    fn wait(&self) {
        wait_for(self.notices().into_iter(), Duration::from_millis(20));
    }
}

fn number(words: &[OsString]) -> Option<i32> {
    words.get(1)?.to_str()?.parse().ok()
}

impl<'a> ForkOffer<'a> {
    fn make(job: &WorkerJob, template: &'a [OsString]) -> Result<(Self, OutputStreams)> {
        let socket = &job.events.with_file_name("fork");
        let _ = fs::remove_file(socket);
        let listener = UnixListener::bind(socket).during("listen for the program")?;
        listener.set_nonblocking(true).during("listen for the program")?;
        let (started, streams) =
            (job.spawn)(job.command()?.env(FORK_VARIABLE, socket), job.events)?;
        let server = started.id();
        let link =
            ServerLink { stream: None, is_waiting_for_a_job: false, listener, server, started };
        let words = job.words.to_vec();
        Ok((Self { link, template, words, fixed_words: 0, refusal: None }, streams))
    }

    /// Forking skips whatever comes before or after the program, so there must be nothing.
    fn accept(&mut self, message: &[OsString]) -> Option<()> {
        let (server, arguments) = (Pid::from_raw(number(message)?)?, message.get(2..)?);
        let fixed = self.words.strip_suffix(arguments)?;
        let program = Path::new(fixed.first()?);
        let is_launcher = LANGUAGES.iter().any(|language| language.is_launcher(program));
        let is_the_program = server == self.link.started.id() || is_launcher;
        (self.link.server, self.fixed_words) = (server, fixed.len());
        (is_the_program && self.template.starts_with(fixed)).then_some(())
    }
}

impl Process for ForkOffer<'_> {
    fn notices(&self) -> Vec<BorrowedFd<'_>> {
        self.link.notices()
    }

    fn status(&mut self) -> io::Result<ProcessStatus> {
        if let Some(words) = self.link.message()? {
            if words[0] == "refused" {
                self.refusal = words.get(1).map(|reason| reason.to_string_lossy().into_owned());
            } else if self.accept(&words).is_some() {
                self.link.is_waiting_for_a_job = true;
                return Ok(ProcessStatus::Serving);
            } else {
                self.refusal =
                    Some("the command does more than start the program on the input".into());
            }
            self.link.stream = None;
        }
        self.link.started.status()
    }

    fn family(&self) -> ProcessFamily {
        self.link.started.family()
    }
}

impl ForkServer {
    /// False once a run has killed it.
    fn is_ready(&mut self) -> bool {
        self.link.is_waiting_for_a_job
            && matches!(self.link.started.status(), Ok(ProcessStatus::Running))
    }

    fn can_run(&self, words: &[OsString]) -> bool {
        words.starts_with(&self.fixed_words)
            && words.iter().all(|word| !word.as_bytes().contains(&0))
    }

    fn fork(&mut self, job: &WorkerJob) -> io::Result<(ForkedChild<'_>, OutputStreams)> {
        let mut writers = Vec::new();
        let mut pipe = |name: &str| -> io::Result<OwnedFd> {
            let path = job.events.join(name);
            rustix::fs::mkfifoat(CWD, &path, Mode::RUSR | Mode::WUSR)?;
            let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
            let reader = rustix::fs::open(&path, flags, Mode::empty())?;
            writers.push(File::options().write(true).open(&path)?);
            Ok(reader)
        };
        let streams =
            OutputStreams::new([pipe("stdout")?, pipe("stderr")?], self.streams.captured.clone())?;

        let arguments = job.words[self.fixed_words.len()..].iter().map(OsString::as_os_str);
        let paths = [job.events, job.stdin].map(Path::as_os_str);
        let message: Vec<_> = paths.into_iter().chain(arguments).collect();
        self.link.give_job(message.join(OsStr::new("\0")).as_bytes())?;
        let child = Pid::from_raw(self.link.await_number()?).ok_or(io::ErrorKind::InvalidData)?;
        Ok((ForkedChild { link: &mut self.link, child, writers }, streams))
    }
}

impl Drop for ForkServer {
    /// It exits when it is told of no further job.
    fn drop(&mut self) {
        let since = Instant::now();
        self.link.stream = None;
        while self.link.is_waiting_for_a_job
            && since.elapsed() < TIMEOUT
            && matches!(self.link.started.status(), Ok(ProcessStatus::Running))
        {
            self.link.wait();
        }
    }
}

impl Process for ForkedChild<'_> {
    fn notices(&self) -> Vec<BorrowedFd<'_>> {
        self.link.notices()
    }

    fn status(&mut self) -> io::Result<ProcessStatus> {
        let status = match self.link.message()? {
            Some(words) => {
                self.link.is_waiting_for_a_job = true;
                let raw = number(&words).ok_or(io::ErrorKind::InvalidData)?;
                ProcessStatus::Exited(ExitStatus::from_raw(raw))
            }
            // If the server dies, how its child ends is lost, and the server's end stands for it.
            None => self.link.started.status()?,
        };
        if matches!(status, ProcessStatus::Exited(_)) {
            self.writers.clear();
        }
        Ok(status)
    }

    fn family(&self) -> ProcessFamily {
        let spared = vec![self.link.started.id(), self.link.server];
        ProcessFamily { leader: Some(self.child), spared, ..self.link.started.family() }
    }
}

impl Drop for ForkedChild<'_> {
    /// After a kill, the server's report of it is still to come.
    fn drop(&mut self) {
        if !self.link.is_waiting_for_a_job {
            self.link.is_waiting_for_a_job = self.link.await_number().is_ok();
        }
    }
}
