//! Finds the method that a call runs, among a set of classes.

use super::{called, key};
use crate::format::{Bytecode, ClassFile, MemberRef, MethodInfo};

/// A class is known by its index.
pub struct Hierarchy<'c> {
    /// In the order of their names.
    classes: Vec<&'c ClassFile<'c>>,
    /// By class: where the JVM looks for its methods. Itself, its superclasses, their interfaces.
    ancestors: Vec<Vec<usize>>,
    /// By class: those that it is an ancestor of.
    descendants: Vec<Vec<usize>>,
}

type Found<'c> = (usize, &'c MethodInfo<'c>);

impl<'c> Hierarchy<'c> {
    /// The classes must be in the order of their names.
    pub fn of(classes: Vec<&'c ClassFile<'c>>) -> Self {
        let ancestors: Vec<_> = (0..classes.len()).map(|it| ancestors(&classes, it)).collect();
        let mut descendants = vec![Vec::new(); classes.len()];
        for (class, ancestors) in ancestors.iter().enumerate() {
            ancestors.iter().for_each(|&ancestor| descendants[ancestor].push(class));
        }
        Self { classes, ancestors, descendants }
    }

    /// The key of the method that runs when code in the class `caller` calls `member`.
    pub fn resolve(&self, member: MemberRef, caller: usize) -> Option<String> {
        let named = position(&self.classes, member.class)?;
        let (class, method) = match self.look_up(named, member).next()? {
            found if found.1.has_code() => found,
            _ => self.implementation(named, member, caller)?,
        };
        let (class, method) = self.bridged(class, method).unwrap_or((class, method));
        Some(key(self.classes[class], method))
    }

    /// Each declaration that a class has or inherits, the nearest first.
    fn look_up(&self, class: usize, member: MemberRef) -> impl Iterator<Item = Found<'c>> {
        let is_meant =
            move |it: &&MethodInfo| it.name == member.name && it.descriptor == member.descriptor;
        let declared =
            move |&it: &usize| Some((it, self.classes[it].methods.iter().find(is_meant)?));
        self.ancestors[class].iter().filter_map(declared)
    }

    /// Code mostly works on objects of its own kind, so those come first, and then its package's.
    fn implementation(&self, named: usize, member: MemberRef, caller: usize) -> Option<Found<'c>> {
        let package = |class: usize| self.classes[class].name().rsplit_once('/').map(|it| it.0);
        let distance = |class: usize| {
            let is_own_kind = self.ancestors[class].contains(&caller);
            (class != caller, !is_own_kind, package(class) != package(caller))
        };
        let candidates = self.descendants[named].iter().filter_map(|&class| {
            Some((distance(class), self.look_up(class, member).find(|it| it.1.has_code())?))
        });
        candidates.min_by_key(|it| it.0).map(|it| it.1)
    }

    /// What a method calls, if the compiler wrote it only to pass the call on.
    fn bridged(&self, class: usize, method: &'c MethodInfo<'c>) -> Option<Found<'c>> {
        if !method.is_generated() {
            return None;
        }
        let code = Bytecode::of(self.classes[class], method).ok()??;
        let member = called(&code).ok()?.into_iter().find(|it| !it.is_boxing())?;
        self.look_up(position(&self.classes, member.class)?, member).find(|it| it.1.has_code())
    }
}

fn position(classes: &[&ClassFile], name: &str) -> Option<usize> {
    classes.binary_search_by(|it| it.name().cmp(name)).ok()
}

/// None is listed twice, though damaged classes may inherit from one another in a circle.
fn ancestors(classes: &[&ClassFile], class: usize) -> Vec<usize> {
    let superclass = |class: usize| position(classes, classes[class].superclass()?);
    let mut found = Vec::new();
    let mut next = Some(class);
    while let Some(class) = next.filter(|it| !found.contains(it)) {
        found.push(class);
        next = superclass(class);
    }
    let mut visited = 0;
    while let Some(&class) = found.get(visited) {
        for interface in classes[class].interfaces().filter_map(|it| position(classes, it)) {
            if !found.contains(&interface) {
                found.push(interface);
            }
        }
        visited += 1;
    }
    found
}
