//! Instructions that touch memory. An aggregate is loaded and stored leaf by leaf.

use super::Body;
use super::locals::Operand;
use crate::text::parse::metadata::Attachments;
use crate::{
    Access, Align, AtomicOrdering, Diagnostic, Flags, InstId, Op, Result, Shape, Signedness, SyncScope, Type, Value,
};

impl Body<'_, '_> {
    pub fn alloca(&mut self) -> Result<Operand> {
        if let b"inalloca" | b"swifterror" = self.parser.word() {
            return Err(self.parser.token.unsupported("the attribute"));
        }
        let mut layout = self.parser.shape()?.layout(&self.parser.scope.data_layout);
        let (mut count, mut ty) = (self.build.int(Type::I64, 1), Type::PTR);
        while self.parser.eat_operand_comma() {
            if self.parser.eat("align") {
                layout.align = self.parser.alignment()?;
            } else if self.parser.is("addrspace") {
                ty = Type::ptr(self.parser.address_space()?);
            } else {
                let written = self.typed_value()?;
                count = self.resize_to_i64(written, Signedness::Unsigned);
            }
        }
        Ok(Operand::Value(self.build.value(Op::Alloca { size: layout.size, align: layout.align }, &[count], ty)))
    }

    pub fn load(&mut self) -> Result<Operand> {
        let (is_atomic, volatile) = (self.parser.eat("atomic"), self.parser.eat("volatile"));
        let shape = self.parser.operand_shape()?;
        let (pointer, access, attachments) = self.access(&shape, is_atomic, volatile)?;
        let mut flags = Flags::empty();
        flags.set(Flags::NOUNDEF, attachments.noundef);
        flags.set(Flags::INVARIANT, attachments.invariant);
        if let Shape::Value(ty) = shape {
            let inst = self.emit(Op::Load(access), flags, &[pointer], &[ty], &[]);
            self.note_range(inst, &attachments);
            return Ok(Operand::Value(self.build.result(inst)));
        }
        let leaves = shape.leaves().into_iter().map(|leaf| {
            let pointer = self.leaf_address(pointer, leaf.offset);
            self.emit_value(Op::Load(access.at_offset(leaf.offset)), flags, &[pointer], leaf.ty)
        });
        Ok(Operand::new(&shape, leaves))
    }

    pub fn store(&mut self) -> Result<Operand> {
        let (is_atomic, volatile) = (self.parser.eat("atomic"), self.parser.eat("volatile"));
        let shape = self.parser.operand_shape()?;
        let stored = self.operand(&shape)?;
        let (pointer, access, _) = self.access(&shape, is_atomic, volatile)?;
        if let Operand::Value(value) = stored {
            self.build.store(value, pointer, access);
        } else {
            for (leaf, &value) in shape.leaves().iter().zip(stored.leaves()) {
                let pointer = self.leaf_address(pointer, leaf.offset);
                self.build.store(value, pointer, access.at_offset(leaf.offset));
            }
        }
        Ok(Operand::Void)
    }

    /// What follows the type of a load, or the value of a store.
    #[inline]
    fn access(&mut self, shape: &Shape, is_atomic: bool, volatile: bool) -> Result<(Value, Access, Attachments)> {
        self.parser.expect(",")?;
        let pointer = self.typed_value()?;
        if is_atomic && shape.as_value().is_none() {
            return Err(Diagnostic::new(self.build.loc, "an aggregate cannot be accessed atomically"));
        }
        let (scope, atomic) =
            if is_atomic { (self.sync_scope()?, Some(self.ordering()?)) } else { (SyncScope::System, None) };
        let align = self.written_align()?.unwrap_or_else(|| shape.layout(&self.parser.scope.data_layout).align);
        let attachments = self.parser.attachments()?;
        Ok((pointer, Access { align, volatile, atomic, scope, tbaa: attachments.tbaa }, attachments))
    }

    #[inline]
    fn written_align(&mut self) -> Result<Option<Align>> {
        if !self.parser.eat_operand_comma() {
            return Ok(None);
        }
        self.parser.expect("align")?;
        self.parser.alignment().map(Some)
    }

    pub fn note_range(&mut self, inst: InstId, attachments: &Attachments) {
        if let Some(loc) = attachments.range
            && self.build.results(inst).len() == 1
            && let Some(range) = self.parser.scope.range(loc, self.build.ty(self.build.result(inst)))
        {
            self.build.notes.ranges.insert(inst, range);
        }
    }

    fn ordering(&mut self) -> Result<AtomicOrdering> {
        self.parser.keyword("an atomic ordering")
    }

    /// Reads an optional `syncscope`. One that is not known stands for the widest.
    fn sync_scope(&mut self) -> Result<SyncScope> {
        if !self.parser.eat("syncscope") {
            return Ok(SyncScope::System);
        }
        self.parser.expect("(")?;
        let scope = self.parser.utf8_string()?;
        self.parser.expect(")")?;
        Ok(scope.parse().unwrap_or(SyncScope::System))
    }

    /// The end of an `atomicrmw` or a `cmpxchg`, which are aligned to their size by default.
    fn update_access(
        &mut self,
        ty: Type,
        volatile: bool,
        scope: SyncScope,
        ordering: AtomicOrdering,
    ) -> Result<Access> {
        let align = self.written_align()?.unwrap_or(Align::at_least(ty.store_size().into()));
        Ok(Access { align, volatile, atomic: Some(ordering), scope, tbaa: None })
    }

    pub fn atomic_rmw(&mut self) -> Result<Operand> {
        let volatile = self.parser.eat("volatile");
        let op = self.parser.eat_keyword().ok_or_else(|| self.parser.token.unsupported("the atomic operation"))?;
        let pointer = self.typed_value()?;
        self.parser.expect(",")?;
        let value = self.typed_value()?;
        let (ty, scope, ordering) = (self.build.ty(value), self.sync_scope()?, self.ordering()?);
        let access = self.update_access(ty, volatile, scope, ordering)?;
        Ok(Operand::Value(self.build.value(Op::AtomicRmw(op, access), &[pointer, value], ty)))
    }

    pub fn cmpxchg(&mut self) -> Result<Operand> {
        use AtomicOrdering::*;
        self.parser.eat("weak");
        let volatile = self.parser.eat("volatile");
        let pointer = self.typed_value()?;
        self.parser.expect(",")?;
        let expected = self.typed_value()?;
        self.parser.expect(",")?;
        let new = self.typed_value()?;
        let scope = self.sync_scope()?;
        let ordering = match (self.ordering()?, self.ordering()?) {
            (_, SeqCst) => SeqCst,
            (Monotonic, Acquire) => Acquire,
            (Release, Acquire) => AcqRel,
            (success, _) => success,
        };
        let ty = self.build.ty(expected);
        let access = self.update_access(ty, volatile, scope, ordering)?;
        let shape = Shape::structure([ty.into(), Type::I1.into()], false, &self.parser.scope.data_layout);
        let shape = shape.expect("two values are far from the largest size");
        Ok(self.emit_shaped(Op::CmpXchg(access), Flags::empty(), &[pointer, expected, new], &shape, &[]).1)
    }

    pub fn fence(&mut self) -> Result<Operand> {
        let op = Op::Fence { scope: self.sync_scope()?, ordering: self.ordering()? };
        self.build.inst(op, &[], &[], &[]);
        Ok(Operand::Void)
    }

    pub fn va_arg(&mut self) -> Result<Operand> {
        let list = self.typed_value()?;
        self.parser.expect(",")?;
        let ty = self.parser.shape()?.as_value();
        let ty = ty.ok_or_else(|| Diagnostic::unsupported(self.build.loc, "'va_arg' of an aggregate"))?;
        Ok(Operand::Value(self.build.value(Op::VaArg, &[list], ty)))
    }
}
