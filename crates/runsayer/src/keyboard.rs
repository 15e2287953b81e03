//! Single keys from the user's terminal, and its pager.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use console::{Key, Term};
use runsayer_job::Observer;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::termios::{LocalModes, OptionalActions, Termios, tcgetattr, tcsetattr};

use crate::terminal::{self, Terminal};

const END_OF_INPUT: char = '\x04';
/// Nobody reads a question in less, and a held key repeats sooner.
const QUIET: Duration = Duration::from_millis(200);
/// A key that is held down starts to repeat within this time.
const LONGEST_REPEAT_DELAY: Duration = Duration::from_secs(2);
/// What follows `/` is a search, as in a pager, until Enter or such a pause.
const END_OF_SEARCH: Duration = Duration::from_secs(2);

enum KeyEvent {
    Letter(char),
    /// Enter or Escape.
    Break,
    Silence,
    /// Ctrl-C, Ctrl-D or a terminal that is gone.
    End,
}

/// While it lives, keys can be read one by one and are not echoed.
struct UnbufferedInput(Termios);

impl UnbufferedInput {
    fn start() -> Option<Self> {
        let original = tcgetattr(io::stdin()).ok()?;
        let mut modes = original.clone();
        modes.local_modes -= LocalModes::ICANON | LocalModes::ECHO;
        tcsetattr(io::stdin(), OptionalActions::Now, &modes).ok()?;
        Some(Self(original))
    }
}

impl Drop for UnbufferedInput {
    fn drop(&mut self) {
        // A terminal that is gone needs no restoring.
        let _ = tcsetattr(io::stdin(), OptionalActions::Now, &self.0);
    }
}

/// Asks questions that one key answers.
pub struct Keyboard<'k> {
    term: Term,
    /// Set by a signal that comes between two keys.
    stop: &'k AtomicBool,
    /// Someone who types all of "pass" must not skip two runs.
    rest_of_word: &'static str,
    last_answer: Option<(char, Instant)>,
}

impl<'k> Keyboard<'k> {
    /// None unless a person can both see the questions and answer them.
    pub fn open(terminal: &'k Terminal) -> Option<Self> {
        (io::stdin().is_terminal() && io::stderr().is_terminal()).then(|| Self {
            term: Term::stderr(),
            stop: terminal.stop(),
            rest_of_word: "",
            last_answer: None,
        })
    }

    /// Rows and columns.
    pub fn size(&self) -> (usize, usize) {
        let (rows, columns) = self.term.size();
        (rows.into(), columns.into())
    }

    /// Waits for the first letter of one of `words`, in either case, from someone who has seen the
    /// question. None for Ctrl-C, Ctrl-D or a terminal that is gone.
    pub fn ask(&mut self, prompt: &str, words: &[&'static str]) -> Option<char> {
        let answer = UnbufferedInput::start().and_then(|_keys| self.answer(prompt, words));
        if answer.is_none() {
            self.stop.store(false, Ordering::Relaxed);
        }
        self.last_answer = answer.map(|letter| (letter, Instant::now()));
        answer
    }

    /// What is typed until Enter. It is empty after Ctrl-C.
    pub fn line(&mut self, prompt: &str) -> String {
        let typed = self.term.write_str(prompt).and_then(|()| self.term.read_line_initial_text(""));
        self.stop.store(false, Ordering::Relaxed);
        self.rest_of_word = "";
        typed.unwrap_or_default()
    }

    fn answer(&mut self, prompt: &str, words: &[&'static str]) -> Option<char> {
        // What was typed before the prompt was not meant for this question, unless it is to quit.
        let typed_ahead = self.drain()?;
        if typed_ahead.ends_with('q') {
            return Some('q');
        }
        self.term.write_str(&format!("{prompt} > ")).ok()?;
        loop {
            let letter = match self.read(None) {
                KeyEvent::Letter(letter) => letter,
                KeyEvent::Break | KeyEvent::Silence => continue,
                KeyEvent::End => return None,
            };
            if letter == '/' {
                self.skip_search()?;
            }
            if self.continues_word(letter) {
                continue;
            }
            let Some(rest) = words.iter().find_map(|word| word.strip_prefix(letter)) else {
                continue;
            };
            // A terminal does not say that a key is held. Its first repeat shows only by the next.
            let may_be_held = self
                .last_answer
                .is_some_and(|(last, at)| last == letter && at.elapsed() < LONGEST_REPEAT_DELAY);
            self.rest_of_word = rest;
            if !(may_be_held && self.drain()?.starts_with(letter)) {
                return Some(letter);
            }
        }
    }

    fn continues_word(&mut self, letter: char) -> bool {
        let rest = std::mem::take(&mut self.rest_of_word).strip_prefix(letter);
        self.rest_of_word = rest.unwrap_or_default();
        rest.is_some()
    }

    /// The letters that come until the keyboard is quiet.
    fn drain(&mut self) -> Option<String> {
        let mut letters = String::new();
        loop {
            match self.read(Some(QUIET)) {
                KeyEvent::Letter(letter) => {
                    self.continues_word(letter);
                    letters.push(letter);
                }
                KeyEvent::Break => {}
                KeyEvent::Silence => return Some(letters),
                KeyEvent::End => return None,
            }
        }
    }

    fn skip_search(&self) -> Option<()> {
        loop {
            match self.read(Some(END_OF_SEARCH)) {
                KeyEvent::Letter(_) => {}
                KeyEvent::Break | KeyEvent::Silence => return Some(()),
                KeyEvent::End => return None,
            }
        }
    }

    /// A letter counts only if it was typed as such: a function key sends letters too.
    fn read(&self, timeout: Option<Duration>) -> KeyEvent {
        let is_final = |last: char| ('@'..='~').contains(&last);
        let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
        let (stdin, mut is_in_sequence) = (io::stdin(), false);
        while !self.stop.load(Ordering::Relaxed) {
            match poll(&mut [PollFd::new(&stdin, PollFlags::IN)], timeout.as_ref()) {
                Ok(0) => return KeyEvent::Silence,
                Ok(_) => {}
                Err(rustix::io::Errno::INTR) => continue,
                Err(_) => break,
            }
            let Ok(key) = self.term.read_key_raw() else { break };
            match key {
                Key::CtrlC | Key::Char(END_OF_INPUT) => break,
                Key::Char(key) if is_in_sequence => is_in_sequence = !is_final(key),
                Key::Char(key) => return KeyEvent::Letter(key.to_ascii_lowercase()),
                Key::Enter | Key::Escape => return KeyEvent::Break,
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
        KeyEvent::End
    }

    /// Shows `text` in `$PAGER` or `less`, or else all at once.
    pub fn page(&self, text: &str) {
        terminal::say("details");
        let pager = env::var("PAGER").ok().filter(|pager| !pager.trim().is_empty());
        let mut command = Command::new("sh");
        command.args(["-c", pager.as_deref().unwrap_or("less")]);
        let status =
            command.stdin(Stdio::piped()).stdout(io::stderr()).spawn().and_then(|mut child| {
                // A reader who quits early closes the pipe.
                let _ = child.stdin.take().map(|mut pipe| pipe.write_all(text.as_bytes()));
                child.wait()
            });
        tracing::debug!(?status, "the pager has ended");
        // Ctrl-C in a pager is meant for the pager.
        let was_interrupted = self.stop.swap(false, Ordering::Relaxed);
        if !was_interrupted && !status.is_ok_and(|status| status.success()) {
            terminal::say(text);
        }
    }
}
