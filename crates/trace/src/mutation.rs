//! Operators in a program, and the faults that can be seeded in their place.

use serde::{Deserialize, Serialize};

use crate::{Digest, UnitId};

/// Each symbol, and what may replace it. A compound assignment takes only the first of those.
const REPLACEMENTS: [(&str, OperatorKind, &[&str]); 29] = {
    use OperatorKind::*;
    [
        ("+", Arithmetic, &["-", "*"]),
        ("-", Arithmetic, &["+", "*"]),
        ("*", Arithmetic, &["/", "+"]),
        ("/", Arithmetic, &["*", "%"]),
        ("//", Arithmetic, &["*", "%"]),
        ("%", Arithmetic, &["/", "*"]),
        ("++", Arithmetic, &["--"]),
        ("--", Arithmetic, &["++"]),
        ("&&", Logical, &["||"]),
        ("||", Logical, &["&&"]),
        ("and", Logical, &["or"]),
        ("or", Logical, &["and"]),
        (Operator::CONDITION, Logical, &["!"]),
        ("&", Bitwise, &["|", "^"]),
        ("|", Bitwise, &["&", "^"]),
        ("^", Bitwise, &["&", "|"]),
        ("<<", Bitwise, &[">>"]),
        (">>", Bitwise, &["<<"]),
        (">>>", Bitwise, &["<<"]),
        ("<", Relational, &["<=", ">="]),
        ("<=", Relational, &["<", ">"]),
        (">", Relational, &[">=", "<="]),
        (">=", Relational, &[">", "<"]),
        ("==", Relational, &["!="]),
        ("!=", Relational, &["=="]),
        ("in", Relational, &["not in"]),
        ("not in", Relational, &["in"]),
        ("is", Relational, &["is not"]),
        ("is not", Relational, &["is"]),
    ]
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperatorKind {
    Arithmetic,
    Logical,
    Bitwise,
    Assignment,
    Relational,
}

/// A place where an instrumenter can seed a fault.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operator {
    /// What the instrumenter knows it by, within its unit.
    pub number: u64,
    /// Index into the unit's functions.
    pub function: u32,
    pub line: u32,
    pub symbol: String,
    /// The code around it.
    pub text: String,
}

/// One fault. The unit keeps its id, its source and its sites, so no fact can tell of the fault.
#[derive(Clone, Debug, PartialEq)]
pub struct Mutation {
    pub unit: UnitId,
    pub operator: u64,
    pub replacement: String,
}

impl OperatorKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Arithmetic => "arithmetic",
            Self::Logical => "logical",
            Self::Bitwise => "bitwise",
            Self::Assignment => "assignment",
            Self::Relational => "relational",
        }
    }
}

impl Operator {
    /// Stands for a whole condition, which a fault negates.
    pub const CONDITION: &str = "?";

    /// The kind of a symbol, and what may replace it. None if nothing may.
    pub fn faults(symbol: &str) -> Option<(OperatorKind, Vec<String>)> {
        let row = |symbol| REPLACEMENTS.iter().find(|&&(known, ..)| known == symbol);
        if let Some(&(_, kind, others)) = row(symbol) {
            return Some((kind, others.iter().map(|&other| other.into()).collect()));
        }
        let (.., others) = row(symbol.strip_suffix('=')?)?;
        Some((OperatorKind::Assignment, vec![format!("{}=", others[0])]))
    }

    /// The text with the symbol in it. Compiled code has `a - b` for `a -= b`, and `a + 1` for `a++`.
    /// It has no trace of a `!` before an operand of `&&`, so there the `line` is better.
    pub fn code(&self, line: &str) -> String {
        let Self { symbol, text, .. } = self;
        let bare = format!(" {} ", Mutation::bare(symbol));
        match symbol.as_str() {
            "++" | "--" => match text.rsplit_once(&bare).or(text.rsplit_once(" + ")) {
                Some((target, _)) => format!("{target}{symbol}"),
                None => text.clone(),
            },
            "&&" | "||" if !line.is_empty() => line.trim().to_owned(),
            _ if text.contains(symbol) || !symbol.ends_with('=') => text.clone(),
            _ => text.replacen(&bare, &format!(" {symbol} "), 1),
        }
    }

    /// For compiled code: how `line` writes this binary operator. None if it does not, so that the
    /// compiler must have added it. An empty line is one that is not known.
    pub fn as_written(symbol: &str, line: &str, is_stored: bool) -> Option<String> {
        let step = ["+", "-"].contains(&symbol).then(|| symbol.repeat(2));
        let assigning = [format!("{symbol}=")].into_iter().chain(step).filter(|_| is_stored);
        let written =
            assigning.chain([symbol.to_owned()]).find(|form| line.contains(form.as_str()));
        written.or_else(|| line.is_empty().then(|| symbol.to_owned()))
    }

    /// For compiled code: which of `&&` and `||` the `lines` have, `likelier` first.
    pub fn logical(likelier: &'static str, lines: &str) -> Option<&'static str> {
        [likelier, "&&", "||"].into_iter().find(|symbol| lines.is_empty() || lines.contains(symbol))
    }
}

impl Mutation {
    /// The binary operator that does the work of an assignment or a step.
    pub fn bare(symbol: &str) -> &str {
        match symbol {
            "++" | "--" => &symbol[1..],
            _ => symbol.trim_end_matches('='),
        }
    }

    /// What turns this fault on in a program that was compiled with them all. It is never 0.
    pub fn switch(operator: u64, replacement: &str) -> u64 {
        Digest::of_parts([&operator.to_le_bytes(), replacement.as_bytes()]).0 >> 1 | 1
    }
}
