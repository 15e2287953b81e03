//! Walks in the direct product of two graphs, each of which is a walk in both at once.

/// The infinite series of equation 3.8 diverges on many graphs with loops.
const LONGEST_WALK: usize = 10;

/// The total weight of the walks of each length.
pub struct Series([f64; LONGEST_WALK + 1]);

impl Series {
    pub fn at(&self, lambda: f64) -> f64 {
        self.0.iter().rev().fold(0.0, |sum, term| sum * lambda + term)
    }
}

struct Step {
    from: u32,
    to: u32,
    weight: f64,
    /// The weight of the walks of the present length that end with this step.
    carried: f64,
}

/// Its memory serves for one pair of graphs after another.
#[derive(Default)]
pub struct Product {
    steps: Vec<Step>,
    /// The weight of the walks that end at each node. All zero between uses.
    arrived: Vec<f64>,
}

impl Product {
    pub fn add_step(&mut self, from: usize, to: usize, weight: f64) {
        self.steps.push(Step { from: from as u32, to: to as u32, weight, carried: weight });
    }

    /// Uses up the steps. `standing` is the weight of the walks of no length.
    pub fn walk(&mut self, nodes: usize, standing: f64) -> Series {
        let Self { steps, arrived } = self;
        arrived.resize(arrived.len().max(nodes), 0.0);
        let mut series = [0.0; LONGEST_WALK + 1];
        series[0] = standing;
        for term in &mut series[1..] {
            let mut total = 0.0;
            for step in steps.iter() {
                arrived[step.to as usize] += step.carried;
                total += step.carried;
            }
            *term = total;
            for step in steps.iter_mut() {
                step.carried = step.weight * arrived[step.from as usize];
            }
            // A step that ends no walk of one length ends no longer one. Most soon drop out.
            steps.retain(|step| {
                arrived[step.to as usize] = 0.0;
                step.carried > 0.0
            });
        }
        steps.clear();
        Series(series)
    }
}
