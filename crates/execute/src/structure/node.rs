//! The tree that every format is read into, and the names of places in it.

use std::fmt;

/// What a node is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Form {
    /// Its text is how the run ended, and its fields are the outputs.
    Run,
    /// Too long or too odd to be looked into. Its text is a digest.
    Opaque,
    /// Its items are lines, each with its ending.
    Text,
    /// Its items are the documents of JSON Lines.
    Documents,
    Object,
    List,
    /// Its text is the header, and its items are rows.
    Table,
    Row,
    /// Its items are the root element and the comments around that.
    Xml,
    /// Its fields are attributes, and its items are its children.
    Element,
    /// A JSON scalar, a cell, a line, or some text of XML.
    Value,
}

/// A part of an output.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node {
    pub form: Form,
    /// The step that leads here, such as `.total` or `/@id`. In JSON an item has none.
    pub name: String,
    pub text: String,
    /// Sorted by name.
    pub fields: Vec<Node>,
    pub items: Vec<Node>,
}

impl Node {
    pub fn new(form: Form, text: impl Into<String>) -> Self {
        Self { form, name: String::new(), text: text.into(), fields: Vec::new(), items: Vec::new() }
    }

    pub fn value(text: impl Into<String>) -> Self {
        Self::new(Form::Value, text)
    }

    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    pub fn with_fields(self, fields: impl IntoIterator<Item = Self>) -> Self {
        let mut fields = Vec::from_iter(fields);
        fields.sort_by(|a, b| a.name.cmp(&b.name));
        Self { fields, ..self }
    }

    pub fn with_items(self, items: impl IntoIterator<Item = Self>) -> Self {
        Self { items: items.into_iter().collect(), ..self }
    }

    /// Whether their children can be compared one by one.
    pub fn has_shape_of(&self, other: &Self) -> bool {
        (self.form, &self.name, self.items.len()) == (other.form, &other.name, other.items.len())
            && (self.form == Form::Value || self.text == other.text)
            && self
                .fields
                .iter()
                .map(|field| &field.name)
                .eq(other.fields.iter().map(|field| &field.name))
    }

    /// The same, with all items in one order whatever theirs was.
    pub fn sorted(mut self) -> Self {
        self.fields = self.fields.into_iter().map(Self::sorted).collect();
        self.items = self.items.into_iter().map(Self::sorted).collect();
        self.items.sort();
        self
    }
}

/// Where a node is, as in `$.items[2].price`, `row 3, total`, `/order/item[2]/@id` or `line 4`.
#[derive(Clone, Debug, Default)]
pub struct Place {
    path: String,
    /// Whether it stands for all the items of each list on its way.
    is_general: bool,
}

impl Place {
    pub fn general() -> Self {
        Self { path: String::new(), is_general: true }
    }

    pub fn of_field(&self, parent: &Node, field: &Node) -> Self {
        match parent.form {
            Form::Row if self.is_general => self.then(&format!("column {}", field.name)),
            Form::Row => self.then(&format!(", {}", field.name)),
            Form::Object => self.in_json().then(&field.name),
            _ => self.then(&field.name),
        }
    }

    pub fn of_item(&self, parent: &Node, index: usize) -> Self {
        let name = &parent.items[index].name;
        match (parent.form, self.is_general) {
            (Form::Text, _) => self.then(&format!("line {}", index + 1)),
            (Form::Documents | Form::Table, true) => self.clone(),
            (Form::Documents, false) => self.then(&format!("line {}, ", index + 1)),
            (Form::Table, false) => self.then(&format!("row {}", index + 1)),
            (Form::Xml | Form::Element, false) => {
                let alike = |items: &[Node]| items.iter().filter(|item| item.name == *name).count();
                match alike(&parent.items) {
                    1 => self.then(name),
                    _ => self.then(&format!("{name}[{}]", alike(&parent.items[..=index]))),
                }
            }
            (Form::Xml | Form::Element, true) => self.then(name),
            (_, true) => self.in_json().then("[*]"),
            (_, false) => self.in_json().then(&format!("[{index}]")),
        }
    }

    /// For a run's main output, which needs no name.
    pub fn is_whole(&self) -> bool {
        self.path.is_empty()
    }

    pub fn then(&self, step: &str) -> Self {
        Self { path: format!("{}{step}", self.path), ..*self }
    }

    fn in_json(&self) -> Self {
        self.then(if self.path.is_empty() || self.path.ends_with(' ') { "$" } else { "" })
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_whole() {
            "the output"
        } else {
            self.path.trim_end_matches([',', ' '])
        })
    }
}
