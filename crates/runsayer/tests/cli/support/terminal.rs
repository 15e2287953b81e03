//! The binary on a real pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::process::{Child, Command};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags, open};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};

const PROMPT: &str = "[q]uit > ";
const TIMEOUT: Timespec = Timespec { tv_sec: 60, tv_nsec: 0 };

/// A command that is waiting for keys.
pub struct Terminal {
    device: File,
    program: Child,
    /// What was printed since the last key.
    pub screen: String,
}

impl Terminal {
    /// Returns at the first prompt.
    pub fn start(mut command: Command) -> Self {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let terminal = openpt(flags).unwrap();
        grantpt(&terminal).and_then(|()| unlockpt(&terminal)).unwrap();
        let name = ptsname(&terminal, Vec::new()).unwrap();
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let end = || open(name.as_c_str(), flags, Mode::empty()).unwrap();
        let program = command.stdin(end()).stdout(end()).stderr(end()).spawn().unwrap();
        drop(command);
        let mut started = Self { device: terminal.into(), program, screen: String::new() };
        started.press("");
        started
    }

    /// As a keyboard repeats a key that is held down, without waiting for anything.
    pub fn hold(&mut self, key: &str, repeats: usize) {
        for _ in 0..repeats {
            self.device.write_all(key.as_bytes()).unwrap();
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
    }

    /// Returns what is printed up to the next prompt, or to the program's end.
    pub fn press(&mut self, keys: &str) -> &str {
        self.device.write_all(keys.as_bytes()).unwrap();
        let (mut shown, mut buffer) = (Vec::new(), [0; 4096]);
        while !shown.ends_with(PROMPT.as_bytes()) {
            let ready = poll(&mut [PollFd::new(&self.device, PollFlags::IN)], Some(&TIMEOUT));
            assert_eq!(ready, Ok(1), "it hangs after:\n{}", String::from_utf8_lossy(&shown));
            let Ok(length @ 1..) = self.device.read(&mut buffer) else { break };
            shown.extend(&buffer[..length]);
        }
        self.screen = String::from_utf8(shown).unwrap().replace("\r\n", "\n");
        &self.screen
    }

    /// The name of the run that is being asked about.
    pub fn run(&self) -> String {
        let titles = ["\n  Input", "\n  Arguments", "\n  Request"];
        let end = titles.iter().filter_map(|title| self.screen.rfind(title)).max();
        let heading = self.screen[..end.expect(&self.screen)].lines().last().unwrap();
        heading.split(" (").next().unwrap().to_owned()
    }

    /// Returns the exit code.
    pub fn close(mut self) -> Option<i32> {
        drop(self.device);
        self.program.wait().unwrap().code()
    }
}
