//! What the words after "was" mean, for one value or two.

use std::sync::LazyLock;

use regex::Regex;
use runsayer_trace::Value;
use unicode_general_category::get_general_category;

/// What stands in `text` for each `{}` of the template.
pub fn parse<'t, const N: usize>(template: &str, text: &'t str) -> Option<[&'t str; N]> {
    let mut pieces = template.split("{}");
    let mut rest = text.strip_prefix(pieces.next()?)?;
    let mut found = [""; N];
    for (index, piece) in pieces.enumerate() {
        (found[index], rest) =
            if index + 1 == N { (rest.strip_suffix(piece)?, "") } else { rest.split_once(piece)? };
    }
    Some(found)
}

pub fn unquoted(quoted: &str) -> String {
    quoted[1..quoted.len() - 1].replace("\\n", "\n").replace("\\t", "\t")
}

pub fn tokens(text: &str) -> Vec<&str> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?s)\p{L}+|[0-9]+|.").unwrap());
    TOKEN.find_iter(text).map(|token| token.as_str()).collect()
}

fn form(token: &str) -> &str {
    match token {
        _ if token.starts_with(char::is_alphabetic) => "a",
        _ if token.starts_with(char::is_numeric) => "9",
        _ => token,
    }
}

/// Whether the token is `a word`, `a number` or one in quotes.
pub fn is_token(token: &str, words: &str) -> bool {
    match words {
        "a word" => form(token) == "a",
        "a number" | "<number>" => form(token) == "9",
        "<start>" | "<end>" => token == words,
        _ => token == unquoted(words),
    }
}

pub fn same(a: &Value, b: &Value) -> bool {
    a == b || matches!((a, b), (Value::Float(a), Value::Float(b)) if a.is_nan() && b.is_nan())
}

/// A duration counts in seconds.
pub fn amount(value: &Value) -> Option<f64> {
    if let Value::Time { seconds, .. } = value { Some(*seconds as f64) } else { value.number() }
}

pub fn is(value: &Value, words: &str) -> bool {
    let (number, length) = (value.number().unwrap_or(f64::NAN), value.length());
    let amount = amount(value).unwrap_or(f64::NAN);
    let is_integer = matches!(value, Value::Int(_));
    let is_real = matches!(value, Value::Float(_));
    let is_container = length.is_some() && value.as_text().is_none();
    let (size, off_whole) = (amount.abs(), amount.abs() - amount.abs().round());
    if let Some([one, other]) = parse("{} or between {}", words) {
        return is(value, one) || is(value, &format!("between {other}"));
    } else if let Some([low, high]) = parse("between {} and {}", words) {
        let [low, high]: [f64; 2] = [low, high].map(|edge| edge.parse().unwrap());
        return low <= amount && amount <= high;
    } else if let Some([rest]) = parse("strictly {}", words) {
        return is(value, rest) && !rest.split(' ').any(|edge| edge.parse() == Ok(amount));
    } else if let Some([rest]) = parse("a real number that is {}", words) {
        return is_real && is(value, rest);
    } else if let Some([rest]) = parse("a real number strictly {}", words) {
        return is_real && is(value, &format!("strictly {rest}"));
    } else if let Some([divisor]) = parse("an integer multiple of {} other than 0", words) {
        return is_integer && number != 0.0 && number % divisor.parse::<f64>().unwrap() == 0.0;
    } else if let Some([divisor]) = parse("a multiple of {}", words) {
        return number % divisor.parse::<f64>().unwrap() == 0.0;
    } else if let Some([int]) = parse("the integer {}", words) {
        return is_integer && int.parse() == Ok(number);
    } else if let Some([rest]) = parse("something {}", words) {
        return is(value, rest);
    } else if let Some([rest]) =
        parse("a sequence, longer than 1, {}", words).or(parse("a sequence {}", words))
    {
        return matches!(value, Value::Sequence { items, .. } if items.len() > 1 && is_sequence(items, rest));
    }
    match words {
        "null" => *value == Value::Null,
        "other than null" => *value != Value::Null,
        "true" | "false" => *value == Value::Bool(words == "true"),
        "NaN" => is_real && number.is_nan(),
        "infinite" => number.is_infinite(),
        "negative" => amount < 0.0,
        "positive" => amount > 0.0,
        "the number 0" => number == 0.0,
        "a negative number" => number < 0.0,
        "a positive number" => number > 0.0,
        "a number other than 0" => number.abs() > 0.0,
        "a positive real number or an integer above 31" => {
            number > if is_integer { 31.0 } else { 0.0 }
        }
        "a negative real number or an integer below -2" => {
            number < if is_integer { -2.0 } else { 0.0 }
        }
        "odd" => number.abs() % 2.0 == 1.0,
        "an odd integer" => is_integer && is(value, "odd"),
        "a whole number" => off_whole == 0.0,
        "not a whole number" => off_whole.abs() > 0.0,
        "just short of a whole number" => (-1e-6..0.0).contains(&off_whole),
        "close below a whole number" => size > 1.0 && (-0.05..0.0).contains(&off_whole),
        "halfway between two whole numbers" => off_whole.abs() == 0.5,
        "smaller than 1 in size" => size < 1.0,
        "smaller than 1 in size, other than 0" => size < 1.0 && size > 0.0,
        "too large for a float to count by ones" => size.is_finite() && size + 1.0 == size,
        "empty" => length == Some(0),
        "of length 1" => length == Some(1),
        "longer than 1" => length > Some(1),
        "of length 1 or more" => length > Some(0),
        "an empty container" => is_container && length == Some(0),
        "a container of length 1" => is_container && length == Some(1),
        "a long text or a container longer than 1" => {
            length > Some(if is_container { 1 } else { 12 })
        }
        "of type integer" => matches!(value, Value::Int(_) | Value::BigInt(_)),
        "an integer within 64 bits" => is_integer,
        "a real number, a duration or an integer beyond 64 bits" => {
            matches!(value, Value::Float(_) | Value::Time { .. } | Value::BigInt(_))
        }
        "of type boolean" => matches!(value, Value::Bool(_)),
        "of type list" => matches!(value, Value::Sequence { .. }),
        "of type bytes" | "bytes that spell no text" => matches!(value, Value::Bytes { .. }),
        "UTF-8 with a forbidden byte" => {
            matches!(value, Value::Bytes { start, .. } if start.contains(&0xff))
        }
        _ => match words.parse::<f64>() {
            Ok(wanted) => amount == wanted,
            Err(_) => value.as_text().is_some_and(|text| is_text(text, words)),
        },
    }
}

fn is_text(text: &str, words: &str) -> bool {
    let tokens = tokens(text);
    let shape = || tokens.iter().copied().map(form).collect::<String>();
    let has = |test: fn(char) -> bool| text.contains(test);
    let numbers = || tokens.iter().filter(|token| form(token) == "9" && token.len() > 1);
    let category = |character| get_general_category(character).abbreviation();
    if words.starts_with('"') {
        return text == unquoted(words);
    } else if let Some([end]) = parse("text starting with {}", words) {
        return tokens.first().is_some_and(|token| is_token(token, end));
    } else if let Some([end]) = parse("text ending with {}", words) {
        return tokens.last().is_some_and(|token| is_token(token, end));
    } else if let Some([wanted]) = parse("text of the form {}", words) {
        return shape() == unquoted(wanted);
    } else if let Some([wanted]) = parse("text with a piece of the form {}", words) {
        return shape().contains(&unquoted(wanted));
    } else if let Some([wanted]) = parse("text with the token {} among others", words) {
        return tokens.len() > 1 && tokens.iter().any(|token| is_token(token, wanted));
    } else if let Some([earlier, mark]) = parse("text with {} before its first {}", words) {
        return text.split_once(&unquoted(mark)).is_some_and(|(start, _)| match earlier {
            "a capital" => start.contains(char::is_uppercase),
            "a number" => start.contains(char::is_numeric),
            _ => start.contains(&unquoted(earlier)),
        });
    } else if let Some([wanted]) =
        parse("text with a character beyond ASCII of Unicode category {}", words)
    {
        let befores = ["the start"].into_iter().chain(text.chars().map(category));
        let mut beyond = text.chars().zip(befores).filter(|(character, _)| !character.is_ascii());
        return beyond.any(|(character, before)| {
            [category(character), &format!("{} after {before}", category(character))]
                .contains(&wanted)
        });
    } else if let Some([first, last]) = parse("text with one of U+{} to U+{}", words) {
        let [first, last] = [first, last].map(|hex| u32::from_str_radix(hex, 16).unwrap());
        return text.chars().any(|character| (first..=last).contains(&character.into()));
    }
    match words.trim_start_matches("text with ").trim_start_matches("several ") {
        "text, or bytes that spell text" => true,
        "ASCII text" => text.is_ascii(),
        "text beyond ASCII" | "a character beyond ASCII" => !text.is_ascii(),
        "a digit" | "a number" => has(char::is_numeric),
        "text without a digit" => !has(char::is_numeric),
        "a word" => has(char::is_alphabetic),
        "a special character" => !text.chars().all(char::is_alphanumeric),
        "only letters and digits" => text.chars().all(char::is_alphanumeric),
        "a capital" => has(char::is_uppercase),
        "a small letter" => has(char::is_lowercase),
        "capitals and no small letter" => has(char::is_uppercase) && !has(char::is_lowercase),
        "a control character" => has(char::is_control),
        "a control character other than a line break" => {
            text.replace('\n', "").contains(char::is_control)
        }
        "only white space" => !text.is_empty() && text.chars().all(char::is_whitespace),
        "white space at an end" => {
            text.starts_with(char::is_whitespace) || text.ends_with(char::is_whitespace)
        }
        "digits that have a leading zero" => numbers().any(|token| token.starts_with('0')),
        "digits that have a trailing zero" => numbers().any(|token| token.ends_with('0')),
        quoted if quoted.starts_with('"') => text.contains(&unquoted(quoted)),
        _ => panic!("cannot read {words:?}"),
    }
}

fn is_sequence(items: &[Value], words: &str) -> bool {
    let neighbours = || items.iter().zip(&items[1..]);
    let pairs =
        || items.iter().enumerate().flat_map(|(at, a)| items[..at].iter().map(move |b| (a, b)));
    let is_less = |a: &Value, b: &Value| match (a, b) {
        (Value::Int(a), Value::Int(b)) => a < b,
        _ => a.as_text().zip(b.as_text()).is_some_and(|(a, b)| a < b),
    };
    let contains = |a: &Value, b: &Value| {
        a.as_text().zip(b.as_text()).is_some_and(|(a, b)| a != b && a.contains(b))
    };
    match words {
        "with a repeat" => pairs().any(|(a, b)| a == b),
        "with two equal neighbours" => neighbours().any(|(a, b)| a == b),
        "of equal elements" => pairs().all(|(a, b)| a == b),
        "that ends as it starts" => items.len() > 2 && items.first() == items.last(),
        "in rising order" => neighbours().all(|(a, b)| a == b || is_less(a, b)),
        "in falling order" => neighbours().all(|(a, b)| a == b || is_less(b, a)),
        "that is not in rising order" => neighbours().any(|(a, b)| is_less(b, a)),
        "of mixed types" => pairs().any(|(a, b)| a.as_text().is_some() != b.as_text().is_some()),
        "of elements of unequal lengths" => pairs().any(|(a, b)| a.length() != b.length()),
        "with a text that contains another" => {
            pairs().any(|(a, b)| contains(a, b) || contains(b, a))
        }
        _ => panic!("cannot read {words:?}"),
    }
}

/// `words` have `_` in the place of the other value.
pub fn relates(value: &Value, words: &str, other: &Value) -> bool {
    let numbers = |test: fn(&f64, &f64) -> bool| {
        value.number().zip(other.number()).is_some_and(|(a, b)| test(&a, &b))
    };
    let texts = |test: fn(&str, &str) -> bool| {
        value.as_text().zip(other.as_text()).is_some_and(|(a, b)| test(a, b))
    };
    let lengths = |test: fn(&u64, &u64) -> bool| {
        value.length().zip(other.length()).is_some_and(|(a, b)| test(&a, &b))
    };
    let is_flag = |value: &Value| matches!(value, Value::Bool(_));
    let is_text = value.as_text().is_some();
    for (sort, fits) in [
        ("a number, text or boolean ", value.number().is_some() || is_text || is_flag(value)),
        (
            "a text or boolean ",
            is_text && other.as_text().is_some() || is_flag(value) && is_flag(other),
        ),
        ("a number ", value.number().is_some()),
        ("an integer that is ", matches!(value, Value::Int(_))),
        ("text that is ", is_text),
        ("a container ", !is_text),
    ] {
        if let Some(rest) = words.strip_prefix(sort) {
            return fits && relates(value, rest, other);
        }
    }
    let index = if let Value::Int(int) = value { Some(*int) } else { None };
    let index = index.map(|int| if words.ends_with(", sign aside") { int.abs() } else { int });
    let past_the_length = index.zip(other.length()).map(|(index, length)| index - length as i64);
    match words.trim_end_matches(", sign aside") {
        "less than _" => numbers(f64::lt),
        "greater than _" => numbers(f64::gt),
        "equal to _" => value == other || numbers(f64::eq),
        "different from _" => value != other,
        "past the length of _" => past_the_length > Some(0),
        "the length of _" => past_the_length == Some(0),
        "one less than the length of _" => past_the_length == Some(-1),
        "within the length of _" => past_the_length.is_some_and(|past| past < 0),
        "an integer 2 or more below the length of _" => {
            past_the_length.is_some_and(|past| past < -1)
        }
        "the same as _" => value == other,
        "the start of _" => texts(|piece, text| text.starts_with(piece)),
        "a shorter start of _" => {
            texts(|piece, text| !piece.is_empty() && piece != text && text.starts_with(piece))
        }
        "the end of _" => texts(|piece, text| text.ends_with(piece)),
        "the end of _, and not its start" => {
            texts(|piece, text| text.ends_with(piece) && !text.starts_with(piece))
        }
        "a part of _" => texts(|piece, text| text.contains(piece)),
        "a part of _, and at neither end" => texts(|piece, text| {
            text.contains(piece) && !text.starts_with(piece) && !text.ends_with(piece)
        }),
        "no part of _" => texts(|piece, text| !text.contains(piece)),
        "an element of _" => {
            matches!(other, Value::Sequence { items, .. } if items.contains(value))
        }
        "shorter than _" => lengths(u64::lt),
        "as long as _" => lengths(u64::eq),
        "longer than _" => lengths(u64::gt),
        _ => panic!("cannot read {words:?}"),
    }
}
