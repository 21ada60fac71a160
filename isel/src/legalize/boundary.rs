//! Converts values without a register type between their own parts and those in which they cross calls.

use ir::{InstId, Op, Param, ParamAttrs, Position, Signature, Signedness, Type, Value, ValueList};

use super::sweep::Legalizer;

const EXTENSIONS: ParamAttrs = ParamAttrs::ZEROEXT.union(ParamAttrs::SIGNEXT);

impl Legalizer<'_> {
    pub fn bridge_params(&mut self) -> ir::Result<()> {
        self.refuse_types(self.params())?;
        self.params().for_each(|param| self.receive(param));
        Ok(())
    }

    /// Converts the operands and results of a call, of inline assembly or of `ret`, unless that is done.
    pub fn bridge(&mut self, inst: InstId) -> bool {
        if self.bridged.contains(inst) {
            return false;
        }
        self.bridged.insert(inst);
        for (index, attrs) in self.operand_attrs(inst).into_iter().enumerate() {
            let passed = self.send(self.args(inst)[index], attrs);
            self.set_arg(inst, index, passed);
        }
        let normal = self.targets(inst).first().and_then(|&normal| self.first_inst(normal));
        match self.next_inst(inst).or(normal) {
            Some(ret) if self.returns_results_of(ret, inst) => _ = self.bridged.insert(ret),
            Some(next) => {
                self.position = Position::Before(next);
                self.results(inst).for_each(|result| self.receive(result));
            }
            None => {}
        }
        true
    }

    /// Results that are returned as they came are left alone, so that the call can be a tail call.
    fn returns_results_of(&self, ret: InstId, call: InstId) -> bool {
        let (Op::Call(site), Op::Return) = (self.op(call), self.op(ret)) else { return false };
        self.results(call).eq(self.args(ret).iter().copied())
            && self.calls[site].signature.result.attrs.contains(self.signature.result.attrs & EXTENSIONS)
    }

    fn operand_attrs(&self, inst: InstId) -> Vec<ParamAttrs> {
        let of_leaves = |param: &Param| vec![param.attrs; param.shape.leaf_count() as usize];
        let of_params = |signature: &Signature| signature.params.iter().flat_map(of_leaves).collect::<Vec<_>>();
        match self.op(inst) {
            Op::Call(site) | Op::Invoke(site) => {
                [vec![ParamAttrs::empty()], of_params(&self.calls[site].signature)].concat()
            }
            Op::InlineAsm(asm) => of_params(&self.asms[asm].signature),
            _ => of_leaves(&self.signature.result),
        }
    }

    fn send(&mut self, value: Value, attrs: ParamAttrs) -> Value {
        let ty = self.ty(value);
        if self.is_register(ty) {
            return value;
        }
        let types = self.target.abi_parts(ty);
        let filled = match attrs.contains(ParamAttrs::SIGNEXT) && ty.is_int() {
            true => self.resize(value, Type::int(types.iter().map(|part| part.bits()).sum()), Signedness::Signed),
            false => value,
        };
        let parts = self.disassemble(filled, &types);
        let pack = self.inst(Op::Pack, &parts, &[ty], &[]);
        self.bridged.insert(pack);
        self.result(pack)
    }

    fn receive(&mut self, value: Value) {
        let ty = self.ty(value);
        if self.is_register(ty) {
            return;
        }
        let uses: Vec<_> = self.uses(value).collect();
        let types = self.target.abi_parts(ty);
        let unpack = self.inst(Op::Unpack, &[value], &types, &[]);
        self.bridged.insert(unpack);
        let parts: ValueList = self.results(unpack).collect();
        let own = if self.are_parts_of(ty, &types) { self.join(&parts, ty) } else { self.assemble(&parts, ty) };
        uses.into_iter().for_each(|at| self.set_use(at, own));
    }
}
