//! A source that was edited and not built passes no check, and one that was built raises no alarm.

use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use crate::support::{Project, RUNSAYER, Ran};

const NOT_BUILT: &str = "was edited after";

struct BuiltProject {
    project: Project,
    build: String,
    run: &'static str,
}

impl BuiltProject {
    fn new(files: &[(&str, &str)], build: &str, run: &'static str) -> Self {
        let project = Project::empty();
        project.write(".gitignore", "app\nout\ntarget\nCargo.lock\n*.jar\n*.so\n");
        project.write("cases/a", "1");
        files.iter().for_each(|(path, text)| project.write(path, text));
        project.commit();
        let built = Self { project, build: build.replace("runsayer", RUNSAYER), run };
        built.build();
        built
    }

    fn build(&self) {
        let mut shell = Command::new("sh");
        shell.args(["-ec", &self.build]).current_dir(self.project.path(""));
        shell.env("XDG_CACHE_HOME", concat!(env!("CARGO_TARGET_TMPDIR"), "/cache"));
        Ran::of(&mut shell).exited(0);
    }

    fn diff(&self) -> Ran {
        let Self { project, build, run } = self;
        project.run(&format!("diff --base HEAD --build '{build}' --inputs cases {run}"))
    }

    fn edit(&self, path: &str) {
        sleep(Duration::from_millis(20)); // Files' times are coarse.
        self.project.write(path, self.project.read(path) + "\n");
    }

    /// The diff before each edit leaves runs that could be reused.
    #[track_caller]
    fn depends_on(&self, sources: &[&str], unrelated: &[&str]) {
        unrelated.iter().for_each(|path| self.edit(path));
        self.diff().exited(0);
        for source in sources {
            self.edit(source);
            let name = source.rsplit('/').next().unwrap();
            self.diff().exited(3).said(&format!("{name} {NOT_BUILT}"));
            self.build();
            self.diff().exited(0);
        }
    }
}

const C: [(&str, &str); 7] = [
    (
        "app.c",
        "#include <stdio.h>\n#include \"rate.h\"\n#ifdef OTHER\n#include \"other.h\"\n#endif\n\
         extern const int fee;\nint main(void) { printf(\"%d\\n\", RATE + fee); }\n",
    ),
    ("rate.h", "#ifndef RATE_H\n#define RATE_H\n#include \"inner/base.h\"\n#endif\n"),
    ("inner/base.h", "#define RATE 10\n"),
    ("fee.c", "const int fee = 2;\n"),
    ("other.c", "#include \"other.h\"\nint main(void) { return OTHER; }\n"),
    ("other.h", "#define OTHER 0\n"),
    ("README", ""),
];
const C_SOURCES: [&str; 3] = ["app.c", "inner/base.h", "fee.c"];
const C_UNRELATED: [&str; 3] = ["other.c", "other.h", "README"];

#[test]
#[ignore = "needs clang; run scripts/test"]
fn a_program_with_probes_depends_on_its_headers_and_on_files_of_data() {
    BuiltProject::new(&C, "runsayer cc -o app app.c fee.c", "-- ./app {}")
        .depends_on(&C_SOURCES, &C_UNRELATED);
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_black_box_depends_on_its_own_sources_even_when_it_is_stripped() {
    for build in ["cc -o app app.c fee.c", "cc -s -o app app.c fee.c"] {
        BuiltProject::new(&C, build, "--black-box -- ./app {}")
            .depends_on(&C_SOURCES, &C_UNRELATED);
    }
}

#[test]
fn a_committed_program_is_not_behind_a_source_that_git_wrote_after_it() {
    let built = BuiltProject::new(&C, "cc -o app app.c fee.c", "--black-box -- ./app {}");
    built.project.write(".gitignore", "");
    built.project.commit();
    built.edit("app.c");
    built.diff().exited(3).said(NOT_BUILT);
    built.project.git("checkout app.c");
    built.diff().exited(0);
}

#[test]
#[ignore = "needs make; run scripts/test"]
fn a_command_that_builds_its_program_first_is_not_behind() {
    let make = ("Makefile", "run: app\n\t@./app\napp: app.c fee.c\n\t@cc -o app app.c fee.c\n");
    let built = BuiltProject::new(&[&C[..], &[make]].concat(), "make", "--black-box -- make -s");
    built.edit("app.c");
    built.diff().exited(0);
}

#[test]
fn a_python_program_depends_on_the_source_of_a_library_that_it_loads() {
    let app = "import ctypes\ndef rate(): return ctypes.CDLL('./rate.so').rate()\nprint(rate())\n";
    let files = [("app.py", app), ("rate.c", "int rate(void) { return 1; }\n"), C[4]];
    BuiltProject::new(&files, "cc -shared -o rate.so rate.c", "-- python3 app.py {}")
        .depends_on(&["rate.c"], &["other.c"]);
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_rust_program_depends_on_a_module_of_constants() {
    let files = [
        ("Cargo.toml", "[package]\nname = \"shop\"\nversion = \"0.1.0\"\n[workspace]\n"),
        ("src/main.rs", "mod rate;\nfn main() { println!(\"{}\", rate::RATE); }\n"),
        ("src/rate.rs", "pub const RATE: u32 = 10;\n"),
        ("src/unused.rs", ""),
    ];
    for (build, run) in [
        ("runsayer build -- cargo build -q", "-- target/runsayer/debug/shop {}"),
        ("cargo build -q", "--black-box -- target/debug/shop {}"),
    ] {
        BuiltProject::new(&files, build, run).depends_on(&["src/rate.rs"], &["src/unused.rs"]);
    }
}

const JAVA: [(&str, &str); 3] = [
    (
        "src/Stats.java",
        "package shop;\npublic class Stats {\n\
         public static double first(double[] x) { return x[0] * Rate.RATE; }\n\
         public static void main(String[] a) { System.out.println(Rate.RATE); } }\n",
    ),
    ("src/Rate.java", "package shop;\nclass Rate { static final int RATE = 10; }\n"),
    ("src/Other.java", "package shop;\nclass Other {}\n"),
];
const JAVAC: &str = "javac -J-XX:TieredStopAtLevel=1 -g -d out src/*.java";

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_class_depends_on_the_constants_that_were_copied_into_it() {
    for run in ["-- java -cp out shop.Stats {}", "--black-box -- java -cp out shop.Stats {}"] {
        BuiltProject::new(&JAVA, JAVAC, run).depends_on(&["src/Rate.java"], &["src/Other.java"]);
    }
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn relations_of_classes_that_are_older_than_their_source_do_not_pass() {
    let built = BuiltProject::new(&JAVA, &format!("{JAVAC}; jar cf shop.jar -C out ."), "");
    let check = |code: &str| built.project.run(&format!("relations check {code} --trials 5"));
    check("shop.jar").exited(0);
    built.edit("src/Stats.java");
    for code in ["out", "shop.jar"] {
        check(code).exited(3).said(&format!("Stats.java {NOT_BUILT}"));
    }
    built.build();
    check("out").exited(0);
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_jar_whose_time_a_reproducible_build_has_set_back_is_behind_only_after_an_edit() {
    // As Spring Boot's Maven plugin does with `project.build.outputTimestamp`.
    let time = "2023-05-10T07:42:50Z";
    let jar = format!("jar -c -f shop.jar --date {time} -C out .; touch -d {time} shop.jar");
    for run in ["--source src", "--black-box"] {
        let run = format!("{run} -- java -cp shop.jar shop.Stats {{}}").leak();
        BuiltProject::new(&JAVA, &format!("{JAVAC}; {jar}"), run)
            .depends_on(&["src/Rate.java"], &[]);
    }
}

#[test]
fn package_metadata_that_lists_a_changed_file_is_not_made_from_it() {
    let app = "def rate(): return open('rate.txt').read()\nprint(rate())\n\
               import os\nos.stat('shop.egg-info/SOURCES.txt')\n";
    let project = Project::empty();
    project.write("app.py", app);
    project.write(".gitignore", "*.egg-info\n");
    project.write("shop.egg-info/SOURCES.txt", "app.py\nrate.txt\n");
    project.write("cases/a", "");
    project.write("rate.txt", "10");
    project.commit();
    project.write("rate.txt", "11");
    project.run("diff --base HEAD --inputs cases -- python3 app.py {}").exited(1);
}
