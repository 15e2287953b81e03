//! Rows passed straight to a function.

use runsayer_record::{FunctionCall, Program, RecordingSetup};
use runsayer_test_support::Python;
use runsayer_trace::Exit;
use serde_json::{Value, json};

use crate::support::{Project, Recording, case, on_oldest_and_newest_python};

fn call(project: &Project<Python>, target: &str, untyped: bool, rows: &[&str]) -> Recording {
    let (module, function) = target.split_once(':').unwrap();
    let program = Program::Call(FunctionCall {
        interpreter: project.tool.path.clone().into(),
        module: module.into(),
        function: function.into(),
        id_field: Some("id".into()),
        untyped,
        ..Default::default()
    });
    let setup =
        RecordingSetup { program, sources: vec![project.path("src")], ..project.setup.clone() };
    project.record_setup(&setup, rows.iter().copied().map(case).collect())
}

#[track_caller]
fn result(recording: &Recording, row: &str) -> String {
    let run = recording.run(row);
    run.behaviour.result.as_ref().unwrap_or_else(|| panic!("{}", run.stderr.text())).text().into()
}

#[test]
fn fields_are_keyword_arguments_and_the_result_or_exception_is_kept() {
    on_oldest_and_newest_python("called_functions", |project| {
        let rows = [r#"{"id": "x", "parts": 2, "whole": 7}"#, r#"{"whole": 1, "parts": 0}"#];
        let recording = call(&project, "billing:share", false, &rows).clean();
        assert_eq!(recording.calls(rows[0]), ["billing.share(7, 2) = 3.5"]);
        assert_eq!(result(&recording, rows[0]), "3.5");
        assert_eq!(recording.run(rows[0]).behaviour.exit, Exit::Code(0));
        let raised = r#"{"raised": "NoParts", "message": "nobody to share 1"}"#;
        assert_eq!(result(&recording, rows[1]), raised);
        assert_eq!(recording.run(rows[1]).behaviour.exit, Exit::Code(1));
        // Asking the exception for its message is not part of the run.
        assert_eq!(recording.calls(rows[1]).len(), 1);
    });
}

#[test]
fn annotations_decide_the_types_of_a_tables_cells_but_not_of_json() {
    on_oldest_and_newest_python("called_functions", |project| {
        let row = r#"{"id": 7, "price": 1.10, "rate": 2, "gift": "Yes", "note": "", "other": 3}"#;
        let arguments =
            |untyped| call(&project, "billing:typed", untyped, &[row]).clean().calls(row);
        assert_eq!(
            arguments(true),
            [r#"billing.typed("7", decimal 1.10, 2.0, true, null, 3) = null"#]
        );
        assert_eq!(arguments(false), [r#"billing.typed(7, 1.1, 2, "Yes", "", 3) = null"#]);
        // pandas writes whole numbers so, in a column that has an empty cell.
        let row = row.replace(r#""note": """#, r#""note": 40.0"#);
        let calls = call(&project, "billing:typed", true, &[&row]).clean().calls(&row);
        assert!(calls[0].contains("true, 40, 3)"), "{calls:?}");
    });
}

#[test]
fn a_tables_column_finds_its_parameter_in_any_spelling_unless_two_could() {
    on_oldest_and_newest_python("called_functions", |project| {
        let rows = [r#"{"Parts": 2, "Whole (EUR)": 7}"#, r#"{"parts": 2, "Whole": 7, "WHOLE": 8}"#];
        let recording = call(&project, "billing:share", true, &rows).clean();
        assert_eq!(result(&recording, rows[0]), "3.5");
        assert!(result(&recording, rows[1]).contains("unexpected keyword argument 'Whole'"));
    });
}

#[test]
fn an_empty_cell_leaves_a_number_or_a_truth_at_its_default() {
    on_oldest_and_newest_python("called_functions", |project| {
        project.write("src/gifts.py", "def wrap(count=2, bow=False, note='-'):\n    pass\n");
        let row = r#"{"count": "", "bow": "", "note": ""}"#;
        let calls = call(&project, "gifts:wrap", true, &[row]).clean().calls(row);
        assert_eq!(calls, [r#"gifts.wrap(2, false, "") = null"#]);
    });
}

#[test]
fn any_result_becomes_json_that_is_the_same_in_every_process() {
    on_oldest_and_newest_python("called_functions", |project| {
        for (function, expected) in [
            (
                "Till.receipt",
                r#"{"total": "1.50", "tags": ["a", "b"], "size": "Size.BIG", "again": "..."}"#,
            ),
            ("lazily", "[1, 2]"),
            ("eventually", r#"{"[1, 2]": "é"}"#),
            ("streamed", "[1, 2]"),
            ("huge", &format!(r#""0x1{}""#, "0".repeat(5000))),
            ("not_finite", r#"["nan", "-inf"]"#),
        ] {
            let recording = call(&project, &format!("billing:{function}"), false, &["{}"]).clean();
            assert_eq!(result(&recording, "{}"), expected);
        }
    });
}

#[test]
fn a_wrong_module_function_or_field_is_named() {
    on_oldest_and_newest_python("called_functions", |project| {
        for (target, cause) in [
            ("biling:share", "No module named 'biling'"),
            ("billing:shar", "no attribute 'shar'"),
            ("billing:share", "must be its parameters (whole, parts)"),
        ] {
            call(&project, target, false, &[r#"{"hole": 1}"#]).assert_traced_nothing_because(cause);
        }
        assert!(call(&project, "a b:share", false, &["{}"]).error.unwrap().is_usage());
    });
}

fn json_result(project: &Project<Python>, function: &str, row: &str) -> Value {
    let recording = call(project, &format!("outcomes:{function}"), false, &[row]);
    serde_json::from_str(&result(&recording, row)).unwrap()
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn results_differ_wherever_their_state_does() {
    on_oldest_and_newest_python("called_functions", |project| {
        let [first, again, second] =
            [0, 0, 1].map(|n| json_result(&project, "differing", &format!("{{\"n\": {n}}}")));
        assert_eq!(first, again);
        assert!(!first.to_string().contains("hunter"));
        for (name, value) in first.as_object().unwrap() {
            assert_ne!(value, &second[name], "{name}");
            assert!(!value.to_string().contains("$uncomparable"), "{name}: {value}");
        }
        assert_eq!(
            first["short text"],
            json!({"$type": "Invoice", "$text": "Invoice 7", "number": 7, "_Invoice__total": 0})
        );
    });
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_value_whose_text_is_whole_is_that_text_whatever_it_has_cached() {
    on_oldest_and_newest_python("called_functions", |project| {
        let uuid = "00000000-0000-0000-0000-000000000001";
        let wanted = json!(["a/b", "1.50 EUR", "2024-01-31", uuid, "1/3", "b'a'", {"x": 1, "y": 2}, "deque([1])", [1.0], 2]);
        for row in [r#"{"is_used": false}"#, r#"{"is_used": true}"#] {
            assert_eq!(json_result(&project, "whole", row), wanted);
        }
    });
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_part_that_cannot_be_read_whole_is_marked_even_in_a_result_too_long_to_keep() {
    on_oldest_and_newest_python("called_functions", |project| {
        let parts = json_result(&project, "unreadable", "{}");
        assert_eq!(parts[0], json!({"$uncomparable": "socket"}));
        for part in parts.as_array().unwrap() {
            assert!(part.to_string().contains(r#"{"$uncomparable":"#), "{part}");
        }
        assert!(json_result(&project, "long_and_unreadable", "{}")["$uncomparable"].is_string());
    });
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn an_exception_is_kept_with_what_its_message_hides() {
    on_oldest_and_newest_python("called_functions", |project| {
        let hidden = json!({"raised": "Refused", "message": "refused", "args": [7], "fields": {"code": 404}});
        assert_eq!(json_result(&project, "refuse", "{}"), hidden);
        let shown = json!({"raised": "KeyError", "message": "'key'"});
        assert_eq!(json_result(&project, "look_up", "{}"), shown);
    });
}

#[test]
fn annotations_in_strings_are_read_on_every_python() {
    on_oldest_and_newest_python("called_functions", |project| {
        let source = "from __future__ import annotations\n\
            def book(day: date | None, rooms: Optional[int], price: decimal.Decimal, guest: Unknown):\n    \
                return [type(value).__name__ for value in (day, rooms, price, guest)]\n";
        project.write("src/hotel.py", source);
        let row = r#"{"day": "2024-01-31", "rooms": "", "price": 1.5, "guest": 1}"#;
        let types = result(&call(&project, "hotel:book", true, &[row]).clean(), row);
        assert_eq!(types, r#"["date", "NoneType", "Decimal", "int"]"#);
    });
}
