//! `import`.

use serde_json::{Value, json};

use crate::support::Project;

fn imported(name: &str, content: &str, options: &str, run: &str) -> Value {
    let project = Project::empty();
    project.write(name, content);
    project.ok(&format!("import {name} {options}"));
    let run = project.json(&format!("show {run}"));
    json!([run["input"], run["stdout"], run["exit"]])
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    for (name, content) in [
        ("a.csv", "id,input,output\nx,\"1,2\",3\n"),
        ("a.csv", "\u{feff}Sums\r\n\r\nID;Input;OUTPUT\r\n\r\nx;\"1,2\";3\r\ny;a;4\r\nz;b;5\r\n"),
        ("a.tsv", "output\trun\tinput\n3\tx\t1,2\n"),
        ("a.jsonl", "\n{\"id\": \"x\", \"input\": \"1,2\", \"output\": 3, \"note\": 1}\n"),
    ] {
        assert_eq!(imported(name, content, "", "x"), json!(["1,2", "3", 0]), "{content}");
    }
}

#[test]
fn the_input_is_every_spare_field_but_never_the_answer() {
    let table = "kg,zone,price,status,Verdict\n2,north,1.50,4,fail\n";
    let run = imported("a.csv", table, "--output price --exit status", "1");
    assert_eq!(run, json!([r#"{"kg":2,"zone":"north"}"#, "1.50", 4]));
    let run = imported("a.csv", table, "--input zone --output price,status", "1");
    assert_eq!(run, json!(["north", r#"{"price":1.50,"status":4}"#, 0]));
}

#[test]
fn an_exit_status_that_only_some_rows_have_is_no_input() {
    let rows = "{\"a\": 1, \"output\": 2}\n{\"a\": 2, \"output\": null, \"exit\": 1.0}\n";
    assert_eq!(imported("a.jsonl", rows, "", "2"), json!([r#"{"a":2}"#, "null", 1]));
}

#[test]
fn an_input_column_has_one_type_an_output_is_any_text_and_totals_are_no_run() {
    let table =
        "id;zip;kg;output\na;01067;1.200;2,50\nb;80331;3;error\nc;10115;4;1\nSumme;;1.207;3,50\n";
    assert_eq!(
        imported("a.csv", table, "", "a"),
        json!([r#"{"zip":"01067","kg":1200}"#, "2.50", 0])
    );
    assert_eq!(imported("a.csv", table, "", "b"), json!([r#"{"zip":"80331","kg":3}"#, "error", 0]));
    let project = Project::empty();
    project.write("a.csv", table);
    project.ok("import a.csv").said("warning[totals-skipped]").said("line 5");
    assert_eq!(project.labels(), "a=null b=null c=null");
}

#[test]
fn the_word_null_is_an_id_like_any_other() {
    assert_eq!(imported("a.csv", "id,input,output\nnull,1,2\n", "", "null"), json!(["1", "2", 0]));
}

#[test]
fn rows_that_take_the_names_of_other_inputs_are_warned_of() {
    let project = Project::empty();
    project.write("a.csv", "input,output\n1,2\n3,4\n");
    project.write("b.csv", "input,output\n1,2\n5,6\n");
    assert_eq!(project.ok("import a.csv").stderr, "");
    project.ok("import b.csv").said("warning[runs-replaced]").said("inputs: 2;");
}

#[test]
fn a_bad_row_is_named_and_nothing_is_stored() {
    for (content, complaint) in [
        ("{\"a\": 1, \"b\": 2}\n", "there is no field \"output\"; give --output one of"),
        ("{\"output\": 2}\n", "no field is left to be the input"),
        ("{\"input\": 1, \"output\": 2}\n{\"input\": 1}\n", "line 2: it has no field \"output\""),
        ("{\"input\": 1, \"output\": 2, \"exit\": \"ok\"}\n", "make it a whole number"),
        (&"{\"id\": 1, \"a\": 1, \"output\": 2}\n".repeat(2), "also on line 1"),
        ("{\"id\": null, \"a\": 1, \"output\": 2}\n", "its id is empty"),
        ("", "it holds no rows"),
    ] {
        let project = Project::empty();
        project.write("rows.jsonl", content);
        project.run("import rows.jsonl").exited(2).said(complaint);
        assert!(!project.path(".runsayer").exists());
    }
}

#[test]
fn imported_runs_are_learned_from_and_keep_their_labels_until_they_change() {
    let project = Project::empty();
    let row = |at: usize| {
        let (zone, verdict) =
            if at % 5 == 2 { ("islands", "fail") } else { (["north", "city"][at % 2], "pass") };
        format!("p{at},{zone},{},{},{verdict}\n", at * 37 % 101, at * at % 23)
    };
    project.write(
        "log.csv",
        format!("id,zone,kg,output,verdict\n{}", (0..40).map(row).collect::<String>()),
    );
    project.ok("import log.csv").printed("Left out: verdict");
    project.ok("label --from log.csv");
    project.ok("learn");
    project.ok("explain").printed("islands");
    project.edit("log.csv", "p1,city,37,1,", "p1,city,37,2,");
    project.ok("import log.csv").said(
        "warning[stale-labels]: the input or behaviour is no longer the one that was labelled: p1;",
    );
    assert_eq!(project.json("status")["labels"], 39);
}
