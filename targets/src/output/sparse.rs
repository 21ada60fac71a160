//! Buffers whose long runs of zeros cost no memory: they start as fresh pages, and zeros are never written to those.

use object::write::WritableBuffer;

const PAGE: usize = 4096;

/// Copies `bytes` to the start of `zeros`.
pub fn copy_over_zeros(zeros: &mut [u8], bytes: &[u8]) {
    static BLANK: [u8; PAGE] = [0; PAGE];
    for (to, from) in zeros.chunks_mut(PAGE).zip(bytes.chunks(PAGE)).filter(|(_, from)| !BLANK.starts_with(from)) {
        to[..from.len()].copy_from_slice(from);
    }
}

/// Takes an object file, whose size is told first.
#[derive(Default)]
pub struct SparseFile {
    pub bytes: Vec<u8>,
    written: usize,
}

impl WritableBuffer for SparseFile {
    fn reserve(&mut self, size: u64) -> Result<(), ()> {
        self.bytes = vec![0; size as usize];
        Ok(())
    }

    fn write_bytes(&mut self, bytes: &[u8]) {
        copy_over_zeros(&mut self.bytes[self.written..][..bytes.len()], bytes);
        self.written += bytes.len();
    }

    fn write_zeros(&mut self, count: u64) {
        self.written += count as usize;
    }
}
