//! The names of targets: `-march` values and triples.

pub use targets::Arch;

/// What may follow the processor and the vendor in the triple of a 64-bit System V target with ELF files.
const SYSTEMS: &[&str] = &["unknown", "none", "linux", "gnu", "musl", "elf"];

/// Whether minicc generates code for a triple, or a processor's name.
pub fn is_supported(triple: &str) -> bool {
    let mut parts = triple.split('-').skip(1);
    // The vendor may be left out, so a system may stand in its place.
    let vendor = parts.next().unwrap_or_default();
    let is_foreign = ["apple", "windows", "darwin", "mingw", "w64"].iter().any(|name| vendor.starts_with(name));
    match Arch::of_triple(triple) {
        Some(Arch::X86_64 | Arch::AArch64) => {
            !is_foreign && parts.all(|part| part.is_empty() || SYSTEMS.contains(&part))
        }
        Some(Arch::Nvptx64) => parts.all(|part| ["", "cuda", "gpulibs", "unknown"].contains(&part)),
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_abis_are_not_supported() {
        for triple in ["x86_64", "x86_64--", "x86_64-linux-gnu", "x86_64-redhat-linux", "amd64-alpine-linux-musl"] {
            assert!(is_supported(triple), "{triple}");
        }
        for triple in ["i686-linux", "x86_64-pc-windows-gnu", "x86_64-windows", "x86_64-apple", "x86_64-linux-gnux32"] {
            assert!(!is_supported(triple), "{triple}");
        }
    }
}
