//! Arithmetic that the compiler can turn into vector instructions.

use std::f32::consts::{LN_2, LOG2_E};

/// Runs `work` with the widest vectors that this processor has. It must be `#[inline(always)]`.
#[inline(always)]
pub fn with_simd(work: impl FnOnce()) {
    pulp::Arch::new().dispatch(work);
}

#[inline(always)]
pub fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + exp(-x))
}

#[inline(always)]
pub fn tanh(x: f32) -> f32 {
    2.0 * sigmoid(2.0 * x) - 1.0
}

/// A gradient fades over a long trace, and subnormal numbers would then make every product crawl.
#[inline(always)]
pub fn flush_to_zero(x: f32) -> f32 {
    if x.abs() < 1e-17 { 0.0 } else { x }
}

/// A power of two, times a Taylor series for the rest.
#[inline(always)]
fn exp(x: f32) -> f32 {
    // Adding it rounds to a whole number, which then lies in the lowest bits.
    const ROUNDING: f32 = 12_582_912.0;
    let x = x.clamp(-30.0, 30.0);
    let shifted = x * LOG2_E + ROUNDING;
    let r = x - (shifted - ROUNDING) * LN_2;
    let tail = 1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0 + r * (1.0 / 720.0)));
    (1.0 + r * (1.0 + r * (0.5 + r * tail)))
        * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_curves_are_those_of_the_standard_library() {
        for x in (-4000..4000).map(|step| step as f32 / 100.0) {
            assert!((tanh(x) - x.tanh()).abs() < 1e-6, "{x}");
            assert!((sigmoid(x) - 1.0 / (1.0 + (-x).exp())).abs() < 1e-6, "{x}");
        }
    }
}
