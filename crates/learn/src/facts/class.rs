//! What sort of variable a fact is about, for a learner that finds some sorts more plausible.

use runsayer_trace::SiteKind;

use super::Place;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Class {
    pub role: Role,
    /// How many fields or elements lie between the observed value and this one.
    pub depth: u8,
    /// A short hash of the site that observed it.
    pub site: u32,
}

impl Class {
    /// For what no site observes.
    pub const fn of_run(role: Role) -> Self {
        Self { role, depth: 0, site: role as u32 }
    }

    #[inline]
    pub(super) fn at(place: Place) -> Self {
        Self { role: Role::of(place.kind()), depth: 0, site: place.key().0.0 as u32 }
    }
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
    fn of(kind: SiteKind) -> Self {
        use SiteKind::*;
        match kind {
            Statement | Mark | Raise | Branch | Condition | Loop | Overflow => Self::Course,
            Argument => Self::Argument,
            Local => Self::Local,
            Global | Field => Self::Shared,
            Function | Return | Yield => Self::Result,
            Left | Right => Self::Operand,
            Division | Expression => Self::Expression,
        }
    }
}
