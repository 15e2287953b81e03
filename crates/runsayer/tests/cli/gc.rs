//! `gc`.

use crate::support::Project;

const RECORD: &str = "record --force --inputs cases -- python3 price.py {}";

#[test]
fn replaced_runs_go_and_every_label_still_holds() {
    let project = Project::recorded_shop();
    project.ok("label 10 fail");
    project.ok("label 3 pass");
    project.ok(RECORD);
    project.ok(RECORD);
    let (runs, shown) = (project.json("runs"), project.json("show 10"));
    project.ok("gc --dry-run").printed("would drop 4 runs");
    assert_eq!(project.json("gc")["dropped"], 4);
    assert_eq!(project.json("gc --older-than 1")["dropped"], 0);
    assert_eq!((project.json("runs"), project.json("show 10")), (runs, shown));

    project.ok("gc --older-than 0").printed("1 too old");
    assert_eq!(project.labels(), "10=fail 3=pass");
    assert_eq!(project.json("record --inputs cases -- python3 price.py {}")["recorded"], 1);
    project.ok("learn");
    project.run("gc --older-than=-1").exited(2).said("number of days");
}

#[test]
fn the_room_comes_back() {
    let project = Project::empty();
    let mut random = fastrand::Rng::with_seed(0);
    project.write("cases/large", Vec::from_iter((0..1_000_000).map(|_| random.u8(..))));
    for _ in 0..3 {
        project.ok("record --force --black-box --inputs cases -- wc -c");
    }
    let collected = project.json("gc");
    let [before, after] =
        ["bytes_before", "bytes_after"].map(|field| collected[field].as_u64().unwrap());
    assert!(before > 3_000_000 && 5 * after < 2 * before, "{collected}");
}

#[test]
fn the_latest_diff_can_still_be_approved() {
    let project = Project::recorded_shop();
    project.commit();
    project.edit("shop.py", "> 10", "> 9");
    let diff = "diff --base HEAD --inputs cases -- python3 price.py {}";
    project.run(diff).exited(1);
    project.ok("gc");
    project.ok("approve all");
    project.ok(diff);
}
