//! Tests for pytest.

use std::collections::BTreeSet;

use super::{Code, Framework, HEADLINE};
use crate::Value;
use crate::value::listed;

const DOCSTRING: &str = r#"""""#;

pub struct Pytest {
    /// The folder to import the code from, relative to that of the tests. None if it is installed.
    pub root: Option<String>,
}

impl Framework for Pytest {
    fn support(&self, source: &str) -> Code {
        let body = source.splitn(3, DOCSTRING).last().unwrap_or(source);
        let is_import = |line: &&str| line.starts_with("import ") || line.starts_with("from ");
        let (imports, code): (Vec<_>, Vec<_>) = body.lines().partition(is_import);
        Code { imports: imports.into_iter().map(Into::into).collect(), code: code.join("\n") }
    }

    fn literal(&self, value: &Value) -> String {
        match value {
            Value::Number(number) if !number.is_finite() => format!("float(\"{number}\")"),
            Value::Text(_) => value.to_json().to_string(),
            Value::List(items) => format!("[{}]", listed(items.iter().map(|it| self.literal(it)))),
            number => number.to_string(),
        }
    }

    fn test(&self, name: &str, comment: &str, checks: &[[String; 4]]) -> String {
        let lines = checks.iter().map(|[left, comparison, right, tolerance]| {
            format!("\n    check({left}, {comparison},\n          {right}, {tolerance})")
        });
        format!("def test_{name}():\n    # {comment}{}", lines.collect::<String>())
    }

    fn file(&self, mut imports: BTreeSet<String>, tests: &[String], helpers: &[String]) -> String {
        imports.extend(["import os".into(), "import sys".into()]);
        let (plain, named): (Vec<_>, Vec<_>) =
            imports.into_iter().partition(|it| it.starts_with("import"));
        let mut head =
            format!("{DOCSTRING}{HEADLINE}{DOCSTRING}\n\n{}", [plain, named].concat().join("\n"));
        if let Some(root) = &self.root {
            let root = self.literal(&Value::Text(root.clone()));
            head +=
                &format!("\n\nsys.path.insert(0, os.path.join(os.path.dirname(__file__), {root}))");
        }
        [&[head], tests, helpers].concat().join("\n\n\n") + "\n"
    }
}
