//! The columns of pandas, from the arrays in its blocks. Its own methods would fill caches, and warn.

use std::ffi::c_int;

use runsayer_wire::tag;

use super::arrow;
use super::cells::{Cell, CellFormat, Chunk, NullMarks};
use super::column::{Column, ColumnCells, Table, chosen_columns};
use super::native::{self, field, integer, is_instance, items, name};
use crate::api::{self, Object, Owned};

/// How many arrays or indexes may lie within each other. This is also what ends a cycle.
const DEEPEST: u8 = 6;

/// How a NumPy array begins.
#[repr(C)]
struct NumpyArray {
    data: *const u8,
    dimensions: c_int,
    shape: *const isize,
    strides: *const isize,
}

/// The index of the rows comes last.
fn blocks_and_axes(table: Object) -> Option<(Owned, Vec<Owned>)> {
    let manager = field(table, name!(c"_mgr"))?;
    let axes = field(*manager, name!(c"axes"))?;
    Some((field(*manager, name!(c"blocks"))?, items(*axes).collect()))
}

/// Of a frame, a series or an index.
pub fn rows(value: Object) -> Option<usize> {
    let index = blocks_and_axes(value).and_then(|(_, mut axes)| axes.pop());
    Some(column(index.as_deref().copied().unwrap_or(value), 0, DEEPEST)?.length)
}

pub fn table(value: Object, most_columns: usize) -> Option<Table> {
    let Some((blocks, axes)) = blocks_and_axes(value) else {
        let columns = levels(value)?;
        let (rows, width) =
            (columns.first()?.1.length, (columns.len() > 1).then_some(columns.len()));
        return Some(Table { rows, width, columns, index: Vec::new() });
    };
    let mut index = levels(**axes.last()?)?;
    let rows = index.first()?.1.length;
    index.retain(|(_, level)| !matches!(level.cells, ColumnCells::Range { start: 0, step: 1 }));
    let of_block = |block: Object, line: usize| {
        let array = field(block, name!(c"values"))?;
        let type_name = String::from_utf8_lossy(array.kind().name());
        let known = column(*array, line, DEEPEST).filter(|column| column.length == rows);
        Some(known.unwrap_or_else(|| Column::new(type_name, rows, ColumnCells::Unreadable)))
    };
    let [labels, _] = &axes[..] else {
        let column = of_block(*items(*blocks).next()?, 0)?;
        return Some(Table { index, ..Table::series(name_of(value), column) });
    };
    let labels = column(**labels, 0, DEEPEST)?;
    let chosen = chosen_columns(labels.length, most_columns);
    let mut found = Vec::new();
    for block in items(*blocks).take(if chosen.is_empty() { 0 } else { usize::MAX }) {
        for (line, position) in positions(*block)?.into_iter().enumerate() {
            if chosen.binary_search(&position).is_ok() {
                found.push((position, of_block(*block, line)?));
            }
        }
    }
    found.sort_by_key(|&(position, _)| position);
    let columns = found.into_iter().map(|(position, column)| (labels.cell(position), column));
    Some(Table { rows, width: Some(labels.length), columns: columns.collect(), index })
}

fn name_of(series: Object) -> Cell {
    field(series, name!(c"_name")).map_or(Cell::Null, Cell::Object)
}

/// Of an index, each with its name.
fn levels(index: Object) -> Option<Vec<(Cell, Column)>> {
    Some(match column(index, 0, DEEPEST)? {
        Column { cells: ColumnCells::Levels(levels), .. } => {
            items(*field(index, name!(c"_names"))?).map(Cell::Object).zip(levels).collect()
        }
        only => vec![(name_of(index), only)],
    })
}

/// Where in its frame each of a block's columns is.
fn positions(block: Object) -> Option<Vec<usize>> {
    let indexer = field(*field(block, name!(c"_mgr_locs"))?, name!(c"indexer"))?;
    if !indexer.kind().is(&api::PySlice_Type) {
        let (_, chunk) = numpy_chunk(*indexer, 0)?;
        let position = |row| {
            if let Cell::Int(position) = chunk.cell(row) {
                usize::try_from(position).ok()
            } else {
                None
            }
        };
        return (0..chunk.length).map(position).collect();
    }
    // SAFETY: a slice has its start, stop and step in that order.
    let [start, stop, step] = unsafe { indexer.body::<[Object; 3]>(0).read() }.map(integer);
    let (stop, step) = (stop.unwrap_or(-1), step.unwrap_or(1));
    let all = std::iter::successors(start, |position| position.checked_add(step));
    let is_within = |position: &i64| (stop - position).signum() * step.signum() > 0;
    Some(all.take_while(is_within).map(|position| position as usize).collect())
}

/// From an index or any of the arrays, which are known by their fields. `line` chooses among the
/// columns of an array that has several.
fn column(array: Object, line: usize, depth: u8) -> Option<Column> {
    let inner = |array: Option<Owned>| column(*array?, line, depth.checked_sub(1)?);
    if is_instance(array, "numpy.ndarray") {
        let (type_name, chunk) = numpy_chunk(array, line)?;
        return Some(Column::new(type_name, chunk.length, ColumnCells::Chunks(vec![chunk])));
    }
    if let Some(range) = field(array, name!(c"_range")) {
        (range.kind().builtin_name() == Some(b"range")).then_some(())?;
        let [start, step] =
            [name!(c"start"), name!(c"step")].map(|name| integer(*field(*range, name)?));
        let cells = ColumnCells::Range { start: start?, step: step? };
        return Some(Column::new("int64", native::length(*range)?, cells));
    }
    if let Some(levels) = field(array, name!(c"_levels")) {
        let codes = field(array, name!(c"_codes"))?;
        let level = |(codes, level): (Owned, Owned)| coded(*codes, inner(Some(level))?);
        let levels = items(*codes).zip(items(*levels)).map(level).collect::<Option<Vec<_>>>()?;
        return Some(Column::new("levels", levels.first()?.length, ColumnCells::Levels(levels)));
    }
    let dtype = field(array, name!(c"_dtype"));
    let of_dtype = |name| field(**dtype.as_ref()?, name);
    let dtype_name = dtype.as_ref().map_or(&[][..], |dtype| dtype.kind().name());
    let string_name = || match of_dtype(name!(c"_na_value")) {
        Some(null) if null.kind().is(&api::PyFloat_Type) => "str".to_owned(),
        _ => "string".to_owned(),
    };
    if let Some(values) = field(array, name!(c"_ndarray")) {
        if dtype_name == b"CategoricalDtype" {
            return coded(*values, inner(of_dtype(name!(c"_categories")))?);
        }
        let plain = inner(Some(values))?;
        return Some(match dtype_name {
            b"StringDtype" => Column { type_name: string_name(), ..plain },
            b"DatetimeTZDtype" => {
                Column { type_name: plain.type_name.replace(']', ", tz]"), ..plain }
            }
            b"PeriodDtype" => Column::new("period", plain.length, ColumnCells::Unreadable),
            _ => plain,
        });
    }
    if let Some(left) = inner(field(array, name!(c"_left"))) {
        let closed = of_dtype(name!(c"_closed")).and_then(|closed| native::text(*closed));
        let is_closed =
            |side| closed.as_deref().is_some_and(|closed| [side, "both"].contains(&closed));
        let brackets =
            [if is_closed("left") { '[' } else { '(' }, if is_closed("right") { ']' } else { ')' }];
        let (length, ends) = (left.length, [left, inner(field(array, name!(c"_right")))?]);
        return Some(Column::new(
            "interval",
            length,
            ColumnCells::Intervals(Box::new(ends), brackets),
        ));
    }
    let data = field(array, name!(c"_pa_array")).or_else(|| field(array, name!(c"_data")))?;
    if let Some(mask) = field(array, name!(c"_mask")) {
        return masked(*data, *mask);
    }
    match arrow::pyarrow_column(Owned::of(*data)) {
        Some(strings) if dtype_name == b"StringDtype" => {
            Some(Column { type_name: string_name(), ..strings })
        }
        Some(other) => Some(other),
        None => inner(Some(data)),
    }
}

fn coded(codes: Object, categories: Column) -> Option<Column> {
    let (_, codes) = numpy_chunk(codes, 0)?;
    Some(Column::new("category", codes.length, ColumnCells::Codes(codes, Box::new(categories))))
}

fn masked(values: Object, mask: Object) -> Option<Column> {
    let ((type_name, values), (_, mask)) = (numpy_chunk(values, 0)?, numpy_chunk(mask, 0)?);
    (mask.format == CellFormat::BoolByte && mask.length == values.length).then_some(())?;
    let type_name =
        type_name.replace("uint", "UInt").replace("int", "Int").replace("float", "Float");
    let nulls = NullMarks::Mask(mask.start, mask.stride);
    let chunk = Chunk { nulls, _owner: Box::new((values._owner, mask._owner)), ..values };
    Some(Column::new(
        type_name.replace("bool", "boolean"),
        chunk.length,
        ColumnCells::Chunks(vec![chunk]),
    ))
}

/// With the name of its type. None for a type that has no [`CellFormat`].
fn numpy_chunk(array: Object, line: usize) -> Option<(String, Chunk)> {
    let is_array = |base: crate::object::PyType| base.builtin_name() == Some(b"numpy.ndarray");
    array.kind().lineage().any(is_array).then_some(())?;
    // As in `<i8` or `<M8[ns]`. A type's `name` is Python code.
    let code = native::text(*field(*field(array, name!(c"dtype"))?, name!(c"str"))?)?;
    let (letter, size) = code.strip_prefix(['<', '|'])?.split_at_checked(1)?;
    let unit = size.trim_start_matches("8[").trim_end_matches(']');
    let (type_name, format) = match (letter, size.parse::<u8>()) {
        ("b", _) => ("bool".to_owned(), CellFormat::BoolByte),
        ("O", _) => ("object".to_owned(), CellFormat::Object),
        ("i", Ok(size @ (1 | 2 | 4 | 8))) => (format!("int{}", 8 * size), CellFormat::Signed(size)),
        ("u", Ok(size @ (1 | 2 | 4 | 8))) => {
            (format!("uint{}", 8 * size), CellFormat::Unsigned(size))
        }
        ("f", Ok(size @ (4 | 8))) => (format!("float{}", 8 * size), CellFormat::Float(size)),
        ("M", _) => (format!("datetime64[{unit}]"), CellFormat::time(tag::DATE_TIME, unit)?),
        ("m", _) => (format!("timedelta64[{unit}]"), CellFormat::time(tag::DURATION, unit)?),
        _ => return None,
    };
    // SAFETY: it is an array, which has a size and a stride for each of its dimensions.
    let (data, shape, strides) = unsafe {
        let &NumpyArray { data, dimensions, shape, strides } = &*array.body(0);
        let dimensions =
            Some(dimensions as usize).filter(|dimensions| (1..=2).contains(dimensions))?;
        (
            data,
            std::slice::from_raw_parts(shape, dimensions),
            std::slice::from_raw_parts(strides, dimensions),
        )
    };
    let lines = if shape.len() == 2 { shape[0] as usize } else { 1 };
    let (length, stride) = (*shape.last()? as usize, *strides.last()?);
    let start = data.wrapping_offset(line as isize * strides[0]);
    let (nulls, owner) = (NullMarks::InCells, Box::new(Owned::of(array)));
    (line < lines).then(|| {
        (type_name, Chunk { format, nulls, length, offset: 0, start, stride, _owner: owner })
    })
}
