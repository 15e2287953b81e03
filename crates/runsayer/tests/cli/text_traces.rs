//! `export` and `import` of text traces.

use runsayer_test_support::files_below;

use crate::support::{Project, rows};

const SQUARES: &str = "\
def total(x, y):
    return x + y
def square(x):
    return [x * x, None, 'a, b\\n\\x1b']
def main(x, y):
    square(total(x, y))
";

fn recorded(pairs: impl Iterator<Item = (i64, i64)>) -> Project {
    let project = Project::empty();
    project.write("maths.py", SQUARES);
    let rows: String = pairs.map(|(x, y)| format!("../{x},{x},{y}\n")).collect();
    project.write("rows.csv", format!("id,x,y\n{rows}"));
    project.ok("record --inputs rows.csv --id id --call maths:main");
    project
}

#[test]
fn each_call_is_a_line_as_it_returns() {
    let project = recorded([(12, -18)].into_iter());
    let lines = [
        "maths.main maths.total, 12 -18, -6",
        r"maths.main maths.square, -6, 36 a; b\x1b",
        "- maths.main, 12 -18, ",
    ];
    assert_eq!(
        project.ok("export --format trace-text ../12").stdout.lines().collect::<Vec<_>>(),
        lines
    );
    project.ok("export ../12 --unsigned").printed("square, 4294967290, 36 97 44 32 98 10 27\n");
    assert_eq!(
        project.ok("export ../12 --visited").stdout,
        "maths.main\nmaths.total\nmaths.square\n"
    );
    project.run("export").exited(2).said("--out");
}

#[test]
fn exported_traces_and_their_labels_make_an_oracle_in_another_store() {
    let pairs = || (1..=40).map(|x| (x, x * 37 % 61 - 40));
    let project = recorded(pairs());
    let verdict =
        |(x, y): (i64, i64)| format!("../{x},{}\n", if x + y < 0 { "fail" } else { "pass" });
    project.write(
        "labels.csv",
        format!("run,verdict\n{}", pairs().take(30).map(verdict).collect::<String>()),
    );
    project.ok("label --from labels.csv");
    let files = project.json("export --out traces");
    assert_eq!(files_below(&project.path("traces/unlabelled")).len(), 10);
    project.run("export --out traces").exited(2).said("not empty");

    project.ok("--store other import --format trace-text traces").printed("Imported 40 traces");
    project.ok("--store other learn");
    project.ok("--store other explain").printed("was negative");
    let judged = project.run("--store other judge --json").exited(1).json();
    for (run, row) in rows(&files) {
        let (x, y) = pairs().nth(run[3..].parse::<usize>().unwrap() - 1).unwrap();
        let name = row["file"].as_str().unwrap().strip_prefix("traces/").unwrap();
        let (_, judged) = rows(&judged).find(|(run, _)| *run == name).unwrap();
        assert_eq!(judged["p_fail"].as_f64().unwrap() >= 0.5, x + y < 0, "{judged}");
    }
}

#[test]
fn a_file_that_is_no_trace_is_named_and_nothing_is_stored() {
    let project = Project::empty();
    project.write("traces/a", "\u{feff}main sum, 12 8, 20\r\n");
    project.write("traces/notes", "main\nthese are my notes\n");
    project
        .run("import --format trace-text traces")
        .exited(2)
        .said("notes, line 2: this is neither");
    assert!(!project.path(".runsayer").exists());
    project.ok("import --format trace-text traces/a");
    assert_eq!(project.json("show a")["calls"][0]["args"], serde_json::json!([12, 8]));
}

#[test]
fn calls_that_the_sample_lacks_are_warned_of() {
    let project = Project::empty();
    project.write("many.py", "def f(x):\n    pass\nfor x in range(3000):\n    f(x)\n");
    project.ok("record -- python3 many.py");
    project.ok("export main").said("warning[calls-sampled]");
    project.ok("record --exact -- python3 many.py");
    let exact = project.ok("export main");
    assert_eq!((exact.stdout.matches("f, ").count(), exact.stderr.as_str()), (3000, ""));
}
