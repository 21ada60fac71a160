//! Whole programs, and the module that holds several.

use std::sync::Arc;

use anyhow::Result;
use fastrand::Rng;
use ir::{
    Access, Align, Builder, CallSite, Chunk, Declaration, FnAttrs, Function, Global, GlobalId, GlobalKind, Linkage,
    Loc, Module, Shape, Signature, Symbol, Type, Variable,
};

use super::body::Body;
use super::checksum;
use super::flags::Wishes;
use super::memory::MAX_ACCESS_BYTES;
use super::naive::{Aliasing, Unit};
use super::palette::{Palette, pick, random_bytes};
use crate::Cpu;

/// Names one program, whatever module it is in.
pub type Seed = u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// What LLVM's tools can read too.
    Llvm,
    /// With the operations that LLVM lacks, and only the types that the CPU has.
    Minicc(Cpu),
    /// Those too, but nothing that a GPU lacks. The programs are shorter, since `ptxas` is slow.
    Gpu,
}

impl Dialect {
    /// Whether there may be floats beyond 64 bits, libm, variadic functions, forced tail calls, computed gotos, dynamic
    /// stack objects, and atomics on the stack.
    pub(super) fn is_for_cpu(self) -> bool {
        self != Self::Gpu
    }
}

/// What the functions of one program share.
pub(super) struct Program<'m> {
    pub module: &'m mut Module,
    pub wishes: &'m mut Wishes,
    pub aliasing: &'m mut Aliasing,
    pub dialect: Dialect,
    pub palette: Palette,
    /// The module's function that sums memory.
    pub digest: GlobalId,
    /// An `i64` variable, to which each function adds its checksum.
    pub total: GlobalId,
    /// Variables of random bytes, with their sizes.
    pub data: Vec<(GlobalId, u64)>,
    /// Only a naive program has one.
    pub unit: Option<Unit>,
    seed: Seed,
    symbol_count: usize,
}

/// A module whose `main` runs the programs in turn, and prints a line for each.
pub fn generate(seeds: impl IntoIterator<Item = Seed>, dialect: Dialect) -> Result<Module> {
    let (mut module, mut wishes, mut aliasing) = (Module::default(), Wishes::default(), Aliasing::default());
    let mut digest = declare(&mut module, "digest", checksum::digest_signature());
    checksum::build_digest(&mut digest);
    let digest = define(&mut module, digest);

    let programs: Vec<_> = seeds
        .into_iter()
        .map(|seed| add_program(&mut module, &mut wishes, &mut aliasing, digest, seed, dialect))
        .collect();
    add_main(&mut module, &programs);
    module.tbaa = aliasing.0.finish();
    wishes.grant_true_ones(&mut module)?;
    Ok(module)
}

/// Returns the function that runs the program, and the variable where that leaves the checksum.
fn add_program(
    module: &mut Module,
    wishes: &mut Wishes,
    aliasing: &mut Aliasing,
    digest: GlobalId,
    seed: Seed,
    dialect: Dialect,
) -> [GlobalId; 2] {
    let mut rng = Rng::with_seed(seed);
    let total = module.globals.push(variable(&format!("p{seed}_total"), vec![0; 8], Align::at_least(8)));
    let palette = Palette::new(&mut rng, dialect);
    let mut program = Program {
        module,
        wishes,
        aliasing,
        dialect,
        palette,
        digest,
        total,
        data: Vec::new(),
        unit: None,
        seed,
        symbol_count: 0,
    };
    for _ in 0..rng.usize(1..=2) {
        let size = if rng.u8(..10) == 0 { 320 } else { MAX_ACCESS_BYTES + 8 * rng.u64(..4) };
        let global = variable(&program.fresh_name(), random_bytes(&mut rng, size), Align::at_least(16));
        program.data.push((program.module.globals.push(Global { dso_local: rng.u8(..4) != 0, ..global }), size));
    }

    let size = if rng.u8(..20) == 0 { rng.usize(150..400) } else { rng.usize(30..120) };
    let mut size = if dialect.is_for_cpu() { size } else { size / 3 };
    if dialect.is_for_cpu() && rng.u8(..5) < 2 {
        program.unit = Some(Unit::new(&mut program, &mut rng));
        size += 250;
    }
    let entry = program.add_function(Signature::new([], Shape::Void), rng, |body| {
        if body.is_naive() {
            body.publish_variable();
        }
        body.statements_until(size);
        body.absorb_global_data();
        body.end_function();
        body.build.ret(&[]);
    });
    [entry, total]
}

impl Program<'_> {
    pub fn fresh_name(&mut self) -> String {
        self.symbol_count += 1;
        format!("p{}_{}", self.seed, self.symbol_count)
    }

    pub fn add_variable(&mut self, bytes: Vec<u8>, align: Align) -> GlobalId {
        let global = variable(&self.fresh_name(), bytes, align);
        self.module.globals.push(Global { linkage: Linkage::Internal, ..global })
    }

    pub fn add_constant(&mut self, bytes: Vec<u8>, align: Align) -> GlobalId {
        let id = self.add_variable(bytes, align);
        if let GlobalKind::Variable(variable) = &mut self.module.globals[id].kind {
            variable.constant = true;
        }
        id
    }

    pub fn add_function(&mut self, signature: Signature, mut rng: Rng, fill: impl FnOnce(&mut Body)) -> GlobalId {
        let name = self.fresh_name();
        let mut func = declare(self.module, &name, signature);
        self.module.globals[func.id].linkage = if rng.bool() { Linkage::Internal } else { Linkage::External };
        // Inlining must leave some calls for the back end.
        if let GlobalKind::Function(declaration) = &mut self.module.globals[func.id].kind {
            declaration.attrs = pick(&mut rng, &[FnAttrs::NOINLINE, FnAttrs::empty(), FnAttrs::empty()]);
        }
        fill(&mut Body::new(self, &mut func, rng.fork()));
        self.wishes.make(&func, &mut rng);
        define(self.module, func)
    }
}

fn variable(name: &str, bytes: Vec<u8>, align: Align) -> Global {
    let (size, initializer) = (bytes.len() as u64, Some(vec![Chunk::Bytes(bytes)]));
    let variable = Variable {
        size,
        constant: false,
        host_writes: false,
        thread_local: None,
        space: Default::default(),
        initializer,
    };
    Global { align, dso_local: true, ..Global::new(name, GlobalKind::Variable(variable)) }
}

/// Returns an empty body, for [`define`].
pub(crate) fn declare(module: &mut Module, name: &str, signature: Signature) -> Function {
    let signature = Arc::new(signature);
    let declaration = Declaration::new(signature.clone());
    Function::new(module.globals.push(Global::new(name, GlobalKind::Function(declaration))), signature)
}

pub(crate) fn define(module: &mut Module, func: Function) -> GlobalId {
    let id = func.id;
    if let GlobalKind::Function(declaration) = &mut module.globals[id].kind {
        declaration.has_body = true;
    }
    module.functions.push(func);
    id
}

fn add_main(module: &mut Module, programs: &[[GlobalId; 2]]) {
    let printf_taking =
        |params: &[Type]| Signature { fixed_params: Some(1), ..Signature::new(params.to_vec(), Type::I32) };
    let printf = declare(module, "printf", printf_taking(&[Type::PTR])).id;
    let format = module.globals.push(variable("format", b"%016llx\n\0".to_vec(), Align::ONE));
    let mut main = declare(module, "main", Signature::new([], Type::I32));

    let entry = main.entry();
    let mut build = Builder::at_end(&mut main, entry, Loc::UNKNOWN);
    for &[run, total] in programs {
        let [run, total, printf, format] = [run, total, printf, format].map(|id| build.address_of(Symbol::Global(id)));
        build.call(CallSite::new(Signature::new([], Shape::Void)), run, &[]);
        let total = build.load(Type::I64, total, Access::aligned(Align::at_least(8)));
        build.call(CallSite::new(printf_taking(&[Type::PTR, Type::I64])), printf, &[format, total]);
    }
    let success = build.zero(Type::I32);
    build.ret(&[success]);
    define(module, main);
}
