//! The vocabulary that every stage shares. Nothing here knows a programming language.
//!
//! These types are stored as they are declared: a new enum variant goes last, and any other change
//! needs a new store format.

mod behaviour;
mod call;
mod capture;
mod comparison;
mod dependency;
mod digest;
mod imprint;
mod keep;
mod mutation;
pub mod notation;
mod provenance;
mod prune;
mod redact;

mod run;
mod site;
mod summary;
pub mod text;
mod trace;
mod unit;
mod value;
pub mod wire;

pub use behaviour::{Behaviour, Exit, Output, TestOutcome};
pub use call::{Call, Ending};
pub use capture::Capture;
pub use comparison::{BadComparison, Comparison, Likeness};
pub use dependency::{Aspect, Dependency};
pub use digest::Digest;
pub use imprint::{Imprint, words};
pub use keep::{Keep, UnknownKind};
pub use mutation::{Mutation, Operator, OperatorKind};
pub use provenance::{Provenance, Repetition};
pub use redact::{BadName, Redaction, mask};
pub use run::{Run, TestAlias, Verdict};
pub use site::{Outcome, Site, SiteKey, SiteKind, SiteRef};
pub use summary::{Flags, Range, Summary};
pub use trace::{Event, Frame, FrameId, SummaryId, Trace, ValueId};
pub use unit::{Function, FunctionRef, Unit, UnitId, Units, number_namesakes};
pub use value::{TimeKind, Value};
