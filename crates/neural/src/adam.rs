//! Kingma and Ba's optimiser, with their constants.

use rayon::prelude::*;

use crate::simd::{flushed, widely};
use crate::weights::Weights;

const DECAYS: [f32; 2] = [0.9, 0.999];
const EPSILON: f32 = 1e-8;
/// So many weights are one core's piece of work.
const PIECE: usize = 1 << 15;

pub struct Adam {
    rate: f32,
    steps: i32,
    moments: [Weights; 2],
}

impl Adam {
    pub fn new(rate: f32, zeros: &Weights) -> Self {
        Self { rate, steps: 0, moments: [zeros.clone(), zeros.clone()] }
    }

    /// It leaves the gradient at zero.
    pub fn step(&mut self, weights: &mut Weights, gradient: &mut Weights) {
        self.steps += 1;
        let [first_bias, second_bias] = DECAYS.map(|decay| 1.0 - decay.powi(self.steps));
        let scales = [self.rate / first_bias, second_bias.recip()];
        let [first, second] = &mut self.moments;
        let [weights, gradient, first, second] = [weights, gradient, first, second].map(|all| {
            let tensors = all.tensors_mut().into_iter();
            tensors.flat_map(|(_, it)| it.cells.chunks_mut(PIECE)).collect::<Vec<_>>()
        });
        (weights, gradient, first, second).into_par_iter().for_each(|it| update(it.into(), scales));
    }
}

fn update([weights, gradient, first, second]: [&mut [f32]; 4], scales: [f32; 2]) {
    widely(
        #[inline(always)]
        || {
            let moments = first.iter_mut().zip(second);
            for ((weight, slope), (first, second)) in weights.iter_mut().zip(gradient).zip(moments)
            {
                let slope = flushed(std::mem::take(slope));
                *first = flushed(DECAYS[0] * *first + (1.0 - DECAYS[0]) * slope);
                *second = (DECAYS[1] * *second + (1.0 - DECAYS[1]) * slope * slope).max(1e-30);
                *weight -= scales[0] * *first / ((scales[1] * *second).sqrt() + EPSILON);
            }
        },
    );
}
