//! The instruction set extensions that code may use, from CPU names and `+a,-b` lists in LLVM's spelling.

use ir::TargetAttrs;

use crate::processor::feature_edits;

bitflags::bitflags! {
    /// What a CPU has beyond the first x86-64, which had x87, SSE2 and `cmov`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Features: u32 {
        const SSE3 = 1 << 0;
        const SSSE3 = 1 << 1;
        const SSE41 = 1 << 2;
        const SSE42 = 1 << 3;
        const POPCNT = 1 << 4;
        const CX16 = 1 << 5;
        const MOVBE = 1 << 6;
        const LZCNT = 1 << 7;
        const BMI = 1 << 8;
        const BMI2 = 1 << 9;
        const ADX = 1 << 10;
        const AVX = 1 << 11;
        const AVX2 = 1 << 12;
        const FMA = 1 << 13;
        const F16C = 1 << 14;
        const AES = 1 << 15;
        const PCLMUL = 1 << 16;
        const SHA = 1 << 17;
        /// One instruction of SSE4.2, which may be asked for alone.
        const CRC32 = 1 << 18;
    }
}

macro_rules! features {
    ($($name:ident)|*) => { Features::empty()$(.union(Features::$name))* };
}

const UP_TO_SSSE3: Features = features!(SSE3 | SSSE3);
const UP_TO_SSE42: Features = UP_TO_SSSE3.union(features!(SSE41 | SSE42));
const UP_TO_AVX: Features = UP_TO_SSE42.union(Features::AVX);
const V2: Features = UP_TO_SSE42.union(features!(POPCNT | CX16));
const V3: Features = V2.union(features!(AVX | AVX2 | BMI | BMI2 | F16C | FMA | LZCNT | MOVBE));
const CIPHERS: Features = features!(AES | PCLMUL);

/// Each extension's name, its flag, and all that it implies.
const EXTENSIONS: &[(&str, Features, Features)] = &[
    ("sse3", Features::SSE3, features!()),
    ("ssse3", Features::SSSE3, Features::SSE3),
    ("sse4.1", Features::SSE41, UP_TO_SSSE3),
    ("sse4.2", Features::SSE42, UP_TO_SSE42),
    ("popcnt", Features::POPCNT, features!()),
    ("cx16", Features::CX16, features!()),
    ("movbe", Features::MOVBE, features!()),
    ("lzcnt", Features::LZCNT, features!()),
    ("bmi", Features::BMI, features!()),
    ("bmi2", Features::BMI2, features!()),
    ("adx", Features::ADX, features!()),
    ("avx", Features::AVX, UP_TO_SSE42),
    ("avx2", Features::AVX2, UP_TO_AVX),
    ("fma", Features::FMA, UP_TO_AVX),
    ("f16c", Features::F16C, UP_TO_AVX),
    ("aes", Features::AES, features!()),
    ("pclmul", Features::PCLMUL, features!()),
    ("sha", Features::SHA, features!()),
    ("crc32", Features::CRC32, features!()),
    ("vaes", features!(), Features::AES),
    ("vpclmulqdq", features!(), Features::PCLMUL),
    ("avx512f", features!(), UP_TO_AVX.union(features!(AVX2 | FMA | F16C))),
];

/// Extensions that make no difference to minicc's code. So do those that start with `avx` or `amx`.
const UNUSED: &str = "64bit clflushopt clwb clzero cmov cx8 fma4 fsgsbase fxsr gfni invpcid mmx mwaitx pku prfchw rdpid \
    rdrnd rdseed rtm sahf sse sse2 sse4a tbm x87 xop xsave xsavec xsaveopt xsaves";

/// Taking one of these away changes how floats are passed.
const REQUIRED: &[&str] = &["x87", "sse", "sse2"];

/// The starts of names that promise another ABI or hardened code, which it would be wrong to ignore.
const REFUSED: &[&str] = &["soft-float", "retpoline", "lvi-", "harden-sls", "seses", "reserve-"];

const CPUS: &[(&str, Features)] = &[
    ("generic x86-64 k8 opteron athlon64", features!()),
    ("nocona k8-sse3", features!(SSE3 | CX16)),
    ("amdfam10 barcelona", features!(SSE3 | CX16 | POPCNT | LZCNT)),
    ("core2", UP_TO_SSSE3.union(Features::CX16)),
    ("atom bonnell", UP_TO_SSSE3.union(features!(CX16 | MOVBE))),
    ("btver1", UP_TO_SSSE3.union(features!(CX16 | POPCNT | LZCNT))),
    ("penryn", UP_TO_SSSE3.union(features!(CX16 | SSE41))),
    ("x86-64-v2 nehalem corei7", V2),
    ("westmere", V2.union(CIPHERS)),
    ("silvermont slm", V2.union(CIPHERS).union(Features::MOVBE)),
    ("goldmont goldmont-plus tremont", V2.union(CIPHERS).union(features!(MOVBE | SHA))),
    ("sandybridge corei7-avx", V2.union(CIPHERS).union(Features::AVX)),
    ("ivybridge core-avx-i", V2.union(CIPHERS).union(features!(AVX | F16C))),
    ("bdver1", V2.union(CIPHERS).union(features!(AVX | LZCNT))),
    ("bdver2 bdver3", V2.union(CIPHERS).union(features!(AVX | LZCNT | F16C | FMA | BMI))),
    ("btver2", V2.union(CIPHERS).union(features!(AVX | LZCNT | F16C | BMI | MOVBE))),
    ("x86-64-v3 x86-64-v4", V3),
    ("haswell core-avx2 bdver4", V3.union(CIPHERS)),
    ("broadwell skylake skylake-avx512 skx cascadelake cooperlake", V3.union(CIPHERS).union(Features::ADX)),
    (
        "cannonlake icelake-client icelake-server tigerlake rocketlake alderlake raptorlake meteorlake arrowlake \
         lunarlake pantherlake gracemont sierraforest sapphirerapids emeraldrapids graniterapids diamondrapids znver1 \
         znver2 znver3 znver4 znver5",
        V3.union(CIPHERS).union(features!(ADX | SHA)),
    ),
];

impl Features {
    /// `None` if no x86-64 CPU has this name.
    pub fn of_cpu(name: &str) -> Option<Self> {
        if name == "native" {
            return Self::of_host();
        }
        CPUS.iter().find(|(names, _)| names.split(' ').any(|known| known == name)).map(|&(_, features)| features)
    }

    #[cfg(target_arch = "x86_64")]
    fn of_host() -> Option<Self> {
        macro_rules! detected {
            ($($name:tt: $flag:ident),*) => { [$(is_x86_feature_detected!($name).then_some(Self::$flag)),*] };
        }
        let flags = detected!(
            "sse3": SSE3, "ssse3": SSSE3, "sse4.1": SSE41, "sse4.2": SSE42, "popcnt": POPCNT, "cmpxchg16b": CX16,
            "movbe": MOVBE, "lzcnt": LZCNT, "bmi1": BMI, "bmi2": BMI2, "adx": ADX, "avx": AVX, "avx2": AVX2,
            "fma": FMA, "f16c": F16C, "aes": AES, "pclmulqdq": PCLMUL, "sha": SHA
        );
        Some(flags.into_iter().flatten().collect())
    }

    #[cfg(not(target_arch = "x86_64"))]
    fn of_host() -> Option<Self> {
        None
    }

    /// Applies a `+a,-b` list from left to right. Names that minicc does not know change nothing.
    fn edited(mut self, list: &str) -> Result<Self, String> {
        for (enable, name) in feature_edits(list) {
            if if enable { is_refused(name) } else { REQUIRED.contains(&name) } {
                return Err(format!("the target feature '{}{name}' is not supported", if enable { '+' } else { '-' }));
            }
            let Some(&(_, flag, implied)) = EXTENSIONS.iter().find(|extension| extension.0 == name) else { continue };
            if enable {
                self |= flag | implied;
            } else {
                let dependents = EXTENSIONS.iter().filter(|extension| extension.2.intersects(flag));
                self -= dependents.map(|extension| extension.1).collect::<Self>() | flag;
            }
        }
        Ok(self)
    }
}

fn is_refused(name: &str) -> bool {
    REFUSED.iter().any(|start| name.starts_with(start))
}

fn is_known(name: &str) -> bool {
    EXTENSIONS.iter().any(|extension| extension.0 == name)
        || UNUSED.split(' ').any(|unused| unused == name)
        || ["avx", "amx"].iter().any(|start| name.starts_with(start))
        || is_refused(name)
}

/// What `-mcpu` and `-mattr` ask for.
#[derive(Clone, Debug, Default)]
pub struct FeatureRequest {
    cpu: Features,
    list: String,
}

impl FeatureRequest {
    /// Unknown names are errors here, since a person typed them.
    pub fn new(cpu: Option<&str>, list: &str) -> Result<Self, String> {
        let cpu = cpu.unwrap_or("x86-64");
        let cpu = Features::of_cpu(cpu).ok_or_else(|| format!("unknown x86-64 CPU '{cpu}'"))?;
        if let Some((_, name)) = feature_edits(list).find(|(_, name)| !is_known(name)) {
            return Err(format!("unknown x86-64 feature '{name}'"));
        }
        cpu.edited(list)?;
        Ok(Self { cpu, list: list.to_owned() })
    }

    /// As in `llc`, the function's CPU wins over the requested one, and the requested list over the function's.
    ///
    /// A CPU that is newer than minicc counts as the baseline: front ends list its features too.
    pub fn for_function(&self, attrs: &TargetAttrs) -> Result<Features, String> {
        let cpu = attrs.cpu.as_deref().map_or(self.cpu, |name| Features::of_cpu(name).unwrap_or_default());
        cpu.edited(attrs.features.as_deref().unwrap_or_default())?.edited(&self.list)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn features(request: (&str, &str), function: (Option<&str>, &str)) -> Result<Features, String> {
        let attrs = TargetAttrs { cpu: function.0.map(Into::into), features: Some(function.1.into()) };
        FeatureRequest::new(Some(request.0), request.1)?.for_function(&attrs)
    }

    #[test]
    fn implications_run_both_ways() {
        assert_eq!(features(("x86-64", "+avx2"), (None, "")), Ok(UP_TO_AVX | Features::AVX2));
        let without_vectors = features!(SSE3 | SSSE3 | POPCNT | CX16 | BMI | BMI2 | LZCNT | MOVBE);
        assert_eq!(features(("x86-64-v3", "-sse4.1"), (None, "")), Ok(without_vectors));
    }

    #[test]
    fn the_functions_cpu_and_the_requested_list_win() {
        assert_eq!(features(("znver3", ""), (Some("x86-64"), "+cmov,+novel")), Ok(features!()));
        assert_eq!(features(("x86-64", "-bmi,+adx"), (None, "+bmi,+popcnt")), Ok(features!(POPCNT | ADX)));
    }

    #[test]
    fn typos_and_other_abis_are_errors() {
        let error = |request, function| features(request, function).unwrap_err();
        assert_eq!(error(("zen", ""), (None, "")), "unknown x86-64 CPU 'zen'");
        assert_eq!(error(("x86-64", "+bmi3"), (None, "")), "unknown x86-64 feature 'bmi3'");
        assert_eq!(error(("x86-64", ""), (None, "-sse2")), "the target feature '-sse2' is not supported");
        assert_eq!(error(("x86-64", "+soft-float"), (None, "")), "the target feature '+soft-float' is not supported");
    }
}
