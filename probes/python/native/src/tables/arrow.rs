//! The columns of polars and of PyArrow, which both have Arrow's layout.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::mem::zeroed;

use runsayer_wire::tag;

use super::cells::{Cell, CellFormat, Chunk, NullMarks};
use super::column::{Column, ColumnCells, Table, chosen_columns};
use super::native::{self, call, call_with_position, count, field, name};
use crate::api::{self, Object, Owned};

/// A table that grows a row at a time has a chunk for each.
const MOST_CHUNKS: usize = 64;
const DAYS: CellFormat =
    CellFormat::Time { tag: tag::DATE, size: 4, nanos_in_a_unit: 86_400_000_000_000 };
/// Arrow's format string, and the name in PyArrow.
const NUMBERS: [(&str, &str, CellFormat); 13] = [
    ("b", "bool", CellFormat::BoolBit),
    ("c", "int8", CellFormat::Signed(1)),
    ("s", "int16", CellFormat::Signed(2)),
    ("i", "int32", CellFormat::Signed(4)),
    ("l", "int64", CellFormat::Signed(8)),
    ("_pli128", "", CellFormat::Signed(16)),
    ("C", "uint8", CellFormat::Unsigned(1)),
    ("S", "uint16", CellFormat::Unsigned(2)),
    ("I", "uint32", CellFormat::Unsigned(4)),
    ("L", "uint64", CellFormat::Unsigned(8)),
    ("f", "float", CellFormat::Float(4)),
    ("g", "double", CellFormat::Float(8)),
    ("tdD", "date32[day]", DAYS),
];
/// As polars prints each, and as its class is called.
const POLARS_TYPES: [(&str, &str, Reading); 26] = [
    ("bool", "Boolean", Reading::Stream),
    ("i8", "Int8", Reading::Stream),
    ("i16", "Int16", Reading::Stream),
    ("i32", "Int32", Reading::Stream),
    ("i64", "Int64", Reading::Stream),
    ("i128", "Int128", Reading::Stream),
    ("u8", "UInt8", Reading::Stream),
    ("u16", "UInt16", Reading::Stream),
    ("u32", "UInt32", Reading::Stream),
    ("u64", "UInt64", Reading::Stream),
    ("f32", "Float32", Reading::Stream),
    ("f64", "Float64", Reading::Stream),
    ("decimal", "Decimal", Reading::Stream),
    ("date", "Date", Reading::Stream),
    ("datetime", "Datetime", Reading::Stream),
    ("duration", "Duration", Reading::Stream),
    ("time", "Time", Reading::Stream),
    ("str", "String", Reading::ByIndex),
    ("binary", "Binary", Reading::ByIndex),
    ("cat", "Categorical", Reading::ByIndex),
    ("enum", "Enum", Reading::ByIndex),
    ("list", "List", Reading::None),
    ("array", "Array", Reading::None),
    ("struct", "Struct", Reading::None),
    ("object", "Object", Reading::None),
    ("null", "Null", Reading::None),
];

/// How the cells of a polars column can be had. For other types, some versions abort the process
/// when asked for a stream, and all run Python code when asked by index.
#[derive(Clone, Copy)]
enum Reading {
    Stream,
    ByIndex,
    None,
}

unsafe extern "C" {
    fn PyCapsule_GetPointer(capsule: Object, name: *const c_char) -> *mut ArrowArrayStream;
}

// The three structures of Arrow's C data interface.

#[repr(C)]
struct ArrowSchema {
    format: *const c_char,
    _name_to_dictionary: [usize; 6],
    release: Option<unsafe extern "C" fn(&mut ArrowSchema)>,
    _private_data: *mut c_void,
}

#[repr(C)]
struct ArrowArray {
    length: i64,
    _null_count: i64,
    offset: i64,
    buffer_count: i64,
    _child_count: i64,
    buffers: *const [*const u8; 2],
    _children_and_dictionary: [usize; 2],
    release: Option<unsafe extern "C" fn(&mut ArrowArray)>,
    _private_data: *mut c_void,
}

#[repr(C)]
struct ArrowArrayStream {
    get_schema: Option<unsafe extern "C" fn(*mut Self, &mut ArrowSchema) -> c_int>,
    get_next: Option<unsafe extern "C" fn(*mut Self, &mut ArrowArray) -> c_int>,
}

impl Drop for ArrowArray {
    fn drop(&mut self) {
        // SAFETY: it was filled in by its producer, and this runs once.
        self.release.into_iter().for_each(|release| unsafe { release(self) });
    }
}

/// A capsule, and the stream that it owns.
struct ColumnStream {
    _capsule: Owned,
    stream: *mut ArrowArrayStream,
}

impl ColumnStream {
    fn of(series: Object) -> Option<Self> {
        let capsule = call(series, name!(c"__arrow_c_stream__"), &[Object::none()])?;
        // SAFETY: the name ends in NUL, and the function checks the capsule against it.
        let stream = unsafe { PyCapsule_GetPointer(*capsule, c"arrow_array_stream".as_ptr()) };
        if stream.is_null() {
            api::PyErr_Clear();
            return None;
        }
        Some(Self { _capsule: capsule, stream })
    }

    fn format(&self) -> Option<String> {
        // SAFETY: the stream is alive, and a schema that it fills in has a format.
        unsafe {
            let mut schema: ArrowSchema = zeroed();
            ((*self.stream).get_schema?(self.stream, &mut schema) == 0).then_some(())?;
            let format = CStr::from_ptr(schema.format).to_string_lossy().into_owned();
            schema.release?(&mut schema);
            Some(format)
        }
    }

    /// `format` must be the stream's.
    fn next_chunk(&self, format: CellFormat) -> Option<Chunk> {
        // SAFETY: the stream is alive, and an array that it fills in has the buffers that it counts.
        unsafe {
            let mut array: Box<ArrowArray> = Box::new(zeroed());
            let status = (*self.stream).get_next?(self.stream, &mut array);
            (status == 0 && array.release.is_some() && array.buffer_count == 2).then_some(())?;
            let extent = (array.offset as usize, array.length as usize);
            Some(chunk(format, array.buffers.read(), extent, array))
        }
    }
}

fn chunk(
    format: CellFormat,
    [validity, start]: [*const u8; 2],
    (offset, length): (usize, usize),
    owner: Box<dyn std::any::Any>,
) -> Chunk {
    let (nulls, stride) = (NullMarks::Validity(validity), format.size() as isize);
    Chunk { format, nulls, length, offset, start, stride, _owner: owner }
}

/// `compiled` is a `PyDataFrame` or a `PySeries`.
pub fn polars_rows(compiled: Object) -> Option<usize> {
    count(call(compiled, name!(c"height"), &[]).or_else(|| call(compiled, name!(c"len"), &[])))
}

pub fn polars_table(compiled: Object, most_columns: usize) -> Option<Table> {
    let is_series = compiled.kind().name() == b"PySeries";
    let frame = if is_series { frame_of(compiled)? } else { Owned::of(compiled) };
    let rows = polars_rows(*frame)?;
    // A column's own `dtype` is made by Python code.
    let types = Vec::from_iter(native::items(*call(*frame, name!(c"dtype_strings"), &[])?));
    let column = |position: usize| {
        let series = call_with_position(*frame, name!(c"to_series"), position)?;
        let label = call(*series, name!(c"name"), &[]).map_or(Cell::Unreadable, Cell::Object);
        Some((label, polars_column(series, &native::text(*types[position])?, rows)))
    };
    let columns =
        chosen_columns(types.len(), most_columns).into_iter().filter_map(column).collect();
    Some(Table { rows, width: (!is_series).then_some(types.len()), columns, index: Vec::new() })
}

/// A `PyDataFrame` that shares the cells of this `PySeries`.
fn frame_of(series: Object) -> Option<Owned> {
    // SAFETY: the names end in NUL.
    let module = unsafe {
        api::PyDict_GetItemString(
            api::PySys_GetObject(c"modules".as_ptr())?,
            c"polars.dataframe.frame".as_ptr(),
        )
    };
    let (class, columns) =
        (field(module?, name!(c"PyDataFrame"))?, Owned::quiet(api::PyList_New(0))?);
    api::PyList_Append(*columns, series);
    Owned::quiet(class.call(&[*columns]))
}

/// `dtype` is as polars prints it above a column.
fn polars_column(series: Owned, dtype: &str, rows: usize) -> Column {
    let nulls = count(call(*series, name!(c"null_count"), &[]));
    let stem = dtype.split('[').next().unwrap_or_default();
    let known = POLARS_TYPES.iter().find(|(printed, ..)| *printed == stem);
    let (type_name, reading) =
        known.map_or((stem, Reading::None), |&(_, name, reading)| (name, reading));
    let chunks = || {
        let stream = ColumnStream::of(*series)?;
        let format = cell_format(&stream.format()?)?;
        let chunks = std::iter::from_fn(|| stream.next_chunk(format)).take(MOST_CHUNKS);
        Some(Vec::from_iter(chunks)).filter(|chunks| !chunks.is_empty())
    };
    let cells = match reading {
        Reading::Stream => chunks().map_or(ColumnCells::Unreadable, ColumnCells::Chunks),
        Reading::ByIndex => ColumnCells::OnRequest(series, |series, row| {
            call_with_position(series, name!(c"get_index"), row)
        }),
        Reading::None => ColumnCells::Unreadable,
    };
    Column { nulls, ..Column::new(type_name, rows, cells) }
}

/// From Arrow's format string.
fn cell_format(format: &str) -> Option<CellFormat> {
    let time = |tag, unit: u8| CellFormat::time(tag, &format!("{}s", char::from(unit)));
    match *format.as_bytes() {
        [b't', b's', unit, ..] => time(tag::DATE_TIME, unit),
        [b't', b'D', unit] => time(tag::DURATION, unit),
        [b't', b't', unit @ (b'u' | b'n')] => time(tag::TIME_OF_DAY, unit),
        [b'd', b':', ..] => {
            let (_, scale) = format.trim_end_matches(",128").split_once(',')?;
            Some(CellFormat::Decimal { scale: scale.parse().ok()? })
        }
        _ => NUMBERS.iter().find(|number| number.0 == format).map(|number| number.2),
    }
}

/// PyArrow lets go of the GIL to make a stream, so its buffers are asked for instead.
pub fn pyarrow_column(chunked: Owned) -> Option<Column> {
    native::is_instance(*chunked, "pyarrow.lib.ChunkedArray").then_some(())?;
    let (length, nulls) = (native::length(*chunked)?, count(field(*chunked, name!(c"null_count"))));
    let arrow_type = field(*chunked, name!(c"type"))?;
    // The text of an extension type is Python code.
    let is_compiled = !native::is_instance(*arrow_type, "pyarrow.lib.ExtensionType");
    let type_name = is_compiled
        .then(|| native::spelling(*arrow_type))
        .flatten()
        .unwrap_or("extension".to_owned());
    let mut words = type_name.split(['[', ',', ']']);
    let format = match (words.next(), words.next()) {
        (Some("timestamp"), Some(unit)) => CellFormat::time(tag::DATE_TIME, unit),
        (Some("duration"), Some(unit)) => CellFormat::time(tag::DURATION, unit),
        _ => NUMBERS.iter().find(|number| number.1 == type_name).map(|number| number.2),
    };
    let cells = match format {
        Some(format) => {
            let chunks = count(field(*chunked, name!(c"num_chunks")))?.min(MOST_CHUNKS);
            ColumnCells::Chunks(
                (0..chunks)
                    .map_while(|position| pyarrow_chunk(*chunked, position, format))
                    .collect(),
            )
        }
        None if matches!(type_name.as_str(), "string" | "large_string" | "string_view") => {
            ColumnCells::OnRequest(chunked, |chunked, row| {
                call(*native::item(chunked, row)?, name!(c"as_py"), &[])
            })
        }
        None => ColumnCells::Unreadable,
    };
    Some(Column { nulls, ..Column::new(format!("{type_name}[pyarrow]"), length, cells) })
}

fn pyarrow_chunk(chunked: Object, position: usize, format: CellFormat) -> Option<Chunk> {
    let array = call_with_position(chunked, name!(c"chunk"), position)?;
    let buffers = call(*array, name!(c"buffers"), &[])?;
    let address = |buffer: Owned| count(field(*buffer, name!(c"address"))).unwrap_or(0);
    let addresses = native::items(*buffers).map(address).map(std::ptr::with_exposed_provenance);
    let addresses: [*const u8; 2] = Vec::from_iter(addresses).try_into().ok()?;
    let extent = (count(field(*array, name!(c"offset")))?, native::length(*array)?);
    (extent.1 == 0 || !addresses[1].is_null())
        .then(|| chunk(format, addresses, extent, Box::new(array)))
}
