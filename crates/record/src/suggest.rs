//! The name that a user most likely meant.

/// Edit distance is quadratic, and nobody types a name longer than this.
const LONGEST: usize = 300;

/// The candidate that is a few slips away from `typed`, or else one that holds it or is its end.
pub fn closest<'c>(typed: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    if typed.is_empty() || typed.len() > LONGEST {
        return None;
    }
    let typed = typed.to_lowercase();
    let slips = (typed.chars().count() / 3).clamp(1, 4);
    let distance = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let difference = candidate.len().abs_diff(typed.len());
        let is_part = typed.len() > 2 && candidate.contains(&typed)
            || typed.strip_suffix(&candidate).is_some_and(|folder| folder.ends_with('/'));
        (difference <= slips)
            .then(|| strsim::osa_distance(&typed, &candidate))
            .filter(|&edits| edits <= slips)
            .or(is_part.then_some(difference))
    };
    let near = candidates.into_iter().filter_map(|name| Some((distance(name)?, name)));
    near.min().map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slips_case_missing_parts_and_extra_folders_are_forgiven_and_other_words_are_not() {
        let names = ["cart-12.json", "refund.json", "tests/test_a.py::test_total"];
        assert_eq!(closest("crat-12.json", names), Some(names[0]));
        assert_eq!(closest("REFUND.JSON", names), Some(names[1]));
        assert_eq!(closest("inputs/refund.json", names), Some(names[1]));
        assert_eq!(closest("test_total", names), Some(names[2]));
        assert_eq!(closest("zebra", names), None);
    }
}
