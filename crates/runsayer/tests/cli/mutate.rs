//! `mutate`. In each language's fixture, a function has one operator, and prints a line of results.

use std::collections::BTreeSet;

use runsayer_test_support::jvm_tools;
use serde_json::Value;

use crate::support::{Project, Ran};

const PAIRS: [(i32, i32); 4] = [(6, 3), (3, 3), (2, 5), (7, 6)];
const FUNCTIONS: [(&str, &str); 8] = [
    ("op_add", "+"),
    ("op_remainder", "%"),
    ("op_bits", "&"),
    ("op_assign", "-="),
    ("op_less", "<"),
    ("op_both", "&&"),
    ("op_either", "||"),
    ("op_flag", "odd"),
];

fn results(operator: &str) -> String {
    let result = |(a, b): (i32, i32)| match operator {
        "+" | "+=" => a + b,
        "-" | "-=" => a - b,
        "*" => a * b,
        "/" => a / b,
        "%" => a % b,
        "&" => a & b,
        "|" => a | b,
        "^" => a ^ b,
        "<" => (a < b).into(),
        "<=" => (a <= b).into(),
        ">=" => (a >= b).into(),
        "&&" | "and" => (a > 4 && b > 4).into(),
        "||" | "or" => (a > 4 || b > 4).into(),
        "odd" => a % 2,
        "!" => 1 - a % 2,
        other => panic!("no fixture has {other}"),
    };
    PAIRS.map(|pair| result(pair).to_string()).join(" ") + "\n"
}

/// Each mutant must print what the source would, had it been edited so.
fn every_kind_of_fault_does_what_it_says(project: &Project, file: &str, command: &str) {
    let source = project.read(file);
    let seeded = project.json(&format!("mutate --in 'op_*' -- {command}"));
    let mut checked = BTreeSet::new();
    for mutant in seeded["mutants"].as_array().unwrap() {
        let field = |name: &str| mutant[name].as_str().unwrap();
        let is_faulty = |function| field("function").ends_with(function);
        if field("kind") == "relational" && !is_faulty("op_less") {
            continue;
        }
        let line =
            |(function, own)| results(if is_faulty(function) { field("replacement") } else { own });
        let run = project.json(&format!("show --mutants {}/main", field("mutant")));
        assert_eq!(run["stdout"], FUNCTIONS.map(line).concat(), "{mutant}");
        assert_eq!((&run["label"], &mutant["failing"]), (&"fail".into(), &1.into()), "{mutant}");
        assert!(!is_faulty("op_assign") || field("code").contains(" -= "), "{mutant}");
        let is_connector = ["&&", "||"].contains(&field("replacement"));
        assert!(!is_connector || source.contains(field("code")), "{mutant}");
        checked.insert(field("function"));
    }
    assert_eq!(checked.len(), FUNCTIONS.len(), "{seeded:#}");
    assert_eq!(project.read(file), source);
    assert_eq!(project.labels(), "");
}

#[test]
fn python_has_every_kind_of_fault() {
    let project = Project::python("one_operator_each");
    every_kind_of_fault_does_what_it_says(&project, "main.py", "python3 main.py");
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn the_jvm_has_every_kind_of_fault() {
    let project = Project::jvm("one_operator_each");
    project.javac("Main.java");
    let command = "java -XX:TieredStopAtLevel=1 -cp classes Main";
    every_kind_of_fault_does_what_it_says(&project, "Main.java", command);
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn the_jvm_has_every_kind_of_fault_in_classes_that_jacoco_has_rewritten() {
    let project = Project::jvm("one_operator_each");
    project.javac("Main.java");
    let tools = jvm_tools();
    let jacoco = format!("-javaagent:{tools}/jars/agents/org.jacoco.agent-runtime.jar=output=none");
    let command = format!("java -XX:TieredStopAtLevel=1 {jacoco} -cp classes Main");
    every_kind_of_fault_does_what_it_says(&project, "Main.java", &command);
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn c_has_every_kind_of_fault_once_it_is_built_for_that() {
    let project = Project::copy_of("native/one_operator_each");
    project.ok("cc main.c -o main");
    project.run("mutate -- ./main").exited(2).said("runsayer build --mutants");
    for clang in ["clang-14", "clang-19"] {
        let mut build = project.command("build --mutants -- cc -O2 main.c -o main");
        assert_eq!(Ran::of(build.env("RUNSAYER_CLANG", clang)).exited(0).stderr, "");
        every_kind_of_fault_does_what_it_says(&project, "main.c", "./main");
    }
}

#[test]
#[ignore = "slow; run scripts/test"]
fn rust_has_every_kind_of_fault_though_it_was_built_without() {
    let project = Project::copy_of("rust/one_operator_each");
    project.ok("build -- cargo build");
    every_kind_of_fault_does_what_it_says(&project, "src/main.rs", "cargo run");
}

fn shop() -> Project {
    let project = Project::python("wrong_discount");
    (1..=20).for_each(|quantity| project.write(&format!("cases/{quantity}"), quantity.to_string()));
    project.ok("record --inputs cases -- python3 price.py {}");
    project
}

#[test]
#[ignore = "slow; run scripts/test"]
fn mutants_teach_an_oracle_and_never_mix_with_a_persons_labels() {
    let project = shop();
    project.run("learn --mutants").exited(2).said("runsayer mutate");
    project.ok("label 10 fail");
    let before = project.labels();
    let seeded = project.json("mutate --runs 6");
    assert_eq!(seeded["originals"], 19);
    assert_eq!(project.labels(), before);
    assert_eq!(project.json("mutate --runs 6"), seeded);

    let runs = project.json("runs --mutants");
    let is_a_mutants =
        |run: &Value| run["origin"] == "mutant" && !run["run"].as_str().unwrap().ends_with("/10");
    assert!(runs.as_array().unwrap().iter().all(is_a_mutants), "{runs}");
    project.run("--store .runsayer/mutants label original/3 fail").exited(2).said("mutant's label");

    assert!(project.json("learn --mutants")["failing"].as_u64().unwrap() > 1);
    // Had a fault changed a site or a fingerprint, the real program would be code that has changed.
    let judged = project.run("judge --json");
    assert!(
        judged.json().as_array().unwrap().iter().all(|run| run["changed_code"].is_null()),
        "{judged:#?}"
    );
    assert_eq!(project.json("eval --by-mutant --splits 2")["split_by"], "mutant");
    project.run("eval --mutant m999").exited(2).said("no mutant");
    project.run("mutate --in nothing").exited(2).said("widen --in");
    assert_eq!(project.json("runs --mutants"), runs);
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_mutant_that_hangs_times_out_and_an_unsteady_run_is_left_out() {
    let project = Project::empty();
    let program = "import sys, time\n\ndef count(n):\n    while n > 0:\n        n -= 1\n    return n\n\n\
                   n = int(input())\nprint(count(n), time.time_ns() if n == 9 else '')\n";
    project.write("count.py", program);
    (1..=9).for_each(|number| project.write(&format!("cases/{number}"), number.to_string()));
    let ran = project.ok("mutate --json --operators assignment --inputs cases -- python3 count.py");
    let seeded = ran.said("warning[runs-unsteady]").json();
    let mutant = &seeded["mutants"][0];
    assert_eq!((&seeded["originals"], &mutant["replacement"]), (&8.into(), &"+=".into()));
    assert!(
        mutant["timed_out"] == mutant["runs"] && mutant["timed_out"].as_u64() >= Some(2),
        "{mutant}"
    );
}

#[test]
fn a_test_fails_under_a_mutant_when_its_outcome_changes() {
    let project = Project::empty();
    project.write("prices.py", "def double(x):\n    return x + x\n\ndef same(x):\n    return x\n");
    let tests = "import unittest, prices\nclass T(unittest.TestCase):\n    \
                 def test_weak(self): prices.double(3)\n    \
                 def test_strong(self): self.assertEqual(prices.double(3), 6)\n    \
                 def test_other(self): prices.same(3)\n";
    project.write("test_prices.py", tests);
    project.ok("mutate -- python3 -m unittest").printed("m1  1 of 2 fail  prices.py:2  `+` to");
}
