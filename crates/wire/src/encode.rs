//! The records in a segment's ring, and the values in those.

/// What follows a record's first byte. Numbers are varints, and text is a length and UTF-8.
pub mod record {
    /// Tally number, outcome, its count so far, frame (0 for none), and perhaps a value.
    pub const EVENT: u8 = 1;
    /// Thread, parent frame (0 for none), and perhaps the caller's unit and function.
    /// Frames are numbered from 1 as they are announced.
    pub const FRAME: u8 = 2;
    /// Token and name. Tallies and frames start afresh.
    pub const TEST_BEGIN: u8 = 3;
    /// A [`stream`](super::stream), then a piece of it.
    pub const TEST_OUTPUT: u8 = 4;
    /// The next tally, as it lies in memory. A test sends all of its own before it ends.
    pub const TALLY: u8 = 5;
    /// One of [`test_end`](super::test_end). Tallies and frames start afresh.
    pub const TEST_END: u8 = 6;
    /// A token. The frames, events and tallies that follow are those of this call, which begins
    /// unless it is open. Each call numbers its own tallies and frames, and calls may interleave.
    pub const CALL: u8 = 7;
    /// A [`call_stream`](super::call_stream), then a piece of it.
    pub const CALL_OUTPUT: u8 = 8;
    /// Unit, site and count: the call's next tallies, if those lie outside the segment. Should its
    /// process die, they are made again from its events.
    pub const CALL_SITES: u8 = 9;
    /// One of [`call_end`](super::call_end), and a number. What follows is in no call.
    pub const CALL_END: u8 = 10;
}

/// How a call ends that may become a run. Its number is a digest of its input and behaviour.
pub mod call_end {
    pub const RETURNED: u8 = 0;
    pub const RAISED: u8 = 1;
    /// A generator was closed before its end.
    pub const ABANDONED: u8 = 2;
    /// It equals the call that has this digest. It need not have begun.
    pub const REPEATED: u8 = 3;
    /// The number counts calls that the sample does not take. They need not have begun.
    pub const LEFT_OUT: u8 = 4;
}

/// What a call sends besides its events. Values are in the JSON of `docs/calls.md`.
pub mod call_stream {
    /// An object of its arguments by name. Send it first, since the call may never end.
    pub const INPUT: u8 = 0;
    /// Takes the place of an input that was not all known on entry, as a request's body is not.
    pub const LATE_INPUT: u8 = 1;
    /// The same object at its end, unless nothing in it has changed.
    pub const INPUT_AFTERWARDS: u8 = 2;
    /// What it returned, or the object `{"raised", "message"}`.
    pub const RESULT: u8 = 3;
    /// A generator's values, with commas between them, after an opening bracket.
    pub const YIELDED: u8 = 4;
    pub const STDOUT: u8 = 5;
    pub const STDERR: u8 = 6;
    pub const COUNT: usize = 7;
}

/// How a test ends.
pub mod test_end {
    pub const PASSED: u8 = 0;
    pub const FAILED: u8 = 1;
    pub const SKIPPED: u8 = 2;
    /// It was no test, but work that tests may share, such as a fixture's. It is kept under its
    /// name until its process has other work of that name.
    pub const SHARED: u8 = 3;
    /// Shared work interrupts the test, until its token begins again.
    pub const SUSPENDED: u8 = 4;
}

/// What a test may send besides its events.
pub mod stream {
    /// These make it one example of a property-based test.
    pub const ARGUMENTS: u8 = 0;
    pub const STDOUT: u8 = 1;
    pub const STDERR: u8 = 2;
    /// What reports may call it, a line each: a `classname`, a tab and a `name`.
    pub const ALIASES: u8 = 3;
    /// The names of the shared work that it rests on, a line each, the earliest first.
    pub const SHARED_WORK: u8 = 4;
    /// Any byte: the program ran this test itself, and may do other work too.
    pub const WITHOUT_RUNNER: u8 = 5;
    pub const COUNT: usize = 6;
}

/// What follows each tag in a value.
pub mod tag {
    pub const UNREADABLE: u8 = 0;
    pub const NULL: u8 = 1;
    pub const FALSE: u8 = 2;
    pub const TRUE: u8 = 3;
    /// A zigzag varint.
    pub const INT: u8 = 4;
    /// Digits.
    pub const BIG_INT: u8 = 5;
    /// Eight little-endian bytes.
    pub const FLOAT: u8 = 6;
    /// Digits.
    pub const DECIMAL: u8 = 7;
    /// True length, and the start.
    pub const TEXT: u8 = 8;
    pub const BYTES: u8 = 9;
    /// Zigzag seconds, and nanoseconds.
    pub const DATE: u8 = 10;
    pub const TIME_OF_DAY: u8 = 11;
    pub const DATE_TIME: u8 = 12;
    pub const DURATION: u8 = 13;
    /// Type, name and value.
    pub const ENUM: u8 = 14;
    /// Type, true length, items, perhaps [`LAST`] and the last item, and [`END`].
    pub const SEQUENCE: u8 = 15;
    /// Type, true length, items and [`END`].
    pub const SET: u8 = 16;
    /// Type, true length, keys and values in turn, and [`END`].
    pub const MAP: u8 = 17;
    /// Type, then [`FIELD`], name and value for each field, and [`END`].
    pub const OBJECT: u8 = 18;
    pub const FIELD: u8 = 19;
    pub const LAST: u8 = 20;
    pub const END: u8 = 21;
}

/// Appends the parts of records and values to a buffer.
pub trait Encode: AsMut<Vec<u8>> {
    #[inline]
    fn varint(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.as_mut().push(number as u8 | 0x80);
            number >>= 7;
        }
        self.as_mut().push(number as u8);
    }

    #[inline]
    fn zigzag(&mut self, number: i64) {
        self.varint(((number << 1) ^ (number >> 63)) as u64);
    }

    #[inline]
    fn sized(&mut self, bytes: &[u8]) {
        self.varint(bytes.len() as u64);
        self.as_mut().extend_from_slice(bytes);
    }

    /// A tag, and then its digits, or the name of its type or field.
    fn tagged(&mut self, tag: u8, text: &[u8]) {
        self.as_mut().push(tag);
        self.sized(text);
    }

    fn int(&mut self, number: i64) {
        self.as_mut().push(tag::INT);
        self.zigzag(number);
    }

    fn float(&mut self, number: f64) {
        self.as_mut().push(tag::FLOAT);
        self.as_mut().extend_from_slice(&number.to_le_bytes());
    }

    /// A text or bytes, of which only the start may be kept.
    fn string(&mut self, tag: u8, length: u64, start: &[u8]) {
        self.as_mut().push(tag);
        self.varint(length);
        self.sized(start);
    }

    fn time(&mut self, tag: u8, seconds: i64, nanos: u64) {
        self.as_mut().push(tag);
        self.zigzag(seconds);
        self.varint(nanos);
    }

    /// Begins a sequence, a set or a map.
    fn container(&mut self, tag: u8, type_name: &[u8], length: u64) {
        self.tagged(tag, type_name);
        self.varint(length);
    }

    /// A [`record::EVENT`], to which a value may be added.
    #[inline]
    fn event(&mut self, tally: usize, outcome: u8, count: u64, frame: u32) {
        self.as_mut().push(record::EVENT);
        self.varint(tally as u64);
        self.as_mut().push(outcome);
        self.varint(count);
        self.varint(frame.into());
    }

    /// A whole [`record::FRAME`]. `caller` is a unit and the index of a function in it.
    fn frame(&mut self, thread: u64, parent: u32, caller: Option<(u64, u32)>) {
        self.as_mut().push(record::FRAME);
        self.varint(thread);
        self.varint(parent.into());
        if let Some((unit, function)) = caller {
            self.varint(unit);
            self.varint(function.into());
        }
    }
}

impl Encode for Vec<u8> {}
