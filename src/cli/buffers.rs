//! The memory that a measured function's pointer parameters point to.

use std::ffi::{OsStr, OsString};
use std::hint::black_box;

use ir::Module;

use super::entry::{Entry, find_function};
use crate::Error;

pub struct Buffers {
    bytes: Vec<u8>,
    starts: Vec<usize>,
    /// How much of each buffer the arguments suggest is used.
    used: usize,
    random: fastrand::Rng,
}

impl Buffers {
    const PAGE: usize = 4096;
    /// The largest number among the arguments may count elements of this size.
    const ELEMENT: usize = 8;
    const MAX_COUNT: usize = 1 << 21;
    /// Buffers start this far apart in their pages, or loads from one would wait for stores to another.
    const STAGGER: usize = 17 * 64;

    /// Also gives the words for [`Entry`]: the user's, with an address for each pointer.
    pub fn for_call(module: &Module, name: &OsStr, words: &[OsString]) -> Result<(Self, Vec<OsString>), Error> {
        let types = find_function(module, name)?.1.signature.param_types();
        let is_pointer: Vec<_> = types.flat_map(|ty| (0..ty.lanes()).map(move |_| ty.element().is_ptr())).collect();
        let pointers = is_pointer.iter().filter(|&&is_pointer| is_pointer).count();
        Entry::check_count(name, is_pointer.len() - pointers, words)?;

        let counts = words.iter().filter_map(|word| super::numbers::parse(word.to_str()?, ir::Type::I64)?.to_u64());
        let used =
            counts.map(|count| count as usize).filter(|&count| count <= Self::MAX_COUNT).fold(Self::PAGE, usize::max);
        let stride = (used * Self::ELEMENT).next_multiple_of(Self::PAGE) + Self::STAGGER;
        let mut bytes = vec![0; pointers * stride + Self::PAGE];
        let first = bytes.as_ptr().align_offset(Self::PAGE);
        let starts: Vec<_> = (0..pointers).map(|index| first + index * stride).collect();

        let base = bytes.as_mut_ptr().expose_provenance();
        let (mut addresses, mut numbers) =
            (starts.iter().map(|start| (base + start).to_string().into()), words.iter().cloned());
        let words = is_pointer
            .iter()
            .filter_map(|&is_pointer| if is_pointer { addresses.next() } else { numbers.next() })
            .collect();
        Ok((Self { bytes, starts, used, random: fastrand::Rng::with_seed(0) }, words))
    }

    /// Fresh bytes, which no branch predictor has learnt. The starts of the buffers are left in the cache.
    pub fn refill(&mut self) {
        self.random.fill(&mut self.bytes);
        for &start in self.starts.iter().rev() {
            black_box(self.bytes[start..][..self.used].iter().step_by(64).fold(0, |sum, byte| sum ^ byte));
        }
    }
}
