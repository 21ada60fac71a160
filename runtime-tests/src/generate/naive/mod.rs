//! Statements as a front end writes them, which give the optimizer its work.
//!
//! The interpreter checks neither `noalias` nor TBAA tags, so both are true by construction: an object is only ever
//! reached by the paths of its C type, and each pointer carries the set of objects that it may point into.

mod flow;
mod helpers;
mod objects;
mod repeat;
mod types;

use ir::{Align, GlobalId, Symbol, Value};

use self::helpers::Helper;
pub(super) use self::objects::Object;
pub(super) use self::types::Aliasing;
use self::types::{CType, CTypeId};
use super::body::Body;
use super::palette::random_bytes;
use super::program::Program;

/// What the functions of a naive program share.
pub(super) struct Unit {
    types: Vec<CType>,
    helpers: Vec<Helper>,
    variables: Vec<(GlobalId, CTypeId)>,
    /// A variable that points to an object of this type, which may be on some caller's stack.
    published: (GlobalId, CTypeId),
    /// An `i32` variable: how many more recursive calls there may be.
    fuel: GlobalId,
}

impl Unit {
    pub fn new(program: &mut Program, rng: &mut fastrand::Rng) -> Self {
        let types = types::declare(program, rng);
        let variable = |_| {
            let ty = CTypeId(rng.usize(..types.len()));
            let layout = types[ty.0].layout;
            (program.add_variable(random_bytes(rng, layout.size), layout.align), ty)
        };
        let variables: Vec<_> = (0..2).map(variable).collect();
        let published = (program.add_variable(vec![0; 8], Align::at_least(8)), variables[0].1);
        let fuel = program.add_variable(3_u32.to_le_bytes().into(), Align::at_least(4));
        Self { types, helpers: Vec::new(), variables, published, fuel }
    }
}

impl Body<'_, '_> {
    pub fn is_naive(&self) -> bool {
        self.program.unit.is_some()
    }

    fn unit(&self) -> &Unit {
        self.program.unit.as_ref().expect("the program is naive")
    }

    fn global(&mut self, id: GlobalId) -> Value {
        self.build.address_of(Symbol::Global(id))
    }

    /// One of the kinds that only a naive program has. `nested` weighs those that hold other statements.
    pub fn naive_statement(&mut self, nested: u32) {
        let statement = self.choose::<fn(&mut Self)>(&[
            (10, Self::declare_object),
            (8, Self::declare_pointer),
            (3, Self::redirect_pointer),
            (5, Self::assign_object),
            (2, Self::pun_object),
            (1, Self::look_up_constant),
            (3, Self::follow_published),
            (2 * nested, Self::publish),
            (6 * nested, Self::repeat),
            (10 * nested, Self::call_helper),
            (nested, Self::recurse),
            (4 * nested, Self::while_loop),
            (3 * nested, Self::correlated_branches),
            (2 * nested, Self::dispatch_on_state),
            (u32::from(self.nesting > 0), Self::early_return),
        ]);
        statement(self);
    }
}
