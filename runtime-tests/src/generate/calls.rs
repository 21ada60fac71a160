//! Calls, each to a function that is generated for it.

use ir::{
    Align, CallSite, Convention, GlobalId, Intrinsic, Layout, Op, Param, ParamAttrs, Shape, Signature, Symbol, Tail,
    Type, Value,
};

use super::body::Body;
use super::memory::{MAX_ACCESS_BYTES, Region};
use super::palette::machine_int;

/// What a pointer parameter points to, unless it is `byval`.
const POINTEE: Layout = Layout { size: 32, align: Align::at_least(8) };

/// Large enough for every target.
const VA_LIST: Layout = Layout { size: 32, align: Align::at_least(8) };

/// With AVX, minicc refuses a vector of more than 128 bits in the C convention.
pub(super) fn for_any_cpu(signature: Signature) -> Signature {
    let is_wide = |ty: Type| ty.is_vector() && ty.bits() > 128;
    if signature.param_types().chain(signature.result.types()).any(is_wide) {
        return Signature { convention: Convention::Fast, fixed_params: None, ..signature };
    }
    signature
}

/// Signatures.
impl Body<'_, '_> {
    fn signature(&mut self) -> Signature {
        let count = if self.chance(30) { self.rng.usize(7..=14) } else { self.rng.usize(..=4) };
        let mut params: Vec<Param> = (0..count).map(|_| self.param()).collect();
        let mut result = self.value_param();
        if self.chance(20) {
            result = Param::new(Shape::Void);
            if self.rng.bool() {
                params.insert(0, Param { attrs: ParamAttrs::SRET, ..Param::new(Type::PTR) });
            }
        }
        if !self.cpu_chance(15) {
            let convention = self.pick(&[Convention::C, Convention::C, Convention::Fast]);
            return for_any_cpu(Signature { convention, params, result, fixed_params: None });
        }
        let fixed_params = Some(params.len());
        let variadic =
            self.pick::<&[Type]>(&[&[Type::I32, Type::I64], &[Type::F64], &[Type::I32, Type::I64, Type::F64]]);
        params.extend((0..self.rng.usize(..=11)).map(|_| Param::new(self.pick(variadic))));
        for_any_cpu(Signature { convention: Convention::C, params, result, fixed_params })
    }

    fn param(&mut self) -> Param {
        match self.rng.u8(..14) {
            0 => Param::new(Type::PTR),
            1 => {
                let align = Align::at_least(self.pick(&[1, 4, 8, 16]));
                let size = align.round_up(self.rng.u64(1..=MAX_ACCESS_BYTES));
                Param { byval: Some(Layout { size, align }), ..Param::new(Type::PTR) }
            }
            _ => self.value_param(),
        }
    }

    fn value_param(&mut self) -> Param {
        if self.chance(12) {
            return Param::new(self.aggregate());
        }
        let ty = self.passed_type();
        let extension = self.pick(&[ParamAttrs::empty(), ParamAttrs::ZEROEXT, ParamAttrs::SIGNEXT]);
        Param { attrs: if ty.is_int() && ty.bits() <= 32 { extension } else { ParamAttrs::empty() }, ..Param::new(ty) }
    }

    fn passed_type(&mut self) -> Type {
        match self.rng.u8(..10) {
            0 => self.pick(&[Type::F32, Type::F64]),
            1 | 2 => machine_int(&mut self.rng),
            _ => self.any_type(),
        }
    }

    fn aggregate(&mut self) -> Shape {
        let fields: Vec<Shape> = (0..self.rng.usize(1..=4)).map(|_| self.passed_type().into()).collect();
        let data_layout = &self.program.module.data_layout;
        let shape = match self.rng.u8(..4) {
            0 => Shape::array(fields[0].clone(), fields.len() as u64, data_layout),
            _ => Shape::structure(fields, false, data_layout),
        };
        shape.expect("the aggregate is small")
    }
}

/// The caller's side.
impl Body<'_, '_> {
    pub fn call(&mut self) {
        let signature = self.signature();
        let callee = self.callee(&signature);
        let args = self.arguments(&signature);
        let results = self.build.call(CallSite::new(signature), callee, &args);
        self.pool.extend(results);
    }

    fn callee(&mut self, site: &Signature) -> Value {
        let function = self.define_callee(site);
        let direct = self.build.address_of(Symbol::Global(function));
        if !self.chance(20) {
            return direct;
        }
        // Through memory, where no optimizer can see the target.
        let slot = self.build.stack_slot(self.program.module.data_layout.layout_of(Type::PTR));
        let access = ir::Access { volatile: self.rng.bool(), ..ir::Access::aligned(Align::at_least(8)) };
        self.build.store(direct, slot, access);
        self.build.load(Type::PTR, slot, access)
    }

    fn arguments(&mut self, site: &Signature) -> Vec<Value> {
        let mut args = Vec::new();
        for param in &site.params {
            if param.shape == Type::PTR.into() {
                let Layout { size, align } = param.byval.unwrap_or(POINTEE);
                args.push(self.window(size, align).start);
            } else {
                args.extend(param.types().map(|ty| self.argument(ty)));
            }
        }
        args
    }

    /// Mostly at hand already, so that arguments must be shuffled into place.
    fn argument(&mut self, ty: Type) -> Value {
        self.pooled(|found| found == ty).filter(|_| self.chance(60)).unwrap_or_else(|| self.operand(ty))
    }
}

/// The callee's side.
impl Body<'_, '_> {
    fn define_callee(&mut self, site: &Signature) -> GlobalId {
        let (fixed, variadic) = site.params.split_at(site.fixed_params.unwrap_or(site.params.len()));
        let (signature, nesting) = (Signature { params: fixed.to_vec(), ..site.clone() }, self.nesting + 1);
        self.program.add_function(signature, self.rng.fork(), |body| {
            body.nesting = nesting;
            body.receive_params();
            if site.fixed_params.is_some() {
                body.receive_variadic(variadic);
            }
            body.statements(2);
            if nesting < 3 && body.chance(25) { body.return_by_tail_call() } else { body.return_values() }
        })
    }

    fn receive_params(&mut self) {
        let (signature, mut values) = (self.build.signature.clone(), self.build.params());
        for param in &signature.params {
            for value in values.by_ref().take(param.shape.leaf_count() as usize) {
                if self.build.ty(value).is_ptr() {
                    let Layout { size, align } = param.byval.unwrap_or(POINTEE);
                    self.regions.push(Region { start: value, size, align, is_local: param.byval.is_some() });
                } else {
                    self.pool.push(value);
                }
            }
        }
    }

    fn receive_variadic(&mut self, params: &[Param]) {
        let mut list = self.build.stack_slot(VA_LIST);
        self.intrinsic(Intrinsic::VaStart, &[list]);
        for ty in params.iter().flat_map(Param::types) {
            if self.chance(8) {
                let copy = self.build.stack_slot(VA_LIST);
                self.intrinsic(Intrinsic::VaCopy, &[copy, list]);
                self.intrinsic(Intrinsic::VaEnd, &[std::mem::replace(&mut list, copy)]);
            }
            self.pool.push(self.build.value(Op::VaArg, &[list], ty));
        }
        self.intrinsic(Intrinsic::VaEnd, &[list]);
    }

    pub fn return_values(&mut self) {
        let results: Vec<Value> = self.build.signature.result.types().map(|ty| self.operand(ty)).collect();
        self.end_function();
        self.build.ret(&results);
    }

    fn return_by_tail_call(&mut self) {
        let own = Signature::clone(&self.build.signature);
        let may_be_forced =
            own.fixed_params.is_none() && own.params.iter().all(|param| param.shape != Type::PTR.into());
        let tail = if may_be_forced && self.cpu_chance(30) { Tail::Must } else { Tail::May };
        let mut signature = own.clone();
        if tail == Tail::May {
            signature = for_any_cpu(Signature { result: own.result, ..self.signature() });
            signature.params.iter_mut().for_each(|param| param.attrs.remove(ParamAttrs::SRET));
        }

        // The callee must not see this frame, so pointers come from the program's variables.
        let stack_regions = self.regions.split_off(self.program.data.len());
        let (callee, args) = (self.callee(&signature), self.arguments(&signature));
        self.regions.extend(stack_regions);
        self.end_function();
        let results: Vec<Value> =
            self.build.call(CallSite { tail, ..CallSite::new(signature) }, callee, &args).collect();
        self.build.ret(&results);
    }
}
