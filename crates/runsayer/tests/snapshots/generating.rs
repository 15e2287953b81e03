//! The commands that make runs of their own: of new inputs, and of seeded faults.

use crate::project::Project;

#[test]
fn inputs_are_made_labelled_and_shrunk() {
    let mut parcels = Project::new("parcels");
    parcels.prepare("runsayer record");
    parcels.prepare("runsayer label heavy fail");
    let refine = "refine --unconfined --time 3600";
    let reference = "--reference 'python3 reference.py {}'";
    parcels.run(&format!("runsayer {refine} {reference} --budget 3 --out oracle.toml"));
    parcels.run(&format!("runsayer --json {refine} {reference} --shrink heavy --budget 3"));
    parcels.snapshot("refine");
}

#[test]
fn inputs_are_taken_from_a_folder() {
    let mut parcels = Project::new("parcels");
    parcels.prepare("runsayer record");
    parcels.prepare("runsayer label heavy fail");
    for (name, text) in [("a", "21\n"), ("b", "20\n"), ("c", "none\n")] {
        parcels.write(&format!("queue/{name}"), text);
    }
    let refine = "refine --unconfined --time 3600 --no-edits --from queue";
    parcels.run(&format!("runsayer --json {refine}"));
    parcels.run(&format!("runsayer {refine} --reference 'python3 reference.py {{}}' --budget 5"));
    parcels.snapshot("refine_from_a_folder");
}

#[test]
fn faults_are_seeded_and_learned_from() {
    let mut parcels = Project::new("parcels");
    parcels.run("runsayer --json mutate --count 1");
    parcels.run("runsayer mutate --count 6");
    parcels.run("runsayer runs --mutants");
    parcels.run("runsayer learn --mutants");
    parcels.run("runsayer eval --by-mutant --splits 1 --budgets 4");
    parcels.snapshot("mutate");
}
