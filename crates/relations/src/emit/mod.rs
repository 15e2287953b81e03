//! Writes the relations that hold as tests. Their inputs are those that were checked, so the tests
//! pass on the code as it is.

mod java;
mod python;

use std::collections::{BTreeMap, BTreeSet};

pub use java::JUnit;
pub use python::Pytest;

use crate::claim::Term;
use crate::value::listed;
use crate::{Claim, Function, Value, Way};

/// One relation of one function.
pub struct Test<'a> {
    pub function: &'a Function,
    pub relation: &'a str,
    pub statement: &'a str,
    pub examples: &'a [Claim],
}

/// Source code, as the child process of a language gives it.
#[derive(Default, serde::Deserialize)]
pub struct Code {
    pub imports: Vec<String>,
    pub code: String,
}

pub trait Framework {
    /// Splits one of the support files, to be pasted.
    fn support(&self, source: &str) -> Code;

    fn literal(&self, value: &Value) -> String;

    /// `checks` are the arguments of each call of `check`.
    fn test(&self, name: &str, comment: &str, checks: &[[String; 4]]) -> String;

    fn file(&self, imports: BTreeSet<String>, tests: &[String], helpers: &[String]) -> String;
}

/// A name for the wrapper of each way that the tests call.
pub fn wrapper_names(tests: &[Test], functions: &[Function]) -> BTreeMap<Way, String> {
    let calls = tests.iter().flat_map(|it| it.examples).flat_map(|it| &it.calls);
    let ways: BTreeSet<_> = calls.map(|it| &it.way).collect();
    let mut names = Names::default();
    let name = |way: &Way| names.new_one(&format!("call_{}", short(&functions[way.function])));
    ways.iter().copied().cloned().zip(ways.iter().copied().map(name)).collect()
}

/// `wrappers` has the code for each of `names`, and `support` the sources of the support files.
pub fn source(
    framework: &dyn Framework,
    tests: &[Test],
    (names, wrappers): (&BTreeMap<Way, String>, Vec<Code>),
    support: &[&str],
) -> String {
    let check = |claim: &Claim| {
        let [left, right] =
            claim.sides.as_ref()?.each_ref().map(|it| spell(&it.0, framework, names));
        let comparison = format!("{:?}", claim.strictest_symbol());
        Some([left, comparison, right, format!("{:?}", claim.tolerance)])
    };
    let mut test_names = Names::default();
    let write = |test: &Test| {
        let name = test_names.new_one(&format!("{}_{}", short(test.function), test.relation));
        let Function { name: function, signature, .. } = test.function;
        let comment = format!("{function}{signature}: {}", test.statement);
        // Nothing in it may end a comment or start an escape.
        let comment = comment.replace(|it: char| it.is_control() || it == '\\', " ");
        framework.test(&name, &comment, &test.examples.iter().filter_map(check).collect::<Vec<_>>())
    };
    let tests: Vec<_> = tests.iter().map(write).collect();
    let helpers = wrappers.into_iter().chain(support.iter().map(|it| framework.support(it)));
    let (imports, helpers): (Vec<_>, Vec<_>) =
        helpers.map(|it| (it.imports, it.code.trim().to_owned())).unzip();
    framework.file(imports.into_iter().flatten().collect(), &tests, &helpers)
}

fn spell(term: &Term, framework: &dyn Framework, names: &BTreeMap<Way, String>) -> String {
    let inner = |term| spell(term, framework, names);
    match term {
        Term::Literal(value) => framework.literal(value),
        Term::Call(way, arguments) => {
            format!("{}({})", names[way], listed(arguments.iter().map(inner)))
        }
        Term::Unary(unary, operand) => {
            let names =
                ["total", "smallest", "largest", "magnitude", "reverse", "ordered", "transpose"];
            format!("{}({})", names[*unary as usize], inner(operand))
        }
        Term::Binary(binary, operands) => {
            let [left, right] = operands.each_ref().map(inner);
            format!("combine({left}, {:?}, {right})", binary.symbol())
        }
    }
}

/// The function's own name, after that of its class if it has one.
fn short(function: &Function) -> String {
    let mut parts = function.name.rsplit(['.', '$']);
    let (own, class) = (parts.next().unwrap_or_default(), parts.next());
    let class = class.filter(|it| it.starts_with(char::is_uppercase));
    class.map_or_else(|| own.to_owned(), |class| format!("{class}_{own}"))
}

/// Identifiers that differ.
#[derive(Default)]
struct Names(BTreeSet<String>);

impl Names {
    fn new_one(&mut self, wish: &str) -> String {
        let plain = wish.replace(|it: char| !it.is_ascii_alphanumeric(), "_");
        let numbered = (2..).map(|nth| format!("{plain}_{nth}"));
        let mut candidates = [plain.clone()].into_iter().chain(numbered);
        candidates.find(|it| self.0.insert(it.clone())).expect("there is no end of numbers")
    }
}

/// It marks a file as one that may be written again.
pub const HEADLINE: &str = "Written by `runsayer relations check --emit`. ";
