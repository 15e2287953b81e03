//! The values that one input may take, and drawing them.

use std::ops::RangeInclusive;

use fastrand::Rng;

use crate::Value;

#[derive(Clone, Debug, PartialEq)]
pub struct Domain {
    pub shape: Shape,
    pub is_integer: bool,
    /// Of each element.
    pub range: RangeInclusive<f64>,
    /// Of a sequence, and of a matrix's rows and columns.
    pub lengths: RangeInclusive<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Scalar,
    Sequence,
    Matrix,
    Square,
}

/// What the inputs of one trial have in common. Faults hide among ties, near a bound and across
/// magnitudes, which uniform numbers would hardly ever give.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Texture {
    Ties,
    Whole,
    Decimals,
    NearSimplest,
    Magnitudes,
}

impl Texture {
    pub fn draw(random: &mut Rng) -> Self {
        use Texture::*;
        [Ties, Whole, Decimals, NearSimplest, Magnitudes][random.usize(..5)]
    }
}

impl Domain {
    /// The element nearest to zero.
    pub(crate) fn simplest(&self) -> f64 {
        0_f64.clamp(*self.range.start(), *self.range.end())
    }

    pub(crate) fn element(&self, number: f64) -> Value {
        if self.is_integer { Value::Integer(number.round() as i64) } else { Value::Number(number) }
    }

    /// The length at `share` of the way up; short ones are likelier.
    pub(crate) fn length(&self, share: f64) -> usize {
        let (least, most) = (*self.lengths.start(), *self.lengths.end());
        least + (share.powf(1.3) * (most - least + 1) as f64) as usize
    }

    pub(crate) fn draw(
        &self,
        [rows, columns]: [usize; 2],
        texture: Texture,
        random: &mut Rng,
    ) -> Value {
        let mut row = |length| Value::list(length, |_| self.draw_element(texture, random));
        match self.shape {
            Shape::Scalar => self.draw_element(texture, random),
            Shape::Sequence => row(rows),
            Shape::Matrix => Value::list(rows, |_| row(columns)),
            Shape::Square => Value::list(rows, |_| row(rows)),
        }
    }

    pub(crate) fn draw_element(&self, texture: Texture, random: &mut Rng) -> Value {
        let (low, high, origin) = (*self.range.start(), *self.range.end(), self.simplest());
        let bound = if low < origin && (high == origin || random.bool()) { low } else { high };
        let (room, share) = ((bound - origin).abs(), random.f64());
        let unit = if room >= 2.0 || self.is_integer { 1.0 } else { room / 4.0 };
        let distance = match texture {
            Texture::Ties => (share * 4.0).floor() * unit,
            Texture::Whole if room >= 2.0 => (share * (room + 1.0)).floor(),
            Texture::Whole | Texture::Decimals => share * room,
            Texture::NearSimplest => share * 2.0 * unit,
            Texture::Magnitudes => (share * (room / unit).ln_1p()).exp_m1() * unit,
        };
        let number = origin + distance.copysign(bound - origin);
        // Four digits read well, and still make rounding errors.
        let short = format!("{number:.3e}").parse().ok().filter(|_| !self.is_integer);
        let number: f64 = short.unwrap_or(number);
        self.element(if number.is_nan() { origin } else { number.clamp(low, high) })
    }

    pub(crate) fn admits_lengths(&self, value: &Value) -> bool {
        let (rows, columns) = (value.items().len(), value.width());
        let is_long_enough = |length| length >= *self.lengths.start();
        match self.shape {
            Shape::Scalar => true,
            Shape::Sequence => is_long_enough(rows),
            Shape::Matrix => is_long_enough(rows) && is_long_enough(columns),
            Shape::Square => is_long_enough(rows) && rows == columns,
        }
    }
}
