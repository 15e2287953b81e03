//! Files as other programs write them, and inputs with awkward names.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;

use crate::support::Project;

/// As Notepad, Excel and PowerShell save text.
fn on_windows(text: &str) -> [Vec<u8>; 2] {
    let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    [text.clone().into(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()]
}

#[test]
fn rows_settings_labels_reports_and_oracles_saved_on_windows_read_as_clean_ones() {
    for encoding in 0..2 {
        let project = Project::python("wrong_discount");
        let save = |path, text: &str| project.write(path, &on_windows(text)[encoding]);
        save("rows.jsonl", "{\"id\": \"é\", \"n\": 3}\n\n{\"id\": \"b\", \"n\": 10}\n");
        save("rows.csv", "Orders;\n;\nid;n\né;3\nb;10\n;\n");
        save("runsayer.toml", "# Orders\ncommand = 'echo {n}'\nid = \"id\"\nblack_box = true\n");
        for rows in ["rows.jsonl", "rows.csv"] {
            project.ok(&format!("record --inputs {rows}"));
            assert_eq!(project.json("show é")["stdout"], "3\n");
        }
        save("labels.csv", "Run;Verdict\né;PASS\n");
        let report = "<testsuite>\n<testcase name=\"b\">\n<failure/>\n</testcase>\n</testsuite>\n";
        save("report.xml", report);
        project.ok("label --from labels.csv");
        project.ok("label --from report.xml");
        assert_eq!(project.labels(), "b=fail é=pass");
        project.ok("learn --out oracle.toml");
        save("oracle.toml", &project.read("oracle.toml"));
        assert_eq!(
            project.run("judge --json --oracle oracle.toml").json(),
            project.run("judge --json").json()
        );
    }
}

#[test]
#[ignore = "slow; run scripts/test"]
fn names_with_spaces_quotes_a_dash_or_no_utf8_are_recorded_labelled_merged_and_run_again() {
    let project = Project::python("wrong_discount");
    fs::create_dir(project.path("-cases")).unwrap();
    for name in [&b"-rf"[..], b"a b", b"caf\xe9", b"it's \"so\"", b"x,$(y);z"] {
        fs::write(project.path("-cases").join(OsStr::from_bytes(name)), "10").unwrap();
    }
    project.ok("record --inputs=-cases -- python3 price.py {}").printed("exit 0 (5)");
    let names = ["-rf", "a b", r"caf\xe9", "it's \"so\"", "x,$(y);z"];
    for name in names {
        project.ok(&format!("label -- {} fail", shell_words::quote(name)));
    }
    let expected = names.map(|name| format!("{name}=fail")).join(" ");
    assert_eq!(project.labels(), expected);
    project.ok("--store other merge .runsayer");
    assert_eq!(project.json("--store other runs"), project.json("runs"));
    project.ok("label --reference 'python3 price.py {}'");
    project.ok("export --format csv --out tables");
    project.ok("--store third record --inputs=-cases -- python3 price.py {}");
    project.ok("--store third label --from tables/labels.csv");
    assert_eq!(project.ok("--store third runs --json").stdout.matches("\"fail\"").count(), 5);
}
