//! The texts, numbers and patterns that some code has, and most of all those that its edit touched.

use std::collections::BTreeSet;

use fastrand::Rng;
use regex_syntax::hir::{Class, Hir, HirKind};

use crate::spans::{is_number, is_word, tokens};

const LONGEST_LITERAL: usize = 300;
const MOST_PATTERNS: usize = 64;

#[derive(Default)]
pub struct CodeLiterals {
    pub(super) texts: Vec<String>,
    pub(super) numbers: Vec<String>,
    /// Those of the edit. One that only one version has is here several times.
    pub(super) edited_texts: Vec<String>,
    pub(super) edited_numbers: Vec<String>,
    pub(super) patterns: Vec<Hir>,
    /// The words that only one side of the edit has, such as the name of a type.
    pub(super) new_words: BTreeSet<String>,
}

#[derive(Default)]
struct LineLiterals {
    texts: BTreeSet<String>,
    numbers: BTreeSet<String>,
    words: BTreeSet<String>,
    patterns: BTreeSet<String>,
}

impl CodeLiterals {
    /// From the lines that the edit removed and added, and those of the functions around them.
    pub fn new(edited: [&[&str]; 2], around: &[&str]) -> Self {
        let ([old, new], around) = (edited.map(LineLiterals::of), LineLiterals::of(around));
        let weighted = |old: &BTreeSet<String>, new: &BTreeSet<String>| {
            let own = old.symmetric_difference(new).flat_map(|literal| [literal; 3]);
            Vec::from_iter(old.union(new).chain(own).cloned())
        };
        let mut edited_texts = weighted(&old.texts, &new.texts);
        // What was added to a long literal, such as a character of a class, matters most.
        let pieces = [&old, &new].map(|side| {
            let of = |text: &String| {
                Vec::from_iter(tokens(text).into_iter().map(|span| text[span].to_owned()))
            };
            BTreeSet::from_iter(side.texts.iter().chain(&side.patterns).flat_map(of))
        });
        edited_texts.extend(pieces[0].symmetric_difference(&pieces[1]).cloned());
        let patterns = old.patterns.symmetric_difference(&new.patterns).flat_map(|own| [own; 3]);
        let parsed = patterns.chain(&around.patterns).filter_map(|pattern| parse(pattern));
        Self {
            edited_texts,
            edited_numbers: weighted(&old.numbers, &new.numbers),
            patterns: parsed.take(MOST_PATTERNS).collect(),
            new_words: old.words.symmetric_difference(&new.words).cloned().collect(),
            texts: around.texts.into_iter().collect(),
            numbers: around.numbers.into_iter().collect(),
        }
    }

    pub(super) fn text(&self, random: &mut Rng) -> Option<String> {
        let (edited, around) = (random.choice(&self.edited_texts), random.choice(&self.texts));
        if let Some(pattern) = random.choice(&self.patterns).filter(|_| random.u8(..3) == 0) {
            let mut text = String::new();
            sample(pattern, &mut text, random);
            // An edit of a pattern is seldom about all of it, and the call has the rest already.
            let cut = random.choice(tokens(&text)).filter(|_| random.u8(..3) == 0);
            return Some(match cut {
                Some(token) if random.bool() => text[token.start..].into(),
                Some(token) => text[..token.end].into(),
                None => text,
            });
        }
        if random.u8(..3) > 0 { edited.or(around) } else { around.or(edited) }.cloned()
    }

    pub(super) fn number(&self, random: &mut Rng) -> Option<&str> {
        let (edited, around) = (random.choice(&self.edited_numbers), random.choice(&self.numbers));
        if random.bool() { edited.or(around) } else { around.or(edited) }.map(String::as_str)
    }
}

impl LineLiterals {
    fn of(lines: &[&str]) -> Self {
        let mut found = Self::default();
        for line in
            lines.iter().map(|line| line.trim()).filter(|line| line.len() <= LONGEST_LITERAL)
        {
            let quoted = quoted_in(line);
            // A line without quotes may be one of a pattern that is written over many.
            let whole = quoted
                .is_empty()
                .then_some(line)
                .filter(|line| line.starts_with(['(', '[', '\\', '|', '^']));
            let may_be_pattern =
                |text: &&str| text.len() > 2 && text.contains(['[', '\\', '|', '+', '*', '?']);
            found.patterns.extend(quoted.iter().copied().filter(may_be_pattern).map(str::to_owned));
            found.patterns.extend(whole.filter(may_be_pattern).map(|line| format!("(?x){line}")));
            found.texts.extend(quoted.into_iter().map(unescaped));
            let spans = tokens(line);
            for (at, span) in spans.iter().enumerate() {
                let token = &line[span.clone()];
                if is_word(token) {
                    found.words.insert(token.into());
                } else if is_number(token)
                    && !line[..span.start]
                        .ends_with(|last: char| last.is_alphabetic() || last == '.')
                {
                    let fraction = spans.get(at + 2).filter(|next| {
                        &line[span.end..next.start] == "." && is_number(&line[(*next).clone()])
                    });
                    found.numbers.insert(line[span.start..fraction.unwrap_or(span).end].into());
                }
            }
        }
        found
    }
}

fn quoted_in(line: &str) -> Vec<&str> {
    let (mut quoted, mut open, mut is_escaped) = (Vec::new(), None, false);
    for (at, character) in line.char_indices() {
        match open {
            _ if std::mem::take(&mut is_escaped) => {}
            Some(_) if character == '\\' => is_escaped = true,
            Some((mark, start)) if mark == character => {
                quoted.push(&line[start..at]);
                open = None;
            }
            None if ['"', '\''].contains(&character) => open = Some((character, at + 1)),
            _ => {}
        }
    }
    quoted
}

fn unescaped(text: &str) -> String {
    serde_json::from_str(&format!("\"{}\"", text.replace("\\x", "\\u00")))
        .unwrap_or_else(|_| text.into())
}

/// What looks ahead or behind is taken for a part that may be there.
fn parse(pattern: &str) -> Option<Hir> {
    let looks = ["(?=", "(?!", "(?<=", "(?<!"];
    let plain =
        looks.iter().fold(pattern.replace("\\Z", "$"), |text, look| text.replace(look, "(?:|"));
    regex_syntax::parse(&plain).ok()
}

/// Adds a text that the pattern matches.
fn sample(pattern: &Hir, text: &mut String, random: &mut Rng) {
    match pattern.kind() {
        HirKind::Literal(literal) => *text += &String::from_utf8_lossy(&literal.0),
        HirKind::Class(Class::Unicode(class)) => {
            let plain =
                class.ranges().iter().filter(|range| range.start() <= '~' && range.end() >= '\t');
            let (plain, is_plain) = (Vec::from_iter(plain), random.u8(..12) > 0);
            text.extend(match random.choice(plain).filter(|_| is_plain) {
                Some(range) if range.end() >= ' ' => {
                    Some(random.char(range.start().max(' ')..=range.end().min('~')))
                }
                Some(range) => Some(range.start().max('\t')),
                None => random.choice(class.ranges()).map(|range| range.start()),
            });
        }
        HirKind::Repetition(repetition) if text.len() < LONGEST_LITERAL => {
            let most = repetition.max.unwrap_or(u32::MAX).min(repetition.min.saturating_add(3));
            for _ in 0..random.u32(repetition.min..=most).min(64) {
                sample(&repetition.sub, text, random);
            }
        }
        HirKind::Capture(group) => sample(&group.sub, text, random),
        HirKind::Concat(parts) => parts.iter().for_each(|part| sample(part, text, random)),
        HirKind::Alternation(parts) => {
            random.choice(parts).into_iter().for_each(|part| sample(part, text, random))
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prop_assert, proptest};

    use super::*;

    #[test]
    fn an_edit_gives_its_texts_numbers_and_what_its_patterns_match() {
        let literals = CodeLiterals::new(
            [&[r"if x > 1.5 and s == 'a\n':"], &[r#"if x2 > 40 or match(r"v\d{3}", s):"#]],
            &[],
        );
        assert_eq!(
            BTreeSet::from_iter(literals.edited_numbers.iter().map(String::as_str)),
            ["1.5", "3", "40"].into()
        );
        let mut random = Rng::with_seed(0);
        let texts = Vec::from_iter((0..99).filter_map(|_| literals.text(&mut random)));
        assert!(texts.contains(&"a\n".to_owned()));
        assert!(
            texts.iter().any(|text| text.len() == 4 && text[1..].parse::<u32>().is_ok()),
            "{texts:?}"
        );
    }

    proptest! {
        #[test]
        fn any_line_gives_short_literals(line in r#"[a1.'"\\()\[\]{}?*+|é ]{0,16}"#, seed: u64) {
            let literals = CodeLiterals::new([&[], &[&line]], &[&line]);
            prop_assert!(literals.text(&mut Rng::with_seed(seed)).is_none_or(|text| text.len() < 100_000));
        }
    }
}
