//! Joins the instructions that are operations into a graph, passing over the others.

use crate::format::{Bytecode, Op};

/// Takes the label of each instruction that has one. Returns the nodes' labels, and the edges.
pub fn connect(
    code: &Bytecode,
    labels: &[Option<&'static str>],
) -> (Vec<&'static str>, Vec<(usize, usize)>) {
    let is_reached = reached(code);
    let operations: Vec<_> =
        (0..code.len()).filter(|&index| is_reached[index] && labels[index].is_some()).collect();
    let exit = operations.len() + 1;
    // What is no operation leads on to the next that is, so every instruction stands for a node.
    let node = |index: usize| 1 + operations.partition_point(|&it| it < index);

    let mut edges = vec![(0, node(0))];
    for &index in &operations {
        if matches!(code.op(index), Op::Return(_) | Op::Throw) {
            edges.push((node(index), exit));
        }
        edges.extend(successors(code, index).map(|next| (node(index), node(next))));
    }
    edges.sort_unstable();
    edges.dedup();
    let inner = operations.iter().filter_map(|&index| labels[index]);
    (["start"].into_iter().chain(inner).chain(["exit"]).collect(), edges)
}

/// By instruction: whether it can run when nothing is thrown.
fn reached(code: &Bytecode) -> Vec<bool> {
    let (mut is_reached, mut pending) = (vec![false; code.len()], vec![0]);
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut is_reached[index], true) {
            pending.extend(successors(code, index));
        }
    }
    is_reached
}

fn successors(code: &Bytecode, index: usize) -> impl Iterator<Item = usize> {
    let op = code.op(index);
    op.targets().chain(op.falls_through().then_some(index + 1))
}
