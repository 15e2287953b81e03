//! Each family of facts that the tree uses, on a program whose failing runs that family tells best.

use serde_json::Value;

use crate::support::Project;

/// Records `f` of `source` on each list of arguments, and labels the runs.
pub fn labelled(source: &str, failing: &[&str], passing: &[&str]) -> Project {
    let project = Project::empty();
    project.write("lib.py", source);
    project.write("main.py", "import sys, lib\nlib.f(*eval(f'[{open(sys.argv[1]).read()}]'))\n");
    let mut labels = "run,verdict\n".to_owned();
    for (verdict, calls) in [("fail", failing), ("pass", passing)] {
        for (number, arguments) in calls.iter().enumerate() {
            project.write(&format!("cases/{verdict}{number}"), arguments);
            labels += &format!("{verdict}{number},{verdict}\n");
        }
    }
    project.write("labels.csv", labels);
    project.ok("record --source lib.py --inputs cases -- python3 main.py {}");
    project.ok("label --from labels.csv");
    project
}

/// Asserts that one fact is learned, as `FAMILY: SENTENCE`, and that it judges the runs right.
#[track_caller]
fn learns(source: &str, failing: &[&str], passing: &[&str], expected: &str) {
    let project = labelled(source, failing, passing);
    assert_eq!(project.json("learn --learner tree")["facts"], 1);
    let fact = &project.json("explain")["rules"][0]["when"][0];
    let text = |field: &Value| field.as_str().unwrap().to_owned();
    assert_eq!(format!("{}: {}", text(&fact["family"]), text(&fact["says"])), expected);
    for run in project.run("judge --json").exited(1).json().as_array().unwrap() {
        assert_eq!(run["verdict"], run["label"]);
    }
}

pub const IDLE: &str = "def f(a, b=None):\n    pass\n";

#[test]
fn a_crash_is_a_fact() {
    let source = "import os\ndef f(code):\n    os._exit(code)\n";
    learns(source, &["3"], &["0"], "crash: the run crashed");
}

#[test]
fn an_exception_that_a_caller_swallows_is_a_fact() {
    let source = "\
def parse(text):
    return int(text)
def f(text):
    try:
        parse(text)
    except ValueError:
        pass
";
    learns(source, &["'x'"], &["'1'"], "raise: `parse` raised an exception");
}

#[test]
fn infinity_and_nan_are_facts() {
    let source = "def f(x):\n    y = x * 10\n";
    learns(source, &["1e308"], &["1.0"], "non-finite: `y` was infinite");
    learns(IDLE, &["float('nan')"], &["1.0"], "non-finite: the argument `a` of `f` was NaN");
}

#[test]
fn a_branch_is_a_fact() {
    let source = "def f(qty):\n    if qty > 10:\n        print('bulk')\n";
    learns(source, &["11"], &["10"], "branch: `qty > 10` was true");
}

#[test]
fn the_branch_of_a_for_loop_is_worded_as_one() {
    let source = "def f(items):\n    for item in items:\n        print(item)\n";
    learns(source, &["[1]", "[1, 2]"], &["[]"], "branch: `for item in items` took a turn");
}

#[test]
fn an_operand_of_a_condition_is_a_fact() {
    let source = "def f(a, b):\n    if a > 3 or b > 3:\n        print('large')\n";
    learns(source, &["5, 1"], &["1, 5", "2, 1"], "condition: `a > 3` was true");
}

#[test]
fn a_call_is_a_fact() {
    let source = "def g(): pass\ndef h(): pass\ndef f(name):\n    globals()[name]()\n";
    learns(source, &["'g'"], &["'h'"], "call: `g` was called");
}

#[test]
fn the_turns_of_a_loop_are_facts() {
    let source = "def f(n):\n    for _ in range(n):\n        print()\n";
    let the_loop = "loop: the loop `for _ in range(n)`";
    learns(source, &["1"], &["0", "2"], &format!("{the_loop} ended after one turn"));
    learns(source, &["2"], &["0", "1"], &format!("{the_loop} took more than one turn"));
    let source =
        "def f(sizes):\n    for n in sizes:\n        for _ in range(n):\n            print()\n";
    learns(source, &["[2, 0]"], &["[2, 2]"], &format!("{the_loop} ended without a turn"));
}

#[test]
fn a_null_result_is_a_fact() {
    let source = "def f(key):\n    return {'a': 1}.get(key)\n";
    learns(source, &["'b'"], &["'a'"], "null: the result of `f` was null");
}

#[test]
fn a_sign_is_a_fact_even_when_it_shows_once_in_a_long_run() {
    let source = "def f(n):\n    for i in range(50_000):\n        left = n - i\n";
    learns(source, &["49_998"], &["49_999", "50_000"], "sign: `left` was negative");
}

#[test]
fn a_length_is_a_fact() {
    learns(IDLE, &["[]"], &["[1]", "[1, 2]"], "length: the argument `a` of `f` was empty");
    learns(IDLE, &["[1]"], &["[]", "[1, 2]"], "length: the argument `a` of `f` was of length 1");
}

#[test]
fn a_line_is_a_fact() {
    let source =
        "def f(text):\n    try:\n        int(text)\n    except ValueError:\n        pass\n";
    learns(source, &["'x'"], &["'1'"], "line: `except ValueError:` was reached");
}

#[test]
fn the_order_of_two_scalars_is_a_fact() {
    let expected = "pair: the argument `b` of `f` was greater than `a`";
    learns(IDLE, &["1, 2", "5, 6.5"], &["2, 1", "3, 3"], expected);
}

#[test]
fn the_characters_of_a_string_are_facts() {
    let text = "text: the argument `a` of `f` was text";
    learns(IDLE, &[r"'caf\xe9'"], &["'cafe'"], &format!("{text} beyond ASCII"));
    learns(IDLE, &["'a1'"], &["'ab'"], &format!("{text} with a digit"));
    learns(IDLE, &["'a-'"], &["'ab'"], &format!("{text} with a special character"));
}

#[test]
fn a_definition_that_reaches_a_use_is_a_fact() {
    let source = "\
def f(steps):
    x = 1
    for step in steps:
        if step == 'set':
            x = 1
        else:
            print(x)
";
    let expected = "def-use: the `x` of line 5 was used on line 7";
    learns(source, &["['set', 'use']"], &["['use', 'set']"], expected);
}

#[test]
fn a_hit_count_is_left_out_of_the_tree_but_works_in_an_oracle_file() {
    let source = "def g(): pass\ndef f(n):\n    list(map(lambda _: g(), 'x' * n))\n";
    labelled(source, &["5"], &["3"]).ok("learn --learner tree").said("no fact differs");

    let project = labelled(source, &["5", "3"], &["0"]);
    project.ok("learn --learner tree --out oracle.toml");
    let lines = project.read("oracle.toml");
    let lines =
        lines.lines().filter(|line| !line.starts_with("otherwise")).map(|line| match line {
            "family = \"call\"" => "family = \"hits\"".to_owned(),
            "predicate = \"called\"" => "predicate = \"calls\"".to_owned(),
            _ => line.replace("\"]", if line.starts_with("when") { " > 4\"]" } else { "\"]" }),
        });
    project.write("oracle.toml", lines.collect::<Vec<_>>().join("\n"));
    let runs = project.run("judge --oracle oracle.toml --json").exited(1).json();
    assert_eq!([0, 1, 2].map(|row| runs[row]["oracle"].clone()), ["fail", "pass", "pass"]);
}
