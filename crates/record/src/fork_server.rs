//! One process that has started the program, and forks for each input. The other side is
//! `runsayer_wire::fork_server`.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use rustix::fs::{CWD, Mode, OFlags};
use rustix::io::Errno;
use rustix::net::{RecvFlags, recv};
use rustix::process::Pid;

use crate::error::{During, Result};
use crate::process::{Family, Oversight, Process, Started, Status, Streams, wait_for};

/// How long a server may take over something that needs none of the program's code.
const PATIENCE: Duration = Duration::from_secs(10);

/// A program that was started on a real case, and told that it may serve instead.
pub struct Offer {
    link: Link,
    template: Vec<OsString>,
    words: Vec<OsString>,
    /// How many of the command's words come before the program's own arguments.
    fixed_words: usize,
    pub refusal: Option<String>,
}

pub struct ForkServer {
    link: Link,
    fixed_words: Vec<OsString>,
    /// What the imports printed, which every run would have printed first.
    streams: Streams,
}

pub struct Forked<'s> {
    link: &'s mut Link,
    child: Pid,
    /// Until the child has exited, these keep its pipes from reading as ended.
    writers: Vec<File>,
}

struct Link {
    /// Closing it ends the server.
    stream: Option<UnixStream>,
    is_waiting_for_a_job: bool,
    listener: UnixListener,
    started: Started,
    server: Pid,
}

impl Link {
    /// The next message, if one has come.
    fn message(&mut self) -> io::Result<Option<Vec<OsString>>> {
        if self.stream.is_none() {
            let stream = match self.listener.accept() {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => return Ok(None),
                accepted => accepted?.0,
            };
            stream.set_read_timeout(Some(PATIENCE))?;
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
        while since.elapsed() < PATIENCE && matches!(self.started.status()?, Status::Running) {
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

impl Offer {
    pub fn make(
        command: &mut Command,
        marker: Vec<u8>,
        socket: PathBuf,
        template: &[OsString],
        oversight: &Oversight,
    ) -> Result<(Self, Streams)> {
        let _ = fs::remove_file(&socket);
        let listener = UnixListener::bind(&socket).during("listen for the program")?;
        listener.set_nonblocking(true).during("listen for the program")?;
        let (started, streams) = Started::spawn(
            command.env(runsayer_wire::FORK_VARIABLE, socket),
            Some(marker),
            oversight,
        )?;
        let words = [command.get_program()].into_iter().chain(command.get_args());
        let offer = Self {
            link: Link {
                stream: None,
                is_waiting_for_a_job: false,
                listener,
                server: started.id(),
                started,
            },
            template: template.to_vec(),
            words: words.map(OsStr::to_owned).collect(),
            fixed_words: 0,
            refusal: None,
        };
        Ok((offer, streams))
    }

    /// Forking skips whatever comes before or after the program, so there must be nothing.
    fn accept(&mut self, message: &[OsString]) -> Option<()> {
        let (server, arguments) = (Pid::from_raw(number(message)?)?, message.get(2..)?);
        let fixed = self.words.strip_suffix(arguments)?;
        let is_launcher = Path::new(fixed.first()?).ends_with("uv");
        let is_the_program = server == self.link.started.id() || is_launcher;
        (self.link.server, self.fixed_words) = (server, fixed.len());
        (is_the_program && self.template.starts_with(fixed)).then_some(())
    }

    pub fn into_server(mut self, streams: Streams) -> ForkServer {
        self.words.truncate(self.fixed_words);
        ForkServer { link: self.link, fixed_words: self.words, streams }
    }
}

impl Process for Offer {
    fn notices(&self) -> Vec<BorrowedFd<'_>> {
        self.link.notices()
    }

    fn status(&mut self) -> io::Result<Status> {
        if let Some(words) = self.link.message()? {
            if words[0] == "refused" {
                self.refusal = words.get(1).map(|reason| reason.to_string_lossy().into_owned());
            } else if self.accept(&words).is_some() {
                self.link.is_waiting_for_a_job = true;
                return Ok(Status::Serving);
            } else {
                self.refusal =
                    Some("the command does more than start the program on the input".into());
            }
            self.link.stream = None;
        }
        self.link.started.status()
    }

    fn family(&self) -> Family {
        self.link.started.family()
    }
}

impl ForkServer {
    /// False once a run has killed it.
    pub fn is_ready(&mut self) -> bool {
        self.link.is_waiting_for_a_job && matches!(self.link.started.status(), Ok(Status::Running))
    }

    pub fn can_run(&self, words: &[OsString]) -> bool {
        words.starts_with(&self.fixed_words) && words.iter().all(|it| !it.as_bytes().contains(&0))
    }

    pub fn fork(
        &mut self,
        folder: &Path,
        stdin: &Path,
        words: &[OsString],
    ) -> io::Result<(Forked<'_>, Streams)> {
        let mut writers = Vec::new();
        let mut pipe = |name: &str| -> io::Result<OwnedFd> {
            let path = folder.join(name);
            rustix::fs::mkfifoat(CWD, &path, Mode::RUSR | Mode::WUSR)?;
            let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
            let reader = rustix::fs::open(&path, flags, Mode::empty())?;
            writers.push(File::options().write(true).open(&path)?);
            Ok(reader)
        };
        let streams =
            Streams::new([pipe("stdout")?, pipe("stderr")?], self.streams.captured.clone())?;

        let arguments = words[self.fixed_words.len()..].iter().map(OsString::as_os_str);
        let job: Vec<_> =
            [folder.as_os_str(), stdin.as_os_str()].into_iter().chain(arguments).collect();
        self.link.give_job(job.join(OsStr::new("\0")).as_bytes())?;
        let child = Pid::from_raw(self.link.await_number()?).ok_or(io::ErrorKind::InvalidData)?;
        Ok((Forked { link: &mut self.link, child, writers }, streams))
    }
}

impl Drop for ForkServer {
    /// It exits when it is told of no further job.
    fn drop(&mut self) {
        let since = Instant::now();
        self.link.stream = None;
        while self.link.is_waiting_for_a_job
            && since.elapsed() < PATIENCE
            && matches!(self.link.started.status(), Ok(Status::Running))
        {
            self.link.wait();
        }
    }
}

impl Process for Forked<'_> {
    fn notices(&self) -> Vec<BorrowedFd<'_>> {
        self.link.notices()
    }

    fn status(&mut self) -> io::Result<Status> {
        let status = match self.link.message()? {
            Some(words) => {
                self.link.is_waiting_for_a_job = true;
                let raw = number(&words).ok_or(io::ErrorKind::InvalidData)?;
                Status::Exited(ExitStatus::from_raw(raw))
            }
            // If the server dies, how its child ends is lost, and the server's end stands for it.
            None => self.link.started.status()?,
        };
        if matches!(status, Status::Exited(_)) {
            self.writers.clear();
        }
        Ok(status)
    }

    fn family(&self) -> Family {
        let spared = vec![self.link.started.id(), self.link.server];
        Family { leader: Some(self.child), spared, ..self.link.started.family() }
    }
}

impl Drop for Forked<'_> {
    /// After a kill, the server's report of it is still to come.
    fn drop(&mut self) {
        if !self.link.is_waiting_for_a_job {
            self.link.is_waiting_for_a_job = self.link.await_number().is_ok();
        }
    }
}
