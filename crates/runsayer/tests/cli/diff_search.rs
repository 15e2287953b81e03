//! `diff` searches near the calls of the tests for a change that their results miss.

use runsayer_test_support::oldest_and_newest_pythons;
use serde_json::Value;

use crate::support::{Project, Ran, names};

const CART: &str = "shop/cart.py";
const DIFF: &str = "diff --base HEAD --search 4";
const PYTEST: &str = "-- python3 -m pytest -q";

fn edited(edits: &[(&str, &str)]) -> Project {
    let project = Project::python("searched_shop");
    project.write(".gitignore", ".runsayer\n__pycache__\n.pytest_cache\n");
    project.commit();
    edits.iter().for_each(|(from, to)| project.edit(CART, from, to));
    project
}

fn searched(project: &Project, exit: i32) -> Value {
    project.run(&format!("{DIFF} --json {PYTEST}")).exited(exit).json()["search"].take()
}

fn pytest(project: &Project, file: &str) -> Ran {
    Ran::of(project.program("python3").args(["-B", "-m", "pytest", "-q", file]))
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_boundary_in_a_private_function_is_shown_by_a_public_call_and_its_rule() {
    for python in oldest_and_newest_pythons() {
        let project = edited(&[("qty > 10", "qty >= 10")]);
        let diff = format!("{DIFF} -- {} -m pytest -q", python.path.display());
        project
            .run(&diff)
            .exited(1)
            .printed("price(10)\n     - 50\n     + 45")
            .printed("cart.py:9");
    }
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn emitted_tests_pass_now_and_fail_on_the_base_without_runsayer() {
    let project =
        edited(&[("sku.strip()", "sku.lstrip()"), (r"\d+$", r"\d*$"), ("qty < 0", "qty <= 0")]);
    let diff =
        project.run(&format!("{DIFF} --json --emit test_found.py {PYTEST}")).exited(1).json();
    let examples = diff["search"]["examples"].as_array().unwrap();
    let has =
        |text: &str| examples.iter().any(|found| found["code"].as_str().unwrap().contains(text));
    assert!(has("cart.skus()") && has("price(0)") && has("words("), "{examples:#?}");
    pytest(&project, "test_found.py").exited(0);
    project.git("checkout shop");
    let on_the_base = pytest(&project, "test_found.py").exited(1);
    on_the_base.printed(&format!("\n{} failed in", examples.len()));
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_refactoring_of_private_code_and_state_raises_no_alarm() {
    let project = edited(&[
        (
            "def _rate(qty):\n    return 90 if qty > 10 else 100",
            "def _rate(qty):\n    return 10 * (qty > 10)",
        ),
        ("* _rate(qty) //", "* (100 - _rate(qty)) //"),
        ("self._items = []", "self._items, self._skus = [], []"),
        (
            "self._items.append((sku.strip(), qty))",
            "self._items += [qty]; self._skus += [sku.strip()]",
        ),
        ("for _, qty in", "for qty in"),
        ("[sku for sku, _ in self._items]", "list(self._skus)"),
        ("qty + 1)", "1 + qty)"),
    ]);
    let search = searched(&project, 0);
    assert_eq!(search["searched"], true, "{search}");
    assert_eq!(names(&search["flaky"]), ["`result.number` of shop.cart.receipt"]);
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_field_that_a_test_assigns_to_is_part_of_the_call() {
    let project = edited(&[("return sum(", "return getattr(self, 'fee', 0) + sum(")]);
    project.edit(
        "tests/test_cart.py",
        "    cart.add(\"b\")",
        "    cart.add(\"b\")\n    cart.fee = 0",
    );
    project.commit();
    project.edit(CART, "getattr(self, 'fee', 0)", "abs(getattr(self, 'fee', 0))");
    project.run(&format!("{DIFF} {PYTEST}")).exited(1).printed("cart.fee = -");
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn what_a_constructor_does_otherwise_is_shown_once_and_by_itself() {
    let project = edited(&[("self.name = name", "self.name = name.strip()")]);
    let examples = &searched(&project, 1)["examples"];
    assert_eq!(examples.as_array().unwrap().len(), 1, "{examples}");
    assert_eq!(examples[0]["function"], "shop.cart.Cart.__init__");
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn that_the_two_checkouts_hold_other_files_is_no_change() {
    let project = edited(&[(
        "def receipt",
        "def names(folder):\n    return sorted(os.listdir(folder))\n\n\ndef receipt",
    )]);
    project.write(
        "tests/test_names.py",
        "from shop.cart import names\ndef test():\n    assert names('.')\n",
    );
    project.commit();
    project.edit(CART, "os.listdir(folder)", "entry.name for entry in os.scandir(folder)");
    assert_eq!(searched(&project, 0)["examples"], serde_json::json!([]));
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_change_that_only_a_subclass_shows_is_found() {
    let project = edited(&[(
        "    def total",
        "    def empty(self):\n        return Cart(self.name)\n\n    def total",
    )]);
    project.edit(
        "tests/test_cart.py",
        "    cart.add(\"b\")",
        "    cart.add(\"b\")\n    cart.empty()",
    );
    project.commit();
    project.edit(CART, "Cart(self.name)", "type(self)(self.name)");
    project.run(&format!("{DIFF} {PYTEST}")).exited(1).printed("class DerivedCart(Cart):");
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_field_that_varies_hides_no_change_beside_it() {
    let search = searched(&edited(&[("qty + 1)", "abs(qty) + 1)")]), 1);
    assert!(
        search["examples"][0]["after"].as_str().unwrap().starts_with("result.lines: "),
        "{search}"
    );
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_difference_for_an_argument_of_another_type_fails_no_build() {
    let search =
        searched(&edited(&[("return 90 if qty > 10 else", "return 90 if qty >= 11 else")]), 0);
    assert_eq!(search["set_apart"][0]["set_apart"], "unexpected-type", "{search}");
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn an_approval_holds_until_the_code_changes_again() {
    let project = edited(&[("qty > 10", "qty >= 10")]);
    searched(&project, 1);
    project.ok("approve all");
    project.edit(CART, "def price(", "# What they cost.\ndef price(");
    searched(&project, 0);
    project.edit(CART, "qty >= 10", "qty >= 9");
    searched(&project, 1);
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn new_tests_run_on_the_base_and_unreached_lines_are_named() {
    let unreached = "    if os.environ.get('NO_SUCH_VARIABLE'):\n        qty = 0\n    if qty < 0:";
    let project = edited(&[("qty > 10", "qty >= 10"), ("    if qty < 0:", unreached)]);
    project.write("shop/extra.py", "def more():\n    return 1\n");
    project
        .write("tests/test_absent.py", "from shop.cart import price, _NEW\ndef test_it(): pass\n");
    project.edit(CART, "CODE =", "_NEW = CODE =");
    let tests = "\ndef test_ten(): assert price(10) == 45\ndef test_one(): assert price(1) == 5\n";
    project.write("tests/test_cart.py", project.read("tests/test_cart.py") + tests);
    let diff = project.json(&format!("diff --base HEAD --search 0 {PYTEST}"));
    let tests = ["failing", "passing", "not_run"]
        .map(|how| names(&diff["search"][format!("new_tests_{how}_on_base")]));
    assert_eq!(
        tests.concat(),
        [
            "tests/test_cart.py::test_ten",
            "tests/test_cart.py::test_one",
            "tests/test_absent.py::test_it"
        ]
    );
    assert_eq!(
        diff["search"]["unreached"].to_string(),
        r#"{"shop/cart.py":[14],"shop/extra.py":[]}"#
    );
    // The base has its own tests again.
    assert_eq!(
        project.json(&format!("diff --base HEAD --search 0 {PYTEST}"))["added"],
        diff["added"]
    );
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_search_from_a_script_changes_no_file_and_keeps_no_secret() {
    let project = Project::empty();
    let library = "def save(path, n):\n    open(path, 'w').write(str(n))\n\
                   def login(password):\n    return len(password) > 8\n\
                   def half(n):\n    while n not in (0, 1):\n        n -= 2\n    return n\n";
    project.write("library.py", library);
    project.write(
        "job.py",
        "from library import *\nsave('kept', 1)\nlogin('hunter2hunter2')\nhalf(4)\n",
    );
    project.commit();
    project.write(
        "library.py",
        library.replace("str(n)", "repr(n)").replace("> 8", "> 9").replace("not in (0, 1)", "> 1"),
    );
    let diff = project.run(&format!("{DIFF} --json -- python3 job.py")).exited(1).json();
    assert_eq!(diff["search"]["examples"][0]["kind"], "now-ends", "{diff}");
    assert!(!diff.to_string().contains("hunter2"));
    let untracked = project.git("status --porcelain --untracked-files=normal");
    let is_expected = |line: &str| {
        ["library.py", "kept", ".runsayer/", "__pycache__/"].contains(&line.trim()[2..].trim())
    };
    assert!(untracked.lines().all(is_expected), "{untracked}");
    assert_eq!(project.read("kept"), "1");
}
