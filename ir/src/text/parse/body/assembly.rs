//! A `call` or `callbr` of inline assembly.

use super::Body;
use super::calls::{Arguments, Prefix};
use super::locals::Operand;
use crate::asm::{Constraint, Dialect, Purpose};
use crate::{
    Access, Align, Diagnostic, Flags, FnAttrs, InlineAsm, Loc, Op, Result, Shape, Signature, Tail, Type, Value,
};

/// A statement that is read, and not yet emitted.
struct Statement {
    asm: InlineAsm,
    args: Vec<Value>,
    /// The type of each result, and the pointer that it is stored to if the text does not know of it.
    results: Vec<(Type, Option<Value>)>,
}

impl Body<'_, '_> {
    pub(super) fn inline_asm(&mut self, prefix: Prefix) -> Result<Operand> {
        let statement = self.asm_statement(prefix)?;
        let shape = statement.asm.signature.result.shape.clone();
        Ok(Operand::new(&shape, self.emit_asm(statement)?))
    }

    /// `asm goto`, which becomes a statement that says where it went, and a `switch`.
    pub fn call_with_labels(&mut self) -> Result<Operand> {
        let prefix = self.call_prefix()?;
        self.parser.expect("asm")?;
        let mut statement = self.asm_statement(prefix)?;
        self.parser.expect("to")?;
        let mut targets = vec![self.target()?];
        self.parser.expect("[")?;
        while self.parser.list_continues(targets.len() - 1, "]")? {
            targets.push(self.target()?);
        }
        let asm = &mut statement.asm;
        let (labels, others): (Vec<_>, Vec<_>) = asm.constraints().partition(|it| it.purpose == Purpose::Label);
        if labels.len() != targets.len() - 1 {
            return Err(Diagnostic::new(
                self.build.loc,
                "a 'callbr' needs one '!' constraint for each label in its list",
            ));
        }

        let mut cases: Vec<_> = (0..targets.len()).map(|number| self.build.int(Type::I32, number as i64)).collect();
        let (shape, may_jump) = (asm.signature.result.shape.clone(), !asm.is_empty() && !labels.is_empty());
        if may_jump {
            asm.side_effects = true;
            statement.results.push((Type::I32, None));
        } else {
            asm.constraints = others.iter().map(|constraint| constraint.text).collect::<Vec<_>>().join(",");
        }
        let mut results = self.emit_asm(statement)?;
        cases[0] = results.pop_if(|_| may_jump).unwrap_or(cases[0]);
        self.terminate(Op::Switch, &cases, &targets)?;
        Ok(Operand::new(&shape, results))
    }

    /// Reads what follows `asm`.
    fn asm_statement(&mut self, prefix: Prefix) -> Result<Statement> {
        let (side_effects, aligns_stack) = (self.parser.eat("sideeffect"), self.parser.eat("alignstack"));
        let dialect = if self.parser.eat("inteldialect") { Dialect::Intel } else { Dialect::Plain };
        let unwind = self.parser.is("unwind").then(|| self.parser.take());
        let template = self.parser.utf8_string()?;
        if let Some(keyword) = unwind.filter(|_| !template.trim().is_empty()) {
            return Err(keyword.unsupported("inline assembly with"));
        }
        self.parser.expect(",")?;
        let constraints = self.parser.utf8_string()?;
        let (signature, Arguments { leaves, element_types, .. }, attrs) = self.call_suffix(prefix, Tail::No)?;

        let results = signature.result.types().map(|ty| (ty, None)).collect();
        let is_convergent = attrs.contains(FnAttrs::CONVERGENT);
        let asm = InlineAsm { signature, template, constraints, side_effects, is_convergent, aligns_stack, dialect };
        let mut statement = Statement { asm, args: leaves.into_vec(), results };
        self.make_tied_outputs_direct(&mut statement, &element_types)?;
        Ok(statement)
    }

    /// An indirect output that a value is tied to, as in `=*rm,0`, can only be a register. So it becomes a result.
    fn make_tied_outputs_direct(&self, statement: &mut Statement, element_types: &[(usize, Loc)]) -> Result<()> {
        let constraints: Vec<_> = statement.asm.constraints().collect();
        let count = |has: fn(&Constraint) -> bool| constraints.iter().filter(|it| has(it)).count();
        if count(|it| it.has_argument()) != statement.args.len()
            || count(|it| it.is_result()) != statement.results.len()
        {
            // Selection reports this.
            return Ok(());
        }
        let mut tied = vec![None; constraints.len()];
        for (input, &value) in constraints.iter().filter(|it| it.has_argument()).zip(&statement.args) {
            if let Some(output) = input.fixed_tie().filter(|_| !input.is_indirect).and_then(|at| tied.get_mut(at)) {
                *output = Some(self.build.ty(value));
            }
        }

        let (mut args, mut results) = (statement.args.iter().copied().enumerate(), statement.results.iter().copied());
        let (mut texts, mut new_args, mut new_results) = (Vec::new(), Vec::new(), Vec::new());
        for (constraint, tied) in constraints.iter().zip(tied) {
            match (constraint.has_argument().then(|| args.next()).flatten(), tied) {
                (Some((position, pointer)), Some(input))
                    if constraint.purpose == Purpose::Output && self.build.ty(pointer).is_ptr() =>
                {
                    let element = element_types.iter().find(|known| known.0 == position);
                    let ty = element.map_or(Ok(input), |&(_, loc)| self.stored_type(input, loc))?;
                    new_results.push((ty, Some(pointer)));
                    texts.push(constraint.text.replace('*', ""));
                }
                (arg, _) => {
                    new_args.extend(arg.map(|(_, arg)| arg));
                    new_results.extend(constraint.is_result().then(|| results.next()).flatten());
                    texts.push(constraint.text.to_owned());
                }
            }
        }
        (statement.asm.constraints, statement.args, statement.results) = (texts.join(","), new_args, new_results);
        Ok(())
    }

    /// The type of an output that starts as an `input`, and must fit what the `elementtype` at `loc` names.
    fn stored_type(&self, input: Type, loc: Loc) -> Result<Type> {
        let (element, data) = (self.parser.scope.parser_at(loc).shape()?, &self.parser.scope.data_layout);
        match (element.as_value(), element.layout(data).size) {
            (_, size) if size == data.layout_of(input).size => Ok(input),
            (Some(ty), _) => Ok(ty),
            (None, size @ 1..=16) => Ok(Type::int(8 * size as u32)),
            (None, _) => Err(Diagnostic::unsupported(loc, "an assembly output of this size with a tied value")),
        }
    }

    /// Gives the results that are not stored.
    fn emit_asm(&mut self, Statement { mut asm, args, results }: Statement) -> Result<Vec<Value>> {
        let (types, pointers): (Vec<_>, Vec<_>) = results.into_iter().unzip();
        if types.len() != asm.signature.result.types().count() {
            let shape = match types[..] {
                [ty] => Some(ty.into()),
                _ => Shape::structure(types.iter().map(|&ty| ty.into()), false, &self.parser.scope.data_layout),
            };
            let shape = shape.ok_or_else(|| Diagnostic::new(self.build.loc, "this assembly has too many outputs"))?;
            asm.signature = Signature::new(args.iter().map(|&arg| self.build.ty(arg)), shape);
        }
        let op = Op::InlineAsm(self.build.asms.push(asm));
        let inst = self.emit(op, Flags::empty(), &args, &types, &[]);

        // The text does not say whether the object is volatile.
        let access = Access { volatile: true, ..Access::aligned(Align::ONE) };
        let (values, mut given): (Vec<_>, _) = (self.build.results(inst).collect(), Vec::new());
        for (value, pointer) in values.into_iter().zip(pointers) {
            match pointer {
                Some(pointer) => _ = self.build.store(value, pointer, access),
                None => given.push(value),
            }
        }
        Ok(given)
    }
}
