//! Any text is refused, or gives a sound trace that is written as text of the same calls.

#![no_main]

use runsayer_trace::Units;
use runsayer_trace::text::{Style, read, write};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let units = &mut Units::default();
    let Ok(trace) = read(&String::from_utf8_lossy(bytes), units) else { return };
    assert!(trace.is_consistent(units));
    for style in [Style::Plain, Style::Unsigned, Style::Visited] {
        let lines = write(&trace, units, style);
        let again = read(&lines.join("\n"), units).expect("what is written can be read");
        assert!(again.is_consistent(units));
        assert_eq!(again.frames.len(), trace.frames.len());
        // A text has a word for each byte without a sign, and only so many words are read.
        if style != Style::Unsigned {
            assert_eq!(write(&again, units, style), lines);
        }
    }
});
