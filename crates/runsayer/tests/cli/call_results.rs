//! What a function's plain result does not show: its types, and that there was none.

use serde_json::{Value, json};

use crate::support::{Project, names};

const DIFF: &str = "diff --base HEAD --inputs rows.csv --id case --call m:f";

/// Each row's result is the first of its pair in the base, and the second in the working tree.
fn versions(pairs: &[(&str, &str)]) -> Project {
    let project = Project::empty();
    let cases: Vec<_> = pairs.iter().map(|(name, pair)| format!("'{name}': [{pair}]")).collect();
    let imports =
        "from collections import *\nfrom datetime import date\nfrom decimal import Decimal";
    let function = format!("def f(case): return {{{}}}[case][V]", cases.join(", "));
    project.write("m.py", format!("{imports}\nV = 0\n{function}\n"));
    let rows: Vec<_> = pairs.iter().map(|(name, _)| *name).collect();
    project.write("rows.csv", format!("case\n{}\n", rows.join("\n")));
    project.commit();
    project
}

#[test]
#[ignore = "slow; run scripts/test"]
fn results_with_the_same_text_have_changed_if_their_types_cannot_be_equal() {
    let project = versions(&[
        ("date", "date(2024, 1, 2), '2024-01-02'"),
        ("decimal", "Decimal(1), '1'"),
        ("inner", "[Decimal(1), Decimal(1), '1'], [Decimal(1), '1', '1']"),
        ("key", "{1: 2}, {'1': 2}"),
        ("nan", "float('nan'), 'nan'"),
        ("set", "[1], {1}"),
        ("same_dict", "{'a': 1}, Counter('a')"),
        ("same_set", "{8, 0, 'a', None}, frozenset([None, 'a', 0, 8])"),
        ("same_tuple", "(1,), namedtuple('P', 'x')(1)"),
    ]);
    project.edit("m.py", "V = 0", "V = 1");
    let diff = project.run(&format!("--json {DIFF}")).exited(1).json();
    assert_eq!(names(&diff["changed"]).join(" "), "date decimal inner key nan set");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_changed_type_is_shown_and_can_be_approved() {
    let project = versions(&[("a", "Decimal(1), '1'")]);
    project.ok("record --inputs rows.csv --id case --call m:f");
    project.ok("label a pass");
    project.edit("m.py", "V = 0", "V = 1");
    project.run(DIFF).exited(1).printed("Decimal");
    project.ok("approve all");
    project.ok(DIFF);
}

#[test]
fn references_and_show_see_only_the_json_of_a_result() {
    let project = versions(&[("a", "{1: Decimal(2)}")]);
    project.write("right.py", "def f(case): return {'1': '2'}\n");
    project.write("prints.py", "print('{\"1\": \"2\"}')\n");
    project.ok("record --inputs rows.csv --id case --call m:f");
    let run = project.json("show a");
    assert_eq!([&run["result"], &run["file"]], [&json!({"1": "2"}), &Value::Null]);
    for reference in ["right:f", "python3 prints.py"] {
        project.ok(&format!("label --reference '{reference}'"));
        assert_eq!(project.labels(), "a=pass");
    }
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_function_that_returns_nothing_and_changes_nothing_cannot_be_checked() {
    let project = Project::empty();
    project.write("stats.py", "def lost(xs): sorted(xs)\ndef order(xs): xs.sort()\n");
    project.write(
        "Stats.java",
        "public class Stats { public static void lost(double[] x) { x.clone(); }\n\
         public static void order(double[] x) { java.util.Arrays.sort(x); } }",
    );
    project.javac("Stats.java");
    for code in ["stats.py", "classes"] {
        let check = |declared: &str| {
            project.write("r.toml", declared);
            project.run(&format!("relations check {code} --relations r.toml --trials 20"))
        };
        check("[expect]\norder = \"permutative\"\n").exited(0);
        check("[expect]\nlost = \"permutative\"\n").exited(2).said("lost returns nothing");
        let own = "[[relation]]\nholds = \"lost(2 * x) == 2 * lost(x)\"\n\
                   inputs.x = { shape = \"sequence\" }\n";
        check(own).exited(2).said("lost returns nothing");
    }
}
