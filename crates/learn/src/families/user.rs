//! What the user suspects: a pattern in the input or the output, or a command's success.

use super::Family;

/// A run alone does not decide these facts, so they come from [`crate::Facts::add`].
pub(super) static FAMILY: Family = Family::exact("user", |_, _| {}).claiming(0.3);
