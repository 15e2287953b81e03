//! `record` suggests functions for `--each`, and finds the one that was meant.

use serde_json::{Value, json};

use crate::support::{Project, Ran};

const PRICING: &str = "\
def cents(amount):
    return amount * 100

def discount(quantity):
    rate = 0
    for step in (5, 10, 20):
        if quantity > step:
            rate += 2
    return rate

def total(price, quantity):
    gross = cents(price) * quantity
    return gross - gross * discount(quantity) // 100
";

const NIGHTLY: &str = "\
import sys
from shop.pricing import total

def main(words):
    for word in words:
        print(total(3, int(word)))

main(sys.stdin.read().split() or range(50))
";

fn shop() -> Project {
    let project = Project::empty();
    project.write("shop/__init__.py", "");
    project.write("shop/pricing.py", PRICING);
    project.write("nightly.py", NIGHTLY);
    project
}

fn functions(document: &Value) -> Vec<&str> {
    let rows = document["functions"].as_array().into_iter().flatten();
    rows.map(|row| row["function"].as_str().unwrap()).collect()
}

#[test]
fn the_outer_function_comes_first_and_neither_main_nor_a_helper_is_named() {
    let document = shop().json("record --each -- python3 nightly.py");
    assert_eq!(functions(&document), ["shop.pricing:total", "shop.pricing:discount"]);
    let first = &document["functions"][0];
    assert_eq!((&first["calls"], &first["exact"]), (&json!(50), &json!(true)));
    assert_eq!(document["runs"][0]["run"], "main");
}

#[test]
fn a_suggested_command_records_that_many_calls() {
    let project = shop();
    let command =
        "--store calls record --source shop --each shop.pricing:total -- python3 nightly.py";
    project
        .ok("--store calls record --each --source shop -- python3 nightly.py")
        .printed(&format!("runsayer {command}"))
        .printed("# 50 calls");
    project.ok(command).printed("Recorded 50 runs");
}

#[test]
fn only_the_outermost_calls_of_a_recursive_function_are_counted() {
    let project = Project::empty();
    let fibonacci = "def fib(n):\n    return n if n < 2 else fib(n - 1) + fib(n - 2)\n";
    project.write("job.py", format!("{fibonacci}for n in range(8):\n    print(fib(n))\n"));
    project.ok("record -- python3 job.py").printed("--each job:fib -- python3 job.py  # 8 calls");
}

#[test]
fn a_plain_record_suggests_functions_only_for_inputs_of_several_items() {
    let project = shop();
    for number in 1..=4 {
        project.write(&format!("single/{number}"), number.to_string());
        project.write(&format!("several/{number}"), format!("{number} 12 {}", 7 * number));
    }
    let record = |inputs| project.json(&format!("record --inputs {inputs} -- python3 nightly.py"));
    assert_eq!(record("single").get("functions"), None);
    assert_eq!(functions(&record("several"))[0], "shop.pricing:total");
    project
        .ok("record --each --inputs single -- python3 nightly.py")
        .printed("No traced function was called several times");
}

#[test]
fn a_function_that_several_tests_call_is_named_only_on_request() {
    let project = shop();
    let test = |number| format!("    def test_{number}(self):\n        total(2, {number})\n");
    let head = "import unittest\nfrom shop.pricing import total\nclass T(unittest.TestCase):\n";
    project.write("test_shop.py", head.to_owned() + &[1, 8, 30].map(test).concat());
    assert_eq!(project.json("record -- python3 -m unittest").get("functions"), None);
    let asked = project.json("record --each -- python3 -m unittest");
    assert_eq!(functions(&asked)[0], "shop.pricing:total");
}

#[test]
fn a_suggested_command_has_no_secret() {
    let ran = shop().ok("record -- python3 nightly.py --password hunter2hunter2");
    assert!(!ran.printed("--each shop.pricing:total").stdout.contains("hunter2"));
}

#[test]
fn each_alone_sets_the_configured_function_aside_and_is_only_for_record() {
    let project = shop();
    project.write("runsayer.toml", "command = 'python3 nightly.py'\neach = 'discount'\n");
    project.ok("record --each").printed("runsayer record --each shop.pricing:total ");
    project.run("mutate --each -- python3 nightly.py").exited(2).said("--each needs a function");
    project.run("record --each --black-box --inputs shop -- cat").exited(2).said("--black-box");
}

#[test]
fn a_misspelt_function_is_answered_with_the_nearest() {
    let project = shop();
    let record = |name| project.run(&format!("record --each {name} -- python3 nightly.py"));
    for name in ["shop.pricing:totl", "totla", "shop.prices:total", "shop:Cart.total"] {
        record(name).exited(3).said("did you mean --each shop.pricing:total?");
    }
    record("shop:zebra").exited(3).said("--each alone");
}

fn traced_files(project: &Project, recorded: &Ran) -> Vec<String> {
    let shown =
        project.json(&format!("show {}", recorded.json()["runs"][0]["run"].as_str().unwrap()));
    shown["lines"].as_object().unwrap().keys().cloned().collect()
}

#[test]
fn the_dependency_that_has_the_function_is_traced() {
    let project = Project::empty();
    project.write("env/site-packages/tax/__init__.py", "from tax.rates import due\n");
    project.write("env/site-packages/tax/cents.py", "def whole(x):\n    return int(x)\n");
    let rates = "from tax.cents import whole\ndef due(net):\n    return whole(net / 5)\n";
    project.write("env/site-packages/tax/rates.py", rates);
    let job = "import sys\nsys.path.append('env/site-packages')\nimport tax\ntax.due(70)\n";
    project.write("job.py", job);
    let recorded = project.ok("record --each tax:due --json -- python3 job.py");
    assert_eq!(traced_files(&project, &recorded), ["tax/cents.py", "tax/rates.py"]);
    project.run("record --each tax:deu -- python3 job.py").exited(3).said("--each tax.rates:due?");
}

#[test]
fn the_test_module_that_has_the_function_is_traced() {
    let project = shop();
    project.write(
        "tests/test_shop.py",
        "import unittest\nfrom shop.pricing import total\ndef dozen(price):\n    return \
         total(price, 12)\nclass T(unittest.TestCase):\n    def test(self):\n        dozen(2)\n",
    );
    let recorded =
        project.ok("record --each test_shop:dozen --json -- python3 -m unittest discover -s tests");
    assert_eq!(traced_files(&project, &recorded), ["shop/pricing.py", "tests/test_shop.py"]);
}

#[test]
fn the_projects_own_module_is_meant_before_a_library_of_that_name() {
    let project = shop();
    project.write("shop/textwrap.py", "def wrap(text):\n    return [text]\n");
    let job = "import textwrap, shop.textwrap\ntextwrap.wrap('a')\nshop.textwrap.wrap('b')\n";
    project.write("job.py", job);
    let recorded = project.ok("record --each textwrap:wrap --json -- python3 job.py");
    assert_eq!(recorded.json()["recorded"], 1);
    assert_eq!(traced_files(&project, &recorded), ["shop/textwrap.py"]);
}
