//! What sort of variable a fact is about, for a learner that finds some sorts more plausible.

use runsayer_trace::SiteKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Class {
    pub role: Role,
    /// How many fields or elements lie between the observed value and this one.
    pub depth: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The run as a whole, or the way that it took.
    Course,
    Input,
    Output,
    Argument,
    Local,
    Shared,
    Result,
    Operand,
    Expression,
}

impl Role {
    pub(super) fn of(kind: SiteKind) -> Self {
        use SiteKind::*;
        match kind {
            Statement | Mark | Raise | Branch | Condition | Loop => Self::Course,
            Argument => Self::Argument,
            Local => Self::Local,
            Global | Field => Self::Shared,
            Function | Return | Yield => Self::Result,
            Left | Right => Self::Operand,
            Division | Expression => Self::Expression,
        }
    }
}
