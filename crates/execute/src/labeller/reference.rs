//! Labels by comparing each run with what a trusted program does on the same input.

use std::ffi::OsString;
use std::sync::atomic::AtomicBool;

use runsayer_job::{Error, crash};
use runsayer_record::{Case, Program};
use runsayer_store::Recording;
use runsayer_trace::typed_json::RETURNED;
use runsayer_trace::{Behaviour, Comparison, Equivalence, Exit, Output, Verdict};
use serde::de::IgnoredAny;
use serde_json::Value;

use super::command::{LabellerAnswer, Launcher, command};
use super::places::differing_places;
use super::runtime_errors::{UncaughtError, UncaughtErrorKind};

use crate::options::{function_name, other_call};
use crate::relocation::program_of;

/// The reference for the runs of one recording.
pub(super) struct Reference {
    launcher: Launcher,
    program: Program,
    comparison: Comparison,
    /// The runs are calls of a function, and the reference is a command that prints the result.
    prints_result: bool,
    /// They were taken from a command's work, so the reference may have been meant as a whole one.
    is_of_calls: bool,
}

impl Reference {
    /// `run_stderr` tells which error the run ended with, where that is known.
    pub fn check(
        &self,
        case: &Case,
        behaviour: &Behaviour,
        run_stderr: Option<&Output>,
        stop: &AtomicBool,
    ) -> Result<LabellerAnswer, Error> {
        let (right, stderr) = match self.launcher.run(&self.program, case, None, stop)? {
            Ok(ran) => ran,
            Err(cause) => return Ok(LabellerAnswer::none(cause)),
        };
        let behaviour = &crate::secrets::revealed(behaviour, &right, &case.input);
        if self.is_of_calls && right.exit == Exit::Code(0) && !may_be_a_result(&right, behaviour) {
            return Ok(LabellerAnswer::none(
                "the command printed no result as JSON, and run as a whole it made no call of the \
                 function",
            ));
        }
        let likeness = match self.prints_result {
            true => compare_result(behaviour, &right, &self.comparison),
            false => self.comparison.compare(behaviour, &right),
        };
        if let Equivalence::Unknown(reason) = likeness {
            return Ok(LabellerAnswer::none(format!("they cannot be compared, since {reason}")));
        }
        let same = likeness == Equivalence::Same;
        let crash =
            (right.exit != Exit::Code(0)).then(|| UncaughtError::of(right.exit, &stderr)).flatten();
        let run_crash = || UncaughtError::of(behaviour.exit, run_stderr?);
        let is_behaviour = |crash: &UncaughtError| match crash.kind {
            UncaughtErrorKind::Assertion | UncaughtErrorKind::Rejection => {
                matches!(right.exit, Exit::Code(_))
            }
            // A function's result names its error.
            UncaughtErrorKind::Fault => {
                same && (right.result.is_some()
                    || run_crash().is_some_and(|own| own.is_like(crash)))
            }
            UncaughtErrorKind::Death => false,
        };
        let complaint = match crash {
            Some(crash) if !is_behaviour(&crash) => {
                return Ok(LabellerAnswer::crashed(crash.message));
            }
            _ if right.exit == Exit::Code(0) || right.stdout.length > 0 => None,
            Some(crash) => Some(crash.message),
            None => crash::complaint(&stderr),
        };
        let verdict = Ok(if same { Verdict::Pass } else { Verdict::Fail });
        let mut answer = LabellerAnswer::new(verdict, complaint);
        // Only a difference that lies wholly in the main output can be pointed at.
        let outputs = [behaviour, &right].map(Behaviour::output);
        let has_one_output = |own: &Behaviour| own.file.is_none() && own.result.is_none();
        if !same && behaviour.exit == right.exit && has_one_output(behaviour) {
            answer.places = differing_places(outputs, &self.comparison);
        }
        Ok(answer)
    }

    /// A whole command whose calls were not seen prints what it always does, and that would fail
    /// every call.
    pub fn refuse_if_it_ignores(&self, calls: &[Case], stop: &AtomicBool) -> Result<(), Error> {
        let run = |case: &Case| self.launcher.run(&self.program, case, None, stop).ok()?.ok();
        let Some((first, stderr)) = calls.first().and_then(run) else { return Ok(()) };
        // Its own error says more.
        if first.exit != Exit::Code(0) && first.stdout.length == 0 && stderr.length > 0 {
            return Ok(());
        }
        let gives = |case: &Case, expected: &Behaviour| {
            run(case).is_some_and(|(own, _)| !self.comparison.differ(&own, expected))
        };
        // The calls may all have one right result, but no call at all has none.
        let no_call = Case { input: Vec::new(), ..calls[0].clone() };
        let has_fields = |word: &OsString| {
            let word = word.to_string_lossy();
            no_call.fields.iter().any(|(name, _)| word.contains(&format!("{{{name}}}")))
        };
        if matches!(&self.program, Program::Command(words) if words.iter().any(has_fields)) {
            return Ok(());
        }
        let problem = if gives(&calls[0], &first) {
            let is_constant = calls[1..].iter().chain([&no_call]).all(|case| gives(case, &first));
            is_constant.then_some("gives the same output whatever call it is given")
        } else {
            let ends_well = run(&no_call).is_some_and(|(own, _)| own.exit == Exit::Code(0));
            ends_well.then_some("needs no call, and gives another output each time")
        };
        problem.map_or(Ok(()), |problem| {
            Err(Error::usage(format!(
                "the reference {problem}, and run as a whole it made no call of the function that \
                 was seen; give a command that makes the calls (built through runsayer, if it \
                 is compiled), or one that prints the result for the arguments in {{}}"
            )))
        })
    }

    /// As the run would show it. None unless it ends well.
    pub fn result(&self, case: &Case, stop: &AtomicBool) -> Result<Option<Behaviour>, Error> {
        let ran = self.launcher.run(&self.program, case, None, stop)?.ok();
        let right = ran.map(|(right, _)| right).filter(|right| right.exit == Exit::Code(0));
        Ok(right.and_then(|right| match self.prints_result {
            false => Some(right),
            true => {
                let result = right.output().clone();
                serde_json::from_slice::<IgnoredAny>(&result.start).ok()?;
                Some(Behaviour {
                    stdout: Output::default(),
                    file: None,
                    result: Some(result),
                    ..right
                })
            }
        }))
    }

    pub fn new(
        words: &[String],
        launcher: Launcher,
        recording: &Recording,
        comparison: Comparison,
    ) -> Result<Self, Error> {
        let is_of_calls = recording.capture.split.is_some();
        let sole_word = if let [word] = words { Some(word) } else { None };
        let (program, prints_result) = match program_of(recording)? {
            _ if is_of_calls => (command(words), true),
            Program::Call(call) => {
                let other =
                    |word: &String| other_call(&call, word, &recording.folder, &recording.sources);
                match sole_word.map(other).transpose()?.flatten() {
                    Some(call) => (Program::Call(call), false),
                    None => (command(words), true),
                }
            }
            Program::Command(_) if sole_word.is_some_and(|word| function_name(word).is_some()) => {
                return Err(Error::usage(
                    "a function is a reference only for runs of --call or --each; give a command, as in \
                     'CMD {}'",
                ));
            }
            Program::Command(recorded) => {
                let wrote = recorded.iter().any(|word| word.to_string_lossy().contains("{out}"));
                if wrote != words.iter().any(|word| word.contains("{out}")) {
                    return Err(Error::usage(
                        "only one of the recorded command and the reference writes {out}, \
                         so they would always differ; give it to both",
                    ));
                }
                (command(words), false)
            }
        };
        Ok(Self { launcher, program, comparison, prints_result, is_of_calls })
    }
}

/// Only a text may be printed bare.
fn may_be_a_result(command: &Behaviour, call: &Behaviour) -> bool {
    let printed = command.output();
    call.output().start.starts_with(b"\"")
        || printed.is_cut()
        || serde_json::from_slice::<IgnoredAny>(&printed.start).is_ok()
}

/// A call that raised matches a command that failed. Else the command prints the result as JSON,
/// in any layout and order of keys, or prints a string result bare.
fn compare_result(call: &Behaviour, command: &Behaviour, comparison: &Comparison) -> Equivalence {
    match comparison.compare(call, call) {
        unknown @ Equivalence::Unknown(_) if call.exit != Exit::TimedOut => unknown,
        _ if is_same_result(call, command, comparison) => Equivalence::Same,
        _ if call.output().is_cut() || command.output().is_cut() => {
            Equivalence::Unknown("a result is too long to be read whole")
        }
        _ => Equivalence::Different,
    }
}

fn is_same_result(call: &Behaviour, command: &Behaviour, comparison: &Comparison) -> bool {
    let (Exit::Code(0), Exit::Code(0), Some(result)) = (call.exit, command.exit, &call.result)
    else {
        return matches!((call.exit, command.exit), (Exit::Code(1..), Exit::Code(1..)));
    };
    let printed = command.file.as_ref().unwrap_or(&command.stdout);
    if result.is_cut() || printed.is_cut() {
        return result.digest == printed.digest;
    }
    let (result, printed) = (result.text(), printed.text());
    let parsed = |text: &str| serde_json::from_str::<Value>(text).ok();
    let bare = printed.strip_suffix('\n').unwrap_or(&printed);
    same_text(result.trim(), printed.trim(), comparison)
        || parsed(&result).is_some_and(|result| {
            // A command cannot show what a call changed in its arguments.
            let returned = result.get(RETURNED).filter(|returned| !returned.is_null());
            [&result].into_iter().chain(returned).any(|result| {
                result.as_str().is_some_and(|result| same_text(result, bare, comparison))
                    || parsed(&printed)
                        .is_some_and(|printed| same_json(result, &printed, comparison))
            })
        })
}

fn same_text(a: &str, b: &str, comparison: &Comparison) -> bool {
    comparison.same_output(&Output::of(a.as_bytes()), &Output::of(b.as_bytes()))
}

/// Another program may order its columns, or spell its numbers, in another way.
pub(super) fn is_same_row(own: &Behaviour, right: &Behaviour, comparison: &Comparison) -> bool {
    let json = |side: &Behaviour| serde_json::from_slice(&side.output().start).ok();
    json(own).zip(json(right)).is_some_and(|(own, right)| same_json(&own, &right, comparison))
}

pub(super) fn same_json(a: &Value, b: &Value, comparison: &Comparison) -> bool {
    let same = |a, b| same_json(a, b, comparison);
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => {
            // JSON has one kind of number, so 2 is 2.0. Whole numbers can be too long for a float.
            let has_fraction = |text: &str| text.contains(['.', 'e', 'E']);
            let are_floats = has_fraction(a.as_str()) || has_fraction(b.as_str());
            are_floats && a.as_f64().is_some() && a.as_f64() == b.as_f64()
                || same_text(a.as_str(), b.as_str(), comparison)
        }
        (Value::String(a), Value::String(b)) => same_text(a, b, comparison),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => a == b,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(result: &str, printed: &str, exits: [i32; 2], tolerance: f64) -> bool {
        let behaviour = |stdout: &str, result: Option<&str>, code| Behaviour {
            stdout: Output::of(stdout.as_bytes()),
            file: None,
            result: result.map(|result| Output::of(result.as_bytes())),
            exit: Exit::Code(code),
        };
        let (call, command) =
            (behaviour("", Some(result), exits[0]), behaviour(printed, None, exits[1]));
        is_same_result(&call, &command, &Comparison::new(&[], tolerance).unwrap())
    }

    #[test]
    fn layout_order_of_keys_and_spelling_of_numbers_do_not_matter() {
        let printed = "{\"b\": [\"\\u00e9\"],\n \"a\": 2}\n";
        assert!(matches(r#"{"a":2.0,"b":["é"]}"#, printed, [0, 0], 0.0));
        assert!(matches(r#""12""#, "12\n", [0, 0], 0.0));
        assert!(matches("[0.30000000000000004]", "[ 0.3 ]", [0, 0], 1e-9));
    }

    #[test]
    fn values_do() {
        assert!(!matches("[0.30000000000000004]", "[0.3]", [0, 0], 0.0));
        assert!(!matches("100000000000000000001", "100000000000000000000", [0, 0], 1e-9));
        assert!(!matches(r#"{"a":1}"#, r#"{"a":1,"b":2}"#, [0, 0], 0.0));
        assert!(!matches("[1,2]", "[2,1]", [0, 0], 0.0));
    }

    #[test]
    fn an_exception_matches_only_a_failure() {
        assert!(matches("{}", "", [1, 2], 0.0));
        assert!(!matches("1", "1", [1, 0], 0.0));
        assert!(!matches("1", "1", [0, 1], 0.0));
    }
}
