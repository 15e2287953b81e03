//! Asks the function that `--call` names for its parameters, in any language.

use std::sync::atomic::AtomicBool;

use serde::Deserialize;

use crate::error::{Error, Result};
use crate::languages;
use crate::setup::{Case, FunctionCall, Program, RecordingSetup};
use crate::untraced::UntracedRunner;

/// A function's parameter, as its annotation or default describes it.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct CallParameter {
    pub name: String,
    pub kind: ParameterKind,
    /// As its language calls it.
    pub type_name: String,
    /// The cells that a [`ParameterKind::Choice`] takes.
    pub choices: Vec<String>,
    /// The size of a [`ParameterKind::Integer`] that has one.
    pub bits: Option<u32>,
    /// It has a default, or takes `None`.
    pub is_optional: bool,
    /// The function's string constants that are words such as `yes`, in lower case.
    pub truth_words_in_code: Vec<String>,
}

/// The cells that a parameter takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ParameterKind {
    #[default]
    Undeclared,
    Text,
    /// One UTF-16 code unit.
    Character,
    Integer,
    Float,
    /// Any number, as for `Decimal` or `int | float`.
    Number,
    Truth,
    Date,
    DateTime,
    Time,
    Uuid,
    /// An `Enum` or a `Literal`.
    Choice,
    /// A JSON array.
    Array,
    /// A JSON object.
    Object,
    /// Numbers and text alike, as for `int | str`.
    Mixed,
    /// A class that no cell can become.
    Unsupported,
}

type ColumnParameters = Vec<Option<CallParameter>>;

/// The parameter that each column goes to, if any. None if the function cannot be loaded, which a
/// recording then reports.
pub fn parameters_for_columns(
    call: &FunctionCall,
    id_field: Option<&str>,
    setup: &RecordingSetup,
    columns: &[String],
    stop: &AtomicBool,
) -> Result<Option<ColumnParameters>> {
    let call = FunctionCall { id_field: id_field.map(Into::into), ..call.clone() };
    let sources = languages::sources(if call.is_compiled() { &[] } else { &setup.sources })?;
    let words = call.command(sources.roots(), true)?;
    let case = Case { input: serde_json::to_vec(columns).expect("plain data"), ..Case::default() };
    let behaviour =
        UntracedRunner::of(setup)?.run(&Program::Command(words), &case, None, stop)?.behaviour;
    let Some(answer) = behaviour.file else { return Ok(None) };
    match serde_json::from_slice::<Result<ColumnParameters, String>>(&answer.start) {
        Ok(answer) => answer.map(Some).map_err(|cause| Error::BadCommand {
            cause: format!("--call {}:{}: {cause}", call.module, call.function),
        }),
        // A language may leave it to the call to refuse a column.
        Err(_) => Ok(serde_json::from_slice(&answer.start).ok()),
    }
}
