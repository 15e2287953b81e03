//! The base of a `diff`: what is checked out, what it gets from the working tree, and what not.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::Command;

use runsayer_test_support::files_below;

use crate::support::{Project, Ran, names};

const APP: &str = "import sys, shop\nprint(shop.total(int(open(sys.argv[1]).read())))\n";
const SHOP: &str = "def total(qty):\n    return qty * 2\n";
const RUN: &str = "--inputs cases -- python3 app.py {}";

/// Not committed yet. Of its inputs, only 1 tells `qty * 2` from `qty * qty`.
fn shop_at(module: &str) -> Project {
    let project = Project::empty();
    project.write(module, SHOP);
    project.write("app.py", APP);
    ["1", "2"].into_iter().for_each(|qty| project.write(&format!("cases/{qty}"), qty));
    project
}

fn changed_shop() -> Project {
    let project = shop_at("shop.py");
    project.commit();
    project.edit("shop.py", "* 2", "* qty");
    project
}

#[track_caller]
fn shell(project: &Project, script: &str) -> String {
    let git = "git() { command git -c user.name=test -c user.email=test@example.com \
        -c protocol.file.allow=always \"$@\"; }";
    let mut shell = Command::new("sh");
    shell.args(["-ec", &format!("{git}\n{script}")]).current_dir(project.path(""));
    Ran::of(shell.env("GIT_CONFIG_GLOBAL", "/dev/null")).exited(0).stdout
}

fn diff(project: &Project, arguments: &str) -> Ran {
    let base = if arguments.contains("--base") { "" } else { "--base HEAD" };
    project.run(&format!("diff --json {base} {arguments}"))
}

/// The names of the changed runs, joined by spaces.
#[track_caller]
fn changed(project: &Project, arguments: &str) -> String {
    let ran = diff(project, arguments);
    assert!(matches!(ran.code, Some(0 | 1)), "{arguments}: {ran:#?}");
    names(&ran.json()["changed"]).join(" ")
}

/// Makes a virtual environment, and gives its folder of packages.
fn virtual_environment(project: &Project) -> PathBuf {
    shell(project, "python3 -m venv --without-pip .venv");
    let version = fs::read_dir(project.path(".venv/lib")).unwrap().next().unwrap().unwrap();
    version.path().join("site-packages")
}

#[test]
fn a_build_sees_the_tags_and_a_clean_tree_and_runs_again_only_for_a_new_tag() {
    let (project, notes) = (changed_shop(), Project::empty());
    let log = notes.path("log");
    let arguments = format!("--build 'git describe --dirty >> {}' {RUN}", log.display());
    project.git("tag -a v1 -m v1");
    assert_eq!([changed(&project, &arguments), changed(&project, &arguments)], ["1", "1"]);
    shell(&project, "git tag -d v1; git tag -a v2 -m v2");
    changed(&project, &arguments);
    assert_eq!(notes.read("log"), "v1\nv2\n");
}

#[test]
fn a_partial_clone_fetches_the_base_and_is_refused_while_it_cannot() {
    let origin = changed_shop();
    origin.commit();
    origin.git("config uploadpack.allowFilter true");
    for filter in ["blob:none", "tree:0"] {
        let (clone, url) = (Project::empty(), format!("file://{}", origin.path("").display()));
        clone.git(&format!("clone -q --filter={filter} {url} ."));
        let mut command = clone.command(&format!("diff --base HEAD~1 {RUN}"));
        command.env_remove("GIT_NO_LAZY_FETCH");
        clone.git(&format!("remote set-url origin {url}gone"));
        Ran::of(&mut command).exited(3).said("cannot check out");
        clone.git(&format!("remote set-url origin {url}"));
        Ran::of(&mut command).exited(1).printed("1 of 2");
    }
}

#[test]
fn the_repositorys_own_filters_and_attributes_apply_and_a_failed_filter_is_an_error() {
    let project = shop_at("shop.py");
    project.write("shop.py", "def total(qty):\n    return qty, open('word.txt', 'rb').read()\n");
    project.write("word.txt", "plain\n");
    project.git("init -q");
    project.write(".git/info/attributes", "word.txt filter=case\n");
    project.write(".git/upper", "tr a-z A-Z");
    shell(
        &project,
        "git config filter.case.smudge 'sh .git/upper'; git config filter.case.clean 'tr A-Z a-z'",
    );
    project.commit();
    shell(&project, "git config core.autocrlf true; rm word.txt; git checkout -q word.txt");
    assert_eq!(project.read("word.txt"), "PLAIN\r\n");
    project.write(".git/upper", "exit 1");
    diff(&project, RUN).exited(3).said("cannot check out");
    project.write(".git/upper", "tr a-z A-Z");
    assert_eq!(changed(&project, RUN), "");
    shell(&project, "git config core.autocrlf false; rm word.txt; git checkout -q word.txt");
    assert_eq!(changed(&project, &format!("--force {RUN}")), "");
}

#[test]
fn a_replaced_object_is_checked_out_as_its_replacement() {
    let project = changed_shop();
    assert_eq!(changed(&project, RUN), "1");
    shell(&project, "git replace HEAD:shop.py $(git hash-object -w shop.py)");
    assert_eq!(changed(&project, RUN), "");
}

#[test]
fn a_sparse_linked_worktree_has_a_sparse_base_and_no_file_of_the_repository_changes() {
    let (main, linked) = (shop_at("shop.py"), Project::empty());
    main.edit("shop.py", "qty * 2", "qty * 2, __import__('os').path.exists('other')");
    main.write("other/file", "");
    main.commit();
    main.git("config core.splitIndex true");
    main.git(&format!("worktree add -q --detach {}", linked.path("").display()));
    linked.git("sparse-checkout set cases");
    linked.edit("shop.py", "* 2", "* qty");
    let state = || {
        let files = files_below(&main.path("")).into_iter();
        files.map(|file| (fs::read(&file).unwrap(), file)).collect::<Vec<_>>()
    };
    let before = state();
    assert_eq!(changed(&linked, RUN), "1");
    assert!(state() == before);
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_nested_submodule_is_at_the_bases_commit_even_if_it_was_moved_or_removed() {
    let (inner, outer, project) = (shop_at("shop.py"), Project::empty(), shop_at("shop.py"));
    inner.commit();
    let add = |to: &Project, from: &Project, path: &str| {
        let from = from.path("");
        shell(to, &format!("git init -q; git submodule -q add {} {path}", from.display()));
        shell(to, "git submodule -q update --init --recursive");
        to.commit();
    };
    add(&outer, &inner, "inner");
    project.write(
        "app.py",
        "import glob, sys\nsys.path[:0] = glob.glob('*/inner')\n".to_owned() + APP,
    );
    project.edit("shop.py", "* 2", "* 1");
    add(&project, &outer, "outer");
    project.edit("outer/inner/app.py", "print(", "print(0 + ");
    project.edit("outer/inner/shop.py", "* 2", "* qty");
    assert_eq!(changed(&project, "--inputs cases -- python3 outer/inner/app.py {}"), "1");
    shell(&project, "git -C outer/inner checkout -q .; git mv outer moved");
    assert_eq!(changed(&project, RUN), "");
    shell(&project, "git submodule -q deinit -f moved");
    assert_eq!(changed(&project, RUN), "", "neither side has it");
    shell(&project, "git rm -qf moved");
    assert_eq!(changed(&project, RUN), "1 2");
    shell(&project, "rm -rf .git/modules/outer/modules");
    diff(&project, RUN).exited(3).said("its submodule outer/inner");
}

#[test]
fn what_the_base_writes_reaches_neither_the_working_tree_nor_a_later_diff() {
    let (project, notes) = (shop_at("shop.py"), Project::empty());
    let program = "import os\ndef look():\n    \
        print([os.path.exists(name) and open(name).read() for name in ('kept', 'gone', 'new', 'link', 'ignored', 'built')])\nlook()\n";
    let damage = "for name in 'kept', 'new', 'link', 'ignored', 'built':\n    open(name, 'w').write('bad')\nos.remove('gone')\n";
    project.write("app.py", format!("{program}{damage}"));
    project.write(".gitignore", "ignored\nbuilt\n");
    let files = ["kept", "gone", "target", "ignored", "built"];
    files.into_iter().for_each(|name| project.write(name, "old"));
    symlink(project.path("target"), project.path("link")).unwrap();
    project.commit();
    project.write("app.py", program);
    let build = format!("--build 'printf old > built; echo >> {}'", notes.path("log").display());
    for store in ["one", "two"] {
        let store = notes.path(store);
        assert_eq!(
            changed(&project, &format!("--store {} {build} -- python3 app.py", store.display())),
            ""
        );
    }
    assert_eq!(files.map(|name| project.read(name)), ["old"; 5]);
    assert_eq!(notes.read("log"), "\n");
}

#[test]
fn a_new_or_deleted_data_file_makes_its_true_difference() {
    let project = shop_at("shop.py");
    project
        .write("shop.py", "import os\ndef total(qty):\n    return os.path.exists(f'rate{qty}')\n");
    project.write("rate1", "");
    project.commit();
    fs::rename(project.path("rate1"), project.path("rate2")).unwrap();
    assert_eq!(changed(&project, &format!("{RUN} rate2")), "1", "an argument is the same for both");
    assert_eq!(changed(&project, RUN), "1 2");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn an_ignored_file_is_copied_as_it_is_today_unless_its_source_has_changed() {
    let project = shop_at("shop.py");
    project.write("shop.py", "from table import RATE\ndef total(qty):\n    return qty * RATE\n");
    project.write(".gitignore", "table.py\n");
    project.write("rate.txt", "2");
    project.write("generate.sh", "echo RATE = $(cat rate.txt) > table.py");
    project.write("unrelated.txt", "");
    project.commit();
    project.write("unrelated.txt", "edited");
    for rate in ["RATE = 3", "RATE = 4"] {
        project.write("table.py", rate);
        assert_eq!(changed(&project, RUN), "");
    }
    assert_eq!(diff(&project, RUN).json()["base"]["cached"], true);
    shell(&project, "echo 5 > rate.txt; sh generate.sh");
    diff(&project, RUN).exited(3).said("table.py").said("the changed rate.txt");
    assert_eq!(changed(&project, &format!("--build 'sh generate.sh' {RUN}")), "1 2");
}

#[test]
fn results_that_the_new_program_keeps_in_an_ignored_file_do_not_reach_the_base() {
    let project = shop_at("shop.py");
    let memo = "import os, sys, shop\nqty = int(open(sys.argv[1]).read())\nif not os.path.exists(f'{qty}.memo'):\n    \
        open(f'{qty}.memo', 'w').write(str(shop.total(qty)))\nprint(open(f'{qty}.memo').read())\n";
    project.write("app.py", memo);
    project.write(".gitignore", "*.memo\n");
    project.commit();
    project.edit("shop.py", "* 2", "* qty");
    (0..3).for_each(|_| assert_eq!(changed(&project, &format!("--black-box {RUN}")), "1"));
}

#[test]
#[ignore = "slow; run scripts/test"]
fn every_kind_of_editable_install_leads_to_the_bases_code() {
    let project = shop_at("src/shop/__init__.py");
    project.write(".gitignore", ".venv\n_version.py\n");
    project.write("src/shop/_version.py", "");
    project.edit("src/shop/__init__.py", "def", "from . import _version\ndef");
    project.write("run.sh", ".venv/bin/python app.py $1");
    project.commit();
    project.edit("src/shop/__init__.py", "* 2", "* qty");
    let (packages, source) = (virtual_environment(&project), project.path("src"));
    project.write(
        ".venv/bin/shop",
        format!("#!{}\n{APP}", project.path(".venv/bin/python").display()),
    );
    fs::set_permissions(project.path(".venv/bin/shop"), PermissionsExt::from_mode(0o755)).unwrap();
    let finder = format!(
        "import importlib.util, sys\nclass Finder:\n    def find_spec(name, path, target=None):\n        \
         if name == 'shop':\n            return importlib.util.spec_from_file_location(name, {:?})\n\
         sys.meta_path.append(Finder)\n",
        source.join("shop/__init__.py")
    );
    fs::write(packages.join("finder.py"), finder).unwrap();
    for line in [source.to_str().unwrap(), "import finder", ""] {
        fs::write(packages.join("shop.pth"), line).unwrap();
        if line.is_empty() {
            symlink(source.join("shop"), packages.join("shop")).unwrap();
        }
        for command in ["-- .venv/bin/shop", "--black-box -- .venv/bin/shop", "-- sh run.sh"] {
            assert_eq!(changed(&project, &format!("--inputs cases {command} {{}}")), "1", "{line}");
        }
    }
    let isolated = "--inputs cases --black-box -- .venv/bin/python -I app.py {}";
    diff(&project, isolated).exited(3).said("without -I");
    shell(&project, &format!("rm {0}/shop; cp -r src/shop {0}", packages.display()));
    diff(&project, "--inputs cases --black-box -- .venv/bin/shop {}")
        .exited(3)
        .said("installed copy");
}

#[test]
fn a_namespace_package_is_the_bases_in_an_environment_outside_the_project() {
    let (project, outside) = (shop_at("src/acme/shop.py"), Project::empty());
    project.edit("app.py", "import sys, shop", "import sys\nfrom acme import shop");
    project.commit();
    project.edit("src/acme/shop.py", "* 2", "* qty");
    let link = virtual_environment(&outside).join("easy-install.pth");
    fs::write(link, project.path("src").to_str().unwrap()).unwrap();
    let python = outside.path(".venv/bin/python");
    assert_eq!(
        changed(&project, &format!("--inputs cases -- {} app.py {{}}", python.display())),
        "1"
    );
}

#[test]
#[ignore = "slow; run scripts/test"]
fn an_uncommitted_module_and_its_helpers_call_the_bases_code() {
    let project = changed_shop();
    project.write("rows.csv", "qty\n1\n2\n");
    project.write("checks/__init__.py", "");
    project.write(
        "checks/adapter.py",
        "from . import helper\ndef call(qty):\n    return helper.ask(qty)\n",
    );
    project
        .write("checks/helper.py", "import shop\ndef ask(qty):\n    return shop.total(qty) + 1\n");
    let call = "--inputs rows.csv --call checks.adapter:call";
    assert_eq!(changed(&project, call), "1");
    project.edit("checks/helper.py", "+ 1", "+ 2");
    assert_eq!(changed(&project, call), "1");
}

#[test]
fn new_code_of_the_program_is_not_taken_for_a_helper() {
    let project = changed_shop();
    project.write("driver.py", APP.replace("shop", "pricing"));
    let run = "--inputs cases -- python3 driver.py {}";
    fs::rename(project.path("shop.py"), project.path("pricing.py")).unwrap();
    diff(&project, run).exited(3).said("pricing.py is the base's shop.py, moved");
    project.write("shop.py", "from pricing import total\n");
    diff(&project, run).exited(3).said("the base has no pricing.py, which shop.py imports");
    project.write("shop.py", SHOP);
    diff(&project, run).exited(3).said("loaded no code from its checkout");
}

#[test]
fn an_ignored_compiled_program_never_stands_in_for_the_bases_own() {
    let project = shop_at("shop.py");
    project.write("main.c", "#include <stdio.h>\nint main(void) { puts(\"old\"); }\n");
    project.write("run.sh", "build/program");
    project.write(".gitignore", "build/\nprogram\n");
    project.commit();
    project.edit("main.c", "old", "new");
    let build = "mkdir build; cc main.c -o program; cp program build";
    shell(&project, build);
    for command in ["./program", "env build/program", "sh run.sh", "sh -c './program | cat'"] {
        let run = format!("--black-box --inputs cases -- {command}");
        diff(&project, &run).exited(3).said("--build");
        assert_eq!(changed(&project, &format!("--build '{build}' {run}")), "1 2");
    }
}

#[test]
#[ignore = "slow; run scripts/test"]
fn diffs_at_once_share_checkouts_and_remove_none_that_is_in_use() {
    let project = changed_shop();
    shell(&project, "for n in 1 2 3 4; do git commit -q --allow-empty -m $n; done");
    std::thread::scope(|scope| {
        for (store, back) in [0, 0, 1, 2, 3, 4].into_iter().enumerate() {
            let arguments = format!("--store store{store} --base HEAD~{back} --black-box {RUN}");
            let project = &project;
            scope.spawn(move || assert_eq!(changed(project, &arguments), "1"));
        }
    });
}

#[test]
fn ignored_data_is_shared_only_while_its_source_is_unchanged() {
    let project = shop_at("shop.py");
    project.edit("shop.py", "* 2", "* int(open('made/rate.json').read())");
    project.write(".gitignore", "made/\n");
    project.write("prices.txt", "2");
    project.write("generate.sh", "mkdir -p made; cp prices.txt made/rate.json");
    project.commit();
    shell(&project, "sh generate.sh");
    project.edit("shop.py", "qty *", "qty * qty *");
    assert_eq!(changed(&project, RUN), "2");
    shell(&project, "echo 3 > prices.txt; sh generate.sh");
    diff(&project, RUN).exited(3).said("made/rate.json").said("the changed prices.txt");
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn an_ignored_jar_is_shared_only_if_it_is_a_library() {
    let project = Project::empty();
    project.write(
        "Till.java",
        "class Till { public static void main(String[] a) { System.out.println(Rate.of(1)); } }",
    );
    project.write(".gitignore", "classes/\n*.jar\n");
    project.write("cases/1", "");
    project.commit();
    project.write("Rate.java", "class Rate { static int of(int qty) { return qty; } }");
    project.edit("Till.java", "of(1)", "of(2)");
    project.javac("Till.java Rate.java");
    shell(
        &project,
        "jar cf rate.jar -C classes Rate.class; jar cf till.jar -C classes Till.class; rm Rate.java",
    );
    let run = |path: &str| format!("--black-box --inputs cases -- java -cp {path}:rate.jar Till");
    diff(&project, &run("till.jar")).exited(3).said("the base has no till.jar");
    diff(&project, &run("classes")).exited(3).said("the base has no classes");
    let build =
        format!("--build 'javac -cp {} -d classes Till.java'", project.path("rate.jar").display());
    let ran = diff(&project, &format!("{build} {}", run("classes"))).exited(1);
    assert_eq!(ran.json()["changes"][0]["before"]["output"], "1\n", "{ran:#?}");
}
