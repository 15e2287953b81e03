//! What every family of facts is written on. A family reads a [`RunView`], and emits into a
//! [`FactSink`].

mod code;
mod columns;
mod csv_text;
mod decomposition;
mod definitions;
mod description;
mod documents;
#[cfg(test)]
mod documents_tests;
mod family;
mod filter;
mod id;
mod json_values;
mod parts;
pub(crate) mod tokens;
mod typed_documents;
mod variable;
mod view;
mod written_values;

pub use code::{CodeIndex, SiteAliases};
pub(crate) use code::{CodePlace, SiteFilter, TraceStep};
pub use description::{FactDescription, FactKey, FactSentence, SiteLocation, with_whole_code};
pub(crate) use description::{FactWords, shown, shown_number, shown_text};
pub(crate) use documents::RunDocument;
pub use family::FactFamily;
pub(crate) use family::{EmittedFacts, FactSink, FamilyWeight, FlagPredicate, SinkMode};
pub use filter::FactFilter;
pub use id::{FactId, FamilyId, PredicateId, VariableId};
pub(crate) use id::{Phrase, PhraseText};
pub(crate) use parts::Atom;
pub(crate) use variable::{FactVariable, VariableClass, VariableRole};
pub(crate) use view::{RunView, WantedVariables};
