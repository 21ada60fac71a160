//! What a GPU program has beyond a CPU program: kernels, and intrinsics that only its target can translate.

use crate::{ApInt, Declaration, FnAttrs, Global, GlobalKind, Type, ValueRange};

/// Marks a function that the host launches, with the bounds that each launch keeps. An empty list is no bound.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Kernel {
    /// `maxntid`: the most threads of a block, in up to three dimensions.
    pub max_threads: Vec<u32>,
    /// `reqntid`: the exact size of a block.
    pub required_threads: Vec<u32>,
    /// `cluster_dim`: the exact size of a cluster, in blocks.
    pub cluster_size: Vec<u32>,
    /// `minctasm`: how many blocks must fit a multiprocessor.
    pub min_blocks: Option<u32>,
    /// `maxnreg`
    pub max_registers: Option<u32>,
    /// `maxclusterrank`: the most blocks of a cluster.
    pub max_cluster_blocks: Option<u32>,
}

impl Kernel {
    /// Each bound that is set, by its name in the text.
    pub fn bounds(&self) -> impl Iterator<Item = (&'static str, &[u32])> {
        let all = [
            ("maxntid", &self.max_threads[..]),
            ("reqntid", &self.required_threads),
            ("cluster_dim", &self.cluster_size),
            ("minctasm", self.min_blocks.as_slice()),
            ("maxnreg", self.max_registers.as_slice()),
            ("maxclusterrank", self.max_cluster_blocks.as_slice()),
        ];
        all.into_iter().filter(|(_, numbers)| !numbers.is_empty())
    }

    /// Sets one dimension of a bound. `None` if there is no such bound or dimension.
    pub(crate) fn set_bound(&mut self, name: &str, axis: usize, number: u32) -> Option<()> {
        let set_axis = |sizes: &mut Vec<u32>| {
            sizes.resize(sizes.len().max(axis + 1), 1);
            sizes[axis] = number;
        };
        match (name, axis) {
            ("maxntid", 0..3) => set_axis(&mut self.max_threads),
            ("reqntid", 0..3) => set_axis(&mut self.required_threads),
            ("cluster_dim", 0..3) => set_axis(&mut self.cluster_size),
            ("minctasm", 0) => self.min_blocks = Some(number),
            ("maxnreg", 0) => self.max_registers = Some(number),
            ("maxclusterrank" | "cluster_max_blocks", 0) => self.max_cluster_blocks = Some(number),
            _ => return None,
        }
        Some(())
    }
}

/// Intrinsics with this prefix are declared and called like any function.
pub(crate) const TARGET_INTRINSIC_PREFIX: &str = "llvm.nvvm.";

/// So are those of the CPUs, and those that read a CPU's state.
pub(crate) fn cpu_intrinsic(name: &[u8]) -> Option<&str> {
    let name = str::from_utf8(name.strip_prefix(b"llvm.")?).ok()?;
    // Up to LLVM 15.
    let name = if name == "flt.rounds" { "get.rounding" } else { name };
    ["x86.", "aarch64.", "eh.sjlj.", "thread.pointer", "readcyclecounter", "get.rounding"]
        .iter()
        .any(|start| name.starts_with(start))
        .then_some(name)
}

impl Global {
    /// What follows `llvm.`, if the global is an intrinsic of some CPU.
    pub fn cpu_intrinsic(&self) -> Option<&str> {
        cpu_intrinsic(&self.name)
    }

    /// What follows `llvm.nvvm.`, if the global is such an intrinsic.
    pub fn target_intrinsic(&self) -> Option<&str> {
        str::from_utf8(self.name.strip_prefix(TARGET_INTRINSIC_PREFIX.as_bytes())?).ok()
    }

    pub fn kernel(&self) -> Option<&Kernel> {
        match &self.kind {
            GlobalKind::Function(declaration) => declaration.kernel.as_ref(),
            _ => None,
        }
    }
}

impl Declaration {
    /// Adds what is true of an intrinsic whether or not the text says so. One that may write memory is taken to be
    /// convergent, which covers every barrier, shuffle and vote.
    pub(crate) fn complete_intrinsic(&mut self, name: &str) {
        let pure = FnAttrs::READNONE | FnAttrs::READONLY | FnAttrs::WILLRETURN;
        self.attrs |= FnAttrs::NOUNWIND;
        if let Some((start, end)) = name.strip_prefix("read.ptx.sreg.").and_then(register_range) {
            self.attrs |= pure;
            let result = &mut std::sync::Arc::make_mut(&mut self.signature).result;
            if result.shape == Type::I32.into() {
                result
                    .range
                    .get_or_insert(Box::new(ValueRange { start: ApInt::new(32, start), end: ApInt::new(32, end) }));
            }
        }
        // Before LLVM 15 `willreturn` is left out.
        self.attrs |= if self.attrs.contains(FnAttrs::READONLY) { FnAttrs::WILLRETURN } else { FnAttrs::CONVERGENT };
    }
}

/// The values of a special register that never changes while a thread runs.
fn register_range(name: &str) -> Option<(u32, u32)> {
    Some(match name {
        "tid.x" | "tid.y" => (0, 1024),
        "tid.z" => (0, 64),
        "ntid.x" | "ntid.y" => (1, 1025),
        "ntid.z" => (1, 65),
        "ctaid.x" => (0, (1 << 31) - 1),
        "ctaid.y" | "ctaid.z" => (0, (1 << 16) - 1),
        "nctaid.x" => (1, 1 << 31),
        "nctaid.y" | "nctaid.z" => (1, 1 << 16),
        "laneid" => (0, 32),
        "warpsize" => (32, 33),
        _ => return None,
    })
}
