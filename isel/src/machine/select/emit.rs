//! Appending machine instructions. The caller gives a form's inputs in order, and gets registers for its results.

use smallvec::SmallVec;

use super::Selector;
use crate::Target;
use crate::machine::{Address, Arg, Base, Data, Form, Inputs, Inst, Kind, Reg, RegType, Role};

impl<T: Target> Selector<'_, T> {
    /// Gives the first result.
    pub fn emit(&mut self, form: &'static Form<T::Encoding>, inputs: impl Inputs) -> Reg {
        self.effect(form, inputs).defs().next().expect("the form has a result")
    }

    /// Gives the first two results.
    pub fn emit_pair(&mut self, form: &'static Form<T::Encoding>, inputs: impl Inputs) -> (Reg, Reg) {
        let mut defs = self.effect(form, inputs).defs();
        defs.next().zip(defs.next()).expect("the form has two results")
    }

    /// Inputs beyond the form's roles are appended as they are.
    pub fn effect(&mut self, form: &'static Form<T::Encoding>, inputs: impl Inputs) -> &Inst<T::Encoding> {
        self.append(form, &mut inputs.into_args().into_iter())
    }

    fn append(
        &mut self,
        form: &'static Form<T::Encoding>,
        inputs: &mut dyn Iterator<Item = Arg>,
    ) -> &Inst<T::Encoding> {
        let mut args = SmallVec::new();
        for &role in form.roles() {
            args.push(match role {
                Role::Def(ty) => Arg::Def(self.new_reg(ty)),
                Role::Out(fixed) => Arg::Out(self.new_reg(RegType { bank: fixed.bank(), bits: 64 }), fixed),
                _ => self.fill(role, inputs.next().expect("too few inputs")),
            });
        }
        inputs.for_each(|arg| args.push(arg));
        self.machine.frame.has_calls |= form.kind == Kind::Call;
        self.code.push_mut(Inst { form, args, loc: self.func.loc(self.root) })
    }

    fn fill(&mut self, role: Role, input: Arg) -> Arg {
        match (role, input) {
            (Role::Tied(ty), Arg::Use(input)) => Arg::Tied { def: self.new_reg(ty), input },
            (Role::Fixed(fixed, _) | Role::In(fixed), Arg::Use(input)) => Arg::In(input, fixed),
            (Role::Use(_) | Role::RegOrMem(_) | Role::RegOrImm(_), Arg::Use(_))
            | (Role::RegOrMem(_) | Role::Mem, Arg::Mem(_))
            | (Role::Imm | Role::RegOrImm(_), Arg::Imm(_))
            | (Role::Text, Arg::Text(_))
            | (Role::Cond, Arg::Cond(_))
            | (Role::Target, Arg::Block(_) | Arg::Symbol(_)) => input,
            _ => panic!("{input:?} does not fit {role:?}"),
        }
    }

    /// The address of read-only data. Equal data is stored once.
    pub fn data(&mut self, data: Data) -> Address {
        let id = *self.data.entry(data).or_insert_with_key(|data| self.machine.data.push(data.clone()));
        Address::new(Base::Data(id), 0)
    }
}
