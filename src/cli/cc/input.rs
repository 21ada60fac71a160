//! An input file, and the language that it is in.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug)]
pub struct Input {
    pub path: PathBuf,
    pub language: Language,
}

/// Each prints as `-x` spells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Language {
    Ir,
    C,
    CHeader,
    CppOutput,
    #[strum(serialize = "c++")]
    Cxx,
    Cuda,
    Assembler,
    AssemblerWithCpp,
    /// An object, an archive or a shared library.
    #[strum(serialize = "none")]
    Binary,
}

impl Input {
    /// `language` is what `-x` has asked for.
    pub fn new(path: PathBuf, language: Option<Language>) -> Self {
        let language = match path.extension().and_then(|extension| extension.to_str()) {
            _ if let Some(language) = language => language,
            Some("ll") => Language::Ir,
            Some("c") => Language::C,
            Some("h") => Language::CHeader,
            Some("i") => Language::CppOutput,
            Some("cu") => Language::Cuda,
            Some("s") => Language::Assembler,
            Some("S" | "sx") => Language::AssemblerWithCpp,
            Some("o" | "a" | "so") => Language::Binary,
            Some("cc" | "cpp" | "cxx" | "c++" | "C" | "ii") => Language::Cxx,
            _ if is_binary(&path) => Language::Binary,
            _ => Language::Ir,
        };
        Self { path, language }
    }

    /// Where `cc` puts what it makes of this file: in the working directory.
    pub fn local_name(&self, extension: &str) -> PathBuf {
        Path::new(self.path.file_name().unwrap_or_default()).with_extension(extension)
    }
}

impl Language {
    /// Whether clang makes IR of it.
    pub fn needs_front_end(self) -> bool {
        matches!(self, Self::C | Self::CHeader | Self::CppOutput | Self::Cxx | Self::Cuda)
    }

    pub fn is_assembly(self) -> bool {
        matches!(self, Self::Assembler | Self::AssemblerWithCpp)
    }
}

/// Objects and libraries also go by names such as `f.lo` and `libz.so.1`. A pipe cannot be looked into.
fn is_binary(path: &Path) -> bool {
    let mut magic = [0; 4];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok()
        && matches!(&magic, b"\x7fELF" | b"!<ar" | b"!<th")
}
