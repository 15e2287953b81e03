//! A failing label may point at the wrong part of an output, and further labels follow from that.

use serde_json::json;

use crate::support::Project;
use crate::support::terminal::Terminal;

const MAIN: &str = "
import json, sys
def size(n):
    return f'{n // 1000} kB' if n > 1000 else f'{n} B'
sizes = [size(n) for n in json.load(open(sys.argv[1]))['sizes']]
print(json.dumps({'sizes': sizes}) if sys.argv[2:] else '\\n'.join(sizes))
";

fn recorded(words: &str) -> Project {
    let project = Project::empty();
    project.write("main.py", MAIN);
    project.write("right.py", MAIN.replace("> 1000", ">= 1000"));
    project.write("cases/a.json", r#"{"sizes": [5, 2000, 1000, 7]}"#);
    project.write("cases/b.json", r#"{"sizes": [1, 9000]}"#);
    project.ok(&format!("record --source main.py --inputs cases -- python3 main.py {{}} {words}"));
    project
}

/// Each as its label and its input, sorted.
fn inferred(project: &Project) -> Vec<String> {
    let runs = project.json("runs");
    let inferred = runs.as_array().unwrap().iter().filter(|row| row["origin"] == "inferred");
    let mut rows = Vec::from_iter(inferred.map(|row| {
        let shown = project.json(&format!("show {}", row["run"].as_str().unwrap()));
        format!("{} {}", row["label"].as_str().unwrap(), shown["input"].as_str().unwrap())
    }));
    rows.sort();
    rows
}

const EXPECTED: [&str; 3] = [
    r#"fail {"sizes": [1000]}"#,
    r#"pass {"sizes": [5, 2000, 7]}"#,
    r#"pass {"sizes": [5, 2000]}"#,
];

#[test]
fn the_wrong_item_fails_alone_and_the_others_pass_while_the_label_stands() {
    let project = recorded("");
    project.ok("label a.json fail --at 3").printed("fail at 3").printed("Inferred 3 labels");
    assert_eq!(inferred(&project), EXPECTED);
    let status = project.json("status");
    assert_eq!(json!([status["labels"], status["inferred"]]), json!([1, 3]));
    project.ok("--store merged merge .runsayer");
    project.ok("--store merged show a.json").printed("fail at 3");

    project.ok("label a.json pass");
    assert!(inferred(&project).is_empty());
}

#[test]
fn a_pointer_names_a_value_and_a_reference_points_by_itself() {
    let project = recorded("json");
    project.ok("label a.json fail --at /sizes/2");
    assert_eq!(inferred(&project), EXPECTED);
    let project = recorded("");
    project.ok("label --reference 'python3 right.py {}' --budget 2");
    assert_eq!(inferred(&project), EXPECTED);
}

#[test]
fn a_place_must_exist_and_a_label_is_kept_though_nothing_follows() {
    let project = recorded("");
    project.run("label a.json fail --at 5").exited(2).said("its lines are 1 to 4");
    project.run("label a.json pass --at 1").exited(2);
    assert_eq!(project.json("status")["labels"], 0);
    project.edit("main.py", "kB", "KB");
    project.ok("label a.json fail --at 3").printed("main.py has changed");
    assert_eq!(project.json("status")["labels"], 1);
}

#[test]
fn a_key_in_review_points_too_and_undo_takes_back_what_followed() {
    let project = recorded("");
    project.ok("label b.json pass");
    let mut terminal = Terminal::start(project.command("review"));
    assert!(terminal.press("w3\n").contains("Inferred 3 labels"), "{}", terminal.screen);
    assert_eq!(inferred(&project), EXPECTED);
    terminal.press("u");
    assert!(inferred(&project).is_empty());
}

#[test]
fn what_was_inferred_ends_with_the_bug() {
    let project = recorded("");
    project.ok("label a.json fail --at 3");
    project.edit("main.py", "> 1000", ">= 1000");
    project.ok("record --source main.py --inputs cases -- python3 main.py {}");
    assert!(inferred(&project).is_empty());
}
