//! Lends the literals of an edit to the editor of whole inputs.

use super::literals::CodeLiterals;
use crate::editor::InputEditor;

impl CodeLiterals {
    /// Those of the edit are drawn more often than those around it.
    pub fn add_to(&self, editor: &mut InputEditor) {
        let edited = self.edited_texts.iter().chain(&self.edited_numbers);
        let all = edited.flat_map(|literal| [literal; 2]).chain(&self.texts).chain(&self.numbers);
        all.filter(|literal| !literal.is_empty()).for_each(|literal| editor.add_literal(literal));
    }
}
