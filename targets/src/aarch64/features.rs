//! The architecture extensions that code may use, from CPU names and `+a,-b` lists in LLVM's spelling.

use ir::TargetAttrs;

use crate::processor::feature_edits;

bitflags::bitflags! {
    /// What a CPU has beyond Armv8.0 with floats and NEON.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Features: u8 {
        /// Atomic operations that are one instruction each.
        const LSE = 1;
    }
}

const CPUS: &[(&str, Features)] = &[
    (
        "generic cortex-a34 cortex-a35 cortex-a53 cortex-a57 cortex-a72 cortex-a73 falkor kryo thunderx",
        Features::empty(),
    ),
    (
        "cortex-a55 cortex-a75 cortex-a76 cortex-a77 cortex-a78 cortex-a510 cortex-a520 cortex-a710 cortex-a715 \
         cortex-a720 cortex-a725 cortex-x1 cortex-x2 cortex-x3 cortex-x4 cortex-x925 neoverse-e1 neoverse-n1 neoverse-n2 \
         neoverse-n3 neoverse-v1 neoverse-v2 neoverse-v3 a64fx ampere1 ampere1a ampere1b apple-m1 apple-m2 apple-m3 \
         apple-m4 cobalt-100 grace oryon-1 thunderx2t99 tsv110",
        Features::LSE,
    ),
];

/// Extensions that make no difference to minicc's code. So do those that start with `sve` or `sme`.
const UNUSED: &str = "aes bf16 bti complxnum crc crypto dit dotprod flagm fmv fp-armv8 fp16fml fullfp16 i8mm jsconv lse2 \
    mte neon outline-atomics pauth perfmon rand ras rcpc rdm sb sha2 sha3 sm4 spe ssbs v8a";

/// Taking one of these away changes how floats are passed.
const REQUIRED: &[&str] = &["fp-armv8", "neon"];

/// The starts of names that promise another ABI or hardened code, which it would be wrong to ignore.
const REFUSED: &[&str] =
    &["reserve-", "call-saved-", "strict-align", "execute-only", "harden-sls", "tagged-globals", "tpidr"];

impl Features {
    /// `None` if no AArch64 CPU has this name.
    pub fn of_cpu(name: &str) -> Option<Self> {
        #[cfg(target_arch = "aarch64")]
        if name == "native" {
            return Some(if std::arch::is_aarch64_feature_detected!("lse") { Self::LSE } else { Self::empty() });
        }
        CPUS.iter().find(|(names, _)| names.split(' ').any(|known| known == name)).map(|&(_, features)| features)
    }

    /// Applies a `+a,-b` list from left to right. Names that minicc does not know change nothing.
    fn edited(mut self, list: &str) -> Result<Self, String> {
        for (enable, name) in feature_edits(list) {
            if if enable { is_refused(name) } else { REQUIRED.contains(&name) } {
                return Err(format!("the target feature '{}{name}' is not supported", if enable { '+' } else { '-' }));
            } else if name == "lse" || enable && is_later_version(name) {
                self.set(Self::LSE, enable);
            }
        }
        Ok(self)
    }
}

/// `v8.1a` and on.
fn is_later_version(name: &str) -> bool {
    matches!(name.as_bytes(), b"v9a" | [b'v', b'8' | b'9', b'.', b'1'..=b'9', b'a'])
}

fn is_refused(name: &str) -> bool {
    REFUSED.iter().any(|start| name.starts_with(start))
}

fn is_known(name: &str) -> bool {
    let is_unused =
        UNUSED.split(' ').any(|unused| unused == name) || name.starts_with("sve") || name.starts_with("sme");
    name == "lse" || is_unused || is_later_version(name) || is_refused(name)
}

/// What `-mcpu` and `-mattr` ask for.
#[derive(Clone, Debug)]
pub struct FeatureRequest {
    cpu: Features,
    list: String,
}

impl FeatureRequest {
    /// Unknown names are errors here, since a person typed them.
    pub fn new(cpu: Option<&str>, list: &str) -> Result<Self, String> {
        let cpu = cpu.unwrap_or("generic");
        let cpu = Features::of_cpu(cpu).ok_or_else(|| format!("unknown AArch64 CPU '{cpu}'"))?;
        if let Some((_, name)) = feature_edits(list).find(|(_, name)| !is_known(name)) {
            return Err(format!("unknown AArch64 feature '{name}'"));
        }
        cpu.edited(list)?;
        Ok(Self { cpu, list: list.to_owned() })
    }

    /// As in `llc`, the function's CPU wins over the requested one, and the requested list over the function's.
    pub fn for_function(&self, attrs: &TargetAttrs) -> Result<Features, String> {
        let cpu = attrs.cpu.as_deref().map_or(self.cpu, |name| Features::of_cpu(name).unwrap_or_default());
        cpu.edited(attrs.features.as_deref().unwrap_or_default())?.edited(&self.list)
    }
}
