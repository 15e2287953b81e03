//! The sizes of IR types, and the offsets in them, on a 64-bit machine.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::Module;
use super::syntax::parts;

const DEEPEST: usize = 64;

pub struct DataLayout<'m, 't> {
    module: &'m Module<'t>,
    /// By type: its size and alignment.
    known: RefCell<FxHashMap<&'t str, Option<(u64, u64)>>>,
}

impl<'m, 't> DataLayout<'m, 't> {
    /// In bytes. Larger sizes and offsets count as unknown, so that sums of them fit, also in bits.
    pub const LARGEST: u64 = 1 << 48;

    pub fn of(module: &'m Module<'t>) -> Self {
        Self { module, known: RefCell::default() }
    }

    pub fn size(&self, kind: &'t str) -> Option<u64> {
        Some(self.measure(kind, 0)?.0).filter(|&size| size <= Self::LARGEST)
    }

    /// The type of an array's items.
    pub fn item(&self, kind: &'t str) -> Option<&'t str> {
        Some(array(kind)?.1)
    }

    /// The offset and type of a struct's field.
    pub fn field(&self, kind: &'t str, index: usize) -> Option<(u64, &'t str)> {
        self.fields(kind, 0)?.0.get(index).copied()
    }

    pub fn size_of_scalar(kind: &str) -> Option<u64> {
        Some(match kind {
            _ if kind == "ptr" || kind.ends_with('*') => 8,
            "half" | "bfloat" => 2,
            "float" => 4,
            "double" => 8,
            "x86_fp80" | "fp128" => 16,
            _ => u64::from(kind.strip_prefix('i')?.parse::<u32>().ok()?)
                .div_ceil(8)
                .next_power_of_two(),
        })
    }

    fn measure(&self, kind: &'t str, depth: usize) -> Option<(u64, u64)> {
        let scalar = |size: u64| Some((size, size));
        if let Some(size) = Self::size_of_scalar(kind) {
            return scalar(size);
        }
        (depth <= DEEPEST).then_some(())?;
        if let Some(&known) = self.known.borrow().get(kind) {
            return known;
        }
        let measured = match array(kind) {
            Some((count, item)) => self.measure(item, depth + 1).and_then(|(size, alignment)| {
                let size = size.checked_mul(count)?;
                if kind.starts_with('<') {
                    scalar(size.checked_next_power_of_two()?)
                } else {
                    Some((size, alignment))
                }
            }),
            None => self.fields(kind, depth).map(|(_, whole)| whole),
        };
        self.known.borrow_mut().insert(kind, measured);
        measured
    }

    fn fields(&self, kind: &'t str, depth: usize) -> Option<StructLayout<'t>> {
        let body = self.module.types.get(kind).copied().unwrap_or(kind);
        let is_packed = body.starts_with("<{");
        let inside = body.trim_start_matches('<').trim_end_matches('>');
        let (mut fields, mut end, mut widest) = (Vec::new(), 0u64, 1);
        for field in parts(inside.strip_prefix('{')?.strip_suffix('}')?) {
            let (size, alignment) = self.measure(field, depth + 1)?;
            let alignment = if is_packed { 1 } else { alignment };
            let offset = end.checked_next_multiple_of(alignment)?;
            fields.push((offset, field));
            (end, widest) = (offset.checked_add(size)?, alignment.max(widest));
        }
        Some((fields, (end.checked_next_multiple_of(widest)?, widest)))
    }
}

/// Each field's offset and type, and the size and alignment of the whole.
type StructLayout<'t> = (Vec<(u64, &'t str)>, (u64, u64));

fn array(kind: &str) -> Option<(u64, &str)> {
    let inside = kind.strip_prefix(['[', '<'])?.strip_suffix([']', '>'])?;
    let (count, item) = inside.split_once(" x ")?;
    Some((count.parse().ok()?, item))
}
