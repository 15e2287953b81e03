//! The user's TOML file of relations: the known ones to expect or ignore, and custom ones.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use runsayer_files::text::{self, OneOrMany};
use runsayer_job::{Error, suggest};
use serde::Deserialize;
use toml::Spanned;

use crate::search::catalogue::KnownRelation;
use crate::search::custom::CustomRelation;
use crate::search::formula::RelationFormula;
use crate::search::inputs::{InputDomain, InputShape};
use crate::subject::SubjectCode;

const SHAPES: &str = "number, sequence, matrix or square";
const LONGEST: usize = 1000;
const LONGEST_SIDE: usize = 100;
/// Above it, not every integer is a float.
const LARGEST_INTEGER: f64 = (1_u64 << 53) as f64;

#[derive(Default)]
pub struct RelationsFile {
    pub path: PathBuf,
    pub expectations: Vec<KnownExpectation>,
    pub custom: Vec<DeclaredRelation>,
}

/// That a known relation holds, or that nobody should expect it to.
pub struct KnownExpectation {
    pub line: u64,
    pub function: String,
    pub relation: &'static str,
    pub is_expected: bool,
}

/// A relation of the user's, for one function.
pub struct DeclaredRelation {
    pub line: u64,
    pub text: String,
    /// What `f` stands for, or else the first function in the formula.
    pub subject: String,
    pub relation: CustomRelation,
}

impl RelationsFile {
    pub fn read(path: &Path) -> Result<Self, Error> {
        parse(path, &text::read(path, 1)?)
    }

    /// Gives every function its full name.
    pub fn resolve_names(&mut self, subject: &SubjectCode) -> Result<(), Error> {
        let full_name = |name: &str, line| {
            subject.full_name(name).map_err(|problem| Error::at_line(&self.path, line, problem))
        };
        for expectation in &mut self.expectations {
            expectation.function = full_name(&expectation.function, expectation.line)?.into();
        }
        for custom in &mut self.custom {
            custom.subject = full_name(&custom.subject, custom.line)?.into();
            for name in custom.relation.formula.calls().into_iter().filter(|&name| name != "f") {
                full_name(name, custom.line)?;
            }
        }
        Ok(())
    }

    /// True if the file expects the relation, and false if it ignores it.
    pub fn expectation(&self, function: &str, relation: &str) -> Option<bool> {
        let mut all = self.expectations.iter();
        Some(all.find(|own| own.function == function && own.relation == relation)?.is_expected)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RelationsToml {
    #[serde(default)]
    expect: BTreeMap<String, Spanned<OneOrMany>>,
    #[serde(default)]
    ignore: BTreeMap<String, Spanned<OneOrMany>>,
    #[serde(default)]
    relation: Vec<RelationToml>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "struct Entry")]
struct RelationToml {
    holds: Spanned<String>,
    name: Option<String>,
    #[serde(alias = "function")]
    functions: Option<OneOrMany>,
    #[serde(default)]
    inputs: BTreeMap<String, InputToml>,
    tolerance: Option<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "struct Input")]
struct InputToml {
    shape: Option<String>,
    #[serde(default)]
    integer: bool,
    min: Option<f64>,
    max: Option<f64>,
    length: Option<LengthToml>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(untagged, expecting = "expected a length, or the least and the greatest, like [1, 8]")]
enum LengthToml {
    Exactly(usize),
    Between([usize; 2]),
}

fn parse(path: &Path, source: &str) -> Result<RelationsFile, Error> {
    let line = |span: Range<usize>| text::line_at(source.as_bytes(), span.start);
    let tables: RelationsToml = toml::from_str(source).map_err(|error| {
        let says = |words| error.message().contains(words);
        let advice = if says("a string or an array") {
            "put a function's name in quotes if it has dots"
        } else if says("map, expected a sequence") {
            "write [[relation]], with two brackets"
        } else {
            "correct it and try again"
        };
        let problem = format!("{}; {advice}", error.message().trim());
        Error::at_line(path, line(error.span().unwrap_or_default()), problem)
    })?;
    let at_line = |line| move |problem: String| Error::at_line(path, line, problem);
    let mut parsed = RelationsFile { path: path.into(), ..RelationsFile::default() };
    for (table, is_expected) in [(tables.expect, true), (tables.ignore, false)] {
        for (function, names) in table {
            let line = line(names.span());
            for name in OneOrMany::list::<String>(Some(names.into_inner())) {
                let relation = known_name(&name).map_err(at_line(line))?;
                let function = function.clone();
                let expectation = KnownExpectation { line, function, relation, is_expected };
                parsed.expectations.push(expectation);
            }
        }
    }
    for entry in tables.relation {
        let line = line(entry.holds.span());
        parsed.custom.extend(entry.custom(line).map_err(at_line(line))?);
    }
    if parsed.custom.is_empty() && parsed.expectations.is_empty() {
        return Err(Error::in_file(path, "it has no relation; add a [[relation]] or [expect]"));
    }
    Ok(parsed)
}

fn known_name(name: &str) -> Result<&'static str, String> {
    KnownRelation::named(name).map(|known| known.name).ok_or_else(|| {
        let names = KnownRelation::ALL.iter().map(|known| known.name);
        let advice = match suggest::closest(name, names.clone()) {
            Some(other) => format!("did you mean `{other}`?"),
            None => format!("the known ones are {}", names.collect::<Vec<_>>().join(", ")),
        };
        format!("no relation is named `{name}`; {advice}")
    })
}

impl RelationToml {
    fn custom(self, line: u64) -> Result<Vec<DeclaredRelation>, String> {
        let (text, names) = (self.holds.get_ref(), self.inputs.keys().map(String::as_str));
        let formula = RelationFormula::parse(text, &names.collect::<Vec<_>>())?;
        let domain = |(name, input): (_, &InputToml)| {
            input.domain().map_err(|problem| format!("input `{name}`: {problem}"))
        };
        let inputs = self.inputs.iter().map(domain).collect::<Result<_, _>>()?;
        if self.tolerance.is_some_and(|tolerance| !(0.0..1.0).contains(&tolerance)) {
            return Err("the tolerance must be from 0 to below 1; write it like 1e-9".into());
        }
        let subjects = match (OneOrMany::list::<String>(self.functions), formula.calls()) {
            (none, calls) if none.is_empty() => vec![calls[0].to_owned()],
            (named, calls) if calls.contains(&"f") => named,
            _ => return Err("`functions` says what `f` stands for; call f, or drop it".into()),
        };
        let name = self.name.unwrap_or_else(|| text.clone());
        let relation = CustomRelation { name, formula, inputs, tolerance: self.tolerance };
        let declared =
            |(subject, relation)| DeclaredRelation { line, text: text.clone(), subject, relation };
        Ok(subjects.into_iter().zip(std::iter::repeat(relation)).map(declared).collect())
    }
}

impl InputToml {
    fn domain(&self) -> Result<InputDomain, String> {
        let implied = if self.length.is_some() { "sequence" } else { "number" };
        let name = self.shape.as_deref().unwrap_or(implied).to_lowercase();
        let (shape, usual, longest) = match &*name {
            "number" => (InputShape::Scalar, 1, LONGEST),
            "sequence" => (InputShape::Sequence, 10, LONGEST),
            "matrix" => (InputShape::Matrix, 5, LONGEST_SIDE),
            "square" => (InputShape::Square, 5, LONGEST_SIDE),
            _ => return Err(format!("`{name}` is no shape; use {SHAPES}")),
        };
        let [least, most] = match self.length {
            Some(LengthToml::Exactly(length)) => [length; 2],
            Some(LengthToml::Between(bounds)) => bounds,
            None => [1, usual],
        };
        if least > most || most > longest {
            return Err(format!("its lengths must ascend, to at most {longest}; correct them"));
        }
        let (min, max) = (self.min.unwrap_or(1.0), self.max.unwrap_or(100.0));
        let (low, high) = if self.integer { (min.ceil(), max.floor()) } else { (min, max) };
        let limit = if self.integer { LARGEST_INTEGER } else { f64::MAX };
        if !(-limit <= low && low <= high && high <= limit) {
            let bound = if low <= high { format!(" within ±{limit:.0e}") } else { String::new() };
            return Err(format!("nothing lies from {min} to {max}{bound}; set `min` and `max`"));
        }
        let (range, lengths) = (low..=high, least..=most);
        Ok(InputDomain { shape, is_integer: self.integer, range, lengths })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const EXAMPLE: &str = "[expect]\nmean = ['Permutative', 'add']\n[[relation]]\nholds = 'f(2 * x) == f(x)'\n\
        functions = ['a', 'b']\ninputs.x = { min = -1, max = 1.5, length = [0, 3] }\n";

    fn complaint(source: &str) -> String {
        parse(Path::new("r.toml"), source).err().unwrap().to_string()
    }

    #[test]
    fn a_relation_is_made_for_each_function_and_a_length_implies_a_sequence() {
        let parsed = parse(Path::new(""), EXAMPLE).unwrap();
        assert_eq!(parsed.expectation("mean", "additive"), Some(true));
        let subjects: Vec<_> = parsed.custom.iter().map(|custom| &custom.subject).collect();
        assert_eq!(subjects, ["a", "b"]);
        let domain = InputDomain {
            shape: InputShape::Sequence,
            is_integer: false,
            range: -1.0..=1.5,
            lengths: 0..=3,
        };
        assert_eq!(parsed.custom[0].relation.inputs, [domain]);
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        for (from, to, said) in [
            (
                "Permutative",
                "permutive",
                "line 2: no relation is named `permutive`; did you mean `permutative`?",
            ),
            ("mean =", "stats.mean =", "in quotes if it has dots"),
            ("2 * x", "2 * y", "line 4: `y` is no input"),
            ("2 * x", "x ** 2", "there are no powers"),
            ("[[relation]]", "[relation]", "two brackets"),
            ("2 * x", "2x", "write a product with *"),
            ("==", "<", "==, <= or >= is expected at `< f(x)`"),
            ("max = 1.5", "max = -2", "input `x`: nothing lies from -1 to -2"),
            ("max = 1.5", "max = nan", "nothing lies"),
            ("[0, 3]", "1001", "at most 1000"),
            ("min =", "least =", "line 6: unknown field `least`"),
        ] {
            let complaint = complaint(&EXAMPLE.replace(from, to));
            assert!(complaint.contains(said), "{complaint}");
        }
    }

    proptest! {
        #[test]
        fn a_damaged_file_is_read_or_refused_by_name(at in 0..EXAMPLE.len(), junk in "[ -~]{0,3}") {
            let source = format!("{}{junk}{}", &EXAMPLE[..at], &EXAMPLE[at + 1..]);
            if let Err(error) = parse(Path::new("r.toml"), &source) {
                prop_assert!(error.to_string().starts_with("r.toml"));
            }
        }
    }
}
