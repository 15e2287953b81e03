//! The ways to start Python, and what is said when the probe cannot get in.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use runsayer_record::Error;
use runsayer_test_support::{Python, default_python};
use runsayer_trace::{Exit, SiteKind};

use crate::support::{Project, Recording, on_oldest_and_newest_python};

const TOTAL: &str = "shop.prices.total(3) = 12";

fn write_console_script(project: &Project<Python>, flags: &str) {
    let python = project.tool.path.display();
    project.write("bin/till", format!("#!{python}{flags}\n{}", project.read("till.py")));
    fs::set_permissions(project.path("bin/till"), Permissions::from_mode(0o755)).unwrap();
    std::os::unix::fs::symlink(project.path("shop"), project.path("bin/shop")).unwrap();
}

#[test]
fn a_package_is_traced_however_python_is_started() {
    on_oldest_and_newest_python("ways_to_start", |project| {
        write_console_script(&project, "");
        for command in [
            "python till.py 3",
            "python -m till 3",
            "python -m shop 3",
            "python . 3",
            "python -c 'from shop.prices import total; print(total(3))'",
            "bin/till 3",
            "sh -c '\"$0\" - 3 < till.py' python",
        ] {
            let command = command.replace("bin/till", project.path("bin/till").to_str().unwrap());
            let recording = project.record(&command).clean();
            assert_eq!(recording.calls("main"), [TOTAL], "{command}");
            project.assert_as_unrecorded(&command, recording.run("main"));
        }
    });
}

#[test]
fn the_main_script_or_module_is_traced_too() {
    on_oldest_and_newest_python("ways_to_start", |project| {
        for (command, file) in
            [("python till.py 3", "till.py"), ("python -m shop 3", "shop/__main__.py")]
        {
            let recording = project.record(command).clean();
            let quantity = recording.summary("main", SiteKind::Global, "quantity");
            assert_eq!(quantity.numbers.unwrap().last, 3.0);
            assert_eq!(recording.units.unit(quantity.site.unit).path, file);
        }
    });
}

#[test]
fn modules_are_traced_whatever_their_name_and_however_they_are_loaded() {
    on_oldest_and_newest_python("ways_to_start", |project| {
        let calls = project.record("python load_by_path.py").clean().calls("main");
        assert_eq!(calls, ["builder.build() = 1", "envelope.seal() = 2"]);
    });
}

#[test]
fn source_is_read_however_it_was_saved() {
    on_oldest_and_newest_python("ways_to_start", |project| {
        for source in [
            &b"# coding: latin-1\nword = '\xe9'; print(ascii(word))\n"[..],
            b"\xef\xbb\xbf# With a BOM.\r\nword = '\xc3\xa9'; print(ascii(word))",
            b"\x0c# \xe2\x80\xa8 ends no line.\rif '\xc3\xa9': word = '\xc3\xa9'; print(ascii(word))\r",
        ] {
            project.write("sävéd as.py", source);
            let recording = project.record("python 'sävéd as.py'").clean();
            assert_eq!(recording.stdout("main"), "'\\xe9'\n");
            let word = recording.summary("main", SiteKind::Global, "word").site;
            assert_eq!(recording.units.site(word).line, 2);
            let line = recording.units.unit(word.unit).line(2);
            assert!(line.ends_with("word = 'é'; print(ascii(word))"), "{line}");
        }
    });
}

#[test]
fn what_imports_do_is_recorded_only_on_request() {
    on_oldest_and_newest_python("ways_to_start", |mut project| {
        project.setup.capture.imports = true;
        let both = ["shop.prices.unit_price() = 4", TOTAL];
        assert_eq!(project.record("python till.py 3").clean().calls("main"), both);
        let corpus = project.record_inputs("python till.py 3", &["a", "b", "c", "d"]).clean();
        assert_eq!(corpus.calls("d"), both);
    });
}

#[test]
fn the_users_own_sitecustomize_still_runs() {
    on_oldest_and_newest_python("ways_to_start", |project| {
        project.write("site/sitecustomize.py", "print('customized')\n");
        let with_site = r#"PYTHONPATH=${PYTHONPATH:+$PYTHONPATH:}site "$0" till.py 3"#;
        let command = format!("sh -c '{with_site}' python");
        let recording = project.record(&command).clean();
        assert!(recording.stdout("main").starts_with("customized\n"));
        assert_eq!(recording.calls("main"), [TOTAL]);
        project.assert_as_unrecorded(&command, recording.run("main"));
    });
}

#[test]
fn a_distributions_sitecustomize_does_not_hide_that_the_script_is_missing() {
    on_oldest_and_newest_python("ways_to_start", |project| {
        project.write("site-packages/sitecustomize.py", "");
        let with_site = r#"PYTHONPATH=$PYTHONPATH:site-packages "$0" tlil.py"#;
        let recording = project.record(&format!("sh -c '{with_site}' python"));
        recording.assert_traced_nothing_because("the program ended with an error");
    });
}

/// Runs `till.py` on an interpreter that claims to be 3.99, and to be started by `executable`.
fn record_on_a_later_python(project: &Project<Python>, executable: &str) -> Recording {
    let pretence = format!(
        "import site, sys\nsys.version_info, sys.executable = (3, 99), {executable}\n\
         site.execsitecustomize()\nsys.path.insert(0, '')\nimport runpy\nrunpy.run_path('till.py')\n"
    );
    project.write("tests/later.py", pretence);
    project.record(r#"sh -c '"$0" -S tests/later.py 3' python"#)
}

#[test]
fn a_later_python_is_recorded_if_it_passes_the_self_check() {
    on_oldest_and_newest_python("ways_to_start", |project| {
        let recording = record_on_a_later_python(&project, "sys.executable").clean();
        assert_eq!(recording.calls("main"), [TOTAL]);
    });
}

#[test]
fn a_later_python_that_crashes_in_the_self_check_is_named() {
    let project = Project::new("ways_to_start", default_python());
    project.write("crash", "#!/bin/sh\nkill -SEGV $$\n");
    fs::set_permissions(project.path("crash"), Permissions::from_mode(0o755)).unwrap();
    let recording = record_on_a_later_python(&project, &format!("{:?}", project.path("crash")));
    assert!(matches!(recording.error, Some(Error::NothingTraced { .. })));
    let warning = recording.warnings[0].to_string();
    assert!(warning.contains("failed its self-check (signal: 11"), "{warning}");
}

#[test]
fn a_flag_that_keeps_the_probe_out_is_named() {
    on_oldest_and_newest_python("ways_to_start", |project| {
        for flag in ["-I", "-E", "-S"] {
            let recording = project.record(&format!("python {flag} till.py 3"));
            recording.assert_traced_nothing_because(&format!("without {flag}"));
        }
        write_console_script(&project, " -sE");
        project.record("bin/till 3").assert_traced_nothing_because("without -E");
        let hidden = project.record(r#"sh -c '"$0" -E till.py 3' python"#);
        hidden.assert_traced_nothing_because("without -I, -E or -S");
    });
}

#[test]
fn a_source_that_did_not_run_is_an_error_that_says_why() {
    on_oldest_and_newest_python("ways_to_start", |mut project| {
        project.setup.sources = vec![project.path("builder.py")];
        project.record("python till.py 3").assert_traced_nothing_because("no file in --source");
        project.write("broken.py", "import not_installed");
        project.record("python broken.py").assert_traced_nothing_because("mend the failure");
        let imported = project.record("python -c 'import builder'");
        imported.assert_traced_nothing_because("add --imports");

        project.write("copy/shop/__init__.py", "");
        project.setup.sources = vec![project.path("copy")];
        project.record("python till.py 3").assert_traced_nothing_because("not the copy in");
    });
}

#[test]
fn a_syntax_error_is_reported_by_python_itself() {
    on_oldest_and_newest_python("ways_to_start", |project| {
        project.write("broken.py", "def f(:\n");
        project.record("python broken.py").assert_traced_nothing_because("SyntaxError");

        project.write("importer.py", "print('before')\nimport broken\n");
        let recording = project.record("python importer.py").clean();
        assert_eq!(recording.run("main").behaviour.exit, Exit::Code(1));
        project.assert_as_unrecorded("python importer.py", recording.run("main"));
    });
}

#[test]
fn a_file_that_cannot_take_probes_runs_as_it_is_with_a_warning() {
    on_oldest_and_newest_python("ways_to_start", |project| {
        project.write("caller.py", "import deep\nprint(deep.f())\n");
        let runs_when_nested = |depth: &usize| {
            let loops: String =
                (1..=*depth).map(|indent| " ".repeat(indent) + "for _ in [1]:\n").collect();
            project.write("deep.py", format!("def f():\n{loops}{} return 7\n", " ".repeat(*depth)));
            project.run_unrecorded("python -B caller.py").status.success()
        };
        // As many blocks as the compiler allows, which leaves none for the probes.
        (20..=22).rev().find(runs_when_nested).unwrap();
        let recording = project.record("python caller.py");
        assert!(recording.warning().starts_with("file-not-traced"));
        assert_eq!(recording.stdout("main"), "7\n");
    });
}
