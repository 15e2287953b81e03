//! `testdata/python/two_bugs`, recorded on a hundred parcels whose right verdicts are known.

use super::Project;

pub const RECORD: &str = "--source postage.py --inputs cases -- python3 main.py {}";
pub const COUNT: usize = 100;

fn parcel(number: usize) -> (usize, &'static str) {
    let zones = ["city", "north", "south", "city", "east", "west", "north", "islands"];
    (10 + number * 379 % 1013, zones[number * 5 % zones.len()])
}

pub fn name(number: usize) -> String {
    format!("p{number:02}")
}

pub fn truth(run: &str) -> &'static str {
    let (grams, zone) = parcel(run[1..].parse().unwrap());
    if grams > 900 || zone == "islands" { "fail" } else { "pass" }
}

pub fn unrecorded() -> Project {
    let project = Project::python("two_bugs");
    for number in 0..COUNT {
        let ((grams, zone), miles) = (parcel(number), 1 + number * number * 37 % 499);
        project.write(&format!("cases/{}", name(number)), format!("{grams} {zone} {miles}\n"));
    }
    project
}

pub fn recorded() -> Project {
    let project = unrecorded();
    project.ok(&format!("record {RECORD}"));
    project
}

/// Gives each of the first `count` parcels the label that `verdict` has for its name.
pub fn label(project: &Project, count: usize, verdict: impl Fn(&str) -> &'static str) {
    let rows = (0..count).map(name).map(|run| format!("{run},{}\n", verdict(&run)));
    project.write("labels.csv", format!("run,verdict\n{}", rows.collect::<String>()));
    project.ok("label --from labels.csv");
}

/// The first `count` parcels have their right labels.
pub fn labelled(count: usize) -> Project {
    let project = recorded();
    label(&project, count, truth);
    project
}

pub fn mend_weight(project: &Project) {
    project.edit("postage.py", "+= 0", "+= 500");
}

pub fn mend_both(project: &Project) {
    mend_weight(project);
    project.edit("postage.py", "-= 1", "+= 3");
}
