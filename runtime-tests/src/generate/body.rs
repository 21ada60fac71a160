//! The function being generated: what is in scope, and how statements and expression trees grow.

use fastrand::Rng;
use ir::{Builder, CastOp, Constant, Function, Loc, Signedness, Symbol, Type, Value};

use super::memory::{Cell, Region};
use super::naive::Object;
use super::palette::{self, interesting, machine_int};
use super::program::Program;

/// One way to compute a value of a type. If the type does not suit it, it builds nothing and gives `None`.
pub(super) type Recipe<B> = fn(&mut B, Type) -> Option<Value>;

pub(super) struct Body<'a, 'm> {
    pub program: &'a mut Program<'m>,
    pub build: Builder<'a>,
    pub rng: Rng,
    /// Values that dominate the builder's position. None is a pointer or poison.
    pub pool: Vec<Value>,
    pub regions: Vec<Region>,
    pub cells: Vec<Cell>,
    pub objects: Vec<Object>,
    /// The counters of the enclosing loops that are known to lie from zero to below a bound.
    pub counters: Vec<(Value, u64)>,
    /// How to return from the function, where that may be done early.
    pub exit: Option<fn(&mut Self)>,
    /// An `i64` that depends on all that has been absorbed.
    pub checksum: Value,
    /// How many loops, branches and calls enclose the position.
    pub nesting: u32,
    /// How many more levels the current tree may have.
    pub height: u32,
}

/// How much was in scope at some point.
#[derive(Clone, Copy, Default)]
pub(super) struct Scope {
    pub values: usize,
    pub regions: usize,
    pub cells: usize,
    pub objects: usize,
}

impl<'a, 'm> Body<'a, 'm> {
    pub fn new(program: &'a mut Program<'m>, func: &'a mut Function, mut rng: Rng) -> Self {
        let entry = func.entry();
        let mut build = Builder::at_end(func, entry, Loc::UNKNOWN);
        let region = |&(id, size): &(_, u64)| {
            Region::shared(build.address_of(Symbol::Global(id)), size, program.module.globals[id].align)
        };
        let regions = program.data.iter().map(region).collect();
        let checksum = build.int(Type::I64, rng.i64(..1 << 20));
        let (pool, cells, objects, counters) = Default::default();
        let mut body = Self {
            program,
            build,
            rng,
            pool,
            regions,
            cells,
            objects,
            counters,
            exit: None,
            checksum,
            nesting: 0,
            height: 2,
        };
        if body.is_naive() {
            body.bring_variables_into_scope();
        }
        body
    }

    pub fn scope(&self) -> Scope {
        Scope {
            values: self.pool.len(),
            regions: self.regions.len(),
            cells: self.cells.len(),
            objects: self.objects.len(),
        }
    }

    /// Adds statements until the function has about `size` instructions.
    pub fn statements_until(&mut self, size: usize) {
        while self.build.inst_bound() < size {
            self.statement();
        }
    }

    pub fn statements(&mut self, at_most: usize) {
        (0..self.rng.usize(..=at_most)).for_each(|_| self.statement());
    }

    fn statement(&mut self) {
        let nested = u32::from(self.nesting == 0) + u32::from(self.nesting < 2);
        let statement = self.choose::<fn(&mut Self)>(&[
            (40, Self::expression),
            (8, Self::early_load),
            (10, Self::store),
            (10, Self::read_modify_write),
            (3, Self::new_cell),
            (3, Self::new_stack_region),
            (4, Self::bulk_memory),
            (3, Self::atomic),
            (1, Self::hint),
            (3, Self::carry_chain),
            (nested * u32::from(self.program.dialect.is_for_cpu()), Self::dynamic_stack_region),
            (nested, Self::register_pressure),
            (5 * nested, Self::diamond),
            (3 * nested, Self::counted_loop),
            (2 * nested, Self::multiway_branch),
            (nested, Self::tangle),
            (4 * nested, Self::call),
        ]);
        self.height = self.pick(&[1, 2, 2, 3]);
        if self.is_naive() && self.chance(55) {
            self.naive_statement(nested)
        } else {
            statement(self)
        }
        self.height = 1;
    }

    pub fn expression(&mut self) {
        let ty = self.any_type();
        let value = self.operation(ty);
        self.pool.push(value);
    }

    /// More values than there are registers, live across other statements.
    fn register_pressure(&mut self) {
        let types =
            [self.any_type(), machine_int(&mut self.rng)].map(|ty| if ty.bits() > 128 { Type::I64 } else { ty });
        let scope = self.scope();
        let mut held = Vec::new();
        for _ in 0..self.rng.usize(10..24) {
            self.height = 1;
            let ty = self.pick(&types);
            held.push(self.operation(ty));
        }
        self.pool.extend(&held);
        self.nested(|body| if body.rng.bool() { body.call() } else { body.statements(3) });
        self.rng.shuffle(&mut held);
        held.into_iter().for_each(|value| self.absorb(value));
        self.leave(scope);
    }

    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.nesting += 1;
        let result = work(self);
        self.nesting -= 1;
        result
    }
}

/// Expression trees.
impl Body<'_, '_> {
    /// A value that is seldom a constant.
    pub fn value(&mut self, ty: Type) -> Value {
        if self.height == 0 || self.chance(35) {
            return self.leaf(ty);
        }
        let value = self.operation(ty);
        // A second user must keep a selector from folding the value away.
        if self.chance(12) {
            self.pool.push(value);
        }
        value
    }

    /// A value that is often a constant.
    pub fn operand(&mut self, ty: Type) -> Value {
        if self.chance(35) { self.constant(ty) } else { self.value(ty) }
    }

    /// Two operands, of which at most one is likely to be a constant.
    pub fn operands(&mut self, ty: Type) -> [Value; 2] {
        let first = self.value(ty);
        let second = if self.chance(3) { first } else { self.operand(ty) };
        if self.chance(15) { [second, first] } else { [first, second] }
    }

    /// A new instruction, with the tree below it.
    pub fn operation(&mut self, ty: Type) -> Value {
        self.lower(|body| {
            loop {
                let recipe: Recipe<Self> = match ty.float_kind() {
                    _ if ty.element() == Type::I1 && body.chance(85) => body.condition_recipe(),
                    _ if ty.is_vector() && body.chance(25) => body.vector_recipe(),
                    Some(_) => body.float_recipe(),
                    None => body.integer_recipe(),
                };
                if let Some(value) = recipe(body, ty) {
                    break value;
                }
            }
        })
    }

    /// Gives the trees that `work` grows one level less.
    pub fn lower<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let height = self.height;
        self.height = height.saturating_sub(1);
        let result = work(self);
        self.height = height;
        result
    }

    fn leaf(&mut self, ty: Type) -> Value {
        if self.is_naive()
            && self.rng.bool()
            && let Some(value) = self.load(ty)
        {
            return value;
        }
        if let Some(value) = self.pooled(|found| found == ty).filter(|_| self.chance(80)) {
            return value;
        }
        // Truncation leaves dirty bits above the value.
        let is_other_int = |found: Type| found.element().is_int() && found.with_element(ty) == ty && found != ty;
        if let Some(value) = self.pooled(is_other_int).filter(|_| self.chance(50)) {
            return self.convert_integer(value, ty);
        }
        let loaded = self.loaded(ty);
        // Sharing leaves keeps a program from being mostly addresses and loads.
        if self.rng.bool() {
            self.pool.push(loaded);
        }
        loaded
    }

    /// From memory, by way of an integer if no memory can hold the type.
    fn loaded(&mut self, ty: Type) -> Value {
        self.load(ty).unwrap_or_else(|| {
            let source = ty.with_element(machine_int(&mut self.rng));
            let source = self.load(source).or_else(|| self.load(ty.with_element(Type::I8)));
            self.convert_integer(source.expect("a byte for each lane can be loaded"), ty)
        })
    }

    /// To an integer or a float of as many lanes.
    pub fn convert_integer(&mut self, value: Value, ty: Type) -> Value {
        let signedness = self.signedness();
        match (ty.float_kind(), signedness) {
            (None, _) => self.build.resize(value, ty, signedness),
            (Some(_), Signedness::Signed) => self.build.cast(CastOp::SiToFp, value, ty),
            (Some(_), Signedness::Unsigned) => self.build.cast(CastOp::UiToFp, value, ty),
        }
    }

    /// A value from the pool, and rather one that is still unused.
    pub fn pooled(&mut self, accepts: impl Fn(Type) -> bool) -> Option<Value> {
        let fitting: Vec<Value> = self.pool.iter().copied().filter(|&value| accepts(self.build.ty(value))).collect();
        let unused = fitting.iter().copied().rfind(|&value| self.build.use_count(value) == 0);
        unused.filter(|_| self.chance(60)).or_else(|| self.rng.choice(fitting))
    }

    pub fn constant(&mut self, ty: Type) -> Value {
        self.constant_from(ty, |rng| interesting(rng, ty.element()))
    }

    /// A scalar, a splat, or a vector whose lanes differ.
    pub fn constant_from(&mut self, ty: Type, bits: impl Fn(&mut Rng) -> ir::ApInt) -> Value {
        if !ty.is_vector() || self.rng.bool() {
            return self.build.splat_bits(ty, bits(&mut self.rng));
        }
        let lanes = (0..ty.lanes()).map(|_| self.build.splat_bits(ty.element(), bits(&mut self.rng))).collect();
        self.build.constant(ty, Constant::Vector(lanes))
    }

    pub fn select(&mut self, ty: Type) -> Option<Value> {
        let [then, otherwise] =
            if self.chance(15) { [self.constant(ty), self.constant(ty)] } else { self.operands(ty) };
        let condition = if self.rng.bool() { ty.with_element(Type::I1) } else { Type::I1 };
        let condition = self.condition(condition);
        Some(self.build.select(condition, then, otherwise))
    }
}

/// Choices.
impl Body<'_, '_> {
    pub fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    /// For a feature that a GPU lacks.
    pub fn cpu_chance(&mut self, percent: u8) -> bool {
        self.chance(percent) && self.program.dialect.is_for_cpu()
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        palette::pick(&mut self.rng, options)
    }

    pub fn choose<T: Copy>(&mut self, options: &[(u32, T)]) -> T {
        self.program.palette.choose(&mut self.rng, options)
    }

    pub fn signedness(&mut self) -> Signedness {
        self.pick(&[Signedness::Unsigned, Signedness::Signed])
    }

    pub fn any_type(&mut self) -> Type {
        if self.chance(5) { Type::I1 } else { palette::pick(&mut self.rng, &self.program.palette.types) }
    }

    /// One of the program's types that `accepts` takes, if it has any.
    pub fn favoured_type(&mut self, accepts: impl Fn(Type) -> bool) -> Option<Type> {
        self.rng.choice(self.program.palette.types.iter().copied().filter(|&ty| accepts(ty)).collect::<Vec<_>>())
    }

    /// An integer type with the lanes of `like`.
    pub fn int_type(&mut self, like: Type) -> Type {
        let favoured = self.favoured_type(|ty| ty.element().is_int() && (ty.element_bits() <= 64 || !like.is_vector()));
        like.with_element(favoured.filter(|_| self.chance(70)).unwrap_or_else(|| machine_int(&mut self.rng)))
    }
}
