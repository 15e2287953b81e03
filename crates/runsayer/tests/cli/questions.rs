//! What a question shows, and which run it is about.

use crate::support::terminal::Terminal;
use crate::support::two_bugs;
use crate::support::{Project, rows};

const CART: &str = "\
import sys
from decimal import Decimal


class Cart:
    def __init__(self):
        self.items, self.total = [], 0

    def add(self, qty, price):
        if qty < 0:
            print('refused', file=sys.stderr)
            raise ValueError('a negative quantity')
        rate = 90 if qty > 100 else 100
        self.total += qty * rate
        print('added')
        return price * qty


if __name__ == '__main__':
    for qty in map(int, sys.stdin.read().split()):
        try:
            Cart().add(qty, Decimal('1.50'))
        except ValueError:
            pass
";

fn next_run(project: &Project) -> String {
    project.json("next")[0]["run"].as_str().unwrap().to_owned()
}

#[test]
fn a_call_reads_as_a_person_would_write_it() {
    let project = Project::empty();
    project.write("cart.py", CART);
    project.write("cases/monday", "100 100 -1");
    project.ok("record --source cart.py --each cart:Cart.add --inputs cases -- python3 cart.py");
    let mut terminal = Terminal::start(project.command("review"));
    for text in [
        "  Raised ValueError: a negative quantity\n",
        "  Stderr\n    refused\n",
        "Asked because it did not end",
    ] {
        assert!(terminal.screen.contains(text), "{}", terminal.screen);
    }
    let expected = " (2 equal calls, the first from monday)
  Arguments
    self = Cart(items=[], total=0)
    qty = 100
    price = Decimal 1.50
  Returned Decimal 150.00
  Changed self.total to 10000
  Printed
    added
";
    assert!(terminal.press("p").contains(expected), "{}", terminal.screen);
    project.ok("next").printed("price = Decimal 1.50");
    project.ok(&format!("show {}", terminal.run())).printed("Changed\n  self.total to 10000");
    assert!(project.json("next")[0]["input"].as_str().unwrap().contains(r#""qty":100"#));
}

#[test]
fn a_long_argument_is_cut_in_a_way_that_says_so_and_show_has_all_of_it() {
    let project = Project::empty();
    project.write("lib.py", "def f(items, scale):\n    return len(items) * scale\n");
    project.write(
        "rows.jsonl",
        format!("{{\"items\": {:?}, \"scale\": 2}}\n", Vec::from_iter(0..2000)),
    );
    project.ok("record --source lib.py --inputs rows.jsonl --call lib:f");
    let next = project.ok("next").printed("items = [0, 1, ").printed(" more]\n    scale = 2\n");
    assert!(!next.printed("`show --all` has the whole").stdout.contains("1999"));
    project.ok("show 1 --all").printed(" 1999,\n  ]\n");
}

#[test]
fn csv_is_a_table_that_fits_the_terminal_and_show_all_has_its_text() {
    let project = Project::empty();
    let names = Vec::from_iter((0..12).map(|column| format!("column_{column}"))).join(";");
    project.write("cases/a", format!("{names}\n{}", "1;2;3;4;5;6;7;8;9;10;11;12\n".repeat(50)));
    project.ok("record --black-box --inputs cases -- echo done");
    let screen = Terminal::start(project.command("review")).screen;
    let (_, screen) = screen.split_once("Labels:").unwrap();
    for text in ["column_0  column_1  ", "column_11\n", "more rows; the key d has them"] {
        assert!(screen.contains(text), "{screen}");
    }
    assert!(
        screen.lines().count() <= 24 && screen.lines().all(|line| line.len() <= 80),
        "{screen}"
    );
    project.ok("show a --all").printed(&names);
}

#[test]
fn a_question_shows_a_few_values_that_the_rules_ask_about_and_no_guess() {
    let project = two_bugs::labelled(12);
    let screen = Terminal::start(project.command("review")).screen;
    let (_, values) = screen.split_once("  On the way\n").expect(&screen);
    let (values, why) = values.split_once("  Asked because").expect(&screen);
    assert!((3..=5).contains(&values.lines().count()), "{screen}");
    assert!(values.lines().all(|line| line.starts_with("    postage.py:")), "{screen}");
    assert!(values.contains("grams") || values.contains("zone"), "{screen}");
    assert!(!why.contains("fail") && !why.contains('%'), "{screen}");
}

#[test]
fn of_runs_that_do_the_same_the_shortest_is_asked() {
    let project = Project::empty();
    project.write("lib.py", "def f(n):\n    return 100 // n if n < 7 else 0\n");
    project.write("main.py", "import lib\nprint(lib.f(int(input().split()[0])))\n");
    for n in 0..10 {
        for (copy, padding) in [("a", 90), ("b", 10), ("c", 50)] {
            project.write(&format!("cases/{n}{copy}"), format!("{n} {}", "x".repeat(padding)));
        }
    }
    project.ok("record --source lib.py --inputs cases -- python3 main.py");
    for _ in 0..6 {
        let asked = project.json("next --ignore input");
        let run = asked[0]["run"].as_str().unwrap();
        assert!(run.ends_with('b'), "{run}");
        for copy in ["a", "b", "c"] {
            let verdict = if run >= "7" { "fail" } else { "pass" };
            project.ok(&format!("label {}{copy} {verdict}", &run[..1]));
        }
    }
}

/// Sixty runs of three kinds. Those named `blob…` have the most ways to differ.
fn three_kinds() -> Project {
    let project = Project::empty();
    let code = "\
def f(kind, n):
    if kind == 'blob':
        bits = 0
        if n & 1:
            bits += 1
        if n & 2:
            bits += 2
        if n & 4:
            bits += 4
        if n & 8:
            bits += 8
        return bits
    return n + 1 if kind == 'plus' else n - 1
";
    project.write("lib.py", code);
    let row = |at: usize| {
        let (kind, n) = (["blob", "plus", "minus"][at % 3], at / 3 + 2);
        format!("{{\"id\": \"{kind}{n}\", \"kind\": \"{kind}\", \"n\": {n}}}\n")
    };
    project.write("rows.jsonl", String::from_iter((0..60).map(row)));
    project.ok("record --source lib.py --inputs rows.jsonl --id id --call lib:f");
    project
}

fn kind_of(run: &str) -> &str {
    run.trim_end_matches(|c: char| c.is_ascii_digit())
}

#[track_caller]
fn assert_skips_lead_to_another_kind(project: &Project) {
    let first = next_run(project);
    assert_eq!(next_run(project), first);
    let mut skips = 0;
    while let run = next_run(project)
        && kind_of(&run) == kind_of(&first)
    {
        project.ok(&format!("label {run} skip"));
        skips += 1;
        assert!(skips <= 2, "{run} was asked after two skips of its kind");
    }
    // They have only moved down.
    let rest = project.json("next --count 60");
    assert!(rows(&rest).filter(|(run, _)| kind_of(run) == kind_of(&first)).count() >= 15);
}

#[test]
fn after_a_skip_or_two_the_search_for_a_failure_goes_to_another_kind_of_run() {
    assert_skips_lead_to_another_kind(&three_kinds());
}

#[test]
fn after_a_skip_or_two_a_disputed_run_is_of_another_kind() {
    let project = three_kinds();
    for label in ["blob15 fail", "plus3 pass", "minus15 pass", "plus14 pass"] {
        project.ok(&format!("label {label}"));
    }
    assert_skips_lead_to_another_kind(&project);
}
