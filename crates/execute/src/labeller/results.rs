//! Whether a function's result is what a reference command printed.

use runsayer_trace::{Behaviour, Comparison, Equivalence, Exit, Output};
use serde_json::Value;

/// A call that raised matches a command that failed. Else the command prints the result as JSON,
/// in any layout and order of keys, or prints a string result bare.
pub(super) fn compare(
    call: &Behaviour,
    command: &Behaviour,
    comparison: &Comparison,
) -> Equivalence {
    match comparison.compare(call, call) {
        unknown @ Equivalence::Unknown(_) if call.exit != Exit::TimedOut => unknown,
        _ if same(call, command, comparison) => Equivalence::Same,
        _ if call.output().is_cut() || command.output().is_cut() => {
            Equivalence::Unknown("a result is too long to be read whole")
        }
        _ => Equivalence::Different,
    }
}

fn same(call: &Behaviour, command: &Behaviour, comparison: &Comparison) -> bool {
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
            result.as_str().is_some_and(|result| same_text(result, bare, comparison))
                || parsed(&printed).is_some_and(|printed| same_json(&result, &printed, comparison))
        })
}

fn same_text(a: &str, b: &str, comparison: &Comparison) -> bool {
    comparison.same_output(&Output::of(a.as_bytes()), &Output::of(b.as_bytes()))
}

fn same_json(a: &Value, b: &Value, comparison: &Comparison) -> bool {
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
        same(&call, &command, &Comparison::new(&[], tolerance).unwrap())
    }

    #[test]
    fn layout_order_of_keys_and_spelling_of_numbers_do_not_matter() {
        assert!(matches(
            r#"{"a":2.0,"b":["é"]}"#,
            "{\"b\": [\"\\u00e9\"],\n \"a\": 2}\n",
            [0, 0],
            0.0
        ));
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
