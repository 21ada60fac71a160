//! Small functions that take pointers to objects, and that may have several callers.

use ir::{Access, Align, BinOp, CallSite, GlobalId, IntPredicate, Param, ParamAttrs, Shape, Signature, Type, Value};

use super::objects::{Handle, Object, Roots};
use super::types::CTypeId;
use crate::generate::body::{Body, Scope};
use crate::generate::calls::for_any_cpu;

#[derive(Clone)]
pub(super) struct Helper {
    id: GlobalId,
    signature: Signature,
    /// How each parameter is passed.
    passing: Vec<Passing>,
    /// That of its body. Calls go deeper, which bounds the program's work, or else burn fuel.
    nesting: u32,
}

#[derive(Clone, Copy)]
enum Passing {
    Value(Type),
    Pointer(CTypeId),
    NoAlias(CTypeId),
    ByVal(CTypeId),
    /// Only ever the first.
    Result(CTypeId),
}

/// The caller's side.
impl Body<'_, '_> {
    pub(super) fn call_helper(&mut self) {
        let known: Vec<_> =
            self.unit().helpers.iter().filter(|helper| helper.nesting > self.nesting).cloned().collect();
        let helper = self.rng.choice(known).filter(|_| self.rng.bool()).unwrap_or_else(|| self.define_helper());
        self.call_to(&helper);
    }

    /// Calls any helper, even one that is running, while the program has fuel.
    pub(super) fn recurse(&mut self) {
        let helpers = self.unit().helpers.clone();
        let Some(helper) = self.rng.choice(helpers) else { return self.call_helper() };
        let variable = self.global(self.unit().fuel);
        let access = Access::aligned(Align::at_least(4));
        let fuel = self.build.load(Type::I32, variable, access);
        let has_fuel = self.build.icmp_imm(IntPredicate::Sgt, fuel, 0);
        self.if_then(has_fuel, |body| {
            let rest = body.build.binary_imm(BinOp::Sub, fuel, 1);
            body.build.store(rest, variable, access);
            body.call_to(&helper);
        });
    }

    fn call_to(&mut self, helper: &Helper) {
        match helper.passing.first() {
            Some(&Passing::Result(ty)) => {
                self.new_object(ty, |body, _, start| body.call_with(helper, Some(start)));
            }
            _ => self.call_with(helper, None),
        }
    }

    fn call_with(&mut self, helper: &Helper, result: Option<Value>) {
        // What the arguments so far may point into, and what only one of them may.
        let (mut passed, mut reserved) = (Roots::SHARED, None::<Roots>);
        let mut argument = |&passing: &Passing| match passing {
            Passing::Value(ty) => self.lower(|body| body.operand(ty)),
            Passing::Result(_) => result.expect("the caller has made room"),
            Passing::Pointer(ty) | Passing::ByVal(ty) => {
                let (address, roots) =
                    self.pointer_to(ty, |object| reserved.is_none_or(|it| !object.roots.overlaps(it)));
                passed = passed.and(roots);
                address
            }
            Passing::NoAlias(ty) => {
                let (address, roots) = self.pointer_to(ty, |object| !object.roots.overlaps(passed));
                (passed, reserved) = (passed.and(roots), Some(reserved.map_or(roots, |it| it.and(roots))));
                address
            }
        };
        let args: Vec<Value> = helper.passing.iter().map(&mut argument).collect();
        let callee = self.global(helper.id);
        let results = self.build.call(CallSite::new(helper.signature.clone()), callee, &args);
        self.pool.extend(results);
    }
}

/// The callee's side.
impl Body<'_, '_> {
    fn define_helper(&mut self) -> Helper {
        let mut passing: Vec<Passing> = (0..self.rng.usize(..=3)).map(|_| self.passing()).collect();
        let result = match self.rng.u8(..8) {
            0 => {
                passing.insert(0, Passing::Result(self.any_c_type()));
                Shape::Void
            }
            1 => Shape::Void,
            2 | 3 => self.any_type().into(),
            _ => Type::I64.into(),
        };
        let params = passing.iter().map(|&passing| self.helper_param(passing)).collect();
        let signature = for_any_cpu(Signature { params, ..Signature::new([], result) });

        let (nesting, index) = (self.nesting + 1, self.unit().helpers.len());
        self.program.add_function(signature.clone(), self.rng.fork(), |body| {
            let helper = Helper { id: body.build.id, signature, passing, nesting };
            body.program.unit.as_mut().expect("the program is naive").helpers.push(helper.clone());
            body.nesting = nesting;
            body.fill_helper(&helper.passing);
        });
        self.unit().helpers[index].clone()
    }

    fn passing(&mut self) -> Passing {
        match self.rng.u8(..10) {
            0..4 => Passing::Value(self.any_type()),
            4..7 => Passing::Pointer(self.any_c_type()),
            7..9 => Passing::NoAlias(self.any_c_type()),
            _ => Passing::ByVal(self.any_c_type()),
        }
    }

    fn helper_param(&mut self, passing: Passing) -> Param {
        let pointer = |attrs| Param { attrs, ..Param::new(Type::PTR) };
        match passing {
            Passing::Value(ty) => Param::new(ty),
            Passing::Pointer(_) => pointer(self.pick(&[ParamAttrs::NOUNDEF, ParamAttrs::NONNULL])),
            Passing::NoAlias(_) => pointer(ParamAttrs::NOALIAS),
            Passing::ByVal(ty) => Param { byval: Some(self.c_type(ty).layout), ..Param::new(Type::PTR) },
            Passing::Result(_) => pointer(ParamAttrs::SRET | ParamAttrs::NOALIAS),
        }
    }

    fn fill_helper(&mut self, passing: &[Passing]) {
        for (&passing, value) in passing.iter().zip(self.build.params()) {
            match passing {
                Passing::Value(_) => self.keep_value(value),
                Passing::Pointer(ty) => self.keep_pointer(ty, value, Roots::SHARED),
                Passing::NoAlias(ty) => self.keep_pointer(ty, value, Roots::of(value)),
                Passing::ByVal(ty) => {
                    let handle = Handle::Owned { start: value, has_lifetime: false };
                    self.objects.push(Object { ty, handle, roots: Roots::of(value) });
                }
                Passing::Result(ty) => {
                    self.initialize(ty, value);
                    self.keep_pointer(ty, value, Roots::of(value));
                }
            }
        }
        self.exit = Some(Self::return_from_helper);
        match self.rng.u8(..4) {
            0 => self.expression(),
            1 => self.read_modify_write(),
            _ => self.statements(4),
        }
        self.return_from_helper();
    }

    /// A front end gives each parameter a variable.
    fn keep_value(&mut self, value: Value) {
        if self.rng.bool() { self.pool.push(value) } else { self.new_cell_holding(value) }
    }

    /// One that returns its checksum writes no variable for it, and so may prove to be pure.
    fn return_from_helper(&mut self) {
        if self.build.signature.result.shape != Type::I64.into() {
            return self.return_values();
        }
        self.leave(Scope::default());
        self.build.ret(&[self.checksum]);
    }
}
