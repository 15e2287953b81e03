//! Tests for JUnit.

use std::collections::BTreeSet;

use super::{Code, Framework, HEADLINE};
use crate::Value;
use crate::value::listed;

/// The support class whose methods the tests call by their bare names.
const CHECKS: &str = "final class Checks {";

pub struct JUnit {
    pub package: Option<String>,
    pub class: String,
    pub is_junit_4: bool,
}

impl Framework for JUnit {
    fn support(&self, source: &str) -> Code {
        let lines = source.lines().filter(|line| !line.starts_with("package "));
        let (imports, code): (Vec<_>, Vec<_>) = lines.partition(|line| line.starts_with("import "));
        let code = code.join("\n");
        let code = match code.split_once(CHECKS) {
            Some((_, body)) => {
                let members = body.trim_end().trim_end_matches('}');
                members.replace("\n    ", "\n")
            }
            None => code.replacen("\nfinal class", "\nstatic final class", 1),
        };
        Code { imports: imports.into_iter().map(Into::into).collect(), code }
    }

    fn literal(&self, value: &Value) -> String {
        let leaves = value.leaves();
        let element = match leaves.first() {
            Some(Value::Integer(_)) => "long",
            _ => "double",
        };
        match value {
            Value::List(_) => {
                format!("new {element}{} {}", "[]".repeat(value.rank().into()), braced(value))
            }
            leaf => braced(leaf),
        }
    }

    fn test(&self, name: &str, comment: &str, checks: &[[String; 4]]) -> String {
        let lines = checks.iter().map(|[left, comparison, right, tolerance]| {
            format!("    check({left}, {comparison},\n          {right}, {tolerance});\n")
        });
        let lines: String = lines.collect();
        format!("// {comment}\n@Test\npublic void {name}() throws Exception {{\n{lines}}}")
    }

    fn file(&self, mut imports: BTreeSet<String>, tests: &[String], helpers: &[String]) -> String {
        let Self { package, class, is_junit_4 } = self;
        let api = if *is_junit_4 { "org.junit" } else { "org.junit.jupiter.api" };
        imports.insert(format!("import {api}.Test;"));
        let package = package.iter().map(|it| format!("package {it};\n\n")).collect::<String>();
        let imports = imports.into_iter().collect::<Vec<_>>().join("\n");
        let members = [tests, helpers].concat().join("\n\n");
        let indent =
            |line: &str| if line.is_empty() { "\n".into() } else { format!("    {line}\n") };
        let members: String = members.lines().map(indent).collect();
        format!("{package}{imports}\n\n/** {HEADLINE} */\npublic class {class} {{\n{members}}}\n")
    }
}

/// As in an array's initialiser. Only inputs become literals, and they are numbers.
fn braced(value: &Value) -> String {
    match *value {
        Value::List(ref items) => format!("{{{}}}", listed(items.iter().map(braced))),
        Value::Integer(integer) if i32::try_from(integer).is_err() => format!("{integer}L"),
        Value::Number(number) if number.is_nan() => "Double.NaN".into(),
        Value::Number(number) if number.is_infinite() => format!("{:?} / 0", number.signum()),
        _ => value.to_string(),
    }
}
