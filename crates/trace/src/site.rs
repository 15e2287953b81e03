//! Sites, their kinds and outcomes, and the keys that identify them across versions.

use serde::{Deserialize, Serialize};

use crate::Digest;

/// What a site observes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SiteKind {
    /// A line of code. It has no probe: other sites lead to it.
    Statement,
    /// A counter that exists only to lead to statements.
    Mark,
    /// A function: [`Outcome::CALLED`], then [`Outcome::LEFT`] however it ends.
    Function,
    /// A parameter's value on entry.
    Argument,
    /// A value that the function returns; falling off its end is a site too.
    Return,
    /// A value that a generator hands out.
    Yield,
    /// An exception that leaves the function.
    Raise,
    /// A decision that steers control: an `if`, a loop's "once more?", a `match` arm.
    Branch,
    /// Any other truth value: an operand of a condition, or a comparison whose result is kept.
    Condition,
    /// A loop: [`Outcome::STARTED`], [`Outcome::FIRST_TURN`] and [`Outcome::SECOND_TURN`].
    Loop,
    /// A value assigned to a local variable.
    Local,
    /// A value assigned to a global variable, or to a variable of an enclosing function.
    Global,
    /// A value assigned to an object's field or a container's element.
    Field,
    /// The left operand of the comparison or division that is its parent.
    Left,
    /// The right operand. It is the site after the left one, and is sampled right after it.
    Right,
    /// The result of a division or remainder.
    Division,
    /// Any other value on its way: an operator's result, or what a loop goes through.
    Expression,
    /// Arithmetic on integers of a fixed size. It runs only when the true result does not fit.
    Overflow,
}

impl SiteKind {
    /// Whether its text is a variable, and its value that variable's new one.
    pub fn assigns(self) -> bool {
        matches!(self, Self::Argument | Self::Local | Self::Global | Self::Field)
    }

    /// Whether compiled code has one for each line, however its lines are broken.
    pub fn follows_layout(self) -> bool {
        matches!(self, Self::Statement | Self::Mark)
    }

    /// The name in text formats. It is part of a [`SiteKey`], so it never changes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Statement => "statement",
            Self::Mark => "mark",
            Self::Function => "function",
            Self::Argument => "argument",
            Self::Return => "return",
            Self::Yield => "yield",
            Self::Raise => "raise",
            Self::Branch => "branch",
            Self::Condition => "condition",
            Self::Loop => "loop",
            Self::Local => "local",
            Self::Global => "global",
            Self::Field => "field",
            Self::Left => "left",
            Self::Right => "right",
            Self::Division => "division",
            Self::Expression => "expression",
            Self::Overflow => "overflow",
        }
    }
}

/// Which way a site went. What the number means depends on the site's kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Outcome(pub u8);

impl Outcome {
    pub const COUNT: usize = runsayer_wire::OUTCOMES;

    /// The only outcome of marks and of sites that observe a value.
    pub const RAN: Self = Self(runsayer_wire::outcome::RAN as u8);

    pub const FALSE: Self = Self(runsayer_wire::outcome::FALSE as u8);
    pub const TRUE: Self = Self(runsayer_wire::outcome::TRUE as u8);
    /// Only the program's own code could have told the truth of this operand.
    pub const UNDECIDED: Self = Self(runsayer_wire::outcome::UNDECIDED as u8);

    pub const CALLED: Self = Self(runsayer_wire::outcome::CALLED as u8);
    pub const LEFT: Self = Self(runsayer_wire::outcome::LEFT as u8);

    pub const STARTED: Self = Self(0);
    pub const FIRST_TURN: Self = Self(1);
    pub const SECOND_TURN: Self = Self(2);
}

/// A place in the program at which something is observed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Site {
    pub kind: SiteKind,
    /// Index into the unit's functions.
    pub function: u32,
    /// For people only: no identity depends on it.
    pub line: u32,
    /// What is observed, in the program's words: `qty > 10`, or the bare name of a variable.
    pub text: String,
    /// Hash of the observed code, whatever its layout and comments.
    pub tokens: Digest,
    /// Position among the function's sites of the same kind and tokens.
    pub ordinal: u32,
    /// For an operand: the comparison or division that it belongs to. For an expression: the
    /// statement that treats it by what it is, as when a table's column is put in bins.
    pub parent: Option<u32>,
    /// The observed code is a literal, so its value says nothing on its own.
    pub literal: bool,
    /// The statements that start each time this site has the outcome.
    pub leads_to: Vec<(Outcome, u32)>,
    /// For a statement: the variables that it reads.
    pub uses: Vec<String>,
    /// For a kind of site that layout adds to or takes from a function, as with the lines of
    /// compiled code: a place in the function that layout does not move. Else 0.
    pub anchor: u32,
}

impl Site {
    /// A site that has no links to other sites yet.
    pub fn new(kind: SiteKind, function: u32, line: u32, text: String, tokens: Digest) -> Self {
        Self {
            kind,
            function,
            line,
            text,
            tokens,
            ordinal: 0,
            parent: None,
            literal: false,
            leads_to: Vec::new(),
            uses: Vec::new(),
            anchor: 0,
        }
    }
}

/// A site's name in every store, and in every version that leaves its code alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SiteKey(pub Digest);

impl SiteKey {
    pub fn new(path: &str, function: &str, kind: SiteKind, tokens: Digest, ordinal: u32) -> Self {
        Self(Digest::of_parts([
            path.as_bytes(),
            function.as_bytes(),
            kind.name().as_bytes(),
            &tokens.to_bytes(),
            &ordinal.to_le_bytes(),
        ]))
    }
}
