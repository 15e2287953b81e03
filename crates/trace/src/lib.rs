//! The vocabulary that every stage shares. Nothing here knows a programming language.
//!
//! These types are stored as they are declared: a new enum variant goes last, and any other change
//! needs a new store format.

mod behaviour;
pub mod call_outcome;
mod capture;
mod comparison;
pub mod compiled;
pub mod decode;
mod digest;
mod mutation;
mod redact;
mod reveal;
mod run;
mod site;
mod summary;
pub mod table;
pub mod term;
pub mod text;
mod trace;
pub mod typed_json;
mod unit;
mod value;

pub use behaviour::{Behaviour, Exit, Output, TestOutcome};
pub use capture::{Capture, KeptKinds, Split, StartMode, UnknownKind, is_same_split};
pub use comparison::{BadComparison, Comparison, Equivalence};
pub use digest::Digest;
pub use mutation::{Mutation, Operator, OperatorKind};
pub use redact::{BadName, Credentials, FieldPlace, Redaction, mask};
pub use reveal::{revealed, revealed_output};
pub use run::{Aspect, Dependency, Part, Provenance, Repetition, Run, TestAlias, Verdict};
pub use site::{Outcome, Site, SiteKey, SiteKind};
pub use summary::{Flags, Range, Summary};
pub use trace::{Call, Ending, Event, Frame, FrameId, SummaryId, Trace, ValueId};
pub use unit::{Function, FunctionRef, SiteRef, Unit, UnitId, Units, assign_ordinals, words};
pub use value::{TimeKind, Value};
