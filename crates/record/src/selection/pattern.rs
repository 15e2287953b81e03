//! A pattern for qualified names, as `--include` and `--exclude` take it.

use std::str::FromStr;

use regex::Regex;

const SEPARATORS: [char; 5] = ['.', ':', '#', '/', '$'];

/// It matches whole parts of a name, anywhere in it.
#[derive(Clone, Debug)]
pub struct Pattern(Regex);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the pattern {text:?} {problem}")]
pub struct BadPattern {
    text: String,
    problem: &'static str,
}

impl Pattern {
    pub fn matches(&self, qualified_name: &str) -> bool {
        self.0.is_match(&dotted(qualified_name))
    }
}

impl FromStr for Pattern {
    type Err = BadPattern;

    fn from_str(text: &str) -> Result<Self, BadPattern> {
        let bad = |problem| BadPattern { text: text.to_owned(), problem };
        if text.contains(|it: char| it.is_whitespace() || it.is_control() || it == ',') {
            return Err(bad("has a space or a comma; give each pattern on its own"));
        }
        let dotted = dotted(text);
        if dotted.is_empty() {
            return Err(bad("names nothing; write a module, class or function, like Cart.total"));
        }
        // Elsewhere that means any packages, and here it would quietly mean none.
        if text.contains("..") {
            return Err(bad("has two dots in a row; drop one, or put * between them"));
        }
        let expression = dotted.chars().map(|character| match character {
            '*' => ".*".to_owned(),
            '?' => "[^.]".to_owned(),
            other => regex::escape(&other.to_string()),
        });
        let expression = format!(r"(?s)(?:^|\.){}(?:\.|$)", expression.collect::<String>());
        Regex::new(&expression).map(Self).map_err(|_| bad("is too long; shorten it"))
    }
}

/// The parts of a name in any language's notation.
pub(super) fn parts(name: &str) -> impl DoubleEndedIterator<Item = &str> {
    name.split(SEPARATORS).filter(|part| !part.is_empty())
}

fn dotted(name: &str) -> String {
    parts(name).collect::<Vec<_>>().join(".")
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::{Index, select};
    use proptest::test_runner::RngSeed;

    use super::*;

    fn matches(pattern: &str, name: &str) -> bool {
        pattern.parse::<Pattern>().unwrap().matches(name)
    }

    #[test]
    fn a_pattern_matches_whole_parts_anywhere() {
        let name = "shop.pricing.Cart.total";
        let hits =
            "Cart shop.pricing Cart.total total shop/ pricing:Cart#total Car? *ing shop.*.total *";
        for pattern in hits.split(' ') {
            assert!(matches(pattern, name), "{pattern}");
        }
        for pattern in "Car art cart shop.Cart total.* Cart?total Cart? C.rt Cart|x".split(' ') {
            assert!(!matches(pattern, name), "{pattern}");
        }
    }

    #[test]
    fn it_reads_the_names_of_other_languages() {
        assert!(matches("Cart$Line.<init>", "com.shop.Cart.Line.<init>"));
        assert!(matches("com/shop/Cart$1", "com.shop.Cart$1.run"));
        assert!(matches("Cart", "com.shop.Cart$1.run") && matches("Cart$.of", "shop.Cart$.of"));
        assert!(matches("a::b", "a::b::c") && matches("b.c", "a::b::c"));
        assert!(matches("operator()", "a::operator()"));
    }

    #[test]
    fn a_slip_is_refused() {
        for text in ["", "::", "a,b", "a b", "a..b", "$"] {
            assert!(text.parse::<Pattern>().is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Default::default()
        })]

        #[test]
        fn any_text_is_refused_or_matches_a_name_made_from_it(
            text in "[a.:#/$*?()\\[\\]\\\\^|{é ]{0,8}",
            name: String,
        ) {
            match text.parse::<Pattern>() {
                Ok(pattern) => {
                    let fitting = format!("{name}.{}", text.replace(['*', '?'], "x"));
                    prop_assert!(pattern.matches(&fitting));
                }
                Err(error) => prop_assert!(!error.problem.contains("too long")),
            }
        }

        #[test]
        fn plain_parts_match_just_where_the_name_has_them_in_a_row(
            wanted in vec("[ab]{1,2}", 1..3),
            parts in vec("[ab]{1,2}", 1..6),
            separator in select(vec![".", "::", "#", ":", "/", "$"]),
            joint in select(vec![".", "::", "#", ":", "/", "$"]),
        ) {
            let is_there = parts.windows(wanted.len()).any(|window| window == wanted);
            prop_assert_eq!(matches(&wanted.join(separator), &parts.join(joint)), is_there);
        }

        #[test]
        fn a_wildcard_stands_for_any_character(name in "[a-z<(+é]{1,6}", at: Index) {
            for wildcard in ['*', '?'] {
                let mut pattern: Vec<_> = name.chars().collect();
                *at.get_mut(&mut pattern) = wildcard;
                let qualified = format!("m.{name}.f");
                prop_assert!(matches(&String::from_iter(pattern), &qualified));
            }
        }
    }
}
