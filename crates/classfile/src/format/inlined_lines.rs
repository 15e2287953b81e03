//! Kotlin numbers inlined code past the end of its file, and lists where each piece was called.

use std::ops::Range;

#[derive(Default)]
pub struct InlinedLines(Vec<(Range<u32>, u32)>);

impl InlinedLines {
    /// Reads the `KotlinDebug` stratum of a source map (JSR 45).
    pub fn read(source_map: &[u8]) -> Self {
        let source_map = String::from_utf8_lossy(source_map);
        let stratum = source_map.lines().skip_while(|&line| line != "*S KotlinDebug");
        let entries = stratum.skip_while(|&line| line != "*L").skip(1);
        Self(entries.take_while(|line| !line.starts_with('*')).filter_map(entry).collect())
    }

    /// The line in the class's own file that `line` ran for.
    pub fn origin(&self, line: u32) -> u32 {
        self.0.iter().find(|entry| entry.0.contains(&line)).map_or(line, |entry| entry.1)
    }
}

/// `CALL[#FILE][,REPEATS]:FIRST[,LINES]`
fn entry(text: &str) -> Option<(Range<u32>, u32)> {
    fn counted(text: &str) -> Option<(u32, u32)> {
        let (start, count) = text.split_once(',').unwrap_or((text, "1"));
        Some((start.split('#').next()?.parse().ok()?, count.parse().ok()?))
    }
    let (call, inlined) = text.split_once(':')?;
    let ((call, repeats), (first, lines)) = (counted(call)?, counted(inlined)?);
    Some((first..first.saturating_add(repeats.saturating_mul(lines)), call))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inlined_lines_lead_back_to_their_call() {
        let map = "SMAP\nA.kt\nKotlin\n*S Kotlin\n*L\n1#1,20:1\n1549#2:21\n\
                   *S KotlinDebug\n*F\n+ 1 A.kt\nAKt\n*L\n7#1:21\n9#1:22,3\n*E\n";
        let lines = InlinedLines::read(map.as_bytes());
        assert_eq!([5, 21, 22, 24, 25].map(|line| lines.origin(line)), [5, 7, 9, 9, 25]);
    }
}
