//! Terminators, phis and landing pads.

use cranelift_entity::EntityRef;
use smallvec::{SmallVec, smallvec};

use super::Body;
use super::locals::Operand;
use crate::text::parse::lexer::Kind;
use crate::{BlockId, Diagnostic, Flags, Function, InstId, Op, Result, Shape, Tail, Type, Value, ValueList, fold};

/// The weights of the side of a branch that `llvm.expect` favours, and of the other. They are LLVM's.
const LIKELY: u32 = 2000;
const UNLIKELY: u32 = 1;

impl Body<'_, '_> {
    /// `label %name`
    pub fn target(&mut self) -> Result<BlockId> {
        self.parser.expect("label")?;
        self.label()
    }

    fn label(&mut self) -> Result<BlockId> {
        self.locals.label(self.parser.expect_kind(Kind::Local, "a block")?)
    }

    pub fn terminate(&mut self, op: Op, args: &[Value], labels: &[BlockId]) -> Result<Operand> {
        let inst = self.emit(op, Flags::empty(), args, &[], labels);
        self.odds([inst], labels.len())?;
        Ok(Operand::Void)
    }

    /// Reads what the attachments say of how a terminator, or the selects of one statement, choose among their ways.
    pub fn odds(&mut self, insts: impl IntoIterator<Item = InstId>, ways: usize) -> Result<()> {
        let attachments = self.parser.attachments()?;
        for inst in insts.into_iter().filter(|_| ways > 1) {
            let weights = match attachments.weights {
                Some(loc) => self.parser.scope.branch_weights(loc),
                None if !self.expected.is_empty() && matches!(self.build.op(inst), Op::Branch | Op::Select) => self
                    .expected_truth(self.build.args(inst)[0])
                    .map(|holds| if holds { [LIKELY, UNLIKELY] } else { [UNLIKELY, LIKELY] }.into()),
                None => None,
            };
            if let Some(weights) = weights.filter(|weights| weights.len() == ways) {
                self.build.notes.branch_weights.insert(inst, weights);
            }
            if attachments.unpredictable {
                self.build.notes.unpredictable.insert(inst);
            }
        }
        Ok(())
    }

    /// The likely value of a condition that is an `llvm.expect`, or compares one with a constant.
    fn expected_truth(&self, condition: Value) -> Option<bool> {
        if let Some(expected) = self.expected.get(&condition) {
            return Some(!expected.is_zero());
        }
        let (Op::ICmp(predicate), &[left, right]) = self.build.expr(condition)? else { return None };
        let (left, right) = (self.expected.get(&left)?, self.build.as_int(right)?);
        (left.width() == right.width()).then(|| predicate.holds(left, right))
    }

    pub fn branch(&mut self) -> Result<Operand> {
        if self.parser.is("label") {
            let target = self.target()?;
            return self.terminate(Op::Jump, &[], &[target]);
        }
        let condition = self.typed_value()?;
        self.parser.expect(",")?;
        let then = self.target()?;
        self.parser.expect(",")?;
        let otherwise = self.target()?;
        self.terminate(Op::Branch, &[condition], &[then, otherwise])
    }

    pub fn switch(&mut self) -> Result<Operand> {
        let mut args = vec![self.typed_value()?];
        self.parser.expect(",")?;
        let mut labels = vec![self.target()?];
        self.parser.expect("[")?;
        while !self.parser.eat("]") {
            args.push(self.typed_value()?);
            self.parser.expect(",")?;
            labels.push(self.target()?);
        }
        self.terminate(Op::Switch, &args, &labels)
    }

    pub fn indirect_branch(&mut self) -> Result<Operand> {
        let address = self.typed_value()?;
        self.parser.expect(",")?;
        self.parser.expect("[")?;
        let mut labels = Vec::new();
        while self.parser.list_continues(labels.len(), "]")? {
            labels.push(self.target()?);
        }
        self.terminate(Op::IndirectBr, &[address], &labels)
    }

    pub fn ret(&mut self) -> Result<Operand> {
        let loc = self.parser.token.loc;
        let shape = self.parser.result_shape()?.0;
        let expected = &self.build.signature.result.shape;
        if shape != *expected {
            return Err(Diagnostic::new(loc, format!("this function returns '{expected}', not '{shape}'")));
        }
        let result = if shape == Shape::Void { Operand::Void } else { self.operand(&shape)? };
        match self.forced_tail_call() {
            // LLVM writes this where no caller reads the result. The call's own is as good, and lets it be a jump.
            Some(call) if result.leaves().iter().all(|&leaf| fold::is_undefined(&self.build, leaf)) => {
                let results: ValueList = self.build.results(call).collect();
                self.terminate(Op::Return, &results, &[])
            }
            _ => self.terminate(Op::Return, result.leaves(), &[]),
        }
    }

    /// The instruction that was just read, if it is a `musttail` call with the function's own result type.
    fn forced_tail_call(&self) -> Option<InstId> {
        let last = self.build.last_inst(self.build.block())?;
        let Op::Call(call) = self.build.op(last) else { return None };
        let site = &self.build.calls[call];
        (site.tail == Tail::Must && site.signature.result.shape == self.build.signature.result.shape).then_some(last)
    }

    pub fn resume(&mut self) -> Result<Operand> {
        let exception = self.typed_operand()?;
        self.terminate(Op::Resume, exception.leaves(), &[])
    }

    pub fn landing_pad(&mut self) -> Result<Operand> {
        let shape = self.parser.operand_shape()?;
        let cleanup = self.parser.eat("cleanup");
        let mut clauses = Vec::new();
        while let b"catch" | b"filter" = self.parser.word() {
            let is_filter = self.parser.take().text == b"filter";
            let loc = self.parser.token.loc;
            let types = self.typed_operand()?;
            let are_pointers = types.leaves().iter().all(|&ty| self.build.ty(ty) == Type::PTR);
            if !are_pointers || is_filter == matches!(types, Operand::Value(_)) {
                return Err(Diagnostic::new(loc, "'catch' takes a pointer, and 'filter' an array of pointers"));
            }
            clauses.extend(is_filter.then(|| self.build.int(Type::I32, types.leaves().len() as i64)));
            clauses.extend(types.leaves());
        }
        Ok(self.emit_shaped(Op::LandingPad { cleanup }, Flags::empty(), &clauses, &shape, &[]).1)
    }

    pub fn phi(&mut self) -> Result<Operand> {
        let flags = self.parser.fast_math_flags()?;
        let shape = self.parser.operand_shape()?;
        let (mut labels, mut incoming): (SmallVec<[BlockId; 8]>, SmallVec<[Value; 8]>) = (smallvec![], smallvec![]);
        let mut has_more = self.parser.is("[");
        while has_more {
            self.parser.expect("[")?;
            incoming.extend_from_slice(self.incoming_operand(&shape)?.leaves());
            self.parser.expect(",")?;
            labels.push(self.label()?);
            self.parser.expect("]")?;
            has_more = self.parser.eat_operand_comma();
        }

        let leaves = shape.leaves();
        let phis = leaves.iter().enumerate().map(|(index, leaf)| {
            let args: SmallVec<[Value; 8]> = incoming.iter().skip(index).step_by(leaves.len()).copied().collect();
            let phi = self.emit(Op::Phi, flags, &args, &[leaf.ty], &labels);
            self.build.result(phi)
        });
        Ok(Operand::new(&shape, phis))
    }

    /// Puts blocks in the place of labels, and leaves each phi one entry for each predecessor.
    pub fn resolve_labels(&mut self) -> Result<()> {
        let mut last_entries = vec![None; self.build.block_bound()];
        for inst in std::mem::take(&mut self.with_labels) {
            self.build.targets_mut(inst).iter_mut().for_each(|target| *target = self.locals.block(*target));
            if self.build.op(inst) == Op::Phi {
                self.merge_repeated_entries(inst, &mut last_entries)?;
            }
        }
        Ok(())
    }

    /// `last_entries` holds, for each block, the last phi that named it and the value that it gave.
    fn merge_repeated_entries(&mut self, phi: InstId, last_entries: &mut [Option<(InstId, Value)>]) -> Result<()> {
        let mut distinct = SmallVec::<[(BlockId, Value); 8]>::new();
        for (block, value) in self.build.incoming(phi) {
            match last_entries[block.index()].replace((phi, value)).filter(|last| last.0 == phi) {
                None => distinct.push((block, value)),
                Some((_, earlier)) if earlier == value => {}
                Some(_) => {
                    return Err(Diagnostic::new(
                        Function::loc(&self.build, phi),
                        "this phi has two values for one predecessor",
                    ));
                }
            }
        }
        if distinct.len() < self.build.args(phi).len() {
            self.build.set_incoming(phi, distinct);
        }
        Ok(())
    }
}
