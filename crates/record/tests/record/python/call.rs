//! Rows passed straight to a function.

use runsayer_record::{FunctionCall, Program, Setup};
use runsayer_trace::Exit;

use crate::support::{Project, Python, Recording, case, on_oldest_and_newest_python};

fn call(project: &Project<Python>, target: &str, untyped: bool, rows: &[&str]) -> Recording {
    let (module, function) = target.split_once(':').unwrap();
    let program = Program::Call(FunctionCall {
        python: project.tool.path.clone().into(),
        module: module.into(),
        function: function.into(),
        id_field: Some("id".into()),
        untyped,
    });
    let setup = Setup { program, sources: vec![project.path("src")], ..project.setup.clone() };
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
