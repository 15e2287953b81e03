//! Metamorphic relations, on real interpreters, JDKs and test frameworks.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use runsayer_test_support::{files_below, jars, pythons};
use serde_json::Value;

use crate::support::{Project, Ran};

const STATS: &str = "\
def total(xs): return sum(xs)
def mean(xs): return sum(xs) / len(xs)
def median(xs): return xs[len(xs) // 2]
def corner(m): return m[0][0]
def encode(n): return str(n)
def decode(s): return int(s[:3], 10)
";

/// The relations that hold, by the function's own name.
fn holding(rows: &Value) -> BTreeMap<String, String> {
    let mut holding = BTreeMap::<_, Vec<_>>::new();
    for row in rows.as_array().unwrap() {
        assert_eq!(row["holds"] == true, row["counterexample"].is_null(), "{row}");
        let name = row["function"].as_str().unwrap().rsplit('.').next().unwrap();
        let relation = row["relation"].as_str().filter(|_| row["holds"] == true);
        holding.entry(name.to_owned()).or_default().extend(relation);
    }
    holding.into_iter().map(|(name, relations)| (name, relations.join(" "))).collect()
}

fn stats() -> Project {
    let project = Project::empty();
    project.write("stats.py", STATS);
    project
}

fn pytest(project: &Project) -> Ran {
    let mut pytest = Command::new("python3");
    pytest.args(["-B", "-m", "pytest", "-q", "-p", "no:cacheprovider"]);
    Ran::of(pytest.current_dir(project.path("tests")))
}

/// Each function with a `takes:` or `skipped` comment must have the rows that this implies.
fn assert_as_commented(project: &Project, folder: &str, rows: &Value) {
    let rows = rows.as_array().unwrap();
    let files = files_below(&project.path(folder)).into_iter();
    let source: String = files.filter_map(|file| fs::read_to_string(file).ok()).collect();
    let commented =
        source.lines().filter(|line| line.contains(" takes: ") || line.ends_with(" skipped"));
    assert!(commented.clone().count() > 5);
    for line in commented {
        let name = line.split('(').next().unwrap().rsplit(' ').next().unwrap();
        let takes =
            |word| line.split_once(" takes: ").is_some_and(|(_, kinds)| kinds.contains(word));
        let is_its =
            |row: &&Value| row["function"].as_str().unwrap().ends_with(&format!(".{name}"));
        let first = rows.iter().find(is_its).map(|row| row["relation"].as_str().unwrap());
        let expected = [
            ("text", None),
            ("matrix", Some("scalar-addition")),
            ("sequence", Some("permutative")),
        ];
        assert_eq!(
            first,
            expected.iter().find(|(kind, _)| takes(kind)).and_then(|(_, relation)| *relation),
            "{line}"
        );
    }
}

#[test]
#[ignore = "slow; run scripts/test"]
fn each_relation_holds_or_has_a_small_counterexample_and_the_rest_is_listed_as_skipped() {
    let project = stats();
    let ran = project.ok("relations check stats.py --json --confidence 1");
    let rows = ran.said("stats.decode").said("takes no sequence").json();
    let holding = holding(&rows);
    assert_eq!(
        holding["total"],
        "permutative additive multiplicative inclusive exclusive invertive"
    );
    assert_eq!(holding["mean"], "permutative additive multiplicative invertive");
    assert_eq!(holding["median"], "additive multiplicative invertive");
    assert!(holding["corner"].contains("transpose") && !holding["corner"].contains("permute"));
    let mut rows = rows.as_array().unwrap().iter();
    let row =
        rows.find(|row| row["function"] == "stats.median" && row["relation"] == "permutative");
    assert_eq!(row.unwrap()["counterexample"]["calls"][0]["args"][0].as_array().unwrap().len(), 2);
    assert_eq!(files_below(&project.path("")).len(), 1);
}

#[test]
fn python_functions_are_found_by_annotation_use_and_trial_on_every_interpreter() {
    let project = Project::copy_of("relations/python");
    fs::remove_file(project.path("arrays.py")).unwrap();
    for python in pythons() {
        let options = format!("--python {} --confidence 1 --trials 5", python.path.display());
        assert_as_commented(
            &project,
            "",
            &project.json(&format!("relations check signatures.py {options}")),
        );
    }
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn numpy_functions_get_arrays_and_their_tests_pass() {
    let project = Project::copy_of("relations/python");
    fs::remove_file(project.path("signatures.py")).unwrap();
    let rows =
        project.json("relations check arrays.py --confidence 1 --trials 5 --emit tests/test_it.py");
    assert_as_commented(&project, "", &rows);
    pytest(&project).exited(0);
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_function_that_hangs_dies_or_varies_costs_no_other_its_rows() {
    let project = Project::empty();
    project.write(
        "odd.py",
        "import os, random\n\
         def hangs(xs: list[float]):\n  while True: pass\n\
         def dies(xs: list[float]): os._exit(3)\n\
         def varies(xs): return random.choice(xs)\n\
         def rude(xs): raise ValueError('\\x1b[2J')\n\
         def total(xs): print('{'); return sum(xs)\n",
    );
    let ran = project.ok("relations check odd.py --timeout 1 --confidence 1");
    let ran = ran.printed("takes longer than 1 s").printed("ends its process: exit status: 3");
    let ran = ran.printed("different results").printed("6 of 6 relations hold, in 1 function");
    assert!(!ran.stdout.contains('\x1b'));
}

#[test]
#[ignore = "slow; run scripts/test"]
fn only_a_declared_relation_is_a_finding() {
    let project = stats();
    let check =
        |options: &str| project.run(&format!("relations check stats.py --in median {options}"));
    check("--confidence 1").exited(0);
    check("--confidence 0").exited(0).printed("violates permutative, which the model expects");
    project.write("ours.toml", "\u{feff}[expect]\r\nmedian = 'Permutative'\r\n");
    let ran = check("--confidence 1 --relations ours.toml").exited(1);
    ran.printed("stats.py:3 violates permutative, which your file expects");
    project.write("ours.toml", "[ignore]\nmedian = ['per', 'inc', 'exc']");
    check("--confidence 0 --relations ours.toml").exited(0);
    project.write("ours.toml", "[expect]\nmedian = 'transpose'");
    check("--relations ours.toml")
        .exited(2)
        .said("line 2: stats.median cannot be checked for `transpose`");
    project.write("ours.toml", "[expect]\nmedain = 'per'");
    check("--relations ours.toml").exited(2).said("did you mean `median`?");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_round_trip_of_the_users_own_shrinks_to_where_it_breaks() {
    let project = stats();
    let relation = "[[relation]]\nname = 'round trip'\nholds = 'decode(encode(n)) == n'\n";
    let check = |max| {
        project.write(
            "ours.toml",
            format!("{relation}inputs.n = {{ integer = true, min = -99, max = {max} }}"),
        );
        project.run("relations check stats.py --relations ours.toml --in decode --json")
    };
    assert_eq!(holding(&check(999).exited(0).json())["decode"], "round trip");
    let rows = check(1_000_000).exited(1).json();
    assert!(
        (1000..2000).contains(&rows[0]["counterexample"]["calls"][0]["args"][0].as_i64().unwrap())
    );
}

/// Uses every operation that a test can do on a result.
fn every_operation(function: &str) -> String {
    let formulas = [
        "f(2 * m, 3) == 2 * f(m, 3) + 0 - 0 / 1",
        "transpose(f(transpose(m), 1)) == reverse(f(reverse(m), 1))",
        "min(abs(f(-m, 1))) <= max(f(shuffle(m), 1))",
        "sum(f(m, 2)) >= f(m, 1)",
    ];
    let relation = |formula| {
        format!(
            "[[relation]]\nholds = '{formula}'\nfunction = '{function}'\ninputs.m.shape = 'matrix'\n"
        )
    };
    formulas.map(relation).concat()
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn emitted_pytest_tests_pass_without_runsayer_and_catch_a_later_fault() {
    let project = stats();
    project.write(
        "stats.py",
        format!("{STATS}def times(m, k): return [[x * k for x in row] for row in m]"),
    );
    project.write("ours.toml", every_operation("times") + "[ignore]\ncorner = 'transpose'");
    project.ok(
        "relations check stats.py --relations ours.toml --confidence 1 --emit tests/test_it.py",
    );
    pytest(&project).exited(0).printed("33 passed");
    project.edit("stats.py", "return sum(xs)\n", "return sum(xs[1:])\n");
    pytest(&project).exited(1).printed("FAILED test_it.py::test_total_permutative");
    project.edit("stats.py", "sum(xs) / len(xs)", "0");
    pytest(&project).exited(1).printed("FAILED test_it.py::test_mean_additive");
    project.run("relations check stats.py --emit stats.py").exited(2).said("would be lost");
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn jvm_methods_are_found_and_their_emitted_tests_pass_and_catch_a_later_fault() {
    let project = Project::copy_of("relations/jvm");
    let build =
        || project.javac("algebra/DenseMatrix.java algebra/Matrix.java algebra/Statistics.java");
    build();
    Ran::of(
        Command::new("jar")
            .args(["cf", "it.jar", "-C", "classes", "."])
            .current_dir(project.path("")),
    )
    .exited(0);
    let sorted = "[[relation]]\nholds = 'Statistics.sort(x) == sort(Statistics.sort(x))'\ninputs.x.length = [1, 4]";
    project.write("ours.toml", every_operation("times") + sorted);
    let test = "src/test/java/checks/ItTest.java";
    let rows = project.json(&format!(
        "relations check it.jar --relations ours.toml --confidence 1 --emit {test}"
    ));
    assert_as_commented(&project, "algebra", &rows);
    assert_eq!(holding(&rows)["mean"], "permutative additive multiplicative invertive");

    let classpath = format!("classes:{}", jars("junit"));
    project.javac(&format!("--release 8 -cp {classpath} {test}"));
    let junit = || {
        let mut java = Command::new("java");
        java.args([
            "-XX:TieredStopAtLevel=1",
            "-cp",
            &classpath,
            "org.junit.platform.console.ConsoleLauncher",
        ]);
        Ran::of(
            java.args(["execute", "--fail-if-no-tests", "-c", "checks.ItTest"])
                .current_dir(project.path("")),
        )
    };
    junit().exited(0);
    project.edit("algebra/Matrix.java", "int j = 0; j < row", "int j = 1; j < row");
    build();
    junit().exited(1).printed("ItTest:Matrix_times_permute_columns");
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn code_that_cannot_be_loaded_is_refused_with_the_cause() {
    let project = stats();
    project.write("needy.py", "import no_such_module");
    project.write("broken.jar", "no archive");
    project.write("notes.txt", "");
    for (arguments, cause) in [
        ("needy.py", "No module named 'no_such_module'"),
        ("broken.jar", "broken.jar"),
        ("notes.txt", "name a .py file"),
        ("absent.py", "cannot read absent.py"),
        ("stats.py --in nothing", "--in matches no function"),
        ("stats.py --model stats.py", "relations train"),
        ("stats.py --emit Test.java", "name it like test_relations.py"),
    ] {
        project.run(&format!("relations check {arguments}")).exited(2).said(cause);
    }
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn the_methods_of_a_class_that_cannot_be_loaded_are_skipped_with_the_cause() {
    let project = stats();
    project.write("Base.java", "public class Base {}");
    let method = "public static double first(double[] xs) { return xs[0]; }";
    project.write("A.java", format!("public class A extends Base {{ {method} void own() {{}} }}"));
    project.write("B.java", format!("public class B {{ {method} }}"));
    project.javac("Base.java A.java B.java");
    fs::remove_file(project.path("classes/Base.class")).unwrap();
    project.run("relations check classes").exited(0).printed("✓    B.first(double[])").printed(
        "Skipped 1 function:\n  it needs Base, which is not on the class path\n      A.first(double[])",
    );
}

#[test]
fn the_embedded_model_ranks_plain_cases_without_calling_anything() {
    let project = Project::empty();
    let function = |name, step| {
        format!("def {name}(xs):\n  s = 0\n  for i in range(len(xs)):\n    {step}\n  return s\n")
    };
    project.write(
        "a.py",
        function("total", "s += xs[i]") + &function("gaps", "s += xs[i] / xs[i - 1] - 1"),
    );
    let rows = project.json("relations predict a.py");
    let [total, gaps] = [0, 1].map(|at| rows[at]["relations"].as_object().unwrap());
    assert_eq!(total.len(), 6);
    assert!(
        ["permutative", "additive"].iter().all(|&name| total[name].as_f64() > gaps[name].as_f64()),
        "{rows}"
    );
}

#[test]
fn a_model_from_exported_graphs_and_a_table_tells_unseen_functions_apart() {
    let project = Project::empty();
    let function = |nth: usize| {
        let (sign, padding) = (["+", "-"][nth % 2], "  s = s * 1\n".repeat(nth / 2));
        format!(
            "def f{nth}(xs):\n  s = 0\n  for x in xs:\n    s = s {sign} x\n{padding}  return s\n"
        )
    };
    project.write("seen.py", (0..24).map(function).collect::<String>());
    project.write("unseen.py", (24..26).map(function).collect::<String>());
    project.ok("relations graph seen.py --out graphs").printed("24 graphs");
    let rows = (0..20).map(|nth| format!("seen.f{nth};{}\n", ["Yes", "No"][nth % 2]));
    project
        .write("labels.csv", format!("Our labels\n\nFunction;add\n{}", rows.collect::<String>()));
    for data in ["graphs --labels labels.csv --learner s3vm", "seen.py --kernel walk --trials 5"] {
        project.ok(&format!("relations train {data} --out ours.model"));
        let rows = project.json("relations predict unseen.py --model ours.model");
        let [sum, debt] = [0, 1].map(|at| rows[at]["relations"]["additive"].as_f64().unwrap());
        assert!(sum > 0.5 && debt < 0.5, "{data}: {rows}");
    }
    let scores = project.json("relations eval graphs --labels labels.csv --folds 5 --repeats 1");
    assert!(scores[0]["auc"]["model"].as_f64().unwrap() > 0.9, "{scores}");
    project
        .ok("relations eval graphs --labels labels.csv --shares 50% --repeats 2")
        .printed("S3VM");
    project.run("relations train seen.py --out seen.py").exited(2).said("would be lost");
    project.run("relations eval graphs").exited(2).said("give --labels");
    project.write("labels.csv", "function,add\nf99,1\n");
    project
        .run("relations eval graphs --labels labels.csv")
        .exited(2)
        .said("line 2: `f99` is none of");
}
