//! Text as words, numbers and single other characters.

#[derive(Clone, Copy, PartialEq, Eq)]
enum CharacterClass {
    Letter,
    Digit,
    Other,
}

fn sort(character: char) -> CharacterClass {
    match character {
        '0'..='9' => CharacterClass::Digit,
        _ if character.is_alphabetic() => CharacterClass::Letter,
        _ => CharacterClass::Other,
    }
}

/// Runs of letters, runs of digits, and every other character alone.
pub(crate) fn tokens(mut text: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let end = match sort(first) {
            CharacterClass::Other => first.len_utf8(),
            same => text.find(|next| sort(next) != same).unwrap_or(text.len()),
        };
        let token;
        (token, text) = text.split_at(end);
        Some(token)
    })
}

/// `a` for a word, `9` for a number, or else the token itself.
pub(crate) fn form(token: &str) -> &str {
    match token.chars().next().map(sort) {
        Some(CharacterClass::Letter) => "a",
        Some(CharacterClass::Digit) => "9",
        _ => token,
    }
}

/// A form, for a sentence.
pub(crate) fn form_in_words(form: &str) -> String {
    match form {
        "a" => "a word".to_owned(),
        "9" => "a number".to_owned(),
        other => format!("{other:?}"),
    }
}

/// The numbers written in a text, with their signs, fractions and exponents.
pub(crate) fn numbers(text: &str) -> impl Iterator<Item = &str> {
    let bytes = text.as_bytes();
    let digits_from =
        move |at: usize| bytes[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let mut at = 0;
    std::iter::from_fn(move || {
        let first = at + bytes[at..].iter().position(u8::is_ascii_digit)?;
        let before = |back: usize| first.checked_sub(back).map(|index| bytes[index]);
        // A dash after a digit or letter joins two parts, as in a date.
        let is_negative =
            before(1) == Some(b'-') && !before(2).is_some_and(|byte| byte.is_ascii_alphanumeric());
        at = first + digits_from(first);
        let dotted = |at: usize| (bytes.get(at) == Some(&b'.')).then(|| digits_from(at + 1));
        // Several dots make a version or an address, whose parts are numbers of their own.
        if let Some(fraction @ 1..) = dotted(at)
            && dotted(at + 1 + fraction).unwrap_or(0) == 0
            && !(before(1) == Some(b'.') && before(2).is_some_and(|byte| byte.is_ascii_digit()))
        {
            at += 1 + fraction;
        }
        if let [b'e' | b'E', sign, ..] = bytes[at..] {
            let start = at + 1 + usize::from(matches!(sign, b'+' | b'-'));
            if let exponent @ 1..=3 = digits_from(start)
                && !bytes.get(start + exponent).is_some_and(u8::is_ascii_alphabetic)
            {
                at = start + exponent;
            }
        }
        Some(&text[first - usize::from(is_negative)..at])
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn dates_and_versions_have_several_numbers_and_a_decimal_has_one() {
        let found = |text| numbers(text).collect::<Vec<_>>();
        assert_eq!(found("2024-02-29T01:05"), ["2024", "02", "29", "01", "05"]);
        assert_eq!(found("v1.20.3, x=-1.5e-3."), ["1", "20", "3", "-1.5e-3"]);
    }

    proptest! {
        #[test]
        fn tokens_add_up_to_their_text(text: String) {
            prop_assert_eq!(tokens(&text).collect::<String>(), text);
        }

        #[test]
        fn every_number_found_can_be_parsed(text in "[-+.eE0-9aé ]{0,12}") {
            prop_assert!(numbers(&text).all(|number| number.parse::<f64>().is_ok()));
        }
    }
}
