//! A trace's calls as text.

use super::{LONGEST_NAME, NO_CALLER};
use crate::{Ending, FunctionRef, Outcome, SiteKind, Trace, Units, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    /// Texts become their bytes, and integers one or two words of 32 bits without a sign.
    Unsigned,
    /// Only the name of each function, as it is entered.
    Visited,
}

/// A line for each call of the sample.
pub fn write(trace: &Trace, units: &Units, style: Style) -> Vec<String> {
    let name = |function: FunctionRef| {
        let whole = units.qualified_name(function);
        let inert = |it: char| if it == ',' || it.is_whitespace() { '_' } else { it };
        whole.chars().take(LONGEST_NAME).map(inert).collect::<String>()
    };
    if style == Style::Visited {
        let entries = trace.events.iter().filter(|event| event.outcome == Outcome::CALLED);
        let sites = entries.map(|event| trace.summary(event.site).site);
        let functions = sites.filter(|&site| units.site(site).kind == SiteKind::Function);
        return functions.map(|site| name(units.function_of(site))).collect();
    }
    let line = |call: crate::Call| {
        let (mut arguments, mut results) = (Vec::new(), Vec::new());
        call.arguments.iter().for_each(|(_, value)| flatten(value, style, &mut arguments));
        if let Ending::Returned(value) = call.ending {
            flatten(value, style, &mut results);
        }
        let (caller, callee) = (call.caller.map_or(NO_CALLER.to_owned(), name), name(call.callee));
        format!("{caller} {callee}, {}, {}", arguments.join(" "), results.join(" "))
    };
    trace.calls(units).into_iter().map(line).collect()
}

/// Containers and objects become their parts, and a null nothing.
fn flatten(value: &Value, style: Style, words: &mut Vec<String>) {
    let is_unsigned = style == Style::Unsigned;
    match value {
        Value::Unreadable | Value::Null => {}
        Value::Bool(truth) if is_unsigned => words.push(u8::from(*truth).to_string()),
        Value::Bool(truth) => words.push(truth.to_string()),
        &Value::Int(int) if is_unsigned => {
            let high = i32::try_from(int).is_err().then_some(int >> 32);
            words.extend(high.into_iter().chain([int]).map(|it| (it as u32).to_string()));
        }
        Value::Int(int) => words.push(int.to_string()),
        Value::BigInt(digits) | Value::Decimal(digits) => words.push(digits.clone()),
        // Java's spelling.
        Value::Float(float) => words.push(format!("{float:?}").replace("inf", "Infinity")),
        Value::Text { start, .. } if is_unsigned => {
            words.extend(start.bytes().map(|it| it.to_string()))
        }
        Value::Text { start, .. } => {
            // The format has no quoting, so nothing in a text may end its line or its part.
            let text = start.replace(['\n', '\r'], "").replace(',', ";");
            words.extend(text.split_whitespace().map(str::to_owned));
        }
        Value::Bytes { start, .. } => words.extend(start.iter().map(u8::to_string)),
        Value::Time { seconds, .. } => flatten(&Value::Int(*seconds), style, words),
        Value::Enum { name, .. } => {
            flatten(&Value::Text { start: name.clone(), length: 0 }, style, words)
        }
        Value::Sequence { items, last, .. } => {
            items.iter().chain(last.as_deref()).for_each(|it| flatten(it, style, words));
        }
        Value::Set { items, .. } => items.iter().for_each(|it| flatten(it, style, words)),
        Value::Map { entries, .. } => {
            entries.iter().flat_map(|(key, it)| [key, it]).for_each(|it| flatten(it, style, words));
        }
        Value::Object { fields, .. } => fields.iter().for_each(|(_, it)| flatten(it, style, words)),
    }
}
