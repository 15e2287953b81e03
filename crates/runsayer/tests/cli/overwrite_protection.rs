//! Nothing of the user's is replaced, changed or deleted.

use runsayer_test_support::files_below;

use crate::support::Project;

fn learned() -> Project {
    let project = Project::recorded_shop();
    for command in ["label 10 fail", "label 3 pass", "label 12 pass", "learn"] {
        project.ok(command);
    }
    project.write("stats.py", "def total(xs):\n    return sum(xs)\n");
    project
}

#[test]
#[ignore = "slow; run scripts/test"]
fn an_output_replaces_only_its_own_kind_and_only_while_nobody_has_added_to_it() {
    let project = learned();
    for (command, file) in [
        ("learn --out FILE", "oracle.toml"),
        ("judge --baseline --junit FILE", "judge.xml"),
        ("judge --baseline --markdown FILE", "judge.md"),
        ("report --out FILE", "report.html"),
        ("relations check stats.py --trials 3 --emit FILE", "test_relations.py"),
        ("export --format csv --out tables", "tables/verdicts.csv"),
        ("man --out man", "man/runsayer-judge.1"),
    ] {
        let command = command.replace("FILE", file);
        project.ok(&command);
        project.ok(&command);
        for text in [project.read(file) + "# mine\n", "[project]\n".into()] {
            project.write(file, &text);
            project.run(&command).exited(2).said("would be lost");
            assert_eq!(project.read(file), text);
        }
    }
    project.run("learn --out .runsayer/store.sqlite").exited(2);
    assert_eq!(project.labels(), "10=fail 12=pass 3=pass");
}

#[test]
fn an_oracle_of_the_first_release_may_be_replaced() {
    let (project, kept) = (learned(), Project::copy_of("formats/1"));
    project.write("oracle.toml", kept.read("rules.toml"));
    project.ok("learn --out oracle.toml");
}

#[test]
fn a_steps_summary_is_added_to() {
    let project = learned();
    project.write("summary", "Earlier words\n");
    let mut judge = project.command("judge --markdown summary");
    judge.env("GITHUB_STEP_SUMMARY", "summary").output().unwrap();
    assert!(project.read("summary").starts_with("Earlier words\n### runsayer judge"));
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_store_in_a_folder_of_the_users_touches_nothing_there() {
    let project = learned();
    let own = [
        "results/base/notes",
        "results/mutants/notes",
        "results/fixed/notes",
        "results/.gitignore",
    ];
    own.iter().for_each(|file| project.write(file, "mine"));
    project.commit();
    let record = "--inputs cases -- python3 price.py {}";
    for command in [
        format!("record {record}"),
        format!("diff --base HEAD {record}"),
        "mutate --count 1".into(),
    ] {
        project.ok(&format!("--store results {command}"));
    }
    assert!(own.iter().all(|file| project.read(file) == "mine"));
    assert_eq!(project.git("status --porcelain"), "");
    assert_eq!(project.json("--store all merge results")["runs"], 3);
}

#[test]
fn a_program_a_reference_and_a_checker_get_copies_with_the_inputs_name_and_neighbours() {
    let project = Project::empty();
    let rewrites = "import os, sys\ndef tidy(path):\n    text = open(path).read() + open(os.path.join(os.path.dirname(path), '..', '..', 'ending')).read()\n    os.remove(path)\n    open(path + '.bak', 'w').write(text)\n    return text\nprint(sys.argv[1], tidy(sys.argv[1]))\n";
    project.write("tidy.py", rewrites);
    project.write("ending", "!");
    let names = ["a", "b", "c", "d", "e"];
    names.iter().for_each(|name| project.write(&format!("cases/deep/{name}.txt"), name));
    project.ok("record --repeat 2 --inputs cases -- python3 tidy.py {}");
    assert_eq!(project.json("show deep/e.txt#2")["stdout"], "cases/deep/e.txt e!\n");
    project.ok("label --reference 'python3 tidy.py {}'").printed("10 pass");
    project.ok("label --check 'python3 tidy.py {}'").printed("10 pass");
    assert_eq!(files_below(&project.path("cases")).len(), 5);
    assert!(names.iter().all(|name| project.read(&format!("cases/deep/{name}.txt")) == *name));
}
