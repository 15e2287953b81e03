//! The sixteen known relations: six for sequences (Murphy et al.) and ten for matrices (Rahman).

use fastrand::Rng;

use crate::operation::{Binary, Unary};
use crate::{Comparison, Form, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Sequence,
    Matrix,
}

impl Family {
    pub(crate) fn of<'f>(forms: impl IntoIterator<Item = &'f Form>) -> Option<Self> {
        match forms.into_iter().filter(|it| it.is_numeric()).map(|it| it.rank).max()? {
            0 => None,
            1 => Some(Self::Sequence),
            _ => Some(Self::Matrix),
        }
    }

    pub fn relations(self) -> impl Iterator<Item = &'static Relation> {
        Relation::ALL.iter().filter(move |it| it.family == self)
    }
}

#[derive(Debug)]
pub struct Relation {
    pub name: &'static str,
    /// What the literature calls it.
    pub alias: &'static str,
    pub family: Family,
    /// Of the source's sum with the follow-up's.
    pub(crate) comparison: Comparison,
    change: &'static str,
    transform: fn(&Value, &mut Twist) -> Option<Value>,
}

const fn known(
    (name, alias): (&'static str, &'static str),
    (family, comparison): (Family, Comparison),
    change: &'static str,
    transform: fn(&Value, &mut Twist) -> Option<Value>,
) -> Relation {
    Relation { name, alias, family, comparison, change, transform }
}

impl Relation {
    #[rustfmt::skip]
    pub const ALL: &[Self] = {
        use {Comparison::*, Family::*};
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

    /// By its name or alias, in any letter case.
    pub fn named(name: &str) -> Option<&'static Self> {
        let name = name.trim().replace(['_', ' '], "-");
        let is_named =
            |it: &&Self| [it.name, it.alias].iter().any(|it| it.eq_ignore_ascii_case(&name));
        Self::ALL.iter().find(is_named)
    }

    pub fn statement(&self) -> String {
        let verb = ["change", "lower", "raise"][self.comparison as usize];
        format!("{} does not {verb} the sum of the result", self.change)
    }

    /// Transforms each argument that is data in the same way. None if that does not fit them.
    pub(crate) fn follow_up(
        &self,
        source: &[Value],
        is_data: &[bool],
        twist: u64,
    ) -> Option<Vec<Value>> {
        let transform = |(argument, &is_data): (&Value, _)| match is_data {
            true => (self.transform)(argument, &mut Twist::new(twist)),
            false => Some(argument.clone()),
        };
        source.iter().zip(is_data).map(transform).collect()
    }
}

/// The choices that a transformation makes. Those of twist 0 are the simplest.
struct Twist(Option<Rng>);

impl Twist {
    fn new(twist: u64) -> Self {
        Self((twist > 0).then(|| Rng::with_seed(twist)))
    }

    /// At least `least`, and an integer unless the data has other numbers.
    fn constant(&mut self, least: i64, data: &Value) -> Value {
        let step = self.0.as_mut().and_then(|it| it.choice([0, 0, 1, 2, 5, 9, 30, 99]));
        let half = self.0.as_mut().is_some_and(Rng::bool);
        match (least + step.unwrap_or(0), data.leaves().first()) {
            (whole, Some(Value::Integer(_))) => Value::Integer(whole),
            (whole, _) => Value::Number(whole as f64 + if half { 0.5 } else { 0.0 }),
        }
    }

    fn position(&mut self, last: usize) -> usize {
        self.0.as_mut().map_or(last, |it| it.usize(..=last))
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
fn tidy(value: Option<Value>) -> Option<Value> {
    Some(value?.map(&mut |leaf| match leaf {
        Value::Number(it) => Value::Number(format!("{it:.12e}").parse().unwrap_or(*it)),
        other => other.clone(),
    }))
}

fn add(data: &Value, twist: &mut Twist) -> Option<Value> {
    tidy(Binary::Add.apply(data, &twist.constant(1, data)))
}

fn multiply(data: &Value, twist: &mut Twist) -> Option<Value> {
    tidy(Binary::Multiply.apply(data, &twist.constant(2, data)))
}

fn double(data: &Value, _: &mut Twist) -> Option<Value> {
    Binary::Add.apply(data, data)
}

/// Integers stay integers, as in a language that has no others in such an array.
fn invert(data: &Value, _: &mut Twist) -> Option<Value> {
    Some(data.map(&mut |leaf| match *leaf {
        Value::Integer(integer) => Value::Integer((integer == 1).into()),
        _ => Value::Number(leaf.number().unwrap_or(1.0).recip()),
    }))
}

fn include(data: &Value, twist: &mut Twist) -> Option<Value> {
    let mut items = data.items().to_vec();
    items.insert(twist.position(items.len()), twist.constant(1, data));
    Some(Value::List(items))
}

fn exclude(data: &Value, twist: &mut Twist) -> Option<Value> {
    let mut items = data.items().to_vec();
    items.remove(twist.position(items.len().checked_sub(1).filter(|&last| last > 0)?));
    Some(Value::List(items))
}

fn shuffle(data: &Value, twist: &mut Twist) -> Option<Value> {
    Some(Value::List(twist.shuffled(data.items().to_vec())))
}

fn shuffle_columns(data: &Value, twist: &mut Twist) -> Option<Value> {
    Unary::Transpose.apply(&shuffle(&Unary::Transpose.apply(data)?, twist)?)
}

fn shuffle_elements(data: &Value, twist: &mut Twist) -> Option<Value> {
    let mut elements = twist.shuffled(data.leaves()).into_iter();
    Some(data.map(&mut |leaf| elements.next().unwrap_or(leaf).clone()))
}

fn transpose(data: &Value, _: &mut Twist) -> Option<Value> {
    Unary::Transpose.apply(data)
}

fn identity_like(data: &Value) -> Value {
    let row = |row| Value::list(data.width(), |column| Value::Integer((row == column).into()));
    Value::list(data.items().len(), row)
}

fn add_identity(data: &Value, _: &mut Twist) -> Option<Value> {
    tidy(Binary::Add.apply(data, &identity_like(data)))
}

fn diagonal(data: &Value, _: &mut Twist) -> Option<Value> {
    Binary::Multiply.apply(data, &identity_like(data))
}

fn square(data: &Value, _: &mut Twist) -> Option<Value> {
    let rows = Some(data.items()).filter(|rows| rows.len() == data.width())?;
    let product_row = |row: &Value| {
        let mut scaled =
            row.items().iter().zip(rows).map(|(it, row)| Binary::Multiply.apply(it, row));
        scaled.try_fold(Value::Integer(0), |sum, it| Binary::Add.apply(&sum, &it?))
    };
    tidy(rows.iter().map(product_row).collect::<Option<_>>().map(Value::List))
}
