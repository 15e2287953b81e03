//! The recorder's side of `JobThread.java`: one JVM that runs case after case.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;
use std::process::Stdio;

use runsayer_trace::Exit;
use tracing::debug;

use super::class_service::{open_pipe, sized};
use crate::error::{Error, IoContext, Result};
use crate::paths::{has_extension, is_among, is_named};
use crate::process::{
    ChildProcess, OutputStreams, Process, ProcessFamily, ProcessStatus, command_of,
};
use crate::worker::{FreshWorker, Worker, WorkerJob};

/// The options of `java` whose value is the next word.
const WITH_A_VALUE: &str = "-cp -classpath --class-path -p --module-path --upgrade-module-path \
    --add-modules --add-opens --add-exports --add-reads --patch-module --enable-native-access";

/// Runs each case in the same JVM, through a class loader of its own.
pub struct KeptAliveWorker {
    launch: JavaCommand,
    jvm: Option<KeptJvm>,
}

impl KeptAliveWorker {
    pub fn new(words: &[OsString]) -> Result<Self> {
        Ok(Self { launch: JavaCommand::of(words)?, jvm: None })
    }
}

impl Worker for KeptAliveWorker {
    fn run(&mut self, job: &mut WorkerJob) -> Result<(Exit, OutputStreams)> {
        let Some(arguments) = self.launch.arguments(job.words) else { return FreshWorker.run(job) };
        let start = || KeptJvm::start(job, &self.launch);
        let mut jvm = self.jvm.take().map_or_else(start, Ok)?;
        let mut streams = jvm.begin(job, arguments);
        if let Some(exit) = job.supervise(&mut jvm, &mut streams)? {
            debug!(?exit, "a case has ended the JVM that was kept alive");
            return Ok((exit, streams));
        }
        jvm.streams = Some(streams.renewed().during("read the program's output")?);
        Ok((Exit::Code(self.jvm.insert(jvm).code.into()), streams))
    }

    fn has_shared_a_start(&self) -> bool {
        true
    }

    fn reset(&mut self) {
        self.jvm = None;
    }
}

struct KeptJvm {
    started: ChildProcess,
    /// Between cases.
    streams: Option<OutputStreams>,
    jobs: File,
    statuses: File,
    /// What the pipe has had no room for yet.
    unsent: Vec<u8>,
    code: u8,
}

impl KeptJvm {
    fn start(job: &WorkerJob, launch: &JavaCommand) -> Result<Self> {
        let folder = &job.events.with_file_name("jvm");
        let paths = ["jobs", "statuses"].map(|name| folder.join(name));
        let prepare = || -> io::Result<_> {
            // An earlier JVM may have had it.
            let _ = fs::remove_dir_all(folder);
            fs::create_dir(folder)?;
            let pipes = [open_pipe(&paths[0])?, open_pipe(&paths[1])?];
            pipes.iter().try_for_each(|pipe| rustix::io::ioctl_fionbio(pipe, true))?;
            Ok(pipes)
        };
        let [jobs, statuses] = prepare().during("listen for the program")?;
        let mut command = command_of(&launch.hosted([&paths[0], &paths[1]]), job.working_folder);
        let (started, streams) = (job.spawn)(command.stdin(Stdio::null()), folder)?;
        debug!(process = %started.id(), "started a JVM to keep alive");
        Ok(Self { started, streams: Some(streams), jobs, statuses, unsent: Vec::new(), code: 0 })
    }

    /// The case has ended when the status is [`ProcessStatus::Serving`], or when the JVM has.
    fn begin(&mut self, job: &WorkerJob, arguments: &[OsString]) -> OutputStreams {
        let words = [job.events.as_os_str(), job.stdin.as_os_str()].into_iter();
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
}

impl Process for KeptJvm {
    fn notices(&self) -> Vec<BorrowedFd<'_>> {
        [self.started.notices(), vec![self.statuses.as_fd()]].concat()
    }

    fn status(&mut self) -> io::Result<ProcessStatus> {
        self.send();
        match self.statuses.read(std::slice::from_mut(&mut self.code)) {
            Ok(1) => Ok(ProcessStatus::Serving),
            _ => self.started.status(),
        }
    }

    fn family(&self) -> ProcessFamily {
        self.started.family()
    }
}

impl Drop for KeptJvm {
    /// Asked to stop, it would take its time and run the program's shutdown hooks.
    fn drop(&mut self) {
        if let Ok(ProcessStatus::Running) = self.started.status() {
            let _ = rustix::process::kill_process(self.started.id(), rustix::process::Signal::KILL);
        }
    }
}

/// A `java` command, taken apart so that the agent's host can stand in for its main class.
struct JavaCommand {
    /// All that comes before the program's own arguments.
    fixed: Vec<OsString>,
}

impl JavaCommand {
    fn of(words: &[OsString]) -> Result<Self> {
        let mut at = 1;
        while let Some(option) =
            words.get(at).and_then(|word| word.to_str()).filter(|word| word.starts_with(['-', '@']))
        {
            at += 1 + usize::from(is_among(WITH_A_VALUE, option));
        }
        let fixed = words.get(..=at).filter(|fixed| {
            let is_module = ["-m", "--module"].iter().any(|option| fixed[at - 1] == *option);
            let is_source = has_extension(fixed[at].as_ref(), &["java"]);
            is_named(&fixed[0], &["java"]) && !is_module && !is_source
        });
        fixed.map(|fixed| Self { fixed: fixed.to_vec() }).ok_or_else(|| Error::BadCommand {
            cause: "--keep-alive needs a command such as `java -cp CLASSES Main …` or \
                    `java -jar APP.jar …`; write it so, or leave --keep-alive out"
                .to_owned(),
        })
    }

    /// The program's own. None if a case is put into the JVM's options, or is no text.
    fn arguments<'w>(&self, words: &'w [OsString]) -> Option<&'w [OsString]> {
        let is_text = words.iter().all(|word| word.to_str().is_some());
        words.strip_prefix(&*self.fixed).filter(|_| is_text)
    }

    /// The command that starts `JobThread.java`.
    fn hosted(&self, pipes: [&Path; 2]) -> Vec<OsString> {
        let mut words = self.fixed.clone();
        let main_class = match words.as_mut_slice() {
            [.., option, _] if option == "-jar" => {
                *option = "-cp".into();
                None
            }
            _ => words.pop(),
        };
        words.push("java.runsayer.JobThread".into());
        words.into_iter().chain(pipes.map(Into::into)).chain(main_class).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hosted(command: &str) -> Option<String> {
        let words: Vec<_> = command.split(' ').map(OsString::from).collect();
        let hosted = JavaCommand::of(&words).ok()?.hosted([Path::new("J"), Path::new("S")]);
        hosted.join(" ".as_ref()).into_string().ok()
    }

    #[test]
    fn the_host_takes_the_place_of_a_main_class_or_a_jar() {
        let expected = "/jdk/java -ea -cp a:b java.runsayer.JobThread J S shop.Main";
        assert_eq!(hosted("/jdk/java -ea -cp a:b shop.Main -x {}").unwrap(), expected);
        let expected = "java -cp a.jar java.runsayer.JobThread J S";
        assert_eq!(hosted("java -jar a.jar {}").unwrap(), expected);
        for other in ["java -cp a", "java Main.java", "java -p a -m a/b.C", "mvn exec:java"] {
            assert_eq!(hosted(other), None, "{other}");
        }
    }
}
