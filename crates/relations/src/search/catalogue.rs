//! The sixteen known relations: six for sequences (Murphy et al.) and ten for matrices (Rahman).

use fastrand::Rng;

use super::function::DataKind;
use super::value::{NumberOp, PlainValue, RelationOp, UnaryOp};

#[derive(Debug)]
pub struct KnownRelation {
    pub name: &'static str,
    /// What the literature calls it.
    pub alias: &'static str,
    pub kind: DataKind,
    /// Of the source's sum with the follow-up's.
    pub comparison: RelationOp,
    change: &'static str,
    transform: fn(&PlainValue, &mut RandomChoices) -> Option<PlainValue>,
}

const fn known(
    (name, alias): (&'static str, &'static str),
    (kind, comparison): (DataKind, RelationOp),
    change: &'static str,
    transform: fn(&PlainValue, &mut RandomChoices) -> Option<PlainValue>,
) -> KnownRelation {
    KnownRelation { name, alias, kind, comparison, change, transform }
}

impl KnownRelation {
    #[rustfmt::skip]
    pub const ALL: &[Self] = {
        use {RelationOp::*, DataKind::*};
        &[
            known(("permutative", "per"), (Sequence, Equal), "shuffling the elements", shuffle),
            known(("additive", "add"), (Sequence, AtMost), "adding a positive constant", add),
            known(("multiplicative", "mul"), (Sequence, AtMost), "multiplying by more than 1", multiply),
            known(("inclusive", "inc"), (Sequence, AtMost), "one more element", include),
            known(("exclusive", "exc"), (Sequence, AtLeast), "one element fewer", exclude),
            known(("invertive", "inv"), (Sequence, AtLeast), "inverting each element", invert),
            known(("scalar-addition", "MR1"), (Matrix, AtMost), "adding a positive constant", add),
            known(("identity-addition", "MR2"), (Matrix, AtMost), "adding the identity", add_identity),
            known(("scalar-multiplication", "MR3"), (Matrix, AtMost), "multiplying by more than 1", multiply),
            known(("identity-multiplication", "MR4"), (Matrix, AtLeast), "keeping only the diagonal", diagonal),
            known(("transpose", "MR5"), (Matrix, Equal), "transposing", transpose),
            known(("matrix-addition", "MR6"), (Matrix, AtMost), "adding the matrix to itself", double),
            known(("matrix-multiplication", "MR7"), (Matrix, AtMost), "squaring the matrix", square),
            known(("permute-columns", "MR8"), (Matrix, Equal), "shuffling the columns", shuffle_columns),
            known(("permute-rows", "MR9"), (Matrix, Equal), "shuffling the rows", shuffle),
            known(("permute-elements", "MR10"), (Matrix, Equal), "shuffling the elements", shuffle_elements),
        ]
    };

    pub fn of_kind(kind: DataKind) -> impl Iterator<Item = &'static Self> {
        Self::ALL.iter().filter(move |known| known.kind == kind)
    }

    /// By its name or alias, in any letter case.
    pub fn named(name: &str) -> Option<&'static Self> {
        let name = name.trim().replace(['_', ' '], "-");
        let is_name = |own: &str| own.eq_ignore_ascii_case(&name);
        Self::ALL.iter().find(|known| is_name(known.name) || is_name(known.alias))
    }

    pub fn statement(&self) -> String {
        let verb = ["change", "lower", "raise"][self.comparison as usize];
        format!("{} does not {verb} the sum of the result", self.change)
    }

    /// Transforms each argument that is data in the same way. None if that does not fit them.
    pub fn follow_up(
        &self,
        source: &[PlainValue],
        is_data: &[bool],
        seed: u64,
    ) -> Option<Vec<PlainValue>> {
        let transform = |(argument, &is_data): (&PlainValue, _)| match is_data {
            true => (self.transform)(argument, &mut RandomChoices::new(seed)),
            false => Some(argument.clone()),
        };
        source.iter().zip(is_data).map(transform).collect()
    }
}

/// The choices that a transformation makes. Those of seed 0 are the simplest.
struct RandomChoices(Option<Rng>);

impl RandomChoices {
    fn new(seed: u64) -> Self {
        Self((seed > 0).then(|| Rng::with_seed(seed)))
    }

    /// At least `least`, and an integer unless the data has other numbers.
    fn constant(&mut self, least: i64, data: &PlainValue) -> PlainValue {
        let step = self.0.as_mut().and_then(|random| random.choice([0, 0, 1, 2, 5, 9, 30, 99]));
        let half = self.0.as_mut().is_some_and(Rng::bool);
        match (least + step.unwrap_or(0), data.leaves().first()) {
            (whole, Some(PlainValue::Integer(_))) => PlainValue::Integer(whole),
            (whole, _) => PlainValue::Number(whole as f64 + if half { 0.5 } else { 0.0 }),
        }
    }

    fn position(&mut self, last: usize) -> usize {
        self.0.as_mut().map_or(last, |random| random.usize(..=last))
    }

    fn shuffled<T>(&mut self, mut items: Vec<T>) -> Vec<T> {
        match &mut self.0 {
            Some(random) if items.len() > 2 => random.shuffle(&mut items),
            _ => items.reverse(),
        }
        items
    }
}

/// The inputs have few digits, so this only takes away what rounding has added.
fn rounded(value: Option<PlainValue>) -> Option<PlainValue> {
    Some(value?.map(&mut |leaf| match leaf {
        PlainValue::Number(n) => PlainValue::Number(format!("{n:.12e}").parse().unwrap_or(*n)),
        other => other.clone(),
    }))
}

fn add(data: &PlainValue, choices: &mut RandomChoices) -> Option<PlainValue> {
    rounded(NumberOp::Add.apply(data, &choices.constant(1, data)))
}

fn multiply(data: &PlainValue, choices: &mut RandomChoices) -> Option<PlainValue> {
    rounded(NumberOp::Multiply.apply(data, &choices.constant(2, data)))
}

fn double(data: &PlainValue, _: &mut RandomChoices) -> Option<PlainValue> {
    NumberOp::Add.apply(data, data)
}

/// Integers stay integers, as in a language that has no others in such an array.
fn invert(data: &PlainValue, _: &mut RandomChoices) -> Option<PlainValue> {
    Some(data.map(&mut |leaf| match *leaf {
        PlainValue::Integer(integer) => PlainValue::Integer((integer == 1).into()),
        _ => PlainValue::Number(leaf.number().unwrap_or(1.0).recip()),
    }))
}

fn include(data: &PlainValue, choices: &mut RandomChoices) -> Option<PlainValue> {
    let mut items = data.items().to_vec();
    items.insert(choices.position(items.len()), choices.constant(1, data));
    Some(PlainValue::List(items))
}

fn exclude(data: &PlainValue, choices: &mut RandomChoices) -> Option<PlainValue> {
    let mut items = data.items().to_vec();
    items.remove(choices.position(items.len().checked_sub(1).filter(|&last| last > 0)?));
    Some(PlainValue::List(items))
}

fn shuffle(data: &PlainValue, choices: &mut RandomChoices) -> Option<PlainValue> {
    Some(PlainValue::List(choices.shuffled(data.items().to_vec())))
}

fn shuffle_columns(data: &PlainValue, choices: &mut RandomChoices) -> Option<PlainValue> {
    UnaryOp::Transpose.apply(&shuffle(&UnaryOp::Transpose.apply(data)?, choices)?)
}

fn shuffle_elements(data: &PlainValue, choices: &mut RandomChoices) -> Option<PlainValue> {
    let mut elements = choices.shuffled(data.leaves()).into_iter();
    Some(data.map(&mut |leaf| elements.next().unwrap_or(leaf).clone()))
}

fn transpose(data: &PlainValue, _: &mut RandomChoices) -> Option<PlainValue> {
    UnaryOp::Transpose.apply(data)
}

fn identity_like(data: &PlainValue) -> PlainValue {
    let row =
        |row| PlainValue::list(data.width(), |column| PlainValue::Integer((row == column).into()));
    PlainValue::list(data.items().len(), row)
}

fn add_identity(data: &PlainValue, _: &mut RandomChoices) -> Option<PlainValue> {
    rounded(NumberOp::Add.apply(data, &identity_like(data)))
}

fn diagonal(data: &PlainValue, _: &mut RandomChoices) -> Option<PlainValue> {
    NumberOp::Multiply.apply(data, &identity_like(data))
}

fn square(data: &PlainValue, _: &mut RandomChoices) -> Option<PlainValue> {
    let rows = Some(data.items()).filter(|rows| rows.len() == data.width())?;
    let product_row = |row: &PlainValue| {
        let pairs = row.items().iter().zip(rows);
        let mut scaled = pairs.map(|(factor, row)| NumberOp::Multiply.apply(factor, row));
        scaled.try_fold(PlainValue::Integer(0), |sum, term| NumberOp::Add.apply(&sum, &term?))
    };
    rounded(rows.iter().map(product_row).collect::<Option<_>>().map(PlainValue::List))
}
