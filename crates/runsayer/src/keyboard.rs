//! Single keys from the user's terminal, and its pager.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};

use console::{Key, Term};
use runsayer_workflow::Observer;

use crate::terminal::{self, Terminal};

const END_OF_INPUT: char = '\x04';

pub struct Keyboard<'k> {
    term: Term,
    /// Set by a signal that comes between two keys.
    stop: &'k AtomicBool,
}

impl<'k> Keyboard<'k> {
    /// None unless a person can both see the questions and answer them.
    pub fn open(terminal: &'k Terminal) -> Option<Self> {
        (io::stdin().is_terminal() && io::stderr().is_terminal())
            .then(|| Self { term: Term::stderr(), stop: terminal.stop() })
    }

    /// Waits for one of `keys`, in either case. None for Ctrl-C, Ctrl-D or a terminal that is gone.
    pub fn ask(&self, prompt: &str, keys: &str) -> Option<char> {
        self.term.write_str(&format!("{prompt} > ")).ok()?;
        while !self.stop.swap(false, Ordering::Relaxed) {
            match self.term.read_key_raw() {
                Ok(Key::Char(key)) if keys.contains(key.to_ascii_lowercase()) => {
                    return Some(key.to_ascii_lowercase());
                }
                Ok(Key::CtrlC | Key::Char(END_OF_INPUT)) | Err(_) => break,
                Ok(_) => {}
            }
        }
        self.stop.store(false, Ordering::Relaxed);
        None
    }

    /// Shows `text` in `$PAGER` or `less`, or else all at once.
    pub fn page(&self, text: &str) {
        terminal::say("details");
        let pager = env::var("PAGER").ok().filter(|it| !it.trim().is_empty());
        let mut command = Command::new("sh");
        command.args(["-c", pager.as_deref().unwrap_or("less")]);
        let status =
            command.stdin(Stdio::piped()).stdout(io::stderr()).spawn().and_then(|mut child| {
                // A reader who quits early closes the pipe.
                let _ = child.stdin.take().map(|mut pipe| pipe.write_all(text.as_bytes()));
                child.wait()
            });
        // Ctrl-C in a pager is meant for the pager.
        let was_interrupted = self.stop.swap(false, Ordering::Relaxed);
        if !was_interrupted && !status.is_ok_and(|it| it.success()) {
            terminal::say(text);
        }
    }
}
