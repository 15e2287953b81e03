//! The recorder's side of `JobThread.java`: one JVM that runs case after case.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;
use std::process::Stdio;

use runsayer_trace::Exit;

use super::Launch;
use super::class_service::{open_pipe, sized};
use crate::error::{During, Result};
use crate::invocation::command_of;
use crate::process::{Family, Oversight, Process, Started, Status, Streams};
use crate::session::Session;

pub struct KeptJvm {
    started: Started,
    /// Between cases.
    streams: Option<Streams>,
    jobs: File,
    statuses: File,
    /// What the pipe has had no room for yet.
    unsent: Vec<u8>,
    code: u8,
}

impl KeptJvm {
    pub fn start(
        session: &Session,
        launch: &Launch,
        memory: &Path,
        oversight: &Oversight,
    ) -> Result<Self> {
        let folder = memory.join("jvm");
        let paths = ["jobs", "statuses"].map(|name| folder.join(name));
        let prepare = || -> io::Result<_> {
            // An earlier JVM may have had it.
            let _ = fs::remove_dir_all(&folder);
            fs::create_dir(&folder)?;
            let pipes = [open_pipe(&paths[0])?, open_pipe(&paths[1])?];
            pipes.iter().try_for_each(|pipe| rustix::io::ioctl_fionbio(pipe, true))?;
            Ok(pipes)
        };
        let [jobs, statuses] = prepare().during("listen for the program")?;
        let mut command = command_of(&launch.hosted([&paths[0], &paths[1]]), &session.setup.folder);
        let marker = session.probes.attach(command.stdin(Stdio::null()), &folder);
        let (started, streams) = Started::spawn(&mut command, Some(marker), oversight)?;
        Ok(Self { started, streams: Some(streams), jobs, statuses, unsent: Vec::new(), code: 0 })
    }

    /// The case has ended when the status is [`Status::Serving`], or when the JVM has.
    pub fn begin(&mut self, folder: &Path, stdin: &Path, arguments: &[OsString]) -> Streams {
        let words = [folder.as_os_str(), stdin.as_os_str()].into_iter();
        let words: Vec<_> = words.chain(arguments.iter().map(OsString::as_os_str)).collect();
        self.unsent = (words.len() as u32).to_be_bytes().to_vec();
        self.unsent.extend(words.iter().flat_map(|word| sized(word.as_encoded_bytes())));
        self.send();
        self.streams.take().expect("the case before has ended")
    }

    fn send(&mut self) {
        let sent = self.jobs.write(&self.unsent).unwrap_or(0);
        self.unsent.drain(..sent);
    }

    pub fn end(&mut self, streams: &Streams) -> io::Result<Exit> {
        self.streams = Some(streams.renewed()?);
        Ok(Exit::Code(self.code.into()))
    }
}

impl Process for KeptJvm {
    fn notices(&self) -> Vec<BorrowedFd<'_>> {
        [self.started.notices(), vec![self.statuses.as_fd()]].concat()
    }

    fn status(&mut self) -> io::Result<Status> {
        self.send();
        match self.statuses.read(std::slice::from_mut(&mut self.code)) {
            Ok(1) => Ok(Status::Serving),
            _ => self.started.status(),
        }
    }

    fn family(&self) -> Family {
        self.started.family()
    }
}

impl Drop for KeptJvm {
    /// Asked to stop, it would take its time and run the program's shutdown hooks.
    fn drop(&mut self) {
        if let Ok(Status::Running) = self.started.status() {
            let _ = rustix::process::kill_process(self.started.id(), rustix::process::Signal::KILL);
        }
    }
}
