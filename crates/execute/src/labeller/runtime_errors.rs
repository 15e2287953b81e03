//! Tells a program that crashed from one that said no.
//!
//! Most runtimes exit with 1 after an uncaught error, just as a checker does for a wrong output, so
//! the two differ only in what is on stderr.

use std::sync::LazyLock;

use regex::Regex;
use runsayer_job::crash;
use runsayer_trace::{Exit, Output};

use UncaughtErrorKind::{Assertion, Death, Fault, Rejection};

/// What a shell exits with when its child dies of a signal.
const SHELL_SIGNALS: std::ops::RangeInclusive<i32> = 129..=159;

/// Each is the mark of an uncaught error, and then what finds the error's own words after that
/// mark. Without the second, the mark has those words in its group.
const RUNTIMES: [(&str, Option<&str>); 12] = [
    // Python; a syntax error in the script itself has no heading.
    (
        r"^(?:  \+ Exception Group )?Traceback \(most recent call last\):$",
        Some(r"^(?:  \| )?(\w.*)"),
    ),
    (r#"^  File ".*", line \d+$"#, Some(r"^((?:Syntax|Indentation|Tab)Error: .*)")),
    // The JVM and .NET.
    (r#"^(?:Exception in thread ".*?"|Unhandled exception\.) (.+)"#, None),
    (
        r"^((?:Error: (?:Could not (?:find or load|create)|Unable to (?:access|initialize)|Main method|LinkageError|Invalid or corrupt)|error: compilation failed).*)",
        None,
    ),
    // JavaScript, and a stack trace that the JVM was asked to print.
    (
        r"^(?:error: Uncaught |Caught: )?([\w.$]*(?:Error|Exception)\b.*)\n(?:.*\n)*?\s+at .*(?::\d+:\d+\)?|\.\w+:\d+\))(?: \{)?$",
        None,
    ),
    (r"^ *\^+\n+(.+)\n(?:.*\n)*?Node\.js v\d", None),
    // Rust: a panic, an error of a library that `main` returned, and cargo.
    (r"^thread '.*?'(?: \(\d+\))? panicked at (?:.*:\n|')(.*)", None),
    (r"^(Error: (?:\w*Error(?: \{|\()|Os \{|Custom \{).*|error: could not compile .*)", None),
    // Go, and its compiler under `go run`.
    (r"^(?:panic: |fatal error: )(.*)\n(?:.*\n)*?goroutine \d+", None),
    (r"^# command-line-arguments\n(.*)", None),
    // Ruby, PHP, Lua and R.
    (r"^(\S+:\d+:in .*\([\w:]+\)|.*\((?:Load|Syntax)Error\)|PHP (?:Fatal|Parse) error: .*)$", None),
    (r"^(.+)\n(?:stack traceback:|Execution halted)$", None),
];

/// Errors that end only one command of a script, so that any exit status may follow.
const COMMAND_ERRORS: [&str; 6] = [
    r"^(?:\S*/)?(?:[\w-]+|\S+\.(?:ba|z)?sh): (?:-c: )?(?:line )?\d+: .*(?i:not found|unbound variable|parameter not set|syntax error|bad substitution|integer (?:expression )?expected|illegal number|operator expected|unexpected operator|too many arguments|division by|arithmetic expression|cannot open|cannot create|can't cd|ambiguous redirect|missing .?\]|no such file|permission denied|segmentation fault|killed).*",
    r"^(?:cat|grep|diff|cmp|sed|awk|head|tail|sort|cut|wc|jq|env): .*(?:No such file or directory|Permission denied|Is a directory).*",
    r"^\S*python[\d.]*: (?:No module named|can't open file|Error while finding module) .*",
    r"^(?:Segmentation fault|Killed|Bus error|Illegal instruction|Floating point exception)(?: \(core dumped\))?$",
    r"^==\d+== ?ERROR: \w+Sanitizer.*",
    r"^\S+: error while loading shared libraries: .*",
];

fn lines_regex(pattern: &str) -> Regex {
    Regex::new(&format!("(?m){pattern}")).expect("the pattern is a constant")
}

static MARKS: LazyLock<[(Regex, Option<Regex>); RUNTIMES.len()]> =
    LazyLock::new(|| RUNTIMES.map(|(mark, words)| (lines_regex(mark), words.map(lines_regex))));
static COMMAND_ERROR: LazyLock<Regex> = LazyLock::new(|| lines_regex(&COMMAND_ERRORS.join("|")));
static COLOUR: LazyLock<Regex> = LazyLock::new(|| lines_regex(r"\x1b\[[\d;]*m|\r"));
static C_ASSERTION: LazyLock<Regex> =
    LazyLock::new(|| lines_regex(r": Assertion [`'].*' failed\.$"));
static ASSERTION: LazyLock<Regex> = LazyLock::new(|| {
    lines_regex(
        r"^[\w.$]*(?:Assertion\w*|ComparisonFailure)\b|^assertion (?:failed|`)|: assertion failed!$| is not TRUE$",
    )
});
static ERROR_TYPE: LazyLock<Regex> = LazyLock::new(|| {
    lines_regex(r"^(?:[\w<>]+[.$])*(Error|Exception|[A-Z]\w*[A-Z]\w*)(?::| \[|$)")
});
/// The types of error that a mistake in the code raises, unless the code raises them itself.
static SLIP: LazyLock<Regex> = LazyLock::new(|| {
    lines_regex(
        r"^(?:Type|Key|Index|Lookup|Attribute|ZeroDivision|Overflow)Error$|^(?:NullPointer|ClassCast|Arithmetic|NoSuchElement|\w*OutOfBounds)Exception$",
    )
});
/// The types that are about the machine or the code, or that say nothing.
static FAULT: LazyLock<Regex> = LazyLock::new(|| {
    lines_regex(
        r"^(?:Runtime|System|OS|IO|UncheckedIO|Name|UnboundLocal|Reference|Syntax|Indentation|Tab|Import|IllegalState|Operational)?(?:Error|Exception)$|Group$|^StopIteration$|(?:Module|File|Class|ClassDef)N?o?t?Found|NoSuch(?:File|Method|Field)|Memory|Recursion|StackOverflow|Initializer|NotImplemented|Unsupported(?:Operation|Class)|Permission|BrokenPipe|Process|Interrupt|Connect|Time[do]|RateLimit|Socket|UnknownHost|HTTP|URLError|API|SSL",
    )
});

/// An error that a program did not handle.
#[derive(Debug, PartialEq)]
pub(super) struct UncaughtError {
    /// In the program's own words.
    pub message: String,
    pub kind: UncaughtErrorKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum UncaughtErrorKind {
    /// An `assert` failed.
    Assertion,
    /// An error that is about the input, such as `ValueError` or one of the program's own types.
    Rejection,
    Fault,
    /// It was killed or never started, so it cannot even be compared with another crash.
    Death,
}

impl UncaughtError {
    /// Of a program that did not exit 0.
    pub fn of(exit: Exit, stderr: &Output) -> Option<Self> {
        let text = plain(stderr);
        let death = |cause: String| {
            let said = crash::complaint(stderr).map(|said| format!(" ({said})"));
            let message = cause + &said.unwrap_or_default();
            Some(Self { message, kind: Death })
        };
        let signal = match exit {
            Exit::Code(126 | 127) => return death("it could not be run".into()),
            Exit::Code(code) if SHELL_SIGNALS.contains(&code) => code - 128,
            Exit::Signal(signal) => signal,
            // The end, which would tell, is lost.
            _ if stderr.is_cut() => return Some(Self::new("it wrote over 1 MB to stderr", Fault)),
            _ => return Self::uncaught(&text),
        };
        match text.lines().find(|line| C_ASSERTION.is_match(line)) {
            Some(line) => Some(Self::new(line, Assertion)),
            None => death(format!("it was killed by signal {signal}")),
        }
    }

    /// Of a program that exited 0. A stack trace is then most likely of an error that was handled,
    /// except from a thread, or from a shell, which goes on after a command has crashed.
    pub fn survived(stderr: &Output, is_shell: bool) -> Option<Self> {
        let text = plain(stderr);
        let is_of_thread = text.lines().any(|line| line.starts_with("Exception in thread "));
        (is_shell || is_of_thread || COMMAND_ERROR.is_match(&text))
            .then(|| Self::uncaught(&text))?
    }

    /// Of a call, which has only the error's type and message to show.
    pub fn raised(error: &str) -> Option<Self> {
        Self::uncaught(&format!("Traceback (most recent call last):\n{error}\n"))
    }

    /// Whether both are the same type of error; or, if they have no type, say the same.
    pub fn is_like(&self, other: &Self) -> bool {
        let [own, others] =
            [self, other].map(|crash| error_type(&crash.message).unwrap_or(&crash.message));
        own == others
    }

    fn new(message: &str, kind: UncaughtErrorKind) -> Self {
        Self { message: crash::clipped(message), kind }
    }

    fn uncaught(text: &str) -> Option<Self> {
        let of_runtime = MARKS.iter().find_map(|(mark, words)| {
            let last = mark.captures_iter(text).last()?;
            let found = match words {
                Some(words) => words.captures(&text[last.get(0)?.end()..])?,
                None => last,
            };
            Some(found.get(1)?.as_str())
        });
        // An assertion that fails after a command did may have failed for that reason alone.
        let after_command_error = || Some(Self::new(COMMAND_ERROR.find(text)?.as_str(), Fault));
        let Some(message) = of_runtime else { return after_command_error() };
        let is_deliberate = |name: &str| {
            ["raise", "throw new"].iter().any(|keyword| text.contains(&format!("{keyword} {name}")))
        };
        let kind = match error_type(message) {
            _ if ASSERTION.is_match(message) => {
                return after_command_error().or(Some(Self::new(message, Assertion)));
            }
            Some(name) if SLIP.is_match(name) && !is_deliberate(name) => Fault,
            Some(name) if !FAULT.is_match(name) => Rejection,
            _ => Fault,
        };
        Some(Self::new(message, kind))
    }
}

fn plain(stderr: &Output) -> String {
    COLOUR.replace_all(&stderr.text(), "").into_owned()
}

fn error_type(message: &str) -> Option<&str> {
    Some(ERROR_TYPE.captures(message)?.get(1)?.as_str())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn crash(code: i32, stderr: &str) -> Option<UncaughtError> {
        UncaughtError::of(Exit::Code(code), &Output::of(stderr.as_bytes()))
    }

    fn traceback(line: &str, error: &str) -> String {
        format!(
            "Traceback (most recent call last):\n  File \"c.py\", line 1, in <module>\n    \
             {line}\n{error}\n"
        )
    }

    #[test]
    fn an_uncaught_error_is_found_with_its_own_words_and_its_kind() {
        let chained = traceback("d[k]", "KeyError: 1")
            + "\nDuring handling:\n\n"
            + &traceback("assert 0", "AssertionError");
        for (stderr, message, kind) in [
            (&*traceback("f()", "RuntimeError: 429\nmore"), "RuntimeError: 429", Fault),
            (&traceback("d[k]", "KeyError: 1"), "KeyError: 1", Fault),
            (&traceback("raise KeyError(k)", "KeyError: 1"), "KeyError: 1", Rejection),
            (&traceback("f()", "shop.BadOrder: empty"), "shop.BadOrder: empty", Rejection),
            (&traceback("f()", "\x1b[1;35mValueError\x1b[0m: no"), "ValueError: no", Rejection),
            (&traceback("f()", "a.ConnectionError: down"), "a.ConnectionError: down", Fault),
            (&traceback("f()", "socket.timeout: late"), "socket.timeout: late", Fault),
            (&chained, "AssertionError", Assertion),
            (
                "  File \"c.py\", line 1\n    if\n      ^\nSyntaxError: bad\n",
                "SyntaxError: bad",
                Fault,
            ),
            (
                "Exception in thread \"main\" java.lang.NullPointerException\n\tat \
                 C.main(C.java:1)\n",
                "java.lang.NullPointerException",
                Fault,
            ),
            (
                "Exception in thread \"main\" java.lang.NoClassDefFoundError: A\n",
                "java.lang.NoClassDefFoundError: A",
                Fault,
            ),
            (
                "Exception in thread \"main\" org.junit.ComparisonFailure: no\n",
                "org.junit.ComparisonFailure: no",
                Assertion,
            ),
            (
                "Error: Could not find or load main class C\n",
                "Error: Could not find or load main class C",
                Fault,
            ),
            ("thread 'main' (7) panicked at c.rs:1:2:\nboom\nnote: run with\n", "boom", Fault),
            (
                "thread 'main' panicked at c.rs:1:2:\nassertion `left == right` failed\n",
                "assertion `left == right` failed",
                Assertion,
            ),
            (
                "Error: ParseIntError { kind: Empty }\n",
                "Error: ParseIntError { kind: Empty }",
                Fault,
            ),
            ("panic: boom\n\ngoroutine 1 [running]:\nmain.main()\nexit status 2\n", "boom", Fault),
            (
                "c.rb:1:in 'f': boom (RuntimeError)\n\tfrom c.rb:2\n",
                "c.rb:1:in 'f': boom (RuntimeError)",
                Fault,
            ),
            ("./c.sh: line 2: x: unbound variable\n", "./c.sh: line 2: x: unbound variable", Fault),
        ] {
            let wanted = UncaughtError { message: message.into(), kind };
            assert_eq!(crash(1, stderr), Some(wanted), "{stderr}");
        }
        let after_a_slip = format!("c.sh: 1: jq: not found\n{chained}");
        assert_eq!(crash(1, &after_a_slip).unwrap().kind, Fault);
        assert_eq!(crash(139, "").unwrap().kind, Death);
        let of_c = "c: c.c:3: main: Assertion `a == b' failed.\n";
        assert_eq!(crash(134, of_c).unwrap().kind, Assertion);
    }

    #[test]
    fn a_message_of_the_programs_own_is_no_crash() {
        for stderr in [
            "",
            "Error: wrong total\n",
            "ValueError: expected 3\n",
            "Error: \"not sorted\"\n",
            "out.txt: line 3: key not found\n",
            "error: line 3: expected 5\n",
            "cmp: EOF on output after byte 2\n",
            "panic: the total is wrong\n",
            "Error: not sorted\n  at item (3)\n",
        ] {
            assert_eq!(crash(1, stderr), None, "{stderr}");
        }
    }

    proptest! {
        #[test]
        fn a_traceback_is_found_after_any_other_output(before in "(?s).{0,60}") {
            let found = crash(1, &format!("{before}\n{}", traceback("f()", "OSError: full")));
            prop_assert_eq!(found.unwrap().message, "OSError: full");
        }
    }
}
