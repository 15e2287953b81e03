//! `show`, and what every command does with its stdout.

use std::io;

use serde_json::json;

use crate::support::{Project, Ran};

#[test]
fn json_has_the_lines_and_the_calls_as_they_return() {
    let run = Project::recorded_shop().json("show 12");
    let streams = json!([run["input"], run["stdout"], run["stderr"], run["exit"]]);
    assert_eq!(streams, json!(["12", "19\n", "", 0]));
    assert_eq!(run["lines"]["shop.py"], json!([5, 6, 11, 13]));
    let calls = run["calls"].as_array().unwrap().iter();
    let calls: Vec<_> =
        calls.map(|call| json!([call["callee"], call["args"], call["result"]])).collect();
    assert_eq!(calls[..2], [json!(["shop.discount", [12], 5]), json!(["shop.total", [12, 2], 19])]);
    assert_eq!(run["calls"][0]["caller"], "shop.total");
}

#[test]
fn big_integers_are_plain_numbers_and_exceptions_are_told_from_results() {
    let (project, big) = (Project::python("wrong_discount"), "123456789012345678901234567890");
    project.write("rows.jsonl", format!("{{\"quantity\": {big}}}\n{{\"quantity\": -1}}\n"));
    project.ok("record --inputs rows.jsonl --call shop:total");
    assert_eq!(project.json("show 1")["calls"][0]["args"].to_string(), format!("[{big}]"));
    let call = &project.json("show 2")["calls"][0];
    assert_eq!(json!([call["caller"], call["result"]]), json!([null, null]));
    assert!(call["raised"]["type"].as_str().unwrap().ends_with("ValueError"), "{call}");
}

#[test]
fn text_has_the_call_tree() {
    let shown = Project::recorded_shop().ok("show 12").stdout;
    let indent = |call: &str| shown.lines().find_map(|line| line.find(call)).expect(&shown);
    let outer = indent("shop.total(quantity=12, price=2) -> 19");
    assert_eq!(indent("shop.discount(quantity=12) -> 5"), outer + 2);
}

#[test]
fn text_is_bounded_and_cannot_act_on_the_terminal() {
    let project = Project::python("waits_on_demand");
    project.write("cases/\x1b[31mred", "\x1b]0;title\x07\u{9b}\n".repeat(1000));
    let recorded = project.ok("record --inputs cases -- python3 wait.py");
    let shown = project.ok("show '\x1b[31mred'");
    assert!(shown.stdout.lines().count() < 60, "{}", shown.stdout);
    let others = ["runs", "show '\x1b[31mred' --all", "show '\x1b[31mred' --json", "show red"];
    for ran in others.map(|command| project.run(command)).into_iter().chain([recorded, shown]) {
        let text = ran.stdout + &ran.stderr;
        assert!(text.contains("[31mred") && !text.contains(['\x1b', '\x07', '\u{9b}']), "{text}");
    }
}

#[test]
fn a_closed_stdout_is_no_error() {
    let project = Project::recorded_shop();
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    assert_eq!(Ran::of(project.command("runs").stdout(writer)).exited(0).stderr, "");
}
