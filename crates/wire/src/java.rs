//! This crate's constants as a class of the JVM agent. javac inlines them, so they cost nothing.

use std::mem::offset_of;

use crate::encode::{call_end, call_stream, record, stream, tag, test_end};
use crate::flag;
use crate::limits::{self, FULL_SAMPLE, ValueLimits};
use crate::sampler;
use crate::segment::{self, SegmentHeader, option};
use crate::tally::{SiteTally, outcome};

/// Declares a module's constants under their own names, with one Java type.
macro_rules! constants {
    ($java_type:literal in $module:ident: $($name:ident)+) => {
        [$(field($java_type, stringify!($name), format!("{:?}", $module::$name))),+].concat()
    };
}

/// Declares where the fields of a struct lie, and its size as `BYTES`.
macro_rules! offsets {
    ($owner:ty: $($name:ident)+) => {
        [$(field("int", stringify!($name), offset_of!($owner, $name))),+].concat()
            + &field("int", "BYTES", size_of::<$owner>())
    };
}

/// The text of `Wire.java`.
pub fn source() -> String {
    let segment = [
        field("long", "MAGIC", format!("{}L", segment::MAGIC)),
        constants!("int" in segment: MAX_TALLIES RING_BYTES TALLIES_OFFSET RING_OFFSET
            SEGMENT_BYTES MAX_RECORD_BYTES),
        constants!("String" in segment: FOLDER_VARIABLE TEST_VARIABLE OPTIONS_VARIABLE
            MOST_PARTS_VARIABLE SEGMENT_SUFFIX),
    ];
    let limits = [
        field("int", "VALUE_BUDGET", FULL_SAMPLE.values),
        field("int", "BRANCH_BUDGET", FULL_SAMPLE.branches),
        field("int", "FIRST_CALLS", FULL_SAMPLE.first_calls),
        field("int", "THINNING", FULL_SAMPLE.thinning),
        constants!("int" in limits: JVM_TEST_LEAN_AFTER JVM_LEAN_BUDGET JVM_HOT_AFTER
            JVM_LEAN_HOT_AFTER INTEGER_BITS SCANNED_CHARACTERS MOST_PART_BYTES WHOLE_VALUE_BYTES
            WHOLE_VALUE_DEPTH),
        field("ValueLimits", "OBJECT_VALUES", new_limits(&limits::OBJECT_VALUES)),
        field("ValueLimits", "JVM_LEAN_VALUES", new_limits(&limits::JVM_LEAN_VALUES)),
    ];
    let header = offsets!(SegmentHeader: magic test written read held tallies overflowed closed);
    let tally = offsets!(SiteTally: unit site flags counts min max last shortest longest
        last_length);
    let flags = constants!("int" in flag: NULL FALSE TRUE NEGATIVE ZERO POSITIVE NAN INFINITE EMPTY
        ASCII NON_ASCII DIGIT NO_DIGIT SPECIAL NO_SPECIAL OBJECT);
    let tags = constants!("int" in tag: UNREADABLE NULL FALSE TRUE INT BIG_INT FLOAT DECIMAL TEXT
        BYTES DATE TIME_OF_DAY DATE_TIME DURATION ENUM SEQUENCE SET MAP OBJECT FIELD LAST END);
    let records = constants!("int" in record: EVENT FRAME TEST_BEGIN TEST_OUTPUT TALLY TEST_END
        CALL CALL_OUTPUT CALL_END);
    let streams = constants!("int" in call_stream: INPUT LATE_INPUT INPUT_AFTERWARDS RESULT STDOUT
        STDERR);
    let classes = [
        ("Option", constants!("String" in option: EXACT IGNORE_ASSERTIONS TESTS CALLS REQUESTS)),
        ("Header", header),
        ("TallyLayout", tally),
        ("Outcome", constants!("int" in outcome: CALLED LEFT)),
        ("Flag", flags),
        ("RecordTag", records),
        ("Stream", constants!("int" in stream: STDERR ALIASES SHARED_WORK)),
        ("TestEnd", constants!("int" in test_end: PASSED FAILED SKIPPED SHARED)),
        ("CallStream", streams),
        ("CallEnd", constants!("int" in call_end: RETURNED RAISED REPEATED LEFT_OUT)),
        (
            "Sampler",
            constants!("int" in sampler: RARE_BELOW THINNING FEATURE_SLOTS BYTES_FOR_A_CALL),
        ),
        ("Tag", tags),
        ("Limits", limits.concat()),
    ];
    let class = |(name, fields)| format!("\nstatic final class {name} {{\n{fields}}}\n");
    let members = segment.concat() + &classes.map(class).concat();
    format!("package java.runsayer;\n\n/** Generated. */\nfinal class Wire {{\n{members}}}\n")
}

fn field(java_type: &str, name: &str, value: impl std::fmt::Display) -> String {
    format!("    static final {java_type} {} = {value};\n", name.to_uppercase())
}

fn new_limits(&ValueLimits { characters, items, fields, inner }: &ValueLimits) -> String {
    let inner = inner.map_or("null".into(), new_limits);
    format!("new ValueLimits({characters}, {items}, {fields}, {inner})")
}
