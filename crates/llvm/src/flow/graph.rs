//! The blocks of a function, the edges between them, and its loops.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{FunctionBody, Instruction, IrOp};

pub struct BlockGraph {
    /// In the order of the last instruction's targets.
    pub successors: Vec<Vec<usize>>,
    /// Once for each edge into it.
    pub predecessors: Vec<Vec<usize>>,
    /// The blocks that can be reached, each before those it leads to; handlers come last.
    pub order: Vec<usize>,
    /// By block: its position in `order`.
    positions: Vec<usize>,
}

pub struct NaturalLoop {
    pub header: usize,
    /// In the graph's order.
    pub blocks: Vec<usize>,
    pub members: FxHashSet<usize>,
    /// How many loops it is in.
    pub depth: usize,
}

impl BlockGraph {
    pub fn of(body: &FunctionBody) -> Self {
        let count = body.blocks.len();
        let numbers: FxHashMap<_, _> =
            body.blocks.iter().map(|block| block.label).zip(0..).collect();
        let number = |label: &str| numbers.get(label.trim_start_matches('%')).copied();
        let targets = |block| body.last_of(block).targets().into_iter().filter_map(number);
        let successors: Vec<Vec<_>> = (0..count).map(|block| targets(block).collect()).collect();

        let is_landing = |instruction: &Instruction| matches!(instruction.op, IrOp::LandingPad(_));
        let pads =
            Vec::from_iter((0..count).map(|block| body.code_of(block).iter().any(is_landing)));
        let mut is_seen = pads.clone();
        let mut order = Vec::new();
        for start in (0..count).filter(|&block| block == 0 || pads[block]) {
            order.extend(postorder(start, &successors, &mut is_seen).into_iter().rev());
        }
        let (mut predecessors, mut positions) = (vec![Vec::new(); count], vec![usize::MAX; count]);
        for (position, &block) in order.iter().enumerate() {
            positions[block] = position;
            successors[block].iter().for_each(|&next| predecessors[next].push(block));
        }
        Self { successors, predecessors, order, positions }
    }

    /// The loops that are entered at their header alone.
    pub fn loops(&self) -> Vec<NaturalLoop> {
        let mut depths = vec![0; self.successors.len()];
        let around = |&header: &usize| {
            let members = self.members_of(header)?;
            let mut blocks = Vec::from_iter(members.iter().copied());
            blocks.sort_by_key(|&block| self.positions[block]);
            let depth = depths[header];
            blocks.iter().for_each(|&block| depths[block] += 1);
            Some(NaturalLoop { header, blocks, members, depth })
        };
        self.order.iter().filter_map(around).collect()
    }

    fn members_of(&self, header: usize) -> Option<FxHashSet<usize>> {
        let is_later = |block: &usize| self.positions[*block] >= self.positions[header];
        let mut pending: Vec<_> =
            self.predecessors[header].iter().copied().filter(is_later).collect();
        pending.first()?;
        let mut members = FxHashSet::from_iter([header]);
        while let Some(block) = pending.pop() {
            is_later(&block).then_some(())?;
            if members.insert(block) {
                pending.extend(&self.predecessors[block]);
            }
        }
        Some(members)
    }
}

/// The last successor is searched first, so that the reverse has the order of the source.
fn postorder(start: usize, successors: &[Vec<usize>], is_seen: &mut [bool]) -> Vec<usize> {
    let (mut path, mut order) = (vec![(start, successors[start].iter().rev())], Vec::new());
    is_seen[start] = true;
    while let Some((block, rest)) = path.last_mut() {
        if let Some(&next) = rest.find(|&&next| !is_seen[next]) {
            is_seen[next] = true;
            path.push((next, successors[next].iter().rev()));
        } else {
            order.push(*block);
            path.pop();
        }
    }
    order
}
