//! Which symbols code may reach directly, and which only through a slot.

use ir::{Constant, GlobalKind, Linkage, Module, Symbol, Visibility};
use isel::code::{Reference, Via};
use isel::machine::{Address, Base};

/// Where the code may be loaded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RelocationModel {
    /// Anywhere, in an executable or in a shared library.
    #[default]
    Pic,
    /// In an executable, where the linker can bring any data within reach.
    Static,
}

impl RelocationModel {
    /// How code gets at a symbol's address.
    pub(crate) fn reference(self, module: &Module, symbol: Symbol) -> Reference {
        let Symbol::Global(id) = symbol else { return Reference { symbol, via: Via::Got } };
        let global = &module.globals[id];
        let is_static = self == Self::Static;
        let is_near = match &global.kind {
            _ if let Some(via) = isel::thread_local::via(module, symbol) => return Reference { symbol, via },
            _ if global.linkage == Linkage::ExternWeak || module.is_resolved_by_loader(id) => false,
            _ if global.is_defined() => is_static || global.is_dso_local(),
            // The linker copies a library's variable into the executable.
            GlobalKind::Variable(_) if is_static && global.dso_local => true,
            _ => global.visibility == Visibility::Hidden,
        };
        Reference { symbol, via: if is_near { Via::Direct } else { Via::Got } }
    }

    /// Whether a call is to read the symbol's slot itself.
    pub(crate) fn is_called_by_slot(self, module: &Module, symbol: Symbol) -> bool {
        module.avoids_plt && self.reference(module, symbol).via == Via::Got
    }

    /// The constant as an address relative to the code, if it is at most `max_offset` from a symbol that has one.
    pub(crate) fn near_address(self, module: &Module, constant: &Constant, max_offset: u64) -> Option<Address> {
        let &Constant::Address(symbol, offset) = constant else { return None };
        let reference = self.reference(module, symbol);
        let is_near = reference.via == Via::Direct && offset.unsigned_abs() <= max_offset;
        is_near.then(|| Address::new(Base::Symbol(reference), offset as i32))
    }
}
