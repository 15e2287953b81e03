//! Reads the user's file of relations.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use runsayer_files::text::{self, Texts};
use runsayer_job::{Error, suggest};
use runsayer_relations::{Domain, Formula, OwnRelation, Relation, Shape};
use serde::Deserialize;
use toml::Spanned;

use super::{Expectation, Own, Wishes};

const LONGEST: usize = 1000;
const LONGEST_SIDE: usize = 100;
/// Above it, not every integer is a float.
const LARGEST_INTEGER: f64 = (1_u64 << 53) as f64;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    expect: BTreeMap<String, Spanned<Texts>>,
    #[serde(default)]
    ignore: BTreeMap<String, Spanned<Texts>>,
    #[serde(default)]
    relation: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    holds: Spanned<String>,
    name: Option<String>,
    #[serde(alias = "function")]
    functions: Option<Texts>,
    #[serde(default)]
    inputs: BTreeMap<String, Input>,
    tolerance: Option<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Input {
    shape: Option<String>,
    #[serde(default)]
    integer: bool,
    min: Option<f64>,
    max: Option<f64>,
    length: Option<Length>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(untagged, expecting = "expected a length, or the least and the greatest, like [1, 8]")]
enum Length {
    Exactly(usize),
    Between([usize; 2]),
}

impl Wishes {
    pub fn read(path: &Path) -> Result<Self, Error> {
        parse(path, &text::read(path, 1)?)
    }
}

fn parse(path: &Path, source: &str) -> Result<Wishes, Error> {
    let line = |span: Range<usize>| text::line_at(source.as_bytes(), span.start);
    let file: File = toml::from_str(source).map_err(|error| {
        let advice = match error.message() {
            it if it.contains("a string or an array") => {
                "put a function's name in quotes if it has dots"
            }
            it if it.contains("map, expected a sequence") => {
                "write [[relation]], with two brackets"
            }
            _ => "correct it and try again",
        };
        let problem = format!("{}; {advice}", error.message().trim());
        Error::at_line(path, line(error.span().unwrap_or_default()), problem)
    })?;
    let mut wishes = Wishes { path: path.into(), ..Wishes::default() };
    for (table, is_expected) in [(file.expect, true), (file.ignore, false)] {
        for (function, names) in table {
            let line = line(names.span());
            for name in Texts::list::<String>(Some(names.into_inner())) {
                let relation = known(&name).map_err(|it| Error::at_line(path, line, it))?;
                wishes.expectations.push(Expectation {
                    line,
                    function: function.clone(),
                    relation,
                    is_expected,
                });
            }
        }
    }
    for entry in file.relation {
        let line = line(entry.holds.span());
        wishes.own.extend(entry.own(line).map_err(|it| Error::at_line(path, line, it))?);
    }
    if wishes.own.is_empty() && wishes.expectations.is_empty() {
        return Err(Error::in_file(path, "it has no relation; add a [[relation]] or [expect]"));
    }
    Ok(wishes)
}

fn known(name: &str) -> Result<&'static str, String> {
    Relation::named(name).map(|it| it.name).ok_or_else(|| {
        let names = Relation::ALL.iter().map(|it| it.name);
        let advice = match suggest::closest(name, names.clone()) {
            Some(other) => format!("did you mean `{other}`?"),
            None => format!("the known ones are {}", names.collect::<Vec<_>>().join(", ")),
        };
        format!("no relation is named `{name}`; {advice}")
    })
}

impl Entry {
    fn own(self, line: u64) -> Result<Vec<Own>, String> {
        let (text, names) = (self.holds.get_ref(), self.inputs.keys().map(String::as_str));
        let formula =
            Formula::parse(text, &names.collect::<Vec<_>>()).map_err(|it| it.to_string())?;
        let domain = |(name, input): (_, &Input)| {
            input.domain().map_err(|it| format!("input `{name}`: {it}"))
        };
        let inputs = self.inputs.iter().map(domain).collect::<Result<_, _>>()?;
        if self.tolerance.is_some_and(|it| !(0.0..1.0).contains(&it)) {
            return Err("the tolerance must be from 0 to below 1; write it like 1e-9".into());
        }
        let subjects = match (Texts::list::<String>(self.functions), formula.calls()) {
            (none, calls) if none.is_empty() => vec![calls[0].to_owned()],
            (named, calls) if calls.contains(&"f") => named,
            _ => return Err("`functions` says what `f` stands for; call f, or drop it".into()),
        };
        let name = self.name.unwrap_or_else(|| text.clone());
        let relation = OwnRelation { name, formula, inputs, tolerance: self.tolerance };
        let own = |subject| Own { line, text: text.clone(), subject, relation: relation.clone() };
        Ok(subjects.into_iter().map(own).collect())
    }
}

impl Input {
    fn domain(&self) -> Result<Domain, String> {
        let implied = if self.length.is_some() { "sequence" } else { "number" };
        let (shape, usual, longest) =
            match &*self.shape.as_deref().unwrap_or(implied).to_lowercase() {
                "number" => (Shape::Scalar, 1, LONGEST),
                "sequence" => (Shape::Sequence, 10, LONGEST),
                "matrix" => (Shape::Matrix, 5, LONGEST_SIDE),
                "square" => (Shape::Square, 5, LONGEST_SIDE),
                other => {
                    return Err(format!(
                        "`{other}` is no shape; use number, sequence, matrix or square"
                    ));
                }
            };
        let [least, most] = match self.length {
            Some(Length::Exactly(length)) => [length; 2],
            Some(Length::Between(bounds)) => bounds,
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
        Ok(Domain { shape, is_integer: self.integer, range: low..=high, lengths: least..=most })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const EXAMPLE: &str = "[expect]\nmean = ['Permutative', 'add']\n[[relation]]\nholds = 'f(2 * x) == f(x)'\n\
        functions = ['a', 'b']\ninputs.x = { min = -1, max = 1.5, length = [0, 3] }\n";

    fn complaint(source: &str) -> String {
        parse(Path::new("r.toml"), source).err().unwrap().to_string()
    }

    #[test]
    fn a_relation_is_made_for_each_function_and_a_length_implies_a_sequence() {
        let wishes = parse(Path::new(""), EXAMPLE).unwrap();
        assert_eq!(wishes.expectation("mean", "additive"), Some(true));
        assert_eq!(wishes.own.iter().map(|it| &it.subject).collect::<Vec<_>>(), ["a", "b"]);
        let domain =
            Domain { shape: Shape::Sequence, is_integer: false, range: -1.0..=1.5, lengths: 0..=3 };
        assert_eq!(wishes.own[0].relation.inputs, [domain]);
    }

    #[test]
    fn a_slip_is_named_with_its_line() {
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
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_damaged_file_is_read_or_refused_by_name(at in 0..EXAMPLE.len(), junk in "[ -~]{0,3}") {
            let source = format!("{}{junk}{}", &EXAMPLE[..at], &EXAMPLE[at + 1..]);
            if let Err(error) = parse(Path::new("r.toml"), &source) {
                prop_assert!(error.to_string().starts_with("r.toml"));
            }
        }
    }
}
