//! Java's types as the agent writes them, such as `java.util.List<shop.Cart$Line>`, and their names
//! in source code.

use std::collections::BTreeMap;

pub const OBJECT: &str = "java.lang.Object";
const BOXES: [(&str, &str); 8] = [
    ("boolean", "java.lang.Boolean"),
    ("byte", "java.lang.Byte"),
    ("char", "java.lang.Character"),
    ("double", "java.lang.Double"),
    ("float", "java.lang.Float"),
    ("int", "java.lang.Integer"),
    ("long", "java.lang.Long"),
    ("short", "java.lang.Short"),
];

pub fn erased(declared: &str) -> &str {
    declared.split('<').next().unwrap_or(declared)
}

/// Its type arguments, and then `Object` for ever.
pub fn arguments_of(declared: &str) -> impl Iterator<Item = &str> {
    let inside = declared.split_once('<').and_then(|(_, rest)| rest.strip_suffix('>'));
    let mut depth = 0;
    let is_between = move |letter| {
        depth += i32::from(letter == '<') - i32::from(letter == '>');
        letter == ',' && depth == 0
    };
    let arguments = inside.map(|inside| inside.split(is_between));
    arguments.into_iter().flatten().chain(std::iter::repeat(OBJECT))
}

pub fn is_primitive(declared: &str) -> bool {
    BOXES.iter().any(|(primitive, _)| *primitive == declared)
}

/// A wrapper's primitive type, or else the same.
pub fn unboxed(declared: &str) -> &str {
    BOXES.iter().find(|(_, boxed)| *boxed == declared).map_or(declared, |(primitive, _)| primitive)
}

/// The classes that one file of source names.
#[derive(Default)]
pub struct JavaImports {
    /// The package of each, by its simple name.
    packages: BTreeMap<String, String>,
}

impl JavaImports {
    /// A class whose simple name is taken goes by its whole name.
    pub fn name(&mut self, declared: &str) -> String {
        let mut text = String::new();
        for piece in declared.split_inclusive(['<', '>', ',', '[']) {
            let class = piece.trim_end_matches(['<', '>', ',', '[']);
            let (package, nested) = class.rsplit_once('.').unwrap_or(("", class));
            let outer = nested.split('$').next().unwrap_or(nested);
            if self.packages.entry(outer.into()).or_insert_with(|| package.into()) != package {
                text += &class[..class.len() - nested.len()];
            }
            text += &nested.replace('$', ".");
            text += &piece[class.len()..].replace(',', ", ");
        }
        text
    }

    /// For a file in this package.
    pub fn lines(&self, own_package: &str) -> impl Iterator<Item = String> + use<> {
        let is_needed = |package: &str| !["", "java.lang", own_package].contains(&package);
        let needed = self.packages.iter().filter(|(_, package)| is_needed(package));
        let mut lines =
            Vec::from_iter(needed.map(|(name, package)| format!("import {package}.{name};")));
        lines.sort();
        lines.into_iter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_two_classes_with_one_name_only_the_first_is_imported() {
        let mut imports = JavaImports::default();
        let declared = "java.util.Map<java.lang.String,java.util.List<shop.Cart$Line[]>>";
        assert_eq!(imports.name(declared), "Map<String, List<Cart.Line[]>>");
        assert_eq!(imports.name("shop.List"), "shop.List");
        assert_eq!(
            Vec::from_iter(imports.lines("shop")),
            ["import java.util.List;", "import java.util.Map;"]
        );
        assert_eq!(
            Vec::from_iter(arguments_of(declared).take(3)),
            ["java.lang.String", "java.util.List<shop.Cart$Line[]>", OBJECT]
        );
    }
}
