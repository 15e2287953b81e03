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
    /// Someone who types all of "pass" must not skip two runs.
    rest_of_word: &'static str,
}

impl<'k> Keyboard<'k> {
    /// None unless a person can both see the questions and answer them.
    pub fn open(terminal: &'k Terminal) -> Option<Self> {
        (io::stdin().is_terminal() && io::stderr().is_terminal()).then(|| Self {
            term: Term::stderr(),
            stop: terminal.stop(),
            rest_of_word: "",
        })
    }

    /// Rows and columns.
    pub fn size(&self) -> (usize, usize) {
        let (rows, columns) = self.term.size();
        (rows.into(), columns.into())
    }

    /// Waits for the first letter of one of `words`, in either case. None for Ctrl-C, Ctrl-D or a
    /// terminal that is gone.
    pub fn ask(&mut self, prompt: &str, words: &[&'static str]) -> Option<char> {
        self.term.write_str(&format!("{prompt} > ")).ok()?;
        while let Some(letter) = self.letter() {
            let rest = std::mem::take(&mut self.rest_of_word).strip_prefix(letter);
            self.rest_of_word = rest.unwrap_or_default();
            if let (None, Some(rest)) = (rest, words.iter().find_map(|it| it.strip_prefix(letter)))
            {
                self.rest_of_word = rest;
                return Some(letter);
            }
        }
        self.stop.store(false, Ordering::Relaxed);
        None
    }

    /// The next one that was typed as such: a function key sends letters too.
    fn letter(&self) -> Option<char> {
        let is_final = |last: char| ('@'..='~').contains(&last);
        let mut is_in_sequence = false;
        while !self.stop.load(Ordering::Relaxed) {
            match self.term.read_key_raw().ok()? {
                Key::CtrlC | Key::Char(END_OF_INPUT) => break,
                Key::Char(key) if is_in_sequence => is_in_sequence = !is_final(key),
                Key::Char(key) => return Some(key.to_ascii_lowercase()),
                Key::UnknownEscSeq(start) => {
                    is_in_sequence = match start[..] {
                        ['O'] | ['['] => true,
                        ['[', .., last] => !is_final(last),
                        _ => false,
                    };
                }
                _ => {}
            }
        }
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
