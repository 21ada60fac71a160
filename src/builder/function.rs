//! A body under construction: its blocks and variables, and the checks on their handles.
//!
//! Types and dominance are left to the verifier.

use std::fmt;
use std::sync::Arc;

use ir::{Access, Align, BlockId, Builder, Diagnostic, GlobalId, InstId, Layout, Loc, Op, ValueList};

use super::module::Symbols;
use super::{Misuse, ModuleBuilder, Owner, Type, require};

/// Appends instructions to one block of a function at a time.
///
/// A block ends with one of [`jump`](Self::jump), [`branch`](Self::branch), [`switch`](Self::switch),
/// [`ret`](Self::ret) and [`trap`](Self::trap). One that is empty and that nothing goes to is dropped.
pub struct FunctionBuilder<'module> {
    module: &'module mut ModuleBuilder,
    /// Where the body is among the module's. `None` after a misuse.
    index: Option<usize>,
    pub(super) owner: Owner,
}

/// A constant, a parameter or a result, in the function that gave it.
///
/// A result may be used only where every path has computed it. A [`Variable`] takes a value anywhere else.
#[derive(Clone, Copy, Debug)]
pub struct Value(pub(super) Owner, pub(super) Option<ir::Value>);

/// A run of instructions that is entered only at its start, in the function that gave it.
#[derive(Clone, Copy, Debug)]
pub struct Block(Owner, Option<BlockId>);

/// A local variable without an address, in the function that gave it.
#[derive(Clone, Copy, Debug)]
pub struct Variable {
    slot: Value,
    ty: Type,
}

impl<'module> FunctionBuilder<'module> {
    pub(super) fn new(module: &'module mut ModuleBuilder, index: Option<usize>) -> Self {
        let owner = index.map_or_else(Owner::fresh, |index| module.bodies[index].owner);
        Self { module, index, owner }
    }

    /// The module, to declare or define other symbols on the way.
    pub fn module(&mut self) -> &mut ModuleBuilder {
        self.module
    }

    /// A parameter, counted from zero.
    #[track_caller]
    pub fn param(&mut self, index: usize) -> Value {
        self.value(|site| site.build.params().nth(index).ok_or_else(|| format!("there is no parameter {index}")))
    }

    /// A new, empty block.
    #[track_caller]
    pub fn block(&mut self) -> Block {
        Block(self.owner, self.attempt(|site| Ok(site.build.add_block())))
    }

    /// The block that instructions go to now.
    pub fn current_block(&self) -> Block {
        Block(self.owner, self.index().map(|index| self.module.bodies[index].current))
    }

    /// Makes later instructions go to the end of this block.
    #[track_caller]
    pub fn switch_to(&mut self, block: Block) {
        if let Some((index, block)) = self.index().zip(self.attempt(|site| site.block(block))) {
            self.module.bodies[index].current = block;
        }
    }

    /// A new variable. It is zero when the function starts.
    #[track_caller]
    pub fn variable(&mut self, ty: Type) -> Variable {
        let slot = self.value(|site| {
            let access = natural(ty.lower());
            let slot = site.build.stack_slot(Layout { size: access.align.bytes(), align: access.align });
            let (zero, end_of_entry) = (site.build.zero(ty.lower()), site.build.terminator(site.build.entry()));
            site.build.position = ir::Position::Before(end_of_entry);
            site.build.store(zero, slot, access);
            Ok(slot)
        });
        Variable { slot, ty }
    }

    /// What a variable holds here.
    #[track_caller]
    pub fn get(&mut self, variable: Variable) -> Value {
        self.load(variable.ty, variable.slot)
    }

    /// Gives a variable a value of its type.
    #[track_caller]
    pub fn set(&mut self, variable: Variable, value: Value) {
        self.attempt(|site| {
            let (wanted, given) = (variable.ty.lower(), site.ty(value)?);
            if given == wanted {
                Ok(())
            } else {
                Err(format!("a variable of type {wanted} cannot be set to one of type {given}"))
            }
        });
        self.store(value, variable.slot);
    }

    /// `None` too if another module has been put in the place that [`Self::module`] lends.
    fn index(&self) -> Option<usize> {
        self.index.filter(|&index| self.module.bodies.get(index).is_some_and(|body| body.owner == self.owner))
    }

    /// Runs a step, unless there has been a misuse.
    #[track_caller]
    pub(super) fn attempt<T>(&mut self, step: impl FnOnce(&mut Site) -> Result<T, Misuse>) -> Option<T> {
        let (index, owner) = (self.index(), self.owner);
        let loc = self.module.callers.note(index.map(|index| &self.module.bodies[index].name));
        self.module.attempt(loc, |module| {
            let Body { func, current, .. } =
                &mut module.bodies[index.ok_or("the function belongs to another module")?];
            step(&mut Site { build: Builder::at_end(func, *current, loc), symbols: &module.symbols, owner })
        })
    }

    #[track_caller]
    pub(super) fn value(&mut self, step: impl FnOnce(&mut Site) -> Result<ir::Value, Misuse>) -> Value {
        Value(self.owner, self.attempt(step))
    }
}

impl fmt::Debug for FunctionBuilder<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("FunctionBuilder").finish_non_exhaustive()
    }
}

/// Where the next instruction goes.
pub(super) struct Site<'a> {
    pub build: Builder<'a>,
    pub symbols: &'a Symbols,
    owner: Owner,
}

impl Site<'_> {
    pub fn value(&self, Value(owner, value): Value) -> Result<ir::Value, Misuse> {
        require(owner == self.owner, "a value or a variable belongs to another function")?;
        value.ok_or_else(|| "an operand is the result of a call that has none".into())
    }

    pub fn block(&self, Block(owner, block): Block) -> Result<BlockId, Misuse> {
        block.filter(|_| owner == self.owner).ok_or_else(|| "a block belongs to another function".into())
    }

    /// Appends one instruction, whatever the types of its operands.
    pub fn append(
        &mut self,
        op: Op,
        args: &[Value],
        results: &[ir::Type],
        targets: &[Block],
    ) -> Result<InstId, Misuse> {
        let args = args.iter().map(|&arg| self.value(arg)).collect::<Result<ValueList, _>>()?;
        let targets = targets.iter().map(|&target| self.block(target)).collect::<Result<Vec<_>, _>>()?;
        Ok(self.build.inst(op, &args, results, &targets))
    }

    pub fn ty(&self, value: Value) -> Result<ir::Type, Misuse> {
        self.value(value).map(|value| self.build.ty(value))
    }
}

pub(super) struct Body {
    func: ir::Function,
    name: Arc<str>,
    current: BlockId,
    owner: Owner,
}

impl Body {
    /// The entry block is kept for the frame's slots, so the first of the user's may start a loop.
    pub fn new(id: GlobalId, name: &[u8], signature: Arc<ir::Signature>, loc: Loc) -> Self {
        let mut func = ir::Function::new(id, signature);
        let (entry, current) = (func.entry(), func.add_block());
        Builder::at_end(&mut func, entry, loc).jump(current);
        Self { func, name: String::from_utf8_lossy(name).into(), current, owner: Owner::fresh() }
    }

    pub fn finish(self) -> ir::Result<ir::Function> {
        let Self { mut func, name, .. } = self;
        let is_empty = |block: &BlockId| func.first_inst(*block).is_none();
        if let Some(inst) = func.all_insts().find(|&inst| func.targets(inst).iter().any(is_empty)) {
            let is_start = func.block_of(inst) == func.entry();
            let message = if is_start {
                format!("'{name}' starts with an empty block")
            } else {
                "a target is an empty block".into()
            };
            return Err(Diagnostic::new(func.loc(inst), message));
        }
        func.blocks().filter(is_empty).collect::<Vec<_>>().into_iter().for_each(|block| func.remove_block(block));
        Ok(func)
    }
}

/// An access at a multiple of the type's size.
pub(super) fn natural(ty: ir::Type) -> Access {
    Access::aligned(Align::at_least(ty.store_size().into()))
}
