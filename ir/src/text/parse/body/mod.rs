//! Reads a function's body, one instruction after another, into its final form.

mod assembly;
mod builtins;
mod calls;
mod control;
mod instructions;
mod locals;
mod masked;
mod memory;
mod operands;

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

pub use self::builtins::{Builtin, intrinsic_names};
use self::locals::{Locals, Operand};
use super::constants::Expr;
use super::debug::Mark;
use super::globals::Header;
use super::lexer::Kind;
use super::{Parser, Scope};
use crate::{
    ApInt, BlockId, Builder, Flags, Function, Global, GlobalId, GlobalKind, InstId, InstSpec, Op, Result, Shape, Type,
    Value,
};

/// Of the text that clang writes; for sizing tables.
const BYTES_PER_INSTRUCTION: usize = 36;

pub fn read<'a>(
    scope: &Scope<'a>,
    globals: &PrimaryMap<GlobalId, Global>,
    header: &Header<'_, 'a>,
) -> Result<(Function, Vec<Mark>)> {
    let length = header.item.end.0.saturating_sub(header.opening_brace.0) as usize;
    let GlobalKind::Function(declaration) = &globals[header.id].kind else {
        unreachable!("only a function has a body")
    };
    let mut func = Function::new(header.id, declaration.signature.clone());
    func.personality = header.personality;
    func.reserve(length / BYTES_PER_INSTRUCTION);
    let entry = func.entry();
    let mut body = Body {
        parser: scope.parser_at(header.opening_brace),
        build: Builder::at_end(&mut func, entry, header.item.name.loc),
        globals,
        locals: Locals::new(length),
        with_labels: Vec::new(),
        lifetime_markers: Vec::new(),
        hoisted: FxHashMap::default(),
        expected: FxHashMap::default(),
        marks: Vec::from_iter(header.debug_node.map(|node| Mark { text: header.item.name.loc, node })),
    };
    body.name_params(header)?;
    body.blocks()?;
    body.parser.expect_end_of(header.item)?;
    let marks = std::mem::take(&mut body.marks);
    body.finish()?;
    func.notes.origins = (!marks.is_empty()).then(Default::default);
    // A copy has no spare capacity, and all bodies are held at once.
    Ok((func.clone(), marks))
}

struct Body<'s, 'a> {
    parser: Parser<'s, 'a>,
    build: Builder<'s>,
    globals: &'s PrimaryMap<GlobalId, Global>,
    locals: Locals<'a>,
    /// Phis and terminators. Their targets are [labels](Locals::label) until the body is finished.
    with_labels: Vec<InstId>,
    lifetime_markers: Vec<InstId>,
    /// The constant expressions that phis use, which are computed in the entry block.
    hoisted: FxHashMap<Expr, Value>,
    /// What `llvm.expect` says that values are likely to be.
    expected: FxHashMap<Value, ApInt>,
    marks: Vec<Mark>,
}

impl<'a> Body<'_, 'a> {
    fn name_params(&mut self, header: &Header<'_, 'a>) -> Result<()> {
        let (signature, mut values) = (self.build.signature.clone(), self.build.params());
        for (param, &name) in signature.params.iter().zip(&header.param_names) {
            let operand = Operand::new(&param.shape, values.by_ref().take(param.shape.leaf_count() as usize));
            self.locals.define(&mut self.build, name, operand)?;
        }
        Ok(())
    }

    fn blocks(&mut self) -> Result<()> {
        self.parser.expect("{")?;
        let mut block = self.build.entry();
        loop {
            self.block(block)?;
            while self.parser.eat("uselistorder") {
                self.typed_operand()?;
                self.parser.expect(",")?;
                self.parser.skip_group()?;
            }
            if self.parser.eat("}") {
                return Ok(());
            }
            block = self.build.add_block();
        }
    }

    fn block(&mut self, block: BlockId) -> Result<()> {
        let label = (self.parser.token.kind == Kind::Label).then(|| self.parser.take());
        self.locals.define_block(&mut self.build, label, block)?;
        self.build.switch_to(block);
        while !self.build.last_inst(block).is_some_and(|last| self.build.op(last).is_terminator()) {
            self.statement()?;
        }
        Ok(())
    }

    fn statement(&mut self) -> Result<()> {
        let first = self.parser.token;
        self.build.loc = first.loc;
        let name = match first.kind {
            Kind::Hash if first.text.starts_with(b"#dbg_") => {
                self.parser.advance();
                return self.parser.skip_group();
            }
            Kind::Local => {
                self.parser.advance();
                self.parser.expect("=")?;
                Some(first)
            }
            _ => None,
        };
        let result = self.instruction()?;
        self.parser.attachments()?;
        if let Some(node) = self.parser.debug_node.take() {
            self.marks.push(Mark { text: first.loc, node });
        }
        match (result, name) {
            (Operand::Void, None) => Ok(()),
            (Operand::Void, Some(name)) => Err(name.error(format!("{name} names an instruction that has no result"))),
            (result, name) => self.locals.define(&mut self.build, name, result),
        }
    }

    #[inline]
    fn emit(&mut self, op: Op, flags: Flags, args: &[Value], results: &[Type], labels: &[BlockId]) -> InstId {
        let (at, loc) = (self.build.position, self.build.loc);
        let inst = self.build.insert(at, InstSpec { op, flags, args, results, targets: labels, loc });
        if !labels.is_empty() {
            self.with_labels.push(inst);
        }
        inst
    }

    #[inline]
    fn emit_value(&mut self, op: Op, flags: Flags, args: &[Value], ty: Type) -> Value {
        let inst = self.emit(op, flags, args, &[ty], &[]);
        self.build.result(inst)
    }

    /// Emits an instruction whose results are the leaves of `shape`.
    fn emit_shaped(
        &mut self,
        op: Op,
        flags: Flags,
        args: &[Value],
        shape: &Shape,
        labels: &[BlockId],
    ) -> (InstId, Operand) {
        let types: smallvec::SmallVec<[Type; 2]> = shape.leaves().iter().map(|leaf| leaf.ty).collect();
        let inst = self.emit(op, flags, args, &types, labels);
        (inst, Operand::new(shape, self.build.results(inst)))
    }

    fn finish(mut self) -> Result<()> {
        self.locals.resolve(&mut self.build)?;
        for label in self.parser.scope.symbols.labels_of(self.build.id) {
            let block = self.locals.defined_block(label.block)?;
            self.build.labels.push((label.id, block));
        }
        self.resolve_labels()?;
        self.drop_unclear_lifetimes();
        crate::unwinding::split_normal_edges(&mut self.build);
        Ok(())
    }
}
