//! An oracle on later versions of its code. Each fixture has the program as it was, and a `tidied`
//! one with other comments, layout, order, file names, function names and locals.

use std::fs;

use runsayer_test_support::files_below;

use crate::judge_tree::verdicts;
use crate::support::Project;

const INPUTS: [u32; 14] = [1, 2, 3, 5, 8, 9, 10, 11, 12, 15, 20, 26, 33, 40];

struct Program {
    project: Project,
    build: fn(&Project),
    command: &'static str,
}

impl Program {
    fn learned(language: &str, build: fn(&Project), command: &'static str) -> Self {
        Self::learned_in(Project::copy_of(&format!("{language}/tidied_later")), build, command)
    }

    fn learned_in(project: Project, build: fn(&Project), command: &'static str) -> Self {
        let mut labels = "run,verdict\n".to_owned();
        for qty in INPUTS {
            project.write(&format!("cases/{qty}"), qty.to_string());
            labels += &format!("{qty},{}\n", if qty > 10 { "fail" } else { "pass" });
        }
        project.write("labels.csv", labels);
        project.write("new/large", "30");
        project.write("new/small", "4");
        build(&project);
        project.ok(&format!("record --source src --inputs cases {command}"));
        project.ok("label --from labels.csv");
        for learner in ["rules", "tree"] {
            project.ok(&format!("learn --learner {learner} --out {learner}.toml"));
        }
        Self { project, build, command }
    }

    /// What the rules say. On the failing run, the tree must agree.
    fn judged(&self) -> String {
        (self.build)(&self.project);
        self.project
            .ok(&format!("--store later record --source src --inputs new {}", self.command));
        let judge = |oracle| {
            self.project.run(&format!("--store later judge --json --oracle {oracle}.toml"))
        };
        let [rules, tree] = ["rules", "tree"].map(judge);
        let large = |ran| verdicts(ran).split(' ').next().map(str::to_owned);
        assert_eq!(large(&rules), large(&tree), "{rules:#?}");
        let has_changed = rules.stderr.contains("warning[code-changed]");
        format!("{}{}", verdicts(&rules), if has_changed { " (changed)" } else { "" })
    }

    /// Each edit is to the tidied file, and leaves the decision that the oracle asks about alone.
    fn survives_tidying_and_notices(self, file: &str, edits: &[(&str, &str)]) {
        fs::remove_dir_all(self.project.path("src")).unwrap();
        for path in files_below(&self.project.path("tidied")) {
            let name = path.file_name().unwrap().to_str().unwrap();
            self.project.write(&format!("src/{name}"), fs::read(&path).unwrap());
        }
        assert_eq!(self.judged(), "large=fail small=pass");
        let tidied = self.project.read(file);
        for (from, to) in edits {
            self.project.edit(file, from, to);
            let judged = self.judged();
            assert!(
                judged.starts_with("large=changed-function") && judged.ends_with("(changed)"),
                "{to}: {judged}"
            );
            self.project.write(file, &tidied);
        }
    }
}

#[test]
#[ignore = "slow; run scripts/test"]
fn in_python() {
    let edits = [("min(", "max("), ("RATE = 3", "RATE = 4"), ("count, cost)", "cost, count)")];
    Program::learned("python", |_| {}, "-- python3 src/main.py")
        .survives_tidying_and_notices("src/prices.py", &edits);
}

#[test]
fn with_the_rules_own_decision_rewritten_a_run_that_lacks_a_precondition_still_passes() {
    let program = Program::learned("python", |_| {}, "-- python3 src/main.py");
    program.project.edit("src/shop.py", "qty > 10", "qty >= 11");
    assert_eq!(program.judged(), "large=changed-function small=pass (changed)");
    let oracle = program.project.read("rules.toml");
    let start = oracle.find("preconditions = [").unwrap();
    let end = start + oracle[start..].find(']').unwrap() + 1;
    program.project.write("rules.toml", [&oracle[..start], &oracle[end..]].concat());
    assert_eq!(program.judged(), "large=changed-function small=changed-function (changed)");
}

#[test]
fn functions_of_one_shape_are_told_apart_by_their_callers_when_they_and_their_callees_are_renamed()
{
    let program = |[bulk, many, free, few]: [&str; 4]| {
        format!(
            "def {many}(n): return 'yes' if n > 10 else 'no'\n\
             def {few}(n): return n < 0 or n == 7\n\
             def {bulk}(n): return {many}(n)\n\
             def {free}(n): return {few}(n)\n\
             def main(n): print({bulk}(n), {free}(n))\n\
             main(int(input()))\n"
        )
    };
    let project = Project::copy_of("python/tidied_later");
    project.write("src/main.py", program(["bulk", "many", "free", "few"]));
    let learned = Program::learned_in(project, |_| {}, "-- python3 src/main.py");
    // By spelling, each would be taken for the other.
    learned.project.write("src/main.py", program(["free_of", "a", "bulk_of", "b"]));
    assert_eq!(learned.judged(), "large=fail small=pass");
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn on_the_jvm() {
    let build = |project: &Project| project.javac("-sourcepath src src/Main.java");
    let edits = [("Math.min(", "Math.max("), ("{3}", "{4}"), ("\" each", "\" apiece")];
    Program::learned("jvm", build, "--keep-alive -- java -cp classes Main")
        .survives_tidying_and_notices("src/Prices.java", &edits);
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn in_c() {
    let build = |project: &Project| _ = project.ok("cc src/main.c -o program");
    let edits = [("CAP 50", "CAP 60"), ("{3, 2}", "{4, 2}")];
    Program::learned("native", build, "-- ./program")
        .survives_tidying_and_notices("src/prices.h", &edits);
}

#[test]
#[ignore = "slow; run scripts/test"]
fn in_rust() {
    let build = |project: &Project| _ = project.ok("build -- cargo build --quiet --offline");
    Program::learned("rust", build, "-- target/runsayer/debug/shop")
        .survives_tidying_and_notices("src/prices.rs", &[(".min(", ".max(")]);
}

#[test]
fn novelty_finds_nothing_new_in_tidied_code() {
    let project = Project::python("tidied_later");
    INPUTS.into_iter().for_each(|qty| project.write(&format!("cases/{qty}"), qty.to_string()));
    project.ok("record --source src --inputs cases -- python3 src/main.py");
    project.ok("label --check true");
    project.ok("learn --learner novelty");
    project.write("new/negative", "-4");
    project.write("new/small", "4");
    let judge = |folder| {
        let flags = format!("--source {folder} --inputs new -- python3 {folder}/main.py");
        let mut rows = project.run(&format!("judge --json {flags}")).exited(1).json();
        [0, 1].map(|run| rows[run]["p_fail"].take())
    };
    assert_eq!(judge("src"), judge("tidied"));
}
