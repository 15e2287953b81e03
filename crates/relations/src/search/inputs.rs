//! Random inputs: the values that one input may take, and whole lists of arguments.

use std::ops::RangeInclusive;

use fastrand::Rng;

use super::function::{ArgumentForm, DataKind, ElementType};
use super::value::PlainValue;

/// The values that one input may take.
#[derive(Clone, Debug, PartialEq)]
pub struct InputDomain {
    pub shape: InputShape,
    pub is_integer: bool,
    /// Of each element.
    pub range: RangeInclusive<f64>,
    /// Of a sequence, and of a matrix's rows and columns.
    pub lengths: RangeInclusive<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputShape {
    Scalar,
    Sequence,
    Matrix,
    Square,
}

/// How the numbers of one trial are distributed. Faults hide among ties, near a bound and across
/// magnitudes, which uniform numbers would hardly ever give.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NumberSpread {
    Ties,
    Whole,
    Decimals,
    NearSimplest,
    Magnitudes,
}

impl NumberSpread {
    pub fn draw(random: &mut Rng) -> Self {
        use NumberSpread::*;
        [Ties, Whole, Decimals, NearSimplest, Magnitudes][random.usize(..5)]
    }
}

impl InputDomain {
    /// The element nearest to zero.
    pub fn simplest(&self) -> f64 {
        0_f64.clamp(*self.range.start(), *self.range.end())
    }

    pub fn element(&self, number: f64) -> PlainValue {
        match self.is_integer {
            true => PlainValue::Integer(number.round() as i64),
            false => PlainValue::Number(number),
        }
    }

    /// The length at `share` of the way up; short ones are likelier.
    pub fn length(&self, share: f64) -> usize {
        let (least, most) = (*self.lengths.start(), *self.lengths.end());
        least + (share.powf(1.3) * (most - least + 1) as f64) as usize
    }

    pub fn draw(
        &self,
        [rows, columns]: [usize; 2],
        spread: NumberSpread,
        random: &mut Rng,
    ) -> PlainValue {
        let mut row = |length| PlainValue::list(length, |_| self.draw_element(spread, random));
        match self.shape {
            InputShape::Scalar => self.draw_element(spread, random),
            InputShape::Sequence => row(rows),
            InputShape::Matrix => PlainValue::list(rows, |_| row(columns)),
            InputShape::Square => PlainValue::list(rows, |_| row(rows)),
        }
    }

    pub fn draw_element(&self, spread: NumberSpread, random: &mut Rng) -> PlainValue {
        let (low, high, origin) = (*self.range.start(), *self.range.end(), self.simplest());
        let bound = if low < origin && (high == origin || random.bool()) { low } else { high };
        let (room, share) = ((bound - origin).abs(), random.f64());
        let unit = if room >= 2.0 || self.is_integer { 1.0 } else { room / 4.0 };
        let distance = match spread {
            NumberSpread::Ties => (share * 4.0).floor() * unit,
            NumberSpread::Whole if room >= 2.0 => (share * (room + 1.0)).floor(),
            NumberSpread::Whole | NumberSpread::Decimals => share * room,
            NumberSpread::NearSimplest => share * 2.0 * unit,
            NumberSpread::Magnitudes => (share * (room / unit).ln_1p()).exp_m1() * unit,
        };
        let number = origin + distance.copysign(bound - origin);
        // Four digits read well, and still make rounding errors.
        let short = format!("{number:.3e}").parse().ok().filter(|_| !self.is_integer);
        let number: f64 = short.unwrap_or(number);
        self.element(if number.is_nan() { origin } else { number.clamp(low, high) })
    }

    pub fn admits_lengths(&self, value: &PlainValue) -> bool {
        let (rows, columns) = (value.items().len(), value.width());
        let is_long_enough = |length| length >= *self.lengths.start();
        match self.shape {
            InputShape::Scalar => true,
            InputShape::Sequence => is_long_enough(rows),
            InputShape::Matrix => is_long_enough(rows) && is_long_enough(columns),
            InputShape::Square => is_long_enough(rows) && rows == columns,
        }
    }
}

const LARGEST_ELEMENT: f64 = 100.0;

/// Draws source inputs for a function that the known relations fit.
pub struct ArgumentGenerator {
    pub kind: DataKind,
    pub domains: Vec<InputDomain>,
    roles: Vec<ArgumentRole>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ArgumentRole {
    /// What a relation transforms.
    Data,
    /// An index or a count, or a list of them, which the data's size bounds.
    Position,
    Other,
}

impl ArgumentGenerator {
    /// With `shares`, lone numbers lie between 0 and 1, as a quantile's does. None if no form is
    /// a sequence or matrix of numbers, or one is text.
    pub fn new(forms: &[ArgumentForm], size: usize, shares: bool) -> Option<Self> {
        let takes_text = forms.iter().any(|form| form.element == ElementType::Text);
        let kind = DataKind::of(forms).filter(|_| !takes_text)?;
        let (rank, longest) = match kind {
            DataKind::Sequence => (1, size),
            DataKind::Matrix => (2, size.div_ceil(2)),
        };
        let describe = |form: &ArgumentForm| {
            let (role, range) = match form.element {
                ElementType::Boolean => (ArgumentRole::Other, 0.0..=1.0),
                _ if form.rank == rank => (ArgumentRole::Data, 1.0..=LARGEST_ELEMENT),
                ElementType::Integer => (ArgumentRole::Position, 0.0..=longest as f64),
                _ if shares && form.rank == 0 => (ArgumentRole::Other, 0.01..=0.99),
                _ => (ArgumentRole::Other, 1.0..=LARGEST_ELEMENT),
            };
            let shape = [InputShape::Scalar, InputShape::Sequence, InputShape::Matrix]
                [usize::from(form.rank.min(2))];
            let is_integer = form.element != ElementType::Number;
            (role, InputDomain { shape, is_integer, range, lengths: 1..=longest })
        };
        let (roles, domains) = forms.iter().map(describe).unzip();
        Some(Self { kind, domains, roles })
    }

    pub fn draw(&self, random: &mut Rng) -> Vec<PlainValue> {
        let spread = match (NumberSpread::draw(random), self.kind) {
            // Ties make singular matrices, whose inverse is all rounding error.
            (NumberSpread::Ties, DataKind::Matrix) => NumberSpread::Whole,
            (spread, _) => spread,
        };
        let mut length = || self.domains[0].length(random.f64());
        let (rows, columns) = (length(), length());
        let columns = if self.kind == DataKind::Sequence || random.bool() { rows } else { columns };
        let first_data = self.roles.iter().position(|&role| role == ArgumentRole::Data);
        let draw = |(at, (domain, role)): (usize, (&InputDomain, &ArgumentRole))| {
            // The other arguments must fit the first, but only the function knows how.
            let (same, other) =
                ([rows, columns], [[columns, rows], [1, columns], [rows, 1], [columns, 1]]);
            let lengths = match (Some(at) == first_data, self.kind, domain.shape) {
                (true, ..) | (_, DataKind::Sequence, _) => same,
                (.., InputShape::Sequence) => [same[random.usize(..2)], 1],
                _ => *other.get(random.usize(..8)).unwrap_or(&same),
            };
            if *role != ArgumentRole::Position {
                return domain.draw(lengths, spread, random);
            }
            let most = rows.max(columns) - usize::from(domain.shape != InputShape::Scalar);
            let bounded = InputDomain { range: 0.0..=most as f64, ..domain.clone() };
            bounded.draw([random.usize(1..=lengths[0]), 1], NumberSpread::Decimals, random)
        };
        self.domains.iter().zip(&self.roles).enumerate().map(draw).collect()
    }

    /// Which of them a relation transforms: those that have the shape of the first that is data.
    pub fn is_data(&self, inputs: &[PlainValue]) -> Vec<bool> {
        let shapes = inputs.iter().zip(&self.roles);
        let shapes = shapes.map(|(input, &role)| {
            (role == ArgumentRole::Data).then(|| (input.items().len(), input.width()))
        });
        let first = shapes.clone().flatten().next();
        shapes.map(|shape| shape == first).collect()
    }
}
