//! Which GPU and which version of PTX a module is written for.

use ir::{GlobalKind, Module};

/// Each architecture, with the first version of PTX from 7.8 on that has it. Versions are in tenths.
const ARCHITECTURES: &[(&str, u8)] = &[
    ("sm_75 sm_80 sm_86 sm_87 sm_89 sm_90", 78),
    ("sm_90a", 80),
    ("sm_100 sm_100a", 86),
    ("sm_120 sm_120a", 87),
    ("sm_100f sm_103 sm_103a sm_103f sm_120f sm_121 sm_121a sm_121f", 88),
    ("sm_88 sm_110 sm_110a sm_110f", 90),
];
const OLDEST: &str = "sm_75";
const DEFAULT: &str = "sm_80";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gpu {
    pub name: &'static str,
    /// The compute capability, as in 90.
    pub capability: u32,
    /// Of PTX, in tenths.
    pub version: u8,
}

impl Gpu {
    pub fn named(name: &str) -> Option<Self> {
        let mut known = ARCHITECTURES.iter().flat_map(|&(names, version)| names.split(' ').zip([version; 16]));
        let (name, version) = known.find(|known| known.0 == name)?;
        Some(Self { name, capability: capability(name)?, version })
    }
}

fn capability(name: &str) -> Option<u32> {
    name.strip_prefix("sm_")?.trim_end_matches(['a', 'f']).parse().ok()
}

/// The version that a feature such as `+ptx80` asks for.
fn version(feature: &str) -> Option<u8> {
    feature.strip_prefix("+ptx")?.parse().ok()
}

/// What `-mcpu` and `-mattr` ask for.
#[derive(Clone, Copy, Debug, Default)]
pub struct GpuRequest {
    gpu: Option<Gpu>,
    version: Option<u8>,
}

impl GpuRequest {
    pub fn new(cpu: Option<&str>, features: &str) -> Result<Self, String> {
        let gpu = cpu.map(|name| Gpu::named(name).ok_or_else(|| unknown_gpu(name))).transpose()?;
        let versions = features.split(',').filter(|feature| !feature.is_empty()).map(|feature| {
            version(feature)
                .ok_or_else(|| format!("unknown feature '{feature}'; PTX takes only a version, as in +ptx80"))
        });
        Ok(Self { gpu, version: versions.collect::<Result<Vec<_>, _>>()?.into_iter().max() })
    }

    /// For a module that names no GPU.
    pub fn gpu(&self) -> Gpu {
        self.gpu.or_else(|| Gpu::named(DEFAULT)).expect("the default is in the table")
    }

    /// The GPU that was asked for, or else the newest that a function of the module names.
    pub fn for_module(&self, module: &Module) -> ir::Result<Gpu> {
        let (mut newest, mut least_version) = (None::<Gpu>, self.version);
        for global in module.globals.values() {
            let GlobalKind::Function(declaration) = &global.kind else { continue };
            let features = declaration.target.features.iter().flat_map(|list| list.split(','));
            least_version = least_version.max(features.filter_map(version).max().filter(|_| self.version.is_none()));
            let Some(name) = declaration.target.cpu.as_deref().filter(|_| self.gpu.is_none()) else { continue };
            let name =
                if capability(name).is_some_and(|number| Some(number) < capability(OLDEST)) { OLDEST } else { name };
            let gpu = Gpu::named(name).ok_or_else(|| ir::Diagnostic::new(global.loc, unknown_gpu(name)))?;
            newest = newest.filter(|newest| newest.capability >= gpu.capability).or(Some(gpu));
        }
        let gpu = newest.unwrap_or_else(|| self.gpu());
        Ok(Gpu { version: gpu.version.max(least_version.unwrap_or(0)), ..gpu })
    }
}

fn unknown_gpu(name: &str) -> String {
    format!("unknown GPU '{name}'; try sm_75, sm_80, sm_86, sm_89, sm_90, sm_100 or sm_120")
}
