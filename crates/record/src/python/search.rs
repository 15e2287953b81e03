//! Python's part in a search: its driver, and its examples as pytest tests.

use std::collections::BTreeSet;
use std::path::Path;

use runsayer_trace::call_outcome::{
    CallEnding, CallOutcome, ChangedObservation, ExampleTest, MESSAGE, PRINTED, RAISES,
};
use runsayer_trace::term::CallTerm;
use runsayer_trace::{StartMode, Unit, words};

use super::call::{literal, unpack};
use super::source::{CallSource, imports_for, quoted};
use crate::error::Result;
use crate::language::{DriverRequest, SearchDriver, SearchLanguage};

const MOST_CHECKS: usize = 3;

pub struct PythonSearch;

impl SearchLanguage for PythonSearch {
    fn has_unit(&self, unit: &Unit) -> bool {
        unit.path.ends_with(".py")
    }

    /// The probe noted its interpreter, and then where that looked for modules.
    fn driver(&self, request: &DriverRequest) -> Result<SearchDriver> {
        let (python, path) = request
            .launch
            .split_first()
            .map_or(("python3", &[][..]), |(python, path)| (python, path));
        let settings =
            literal(&(path, &request.modules.own, &request.modules.libraries, request.moment));
        let loader = format!(
            "from _runsayer_call import searching\nsearcher = searching.Searcher(*{settings})\n"
        );
        let script = "import _runsayer_search\n_runsayer_search.searcher.call_each()\n";
        let script = unpack(("_runsayer_search.py", &loader), script)?;
        // Both versions must put a set of strings in the same order.
        let environment = vec![("PYTHONHASHSEED".into(), request.seed.to_string().into())];
        let words = vec![python.into(), script.into()];
        Ok(SearchDriver { words, environment, start_mode: StartMode::Forked })
    }

    fn driver_input(&self, call: &CallTerm) -> String {
        let CallSource { imports, statements, expression, .. } = &CallSource::of(call);
        literal(&Vec::from_iter(imports.iter().chain(statements).chain([expression])))
    }

    fn source(&self, call: &CallTerm, outcome: &CallOutcome) -> String {
        CallSource::of(call).text(&outcome.wrapper)
    }

    fn test_file(&self, tests: &[ExampleTest], _: &Path) -> String {
        let (mut modules, mut names, mut bodies) =
            (BTreeSet::new(), BTreeSet::new(), String::new());
        for test in tests {
            let name = Vec::from_iter(words(&test.name).map(|word| word.trim_matches('_')))
                .join("_")
                .to_lowercase();
            let numbered = (2..).map(|number| format!("{name}_{number}"));
            let name =
                [name.clone()].into_iter().chain(numbered).find(|name| names.insert(name.clone()));
            bodies += &test_function(&name.unwrap_or_default(), test, &mut modules);
        }
        let imports = String::from_iter(modules.iter().map(|line| format!("\n{line}")));
        let gap = if imports.is_empty() { "" } else { "\n" };
        format!(
            "\"\"\"Calls on which two versions of the code differ.\"\"\"\n{imports}{gap}{bodies}"
        )
    }
}

/// Its imports of the project are its own, since two tests may have one name for two things.
fn test_function(name: &str, test: &ExampleTest, modules: &mut BTreeSet<String>) -> String {
    let ExampleTest { call, expected, checks, remark, .. } = test;
    let source = CallSource::of(call);
    let (mut lines, mut steps) =
        (Vec::from_iter(source.imports.iter().cloned()), source.statements.clone());
    let (mut marks, mut fixtures, call) = (String::new(), "", source.wrapped(&expected.wrapper));
    modules.extend(imports_for(&expected.wrapper));
    let obstacle = match expected.ending {
        CallEnding::Endless => Some("it does not end"),
        _ => expected.reads_clock.then_some("it reads the clock; stop that first"),
    };
    if let Some(obstacle) = obstacle {
        modules.insert("import pytest".into());
        marks = format!("@pytest.mark.skip(reason={})\n", quoted(obstacle, false));
    }
    if let Some(kind) = expected.value_of(RAISES) {
        modules.insert("import pytest".into());
        if expected.error_module != "builtins" {
            lines.push(format!("from {} import {kind}", expected.error_module));
        }
        steps.push(call);

        let is_message = |check: &&ChangedObservation| {
            check.expression == MESSAGE && is_literal(&check.values[1])
        };
        let message =
            checks.iter().find(is_message).filter(|_| expected.ending == CallEnding::Raised);
        let message =
            message.map(|check| format!("assert str(error.value) == {}", check.values[1]));
        // The other version's error may be of a subclass.
        let other = checks.iter().find(|check| check.expression == RAISES);
        let other = other.map(|check| {
            format!("assert error.type.__name__ != {}", quoted(&check.values[0], false))
        });
        let check = message.or(other);
        lines.push(format!(
            "with pytest.raises({kind}){}:",
            if check.is_some() { " as error" } else { "" }
        ));
        lines.extend(steps.iter().flat_map(|step| step.lines()).map(|line| format!("    {line}")));
        lines.extend(check);
    } else {
        lines.extend(steps.iter().flat_map(|step| step.lines()).map(str::to_owned));
        lines.push(format!("result = {call}"));
        // Where the other version raises, whatever the call gives is worth checking.
        let all =
            expected.seen.iter().filter(|(path, _)| path != PRINTED && !path.contains(" is "));
        let all = all.filter(|(_, value)| is_literal(value)).map(|(expression, value)| {
            ChangedObservation {
                expression: expression.clone(),
                values: [String::new(), value.clone()],
            }
        });
        let checks = if checks.is_empty() { Vec::from_iter(all.take(1)) } else { checks.clone() };
        for check in checks.iter().take(MOST_CHECKS) {
            modules.extend(imports_for(&check.expression));
            if check.expression == PRINTED {
                fixtures = "capsys";
            } else if check.values[1].starts_with("raises ") {
                modules.insert("import pytest".into());
            }
            lines.extend(assertion(check).lines().map(str::to_owned));
        }
    }
    let body = String::from_iter(lines.iter().map(|line| format!("    {line}\n")));
    format!(
        "\n\n{marks}def test_{name}({fixtures}):\n    {}\n{body}",
        format_args!("\"\"{}\"\"", quoted(&remark.replace('"', "'"), false))
    )
}

fn is_literal(value: &str) -> bool {
    let is_cut = value
        .rsplit_once('…')
        .is_some_and(|(_, rest)| rest.bytes().all(|byte| byte.is_ascii_hexdigit()));
    // The driver leaves out the digits of an address.
    let had_address = value
        .split("0x")
        .skip(1)
        .any(|rest| !rest.starts_with(|next: char| next.is_ascii_hexdigit()));
    !value.starts_with('<') && !value.starts_with("raises ") && !is_cut && !had_address
}

fn assertion(
    ChangedObservation { expression, values: [other, value] }: &ChangedObservation,
) -> String {
    // `==` takes 1 for 1.0, and for True.
    let loosely = |text: &str| {
        text.replace("-0.0", "0").replace(".0", "").replace("True", "1").replace("False", "0")
    };
    let subject = match expression.as_str() {
        PRINTED => "\"\".join(capsys.readouterr())".to_owned(),
        _ if expression.contains(" is ") => format!("({expression})"),
        _ => expression.clone(),
    };
    match (value.strip_prefix("raises "), value.strip_prefix('<')) {
        (Some(kind), _) => format!(
            "with pytest.raises(Exception) as error:\n    {subject}\nassert error.type.__name__ == {}",
            quoted(kind, false)
        ),
        _ if !is_literal(value) && is_literal(other) => format!("assert {subject} != {other}"),
        (_, Some("Iterator>")) => format!("assert hasattr({subject}, \"__next__\")"),
        (_, Some("function>")) => format!("assert callable({subject})"),
        (_, Some(kind)) => format!(
            "assert {} in [kind.__name__ for kind in type({subject}).__mro__]",
            quoted(kind.trim_end_matches('>'), false)
        ),
        _ if !is_literal(value) => {
            let start = String::from_iter(value.chars().take(200).take_while(|&next| next != '…'));
            format!(
                "assert repr({subject}).startswith({})",
                quoted(start.split("0x").next().unwrap_or_default(), false)
            )
        }
        _ if ["None", "True", "False"].contains(&value.as_str()) => {
            format!("assert {subject} is {value}")
        }
        _ if loosely(value) == loosely(other) => {
            format!("assert repr({subject}) == {}", quoted(value, false))
        }
        _ => format!("assert {subject} == {value}"),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_text_that_had_an_address_is_not_asserted_whole() {
        let literals = ["'<Tag @ 0x>'", "'<Tag at 0x>'", "'0x1f'"].map(super::is_literal);
        assert_eq!(literals, [false, false, true]);
    }
}
