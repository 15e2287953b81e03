//! A call without its types, for a command that is asked about it.

use runsayer_record::Case;
use runsayer_trace::{Behaviour, Output, typed_json};

use crate::inputs::fields_of;

pub(crate) fn case(case: &Case) -> Case {
    let input = plain(&case.input).unwrap_or_else(|| case.input.clone());
    Case { fields: fields_of(&input).unwrap_or_default(), input, ..case.clone() }
}

pub(crate) fn behaviour(behaviour: &Behaviour) -> Behaviour {
    let result = behaviour.result.as_ref().and_then(|result| plain(&result.start));
    let result = result.map(|result| Output::of(&result)).or_else(|| behaviour.result.clone());
    Behaviour { result, ..behaviour.clone() }
}

fn plain(typed: &[u8]) -> Option<Vec<u8>> {
    Some(typed_json::plain(serde_json::from_slice(typed).ok()?).to_string().into())
}
