//! Loads a module: gives each symbol an address, and each variable its contents.

use cranelift_entity::SecondaryMap;

use super::datum::{Datum, junk_datum};
use super::halt::{Halt, Step};
use super::library::{LibraryFn, Stream};
use super::machine::Interpreter;
use super::memory::Kind;
use crate::{
    Align, ApInt, Chunk, Constant, Diagnostic, Function, Global, GlobalId, GlobalKind, Layout, Linkage, Result, Symbol,
    Value,
};

/// What lies at the address of a function.
#[derive(Clone)]
pub(super) enum Callee {
    /// An index into the module's functions.
    Body(usize),
    Library(LibraryFn),
    Missing(String),
}

impl Interpreter<'_> {
    pub(super) fn load_module(&mut self) -> Result<()> {
        let module = self.module;
        let mut bodies = SecondaryMap::new();
        module.functions.iter().enumerate().for_each(|(index, func)| bodies[func.id] = Some(index));

        let mut for_each_global = |stage: &dyn Fn(&mut Self, GlobalId) -> Step| {
            module.globals.iter().try_for_each(|(id, global)| match stage(self, id) {
                Err(Halt::Error(message)) => Err(Diagnostic::new(global.loc, message)),
                _ => Ok(()),
            })
        };
        for_each_global(&|this, id| this.place(&module.globals[id], bodies[id]).map(|at| this.addresses[id] = at))?;
        for_each_global(&Self::resolve_alias)?;
        for_each_global(&Self::initialize)
    }

    fn place(&mut self, global: &Global, body: Option<usize>) -> Step<u64> {
        let name = String::from_utf8_lossy(&global.name);
        let is_optional = global.linkage == Linkage::ExternWeak;
        match &global.kind {
            GlobalKind::Function(_) => match body.map_or_else(|| self.outside_function(&name), Callee::Body) {
                Callee::Missing(_) if is_optional => Ok(0),
                callee => self.place_function(callee, global.align),
            },
            GlobalKind::Variable(variable) if variable.initializer.is_some() => {
                self.memory.allocate(Layout { size: variable.size, align: global.align }, Kind::Variable)
            }
            GlobalKind::Variable(_) => match name.parse::<Stream>() {
                Ok(stream) => self.memory.allocate_with(&stream.handle().to_le_bytes(), Kind::Variable),
                Err(_) if is_optional => Ok(0),
                Err(_) => self.memory.allocate(Layout { size: 0, align: global.align }, Kind::Missing(name.into())),
            },
            GlobalKind::Label { .. } => self.memory.allocate(Layout { size: 0, align: Align::ONE }, Kind::Code),
            GlobalKind::Alias { .. } => Ok(0),
        }
    }

    fn outside_function(&self, name: &str) -> Callee {
        LibraryFn::named(name, self.abi).map_or_else(|| Callee::Missing(name.into()), Callee::Library)
    }

    fn place_function(&mut self, callee: Callee, align: Align) -> Step<u64> {
        let address = self.memory.allocate(Layout { size: 0, align: align.max(Align::at_least(16)) }, Kind::Code)?;
        self.callees.insert(address, callee);
        Ok(address)
    }

    /// Resolves every alias on the way too, so that each is followed once.
    fn resolve_alias(&mut self, mut id: GlobalId) -> Step {
        let mut chain = Vec::new();
        while let (GlobalKind::Alias { target, offset }, 0) = (&self.module.globals[id].kind, self.addresses[id]) {
            if chain.len() == self.module.globals.len() {
                return Err(Halt::Error("aliases form a cycle".into()));
            }
            chain.push((std::mem::replace(&mut id, *target), *offset));
        }
        chain.into_iter().rfold(self.addresses[id], |address, (alias, offset)| {
            self.addresses[alias] = address.wrapping_add_signed(offset);
            self.addresses[alias]
        });
        Ok(())
    }

    fn initialize(&mut self, id: GlobalId) -> Step {
        let GlobalKind::Variable(variable) = &self.module.globals[id].kind else { return Ok(()) };
        let Some(chunks) = &variable.initializer else { return Ok(()) };
        let mut at = self.addresses[id];
        for chunk in chunks {
            match *chunk {
                Chunk::Bytes(ref bytes) => self.memory.write(at, bytes)?,
                Chunk::Zeros(size) => self.memory.fill(at, Some(0), size)?,
                Chunk::Address { target, addend, .. } => {
                    self.memory.store_word(at, self.addresses[target].wrapping_add_signed(addend))?;
                }
                Chunk::Difference { target, base, addend, size } => {
                    let difference = self.addresses[target].wrapping_sub(self.addresses[base]) as i64;
                    let bits = ApInt::signed(8 * u32::from(size), difference.wrapping_add(addend));
                    self.memory.write(at, &bits.to_le_bytes())?;
                }
            }
            at += chunk.size();
        }
        if variable.constant {
            self.memory.set_kind(self.addresses[id], Kind::Constant);
        }
        Ok(())
    }

    fn address_of(&mut self, symbol: Symbol) -> Step<u64> {
        let function = match symbol {
            Symbol::Global(id) => return Ok(self.addresses[id]),
            Symbol::Runtime(function) => function,
        };
        if let Some(&address) = self.runtime_addresses.get(&function) {
            return Ok(address);
        }
        let address = match self
            .module
            .find(function.name().as_bytes())
            .filter(|&id| !self.module.globals[id].linkage.is_local())
        {
            Some(id) => self.addresses[id],
            None => self.place_function(self.outside_function(function.name()), Align::ONE)?,
        };
        self.runtime_addresses.insert(function, address);
        Ok(address)
    }

    /// What `value` is when `func` is entered: a constant's datum, or else a stand-in.
    pub(super) fn initial_datum(&mut self, func: &Function, value: Value) -> Step<Datum> {
        let ty = func.ty(value);
        Ok(match func.as_constant(value) {
            None => Datum::Scalar(None),
            Some(Constant::Int(bits)) => bits.clone().into(),
            Some(Constant::Float(bits)) => ApInt::new(ty.bits(), *bits).into(),
            Some(Constant::Address(symbol, offset)) => {
                Datum::pointer(self.address_of(*symbol)?.wrapping_add_signed(*offset))
            }
            Some(Constant::Vector(lanes)) => {
                let lanes = lanes.iter().map(|&lane| Ok(self.initial_datum(func, lane)?.bits().cloned()));
                Datum::Vector(lanes.collect::<Step<_>>()?)
            }
            Some(Constant::Undef) => junk_datum(ty, self.options.junk),
            Some(Constant::Poison) => Datum::poison(ty),
        })
    }
}
