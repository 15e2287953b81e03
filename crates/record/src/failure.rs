//! Finds, in what a failed command wrote, the lines that say why.

use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use runsayer_trace::{Exit, Output};

const MOST_LINES: usize = 6;
const MOST_CHARACTERS: usize = 200;

/// How a build tool says that a step of the build failed. No failing test makes it say so.
const BUILD_FAILURE: &str = concat!(
    r"(?m)^(error: (could not compile|failed to run custom build) |ninja: build stopped",
    r"|\[ERROR\] COMPILATION ERROR|.*Fatal error compiling|> Compilation (failed|error)",
    r"|.*Could not resolve (dependencies|all files|all dependencies) for)",
);

/// How the line starts that says what went wrong, the most telling first.
const ERROR_LINES: [&str; 6] = [
    // gcc, clang, javac, Maven's javac, kotlinc, rustc, a linker and CMake.
    r"^\S+:\d+(:\d+)?: (fatal )?error\b|^\[ERROR\] \S+:\[\d+,\d+\]|^e: \S+|^error\[E\d+\]",
    r": undefined reference to |^CMake Error",
    // The errors of pytest, and a failed example of Python's doctest.
    r#"^E   +\w+(Error|Exception)\b|^File ".*", line \d+, in "#,
    r"^\[ERROR\] Failed to execute goal|^Execution failed for task|^error: ",
    r"^E   |^FAIL |^ERROR: ",
    r"^\[ERROR\] \S",
];

const END_OF_MESSAGE: &str = r"^\s*$|^\[ERROR\]\s*$|^\[INFO\]";

/// What make, tox and the like add to the message of the step that failed.
const AFTERWORD: &str = r"^g?make(\[\d+\])?: |^\t|^\s*$";

/// A tool's own words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FailureMessage {
    headline: String,
    /// The lines around it, less the headline if they would start with it.
    details: Vec<String>,
}

impl FailureMessage {
    /// Of a command that ended in this way.
    pub fn find(stderr: &Output, stdout: &Output, exit: Exit) -> Self {
        static PATTERNS: LazyLock<[Regex; 6]> = LazyLock::new(|| ERROR_LINES.map(compiled));
        static END: LazyLock<Regex> = LazyLock::new(|| compiled(END_OF_MESSAGE));
        let texts = [stderr, stdout].map(plain_text);
        let streams = texts.each_ref().map(|text| text.lines().collect::<Vec<_>>());
        let from_match = |pattern: &Regex| {
            streams.iter().find_map(|lines| {
                let at = lines.iter().position(|line| pattern.is_match(line))?;
                let details = lines[at + 1..].iter().take_while(|line| !END.is_match(line));
                Some(Self::new(lines[at], details.copied()))
            })
        };
        let said = PATTERNS.iter().find_map(from_match).or_else(|| Self::last_words(&streams));
        said.unwrap_or_else(|| {
            let headline = match exit {
                Exit::Code(code) => format!("it exited with {code}, and wrote nothing"),
                Exit::Signal(signal) => format!("signal {signal} ended it, and it wrote nothing"),
                _ => "it wrote nothing".to_owned(),
            };
            Self { headline, details: Vec::new() }
        })
    }

    /// For a failure of which the command itself said nothing.
    pub(crate) fn saying(headline: String) -> Self {
        Self { headline, details: Vec::new() }
    }

    fn last_words(streams: &[Vec<&str>; 2]) -> Option<Self> {
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| compiled(AFTERWORD));
        let ending = |lines: &Vec<&str>, is_telling: &dyn Fn(&str) -> bool| {
            let lines: Vec<_> = lines.iter().copied().filter(|line| is_telling(line)).collect();
            let shown = lines.iter().skip(lines.len().saturating_sub(MOST_LINES));
            Some(Self::new(lines.last()?, shown.copied().filter(|_| lines.len() > 1)))
        };
        let mut telling =
            streams.iter().filter_map(|lines| ending(lines, &|line| !PATTERN.is_match(line)));
        telling.next().or_else(|| ending(&streams[0], &|line| !line.trim().is_empty()))
    }

    fn new<'t>(headline: &str, details: impl Iterator<Item = &'t str>) -> Self {
        let clipped = |line: &str| line.trim_end().chars().take(MOST_CHARACTERS).collect();
        Self {
            headline: clipped(headline.trim()),
            details: details.take(MOST_LINES).map(clipped).collect(),
        }
    }
}

impl fmt::Display for FailureMessage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.headline)?;
        self.details.iter().try_for_each(|line| write!(f, "\n  {line}"))
    }
}

pub fn is_build_failure(output: &Output) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| compiled(BUILD_FAILURE));
    PATTERN.is_match(&plain_text(output))
}

/// Whether a command said that something went wrong. Maven does so on stdout.
pub fn has_complained(stderr: &Output, stdout: &Output) -> bool {
    stderr.length > 0 || stdout.text().contains("[ERROR]")
}

fn plain_text(output: &Output) -> String {
    console::strip_ansi_codes(&output.text()).into_owned()
}

fn compiled(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the tests compile each pattern")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn said(stderr: &str, stdout: &str) -> String {
        let [stderr, stdout] = [stderr, stdout].map(|text| Output::of(text.as_bytes()));
        FailureMessage::find(&stderr, &stdout, Exit::Code(3)).to_string()
    }

    #[test]
    fn a_compilers_first_error_comes_before_what_the_build_tool_adds() {
        let maven = "[INFO] Building\n[\x1b[1;31mERROR\x1b[m] COMPILATION ERROR :\n\
                     [ERROR] /p/A.java:[3,9] cannot find symbol\n  symbol: x\n[INFO] 1 error\n\
                     [ERROR] Failed to execute goal compile";
        assert_eq!(said("", maven), "[ERROR] /p/A.java:[3,9] cannot find symbol\n    symbol: x");
        assert!(is_build_failure(&Output::of(maven.as_bytes())));
        assert!(!is_build_failure(&Output::of(b"error: test failed, to rerun pass `--lib`")));
    }

    proptest! {
        #[test]
        fn any_output_gives_a_headline_and_a_few_short_lines(
            outputs in proptest::array::uniform2("((error: |E   |\t|make: )?\\PC{0,250}\n){0,12}"),
        ) {
            let text = said(&outputs[0], &outputs[1]);
            prop_assert!(!text.lines().next().unwrap().is_empty());
            prop_assert!(text.lines().count() <= 1 + MOST_LINES);
            prop_assert!(text.lines().all(|line| line.chars().count() <= 2 + MOST_CHARACTERS));
        }
    }

    #[test]
    fn any_other_failure_is_told_by_its_last_line() {
        assert_eq!(said("make: *** [lint] Error 1\n", "a.py: too long\n"), "a.py: too long");
        assert_eq!(said("make: *** No rule\n", ""), "make: *** No rule");
        assert_eq!(
            said("Traceback\nKeyError: 1\n", "out"),
            "KeyError: 1\n  Traceback\n  KeyError: 1"
        );
        assert_eq!(said("Exception in main\n\tat A.main\n", ""), "Exception in main");
        assert_eq!(said("", "\n"), "it exited with 3, and wrote nothing");
    }
}
