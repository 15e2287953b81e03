//! Runs keep their labels and their place, whatever other inputs are called.

use runsayer_store::Store;
use runsayer_trace::{Provenance, Repetition};

use crate::support::{Project, Ran};

fn labelled() -> Project {
    let project = Project::recorded_shop();
    for command in ["label 10 fail", "label 3 pass", "label 12 pass", "learn"] {
        project.ok(command);
    }
    project
}

#[test]
fn a_new_input_with_a_labelled_runs_name_is_stored_under_another() {
    let project = labelled();
    project.write("new/10", "2");
    let judged = project.run("judge --json --inputs new -- python3 price.py {}").json();
    assert_eq!([&judged[0]["run"], &judged[0]["stored_as"]], ["10", "new/10"]);
    assert_eq!(project.json("record --inputs new -- python3 price.py {}")["reused"], 1);
    project.write("pairs.csv", "id,input,output\n3,x,y\n");
    project.ok("import pairs.csv");
    assert_eq!(project.labels(), "10=fail 12=pass 3=pass new/10=null pairs.csv/3=null");

    project.ok("--store other record --inputs new -- python3 price.py {}");
    project.run("merge other").exited(2).said("one of them has a label");
}

#[test]
fn approving_a_diff_of_other_inputs_keeps_the_labelled_runs() {
    let project = labelled();
    project.write("new/10", "11");
    project.commit();
    project.edit("shop.py", "> 10", "> 11");
    let diff = "diff --base HEAD --inputs new -- python3 price.py {}";
    project.run(diff).exited(1);
    project.ok("approve all");
    assert_eq!(project.labels(), "10=fail 12=pass 3=pass new/10=pass");
    project.ok("report --diff");
    project.ok(diff);
}

#[test]
fn labels_follow_rows_that_move_and_files_that_are_renamed() {
    let project = labelled();
    std::fs::rename(project.path("cases/10"), project.path("cases/ten")).unwrap();
    project.ok("record --inputs cases -- python3 price.py {}");
    assert_eq!(project.labels(), "12=pass 3=pass ten=fail");

    project.write("double.py", "def of(n):\n    return 2 * n\n");
    project.write("rows.csv", "n\n5\n6\n");
    let record = "--store rows record --inputs rows.csv --call double:of";
    for command in [record, "--store rows label 1 fail", "--store rows label 2 pass"] {
        project.ok(command);
    }
    project.write("rows.csv", "n\n4\n5\n6\n");
    assert!(!project.ok(record).stderr.contains("stale"));
    let runs = project.json("--store rows runs");
    assert_eq!(
        [0, 1, 2].map(|row| runs[row]["label"].as_str()),
        [None, Some("fail"), Some("pass")]
    );
}

#[test]
fn a_persons_label_on_a_test_lasts_as_long_as_the_code_that_it_ran() {
    let project = Project::empty();
    project.write(
        "lib.py",
        "STEP = 2\ndef add(a):\n    return a + STEP\ndef other():\n    return 0\n",
    );
    project.write(
        "test_lib.py",
        "import unittest, lib\nclass T(unittest.TestCase):\n    def test_add(self): lib.add(1)\n",
    );
    let (record, name) = ("record -- python3 -m unittest", "test_lib.T.test_add");
    for command in [record, &format!("label {name} fail"), "label --export labels.csv"] {
        project.ok(command);
    }
    let label_in_a_new_store = |store: &str| {
        project.ok(&format!("--store {store} {record}"));
        project.ok(&format!("--store {store} label --from labels.csv"));
        project.json(&format!("--store {store} runs"))[0]["label"].clone()
    };
    project.edit("lib.py", "return 0", "return 1 # A comment.");
    project.ok(record);
    assert_eq!(
        (project.labels(), label_in_a_new_store("same")),
        (format!("{name}=fail"), "fail".into())
    );
    project.edit("lib.py", "a + STEP", "STEP + a");
    project.run("check-fix").exited(1).printed("unsure");
    project.edit("lib.py", "STEP = 2", "STEP = 1");
    project.edit("lib.py", "STEP + a", "a + STEP");
    project.ok("check-fix");
    project.ok(record);
    assert_eq!(
        (project.labels(), label_in_a_new_store("mended")),
        (format!("{name}=pass"), "pass".into())
    );
    project.ok(&format!("label {name} fail"));
    assert_eq!(project.labels(), format!("{name}=fail"));
}

#[test]
fn a_store_of_the_first_format_learns_where_its_runs_came_from() {
    let project = Project::copy_of("formats/1");
    let entries = Store::open(&project.path("origins")).unwrap().entries().unwrap();
    let of =
        |name: &str| entries.iter().find(|entry| entry.name == name).unwrap().provenance.clone();
    let attempt = |name: &str| Provenance::Repeated(Repetition::Attempt, name.into());
    let test = "test_postage.T.test_light";
    assert_eq!(["a", "a#7", "refined/mine"].map(of), [const { Provenance::Given }; 3]);
    assert_eq!(["a#2", "a#7#2", &format!("{test}#2")].map(of), ["a", "a#7", test].map(attempt));
    assert_eq!(entries.iter().filter(|entry| entry.is_generated()).count(), entries.len() - 10);
    assert_eq!(project.json(&format!("--store origins show {test}"))["label"], "fail");
}

#[test]
fn two_commands_at_once_each_judge_their_own_runs() {
    let project = labelled();
    project.write("slow.sh", "case $1 in */z) touch waiting; until [ -e go ]; do sleep 0.05; done;; esac\nexec python3 price.py $1");
    for (name, quantity) in [("bad/x", "10"), ("bad/z", "3"), ("good/x", "3")] {
        project.write(name, quantity);
    }
    let judge = |inputs: &str| {
        project
            .command(&format!("judge --unconfined --jobs 1 --inputs {inputs} -- sh slow.sh {{}}"))
    };
    std::thread::scope(|scope| {
        let first = scope.spawn(|| Ran::of(&mut judge("bad")));
        while !project.path("waiting").exists() && !first.is_finished() {
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        let second = Ran::of(&mut judge("good"));
        project.write("go", "");
        second.exited(0);
        first.join().unwrap().exited(1).printed("1 fail, 1 pass");
    });
}

#[test]
fn generated_and_mutant_runs_name_their_parents() {
    let project = labelled();
    project.ok("refine --unconfined --reference 'python3 price.py {}' --budget 2");
    project.ok("mutate --unconfined --count 1");
    for (folder, first) in [(".runsayer", "refined/"), (".runsayer/mutants", "m1/")] {
        let store = Store::open(&project.path(folder)).unwrap();
        let (made, others): (Vec<_>, Vec<_>) =
            store.entries().unwrap().into_iter().partition(|run| run.name.starts_with(first));
        assert!(!made.is_empty() && others.iter().all(|run| run.provenance.parent().is_none()));
        for run in made {
            let parent = store.entry(run.provenance.parent().unwrap()).unwrap().unwrap();
            assert_eq!(parent.input != run.input, run.is_generated(), "{}", run.name);
        }
    }
}
