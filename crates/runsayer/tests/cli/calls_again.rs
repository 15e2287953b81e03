//! What the commands that run a program again do with a store of calls.

use std::process::Stdio;
use std::time::Duration;

use runsayer_store::Store;
use runsayer_test_support::pythons;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::support::{Project, names};

const JOB: &str = "--each pricing:total -- python3 job.py 3 7 10 12 20";
/// The same, where the function depends on a setting that the job makes.
const TAXED_JOB: &str = "--each pricing:total -- env TAX=5 python3 job.py 3 7 10 12 20";

fn shop() -> Project {
    let project = Project::python("calls_again");
    project.write(".gitignore", "starts.log\n");
    project
}

fn recorded(options: &str) -> Project {
    let project = shop();
    project.ok(&format!("record {options}"));
    project
}

/// With 10 labelled as failing, and the other calls as passing.
fn labelled(options: &str) -> Project {
    let project = recorded(options);
    for (name, input, _) in calls(&project) {
        let verdict = if input["qty"] == 10 { "fail" } else { "pass" };
        project.ok(&format!("label {name} {verdict}"));
    }
    project
}

/// The name and input of each stored call, and whether it can be made alone.
fn calls(project: &Project) -> Vec<(String, Value, bool)> {
    let store = Store::open(&project.path(".runsayer")).unwrap();
    let entries = store.entries().unwrap().into_iter();
    let calls = entries.filter_map(|entry| {
        let input = serde_json::from_slice(&store.input(&entry).unwrap()).ok()?;
        Some((entry.name.clone(), input, entry.provenance.part()?.is_repeatable))
    });
    calls.collect()
}

fn call_with(project: &Project, qty: i64) -> String {
    calls(project).into_iter().find(|(_, input, _)| input["qty"] == qty).unwrap().0
}

/// The quantities of the calls that are labelled as failing, and how many calls have a label.
fn failing(project: &Project) -> (Vec<i64>, usize) {
    let labels = project.labels();
    let failing =
        calls(project).into_iter().filter(|(name, ..)| labels.contains(&format!("{name}=fail")));
    let mut failing = Vec::from_iter(failing.map(|(_, input, _)| input["qty"].as_i64().unwrap()));
    failing.sort_unstable();
    (failing, labels.split(' ').filter(|label| !label.ends_with("=null")).count())
}

fn starts(project: &Project) -> usize {
    project.read("starts.log").lines().count()
}

fn mend(project: &Project) {
    project.edit("pricing.py", "qty > 10", "qty >= 10");
}

#[track_caller]
fn verdict(project: &Project, options: &str) -> String {
    let ran = project.run(&format!("--json check-fix {options}"));
    ran.json()["verdict"].as_str().unwrap_or_else(|| panic!("{ran:#?}")).to_owned()
}

/// Records until the script has made its calls and waits.
fn record_server(project: &Project, function: &str) {
    let script = "import time, pricing\nfor qty in (3, 7, 10, 12): pricing.total(qty, 100)\n\
                  open('starts.log', 'a').write('start\\n'); time.sleep(600)\n";
    project.write("server.py", script);
    let mut command = project.command(&format!("record --each {function} -- python3 server.py"));
    let mut recorder = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while !project.path("starts.log").exists() || starts(project) == 0 {
        assert!(recorder.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(10));
    }
    kill_process(Pid::from_child(&recorder), Signal::INT).unwrap();
    assert_eq!(recorder.wait().unwrap().code(), Some(0));
}

#[test]
#[ignore = "slow; run scripts/test"]
fn every_value_that_is_kept_whole_is_rebuilt_as_it_was() {
    for python in pythons() {
        let project = Project::python("each_call");
        for script in ["values.py", "random_values.py"] {
            project.ok(&format!("record --each keep -- {} {script}", python.path.display()));
        }
        let lost = calls(&project).into_iter().filter(|(_, input, is_repeatable)| {
            !is_repeatable && !input.to_string().contains("$uncomparable")
        });
        assert_eq!(Vec::from_iter(lost.map(|(_, input, _)| input["name"].clone())), [""; 0]);
    }
}

#[test]
#[ignore = "slow; run scripts/test"]
fn methods_generators_and_coroutines_are_called_again_on_objects_of_other_modules() {
    let project = Project::python("each_call");
    project
        .write("models/order.py", "class Order:\n    def __init__(self, n):\n        self.n = n\n");
    project.write(
        "kinds.py",
        "import functools\nclass Till:\n    @property\n    def size(self): return 2\n    \
         @classmethod\n    @functools.cache\n    def of(cls, n, /, *, m=1): return n + m\n",
    );
    project.write(
        "job.py",
        "import asyncio\nfrom shop import *\nfrom kinds import Till\nfrom models.order import Order\n\
         async def drain(): return [value async for value in stream(1)]\n\
         Cart().add(Order(2)); total(7, 1, 2, quiet=True, size=1); list(count(1))\n\
         asyncio.run(fetch(1)); asyncio.run(drain()); Till().size; Till.of(1, m=3)\n",
    );
    for function in ["Cart.add", "total", "count", "fetch", "stream", "Till.size", "Till.of"] {
        project.ok(&format!("record --each {function} -- python3 job.py"));
        let calls = calls(&project);
        assert!(matches!(calls[..], [(_, _, true)]), "{function}: {calls:?}");
    }
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_function_of_a_script_is_called_again_without_the_work_of_the_script() {
    let project = Project::empty();
    project.write(
        "nightly.py",
        "import re\nDIGITS = re.compile('[0-9]+')\nout = open('report.txt', 'a')\n\
         def total(text):\n    out = DIGITS.findall(text)\n    return len(out)\n\
         counts = [total(text) for text in ('1 2', 'x')]\nprint(counts, file=out)\n\
         open('other.txt', 'a').write('once')\n",
    );
    project.ok("record --unconfined --each total -- python3 nightly.py");
    assert!(matches!(calls(&project)[..], [(_, _, true), (_, _, true)]));
    assert_eq!([project.read("report.txt"), project.read("other.txt")], ["[2, 0]\n", "once"]);
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_fix_is_checked_by_running_the_command_even_with_a_new_parameter() {
    let project = labelled(JOB);
    assert_eq!(verdict(&project, ""), "rejected");
    mend(&project);
    assert_eq!(verdict(&project, ""), "accepted");
    project.edit("pricing.py", "(qty, price)", "(qty, price, digits=2)");
    assert_eq!(verdict(&project, "--reference right:price_of"), "accepted");
    assert_eq!(starts(&project), 4);
    project.edit("pricing.py", "qty >= 10", "qty >= 7");
    assert_eq!(verdict(&project, ""), "rejected");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn calls_that_depend_on_their_command_are_made_by_it() {
    let project = labelled(TAXED_JOB);
    assert!(calls(&project).iter().all(|(.., is_repeatable)| !is_repeatable));
    // Called alone, the failing call would give another result, and so seem mended.
    assert_eq!(verdict(&project, ""), "rejected");
    mend(&project);
    assert_eq!(verdict(&project, ""), "accepted");
    project.edit("job.py", "in words:", "in words[:2]:");
    assert_eq!(verdict(&project, ""), "unsure");
    project.edit("job.py", "in words[:2]:", "in [*words, 'x']:");
    project.run("check-fix").exited(1).printed("main: ended in an error for the first time");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_fix_that_needs_something_from_the_command_is_not_blamed_for_being_called_alone() {
    let project = labelled(JOB);
    project.edit("pricing.py", "qty > 10", "qty >= SETTINGS['bulk']");
    project.edit("job.py", "words =", "pricing.SETTINGS['bulk'] = 10\nwords =");
    assert_eq!(verdict(&project, ""), "accepted");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn an_edit_to_the_command_is_checked_though_every_call_can_be_made_alone() {
    let project = labelled(JOB);
    mend(&project);
    project.edit("job.py", "\"TAX\", 0", "\"TAX\", 1");
    assert_eq!(verdict(&project, ""), "rejected");
    project.write("job.py", "def (");
    project.run("check-fix").exited(3);
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_fix_that_begins_to_read_what_the_command_sets_up_is_rejected() {
    let project = shop();
    project.edit("job.py", "words =", "pricing.SETTINGS['fee'] = 1\nwords =");
    project.ok(&format!("record {JOB}"));
    project.ok("label --reference right:price_of");
    mend(&project);
    project.edit("pricing.py", "return amount", "return SETTINGS.get('fee', 0) + amount");
    assert_eq!(verdict(&project, ""), "rejected");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_fix_is_checked_alone_if_the_command_makes_no_call_or_is_gone() {
    let project = labelled(JOB);
    mend(&project);
    project.edit("job.py", "in words:", "in []:");
    project.ok("check-fix").said("warning[called-alone]");
    std::fs::remove_file(project.path("job.py")).unwrap();
    project.ok("check-fix").said("warning[called-alone]");
    project.edit("pricing.py", "qty >= 10", "qty >= 7");
    assert_eq!(verdict(&project, ""), "rejected");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_diff_sees_the_order_of_a_map_beside_another_change() {
    for map in ["dict", "collections.OrderedDict"] {
        let project = Project::empty();
        let cache = format!(
            "import collections\nclass Cache:\n    def get(self, key):\n        self.hits += 1\n        \
             self.items[key] = self.items[key]\ncache = Cache()\n\
             cache.hits, cache.items = 0, {map}(a=1, b=2)\ncache.get('a')\n"
        );
        project.write("cache.py", cache);
        project.commit();
        project.edit("cache.py", "= self.items[key]", "= self.items.pop(key)");
        project.run("diff --base HEAD --each Cache.get -- python3 cache.py").exited(1);
    }
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_diff_notes_that_only_the_output_of_the_command_changed() {
    let (project, diff) = (shop(), format!("diff --base HEAD {JOB}"));
    project.commit();
    project.edit("pricing.py", "qty > 10", "qty >= 11");
    assert!(!project.ok(&diff).stdout.contains("own output"));
    project.edit("job.py", "print(", "print('total', ");
    project.ok(&diff).printed("The command's own output differs");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn the_copy_of_the_function_that_a_reference_has_installed_is_traced() {
    for (function, folder) in [
        ("total", "old/lib/site-packages"),
        ("shop:total", "old/lib/site-packages"),
        ("total", ".old"),
    ] {
        let project = shop();
        let (pricing, job) = (project.read("pricing.py"), project.read("job.py"));
        std::fs::remove_file(project.path("pricing.py")).unwrap();
        project.write("job.py", job.replace("import pricing", "from shop import pricing"));
        for (folder, test) in [("src", "> 10"), (folder, ">= 10")] {
            project.write(&format!("{folder}/shop/__init__.py"), "");
            project.write(&format!("{folder}/shop/pricing.py"), pricing.replace("> 10", test));
            let script = format!("PYTHONPATH=$PYTHONPATH:{folder} python3 job.py 3 10 12\n");
            project.write(if folder == "src" { "new.sh" } else { "old.sh" }, script);
        }
        project.ok(&format!("record --each {function} -- sh new.sh"));
        let labelled = project.ok("label --reference 'sh old.sh'");
        assert!(!labelled.stderr.contains("untraced"), "{labelled:#?}");
        assert_eq!(failing(&project), (vec![10], 3), "{function} in {folder}");
        project.edit("src/shop/pricing.py", "> 10", ">= 10");
        assert_eq!(verdict(&project, "--reference 'sh old.sh'"), "accepted");
    }
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn a_compiled_reference_is_traced_wherever_its_sources_are() {
    let (project, other) = (Project::empty(), Project::empty());
    for (project, test) in [(&project, ">"), (&other, ">=")] {
        let source = format!(
            "int total(int qty) {{ return qty {test} 10 ? 9 * qty : 10 * qty; }}\n\
             int main(void) {{ for (int qty = 9; qty < 12; qty++) total(qty); }}\n"
        );
        project.write("shop.c", source);
        project.ok("cc -o shop shop.c");
    }
    project.ok("record --each shop.c:total -- ./shop");
    project.ok(&format!("label --reference {}", other.path("shop").display()));
    assert_eq!(failing(&project), (vec![10], 3));
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_reference_that_ignores_the_call_is_refused() {
    let project = labelled(JOB);
    mend(&project);
    for command in ["label", "check-fix"] {
        for reference in ["echo 300", "false", "sh -c \"echo 300\" {}", "date +%s%N"] {
            let ran = project.run(&format!("{command} --reference '{reference}'"));
            ran.exited(2).said("made no call");
        }
    }
    // This one reads each call, and they all have one result.
    project.write("flat.py", "import json, sys\njson.load(sys.stdin)\nprint(300)\n");
    project.ok("label --reference 'python3 flat.py'");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn only_a_whole_command_labels_a_generator_that_was_closed_early() {
    let project = Project::empty();
    project.write("steps.py", "def upto(qty):\n    yield from range(qty)\n");
    project.write("job.py", "from steps import upto\nlist(upto(2))\nnext(upto(3))\n");
    project.ok("record --each upto -- python3 job.py");
    project.ok("label --reference steps:upto").said("closed the generator early");
    assert_eq!(failing(&project), (vec![], 1));
    project.ok("label --reference 'python3 job.py'");
    assert_eq!(failing(&project), (vec![], 2));
}

#[test]
#[ignore = "slow; run scripts/test"]
fn the_names_of_one_function_are_one_capture() {
    let project = Project::empty();
    project.write("shop/__init__.py", "");
    project.write("shop/pricing.py", shop().read("pricing.py"));
    project.write("right.py", shop().read("right.py"));
    for (at, name) in ["total", "shop.pricing:total", "shop:total"].iter().enumerate() {
        let job = format!("from shop.pricing import total\ntotal({at}, 100); total(10, 10{at})\n");
        project.write(&format!("job{at}.py"), job);
        project.ok(&format!("record --each {name} -- python3 job{at}.py"));
    }
    project.ok("label --reference right:price_of");
    assert_eq!(failing(&project), (vec![10; 3], 6));
    assert!(!project.ok("learn").stderr.contains("mixed-captures"));
    let judged = project.run("--json judge").json();
    assert_eq!(judged.as_array().unwrap().len(), 6);
    assert!(!judged.to_string().contains("other-capture"), "{judged}");
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_jvm_method_is_called_again_for_a_reference_and_a_fix() {
    let project = Project::empty();
    let price = "package shop;\npublic class Price {\n  static int total(int qty) { return qty > 10 ? 9 * qty : 10 * qty; }\n  \
                 static int right(int qty) { return qty >= 10 ? 9 * qty : 10 * qty; }\n}\n";
    project.write("src/shop/Price.java", price);
    let main = "package shop;\npublic class Main {\n  public static void main(String[] words) throws Exception {\n    \
                try (var log = new java.io.FileWriter(\"starts.log\", true)) { log.write(\"start\\n\"); }\n    \
                for (int qty : new int[] {3, 10, 12}) Price.total(qty);\n  }\n}\n";
    project.write("src/shop/Main.java", main);
    project.javac("src/shop/Price.java src/shop/Main.java");
    project.ok("record --each shop.Price:total -- java -cp classes shop.Main");
    project.ok("label --reference shop.Price:right");
    assert_eq!(failing(&project), (vec![10], 3));
    project.edit("src/shop/Price.java", "qty > 10", "qty >= 10");
    project.javac("src/shop/Price.java");
    assert_eq!((verdict(&project, "").as_str(), starts(&project)), ("accepted", 2));
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_secret_argument_is_never_passed_with_its_mask() {
    let project = shop();
    project.write("login.py", "def check(password):\n    open('seen.txt', 'a').write(password)\n");
    project.write("job.py", "import login\nlogin.check('hunter2x')\n");
    project.ok("record --unconfined --each check -- python3 job.py");
    project.run("label --check 'cp {} seen.txt'").exited(2).said("had a secret");
    assert_eq!(project.read("seen.txt"), "hunter2x");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_server_is_never_started_again() {
    let project = shop();
    project.commit();
    record_server(&project, "total");
    project.ok("label --reference right:price_of");
    mend(&project);
    assert_eq!(verdict(&project, ""), "accepted");
    let diff =
        project.run("--json diff --base HEAD --each total -- python3 server.py").exited(1).json();
    assert_eq!(names(&diff["changed"]), [call_with(&project, 10)]);
    project.run("mutate").exited(2).said("Ctrl-C ended the recorded command");
    assert_eq!(starts(&project), 1);
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_diff_pairs_calls_by_input_and_makes_those_that_one_version_lacks() {
    let project = shop();
    project.commit();
    mend(&project);
    project.edit("job.py", "in words:", "in [*reversed(words[1:]), '30']:");
    let diff = project.run(&format!("--json diff --base HEAD {JOB}")).exited(1).json();
    assert_eq!((diff["compared"].as_u64(), names(&diff["changed"]).len()), (Some(6), 1));
    assert_eq!(diff["changes"][0]["input"], r#"{"qty":10,"price":100}"#);
    project.ok("approve all");
    project.ok(&format!("diff --base HEAD {JOB}")).printed("calling the function alone");
    project.ok("report --diff --out diff.html");
    // These cannot be made alone, so the one that is no longer made needs approval.
    let diff = project.run(&format!("--json diff --base HEAD {TAXED_JOB}")).exited(1).json();
    assert_eq!((names(&diff["vanished"]).len(), names(&diff["added"]).len()), (1, 1));
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_diff_sees_the_behaviours_of_one_input_change_in_order_or_number() {
    let project = Project::empty();
    project.write("turns.py", "TURNS = iter('aab')\ndef turn():\n    return next(TURNS)\n");
    project.write("job.py", "import turns\nfor _ in range(3): turns.turn()\n");
    project.commit();
    for (turns, status) in [("aab", 0), ("baa", 1), ("abb", 1), ("aaa", 1), ("abc", 1)] {
        project.git("checkout turns.py");
        project.edit("turns.py", "aab", turns);
        project.run("diff --base HEAD --each turn -- python3 job.py").exited(status);
    }
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_diff_says_that_it_saw_a_sample_and_fails_when_the_command_begins_to() {
    let project = shop();
    project.write("many", Vec::from_iter((0..200).map(|qty| qty.to_string())).join(" "));
    project.commit();
    project.edit("job.py", "in words:", "in words[:9] + words[:8:-1]:");
    let diff = "diff --base HEAD --max-runs 20 --each total -- env TAX=5 python3 job.py many";
    project.ok(diff).printed("Only a sample was compared");
    project.write("job.py", project.read("job.py") + "sys.exit('the disk is full')\n");
    project.run(diff).exited(1).printed("command failed, in main: the disk is full");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_reference_is_a_function_or_prints_a_result_or_is_a_whole_command() {
    let references = [
        "right:price_of",
        "python3 right.py {}",
        "python3 right.py",
        "python3 old/job.py 3 7 10 12 20",
    ];
    for reference in references {
        let project = recorded(JOB);
        project.write("old/job.py", project.read("job.py").replace("pricing", "prices"));
        project.write("old/prices.py", project.read("pricing.py").replace("> 10", ">= 10"));
        project.ok(&format!("label --reference '{reference}'"));
        assert_eq!(failing(&project), (vec![10], 5), "{reference}");
    }
    let project = recorded(JOB);
    project.ok(r#"label --check 'sh -c "! grep -qx 1000"'"#);
    assert_eq!(failing(&project), (vec![10], 5));
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_reference_that_lacks_what_the_command_set_up_fails_no_call() {
    let project = recorded(TAXED_JOB);
    project.run("label --reference right:price_of").exited(2).said("its command set up");
    project.run("label --reference right:prize_of").exited(2).said("no attribute 'prize_of'");
    project.run("label --reference 'echo all done'").exited(2).said("made no call");
    project.edit("right.py", "return count", "return 5 + count");
    project.ok("label --reference right:price_of");
    assert_eq!(failing(&project), (vec![10], 5));
}

#[test]
#[ignore = "slow; run scripts/test"]
fn refine_makes_new_calls_that_later_commands_make_again() {
    let project = labelled(JOB);
    project.ok("refine --reference right:price_of --budget 6");
    let generated =
        || project.labels().split(' ').filter(|run| run.starts_with("refined/")).count();
    assert!(generated() > 6 && starts(&project) == 1);
    mend(&project);
    assert_eq!(verdict(&project, "--reference right:price_of"), "accepted");
    project.ok(&format!("record {JOB}"));
    assert!(generated() > 6 && !project.run("judge").stdout.contains("out of date"));
    recorded(TAXED_JOB).run("refine --reference right:price_of").exited(2).said("no call to start");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn the_calls_of_inputs_are_judged_mutated_and_merged() {
    let project = shop();
    for (name, quantities) in [("a", "3 7"), ("b", "12 20"), ("c", "10 3"), ("d", "1 30")] {
        project.write(&format!("cases/{name}"), quantities);
    }
    let job = "--each total --inputs cases -- python3 job.py {}";
    for shard in 1..=2 {
        project.ok(&format!("--store shard-{shard} record --shard {shard}/2 {job}"));
    }
    project.ok("merge shard-1 shard-2");
    project.write("old/job.py", project.read("job.py"));
    project.write("old/pricing.py", project.read("pricing.py").replace("> 10", ">= 10"));
    project.ok("label --reference 'python3 old/job.py {}'");
    assert_eq!(failing(&project), (vec![10], 7));
    project.ok("learn");
    project.ok("gc");
    project.ok("judge --baseline");
    let mutants = project.json("mutate --count 2");
    assert!(mutants["mutants"].as_array().unwrap().iter().any(|mutant| mutant["runs"] != 0));

    project.write("cases/e", "3");
    project.run("judge --baseline").exited(1).printed("No run was recorded for e");
    project.ok(&format!("judge --baseline {job}"));
    project.write("cases/e", "3 x");
    project.run("judge --baseline").exited(1).printed("cases/e is not as it was");
    project.run(&format!("judge --baseline {job}")).exited(1).printed("The command failed on e");
    project.run("judge --baseline").exited(1).printed("The command failed on e");
    project.run("judge --each price_of -- python3 job.py 3").exited(2).said("with `--each total`");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_passing_error_of_one_type_does_not_cover_another() {
    let project = shop();
    project.edit(
        "job.py",
        "    print(",
        "    with __import__('contextlib').suppress(Exception): print(",
    );
    project.ok("record --each total -- python3 job.py 3 7 10 12 20 -1");
    project.ok("label --reference right:price_of");
    project.ok("learn");
    project.edit("pricing.py", "ValueError", "KeyError");
    let judged = project.run("--json judge -- python3 job.py -2").exited(1).json();
    assert_eq!(judged[0]["crash"], "exit 1, KeyError");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn after_whole_runs_the_calls_are_asked_about_and_no_label_is_lost() {
    let project = shop();
    for qty in ["3", "10", "12"] {
        project.write(&format!("cases/{qty}"), qty);
    }
    let whole = "record --inputs cases -- python3 job.py {}";
    project.ok(whole);
    project.write("labels.csv", "run,verdict\n3,pass\n10,fail\n12,pass\n");
    project.ok("label --from labels.csv");
    project.ok(&format!("record {JOB}")).said("labels-set-aside");
    assert!(project.json("next")[0]["run"].as_str().unwrap().starts_with("total/"));
    project.ok(&format!("label {} fail", call_with(&project, 10)));
    project.ok(&format!("label {} pass", call_with(&project, 3)));
    project.ok("learn --out oracle.toml");
    assert!(project.read("oracle.toml").contains("pricing:total"));
    assert_eq!(project.run("--json judge").json().as_array().unwrap().len(), 5);
    project.ok("report --out report.html");
    project.ok(whole);
    assert!(project.labels().starts_with("10=fail 12=pass 3=pass"));
    project.ok("learn --out whole.toml");
    assert!(!project.read("whole.toml").contains("pricing:total"));
}
