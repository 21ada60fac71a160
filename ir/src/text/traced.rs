//! Printed code that remembers where in the input each instruction comes from.

use std::ops::Range;

use crate::Loc;

#[derive(Default)]
pub struct Traced {
    pub text: String,
    /// The lines of each instruction, in order.
    pub spans: Vec<(Range<usize>, Loc)>,
}

impl Traced {
    /// What belongs to no instruction has [`Loc::UNKNOWN`].
    pub fn lines(&self) -> impl Iterator<Item = (&str, Loc)> {
        self.text.split_inclusive('\n').scan(0, |offset, line| {
            let start = std::mem::replace(offset, *offset + line.len());
            let span = self.spans.get(self.spans.partition_point(|(span, _)| span.end <= start));
            Some((line.trim_end(), span.filter(|(span, _)| span.contains(&start)).map_or(Loc::UNKNOWN, |span| span.1)))
        })
    }
}
