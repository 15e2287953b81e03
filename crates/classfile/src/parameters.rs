//! What a caller must know of a class's methods that reflection does not tell.

use serde::Serialize;

use crate::format::{Bytecode, ClassFile, MethodInfo, Op, classes_in};

/// A method as its source declares it.
pub struct DeclaredMethod {
    /// Such as `shop/Cart.add(I)V`.
    pub key: String,
    /// None unless all have names.
    pub parameters: Option<Vec<DeclaredParameter>>,
    /// The classes that its parameters are or hold.
    pub classes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct DeclaredParameter {
    pub name: String,
    /// Only in Kotlin.
    pub has_default: bool,
}

/// The methods of this name; `<init>` for the constructors.
pub fn declared_methods(class: &ClassFile, name: &str) -> Vec<DeclaredMethod> {
    let methods =
        class.methods.iter().filter(|method| method.name == name && !method.is_generated());
    let declared = |method: &MethodInfo| {
        let types = method.generic_signature.as_deref().unwrap_or(&method.descriptor);
        let inside = types.split(')').next().unwrap_or(types);
        DeclaredMethod {
            key: format!("{}.{name}{}", class.name(), method.descriptor),
            parameters: parameters(class, method),
            classes: classes_in(inside).map(str::to_owned).collect(),
        }
    };
    methods.map(declared).collect()
}

fn parameters(class: &ClassFile, method: &MethodInfo) -> Option<Vec<DeclaredParameter>> {
    let named = |class: &ClassFile| {
        let code = Bytecode::of(class, &class.methods[class.position_of(method)?]).ok()??;
        let names = code.named_parameters().into_iter();
        names.map(|(local, _, name)| Some((local, name?.to_owned()))).collect::<Option<Vec<_>>>()
    };
    // What the source declares holds for a caller even if the method's body has changed since.
    let names = named(class).or_else(|| named(class.recompiled()?))?;
    let with_default = locals_with_a_default(class, method);
    let parameter =
        |(local, name)| DeclaredParameter { name, has_default: with_default.contains(&local) };
    Some(names.into_iter().map(parameter).collect())
}

/// Kotlin adds an overload that stores the defaults into the same locals, and then calls the method.
fn locals_with_a_default(class: &ClassFile, method: &MethodInfo) -> Vec<u16> {
    let own = method.descriptor.split(')').next().unwrap_or_default().trim_start_matches('(');
    let (name, marker) = match method.is_constructor() {
        true => (method.name.clone(), "Lkotlin/jvm/internal/DefaultConstructorMarker;)"),
        false => (format!("{}$default", method.name), "Ljava/lang/Object;)"),
    };
    let start = match method.is_constructor() || method.is_static() {
        true => format!("({own}I"),
        false => format!("(L{};{own}I", class.name()),
    };
    let is_overload = |other: &&MethodInfo| {
        let rest = other.descriptor.strip_prefix(&start);
        other.name == name
            && rest.is_some_and(|rest| rest.trim_start_matches('I').starts_with(marker))
    };
    let overload = class.methods.iter().find(is_overload);
    let overload = overload.and_then(|overload| Bytecode::of(class, overload).ok()?);
    let stored =
        |(_, op): (usize, &Op)| if let Op::Store(_, local) = op { Some(*local) } else { None };
    overload.map(|overload| overload.ops().filter_map(stored).collect()).unwrap_or_default()
}
