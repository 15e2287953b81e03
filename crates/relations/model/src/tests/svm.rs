//! The learners and the statistics, on points in a plane.

use proptest::collection::vec;
use proptest::prelude::*;

use crate::s3vm;
use crate::statistics::{PlattCurve, auc, logistic, paired_t_test};
use crate::svm::{SvmSolver, TrainedSvm, sign, svm_decisions};

fn linear(points: &[(f64, f64)]) -> Vec<Vec<f64>> {
    points.iter().map(|a| points.iter().map(|b| a.0 * b.0 + a.1 * b.1).collect()).collect()
}

#[test]
fn the_boundary_lies_midway_between_the_classes() {
    let gram = linear(&[(0.0, 0.0), (1.0, 0.0), (5.0, 0.0), (4.0, 7.0)]);
    let decisions = svm_decisions(&gram, &[Some(false), Some(false), Some(true), None], 10.0);
    assert_eq!(decisions, [-1.5, -1.0, 1.0, 0.5]);
}

#[test]
fn one_class_is_the_answer_to_everything() {
    let gram = linear(&[(0.0, 1.0), (1.0, 0.0)]);
    assert_eq!(svm_decisions(&gram, &[Some(false), None], 1.0), [-1.0, -1.0]);
    assert_eq!(svm_decisions(&gram, &[None, None], 1.0), [0.0, 0.0]);
}

#[test]
fn unlabelled_examples_move_the_boundary_into_the_gap_between_two_clusters() {
    let along = |y: f64| (-10..=10).map(move |x| (f64::from(x) / 8.0, y));
    let mut points = vec![(1.0, 1.0), (-1.0, -1.0)];
    points.extend(along(1.0).chain(along(-1.0)));
    let (gram, labelled) = (linear(&points), [(0, true), (1, false)]);
    let mistakes = |machine: TrainedSvm| {
        points.iter().zip(&gram).filter(|(point, row)| machine.decide(row) * point.1 <= 0.0).count()
    };
    assert!(mistakes(SvmSolver::new(&gram, &labelled).solve(10.0)) >= 4);
    let unlabelled: Vec<_> = (2..points.len()).collect();
    let [.., most_influenced] = s3vm::fit(&gram, &labelled, &unlabelled, 10.0);
    assert_eq!(mistakes(most_influenced), 0);
}

#[test]
fn platts_curve_finds_how_often_each_decision_is_right() {
    let thousand = |decision: f64| {
        (0..1000).map(move |at| (decision, f64::from(at) < 1000.0 * logistic(2.0 * decision - 1.0)))
    };
    let decided: Vec<_> = [-1.0, 0.0, 0.5, 2.0].into_iter().flat_map(thousand).collect();
    let (curve, _) = PlattCurve::fit(&decided);
    assert!((curve.slope - 2.0).abs() < 0.03 && (curve.intercept + 1.0).abs() < 0.03);
    let misleading: Vec<_> = decided.iter().map(|&(decision, label)| (-decision, label)).collect();
    assert_eq!(PlattCurve::fit(&misleading).0.slope, 0.0);
}

#[test]
fn a_tie_counts_half_towards_the_area() {
    assert_eq!(auc(&[(0.1, false), (0.4, false), (0.4, true), (0.8, true)]), 0.875);
}

#[test]
fn the_t_test_agrees_with_scipy() {
    let differences = [0.03, -0.01, 0.05, 0.02, -0.02, 0.04, 0.01];
    for (count, p) in [(2, 0.352416), (3, 0.158435), (6, 0.084006), (7, 0.063623)] {
        assert!((paired_t_test(&differences[..count]) - p).abs() < 1e-6, "{count}");
    }
    assert_eq!(paired_t_test(&[0.0, 0.0]), 0.5);
    assert!(paired_t_test(&[-0.1, -0.1]) > 0.999);
}

proptest! {
    #[test]
    fn every_solution_is_optimal(examples in vec((-3..3i8, -3..3i8, any::<bool>()), 1..20)) {
        let gram = linear(&examples.iter().map(|point| (point.0.into(), point.1.into())).collect::<Vec<_>>());
        let labelled: Vec<_> = examples.iter().map(|point| point.2).enumerate().collect();
        let mut solver = SvmSolver::new(&gram, &labelled);
        for c in [0.1, 1.0, 10.0] {
            let machine = solver.solve(c);
            prop_assert!(machine.support.iter().map(|pair| pair.1).sum::<f64>().abs() < 1e-9);
            for &(row, label) in &labelled {
                let weight = machine.support.iter().find(|pair| pair.0 == row).map_or(0.0, |pair| pair.1);
                let margin = sign(label) * machine.decide(&gram[row]);
                prop_assert!(weight == 0.0 || margin < 1.001);
                prop_assert!(sign(label) * weight == c || margin > 0.999);
            }
        }
    }
}
