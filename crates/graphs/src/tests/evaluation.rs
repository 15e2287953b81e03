//! Cross-validation, held-out groups, and the comparison of the learners.

use super::dataset;
use crate::*;

const FOLDS: Split = Split::Folds { folds: 5, repeats: 2 };

#[test]
fn a_pattern_beats_the_baselines_and_noise_scores_as_chance() {
    for split in [FOLDS, Split::Groups] {
        let scores = evaluate(&dataset(90), Settings::default(), split, &()).unwrap();
        let [ordered, chance] = [0, 1].map(|relation| scores[relation].auc.unwrap());
        assert!(ordered.model > 0.99 && ordered.size < 0.7 && ordered.labels < 0.7, "{ordered:?}");
        assert!(chance.model < 0.65, "{chance:?}");
        assert_eq!(scores[0].groups.len(), if split == FOLDS { 0 } else { 3 });
        assert_eq!((scores[2].positives, scores[2].negatives, scores[2].auc), (90, 0, None));
        assert_eq!((scores[3].positives, scores[3].negatives, scores[3].auc), (0, 0, None));
    }
}

#[test]
fn a_score_needs_two_of_each_class() {
    for count in 0..6 {
        let scores = evaluate(&dataset(count), Settings::default(), FOLDS, &()).unwrap();
        assert_eq!(scores[0].auc.is_some(), count >= 4);
    }
}

#[test]
fn the_seed_decides_the_folds() {
    let with = |seed| evaluate(&dataset(30), Settings { seed, ..Settings::default() }, FOLDS, &());
    assert_eq!(with(1), with(1));
    assert_ne!(with(1), with(2));
}

#[test]
fn the_learners_are_compared_at_each_share_where_there_are_both_classes() {
    let rows = compare_learners(&dataset(60), Kernel::Paths, &[0.1, 0.5], 4, 0, &()).unwrap();
    let cases: Vec<_> = rows.iter().map(|row| (row.relation.as_str(), row.share)).collect();
    assert_eq!(cases, [("ordered", 0.1), ("ordered", 0.5), ("chance", 0.1), ("chance", 0.5)]);
    assert!(rows[1].svm > 0.95 && rows[1].s3vm > 0.95, "{rows:?}");
}
