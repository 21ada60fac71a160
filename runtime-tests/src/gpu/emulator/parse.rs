//! Reads a PTX module. Anything that the emulator does not know is an error.

use std::collections::HashMap;
use std::mem::take;

use anyhow::{Context, Result, bail, ensure};

use super::WARP_SIZE;
use super::syntax::{Function, Initial, Instruction, Module, Operand, Space, Special, Type, Variable};
use super::tokens::Tokens;

pub fn parse(text: &str) -> Result<Module> {
    let mut parser = Parser {
        tokens: Tokens::new(text),
        module: Module::default(),
        function: Function::default(),
        scopes: vec![Scope::default()],
        is_after_label: false,
    };
    while !parser.tokens.peek().is_empty() {
        parser.top_level().with_context(|| super::place(text, parser.tokens.line))?;
    }
    Ok(parser.module)
}

struct Parser<'t> {
    tokens: Tokens<'t>,
    module: Module,
    function: Function,
    /// The module's, then the function's, then those of nested braces.
    scopes: Vec<Scope<'t>>,
    is_after_label: bool,
}

#[derive(Default)]
struct Scope<'t> {
    names: HashMap<String, Operand>,
    labels: HashMap<&'t str, usize>,
    /// A label may be used before it is defined, so its uses are resolved when their scope ends.
    label_uses: Vec<(&'t str, usize)>,
}

/// Declarations.
impl<'t> Parser<'t> {
    fn top_level(&mut self) -> Result<()> {
        match self.tokens.take()? {
            ".version" | ".target" | ".address_size" | ".file" => self.tokens.skip_line(),
            ".pragma" => self.tokens.skip_past(";")?,
            ".visible" | ".extern" | ".weak" | ".common" => {}
            kind @ (".entry" | ".func") => self.function(kind == ".entry")?,
            space => self.declaration_statement(space)?,
        }
        Ok(())
    }

    fn function(&mut self, is_kernel: bool) -> Result<()> {
        self.scopes.push(Scope::default());
        self.function.results = self.params()?;
        let name = self.tokens.take()?;
        let next = Operand::Function(self.module.functions.len());
        let &mut Operand::Function(index) = self.scopes[0].names.entry(name.into()).or_insert(next) else {
            bail!("`{name}` is also a variable")
        };
        self.module.functions.resize_with(self.module.functions.len().max(index + 1), Function::default);
        self.function.params = self.params()?;

        // Launch bounds and `.noreturn` are for `ptxas`.
        while !matches!(self.tokens.peek(), "{" | ";") {
            self.tokens.take()?;
        }
        let is_defined = self.tokens.take()? == "{";
        if is_defined {
            self.statements()?;
        }
        self.end_scope()?;
        let function = Function { name: name.into(), is_kernel, is_defined, ..take(&mut self.function) };
        if !self.module.functions[index].is_defined {
            self.module.functions[index] = function;
        }
        Ok(())
    }

    fn params(&mut self) -> Result<Vec<Operand>> {
        if !self.tokens.eat("(") {
            return Ok(Vec::new());
        }
        self.list(")", |parser| {
            let space = parser.tokens.take()?;
            let (element, align) = parser.element()?;
            parser.declarator(space, element, align)
        })
    }

    fn declaration_statement(&mut self, space: &str) -> Result<()> {
        let (element, align) = self.element()?;
        self.list(";", |parser| parser.declarator(space, element, align)).map(drop)
    }

    /// The type and the alignment of a declaration.
    fn element(&mut self) -> Result<(Type, u64)> {
        let (mut element, mut align) = (None::<Type>, None);
        while let Some(word) = self.tokens.peek().strip_prefix('.') {
            self.tokens.take()?;
            match word {
                // After the type, these describe what a pointer points to.
                "ptr" | "global" | "shared" | "const" | "local" if element.is_some() => {}
                "align" if element.is_some() => drop(self.tokens.integer()?),
                "align" => align = Some(self.tokens.integer()? as u64),
                _ => element = Some(Type::parse(word).with_context(|| format!("unknown type `{word}`"))?),
            }
        }
        let element = element.context("a declaration has no type")?;
        Ok((element, align.unwrap_or(element.bytes())))
    }

    fn declarator(&mut self, space: &str, element: Type, align: u64) -> Result<Operand> {
        let name = self.tokens.take()?;
        if space == ".reg" {
            return self.registers(name, element);
        }
        let space = space.trim_start_matches('.').parse().with_context(|| format!("unknown directive `{space}`"))?;
        let mut size = Some(element.bytes());
        if self.tokens.eat("[") {
            size = self.list("]", |parser| parser.tokens.integer())?.pop().map(|count| count as u64 * element.bytes());
        }
        let is_in_frame = matches!(space, Space::Local | Space::Param);
        let operand = match is_in_frame {
            true => Operand::Frame(self.function.frame.len()),
            false => Operand::Variable(self.module.variables.len()),
        };
        self.scope().names.insert(name.into(), operand.clone());

        let initializer = match self.tokens.eat("=") {
            true if self.tokens.eat("{") => self.list("}", Self::initial)?,
            true => vec![self.initial()?],
            false => Vec::new(),
        };
        let variables = if is_in_frame { &mut self.function.frame } else { &mut self.module.variables };
        variables.push(Variable { space, element, size, align, initializer });
        Ok(operand)
    }

    /// One register, or with `<count>` a numbered family.
    fn registers(&mut self, name: &str, ty: Type) -> Result<Operand> {
        let mut names = vec![name.to_owned()];
        if self.tokens.eat("<") {
            names = (0..self.tokens.integer()?).map(|number| format!("{name}{number}")).collect();
            self.tokens.expect(">")?;
        }
        let first = self.function.registers.len();
        for (index, name) in (first..).zip(names) {
            self.scope().names.insert(name.clone(), Operand::Register(index));
            self.function.registers.push((name, ty.bits));
        }
        Ok(Operand::Register(first))
    }

    /// `5`, `name`, `generic(name)+8`, or one byte of these as `0xff00(…)`.
    fn initial(&mut self) -> Result<Initial> {
        let is_generic = self.tokens.eat("generic") && self.tokens.eat("(");
        let value = self.atom()?;
        if is_generic {
            self.tokens.expect(")")?;
        } else if let Operand::Bits(mask) = value
            && self.tokens.eat("(")
        {
            let whole = self.initial()?;
            self.tokens.expect(")")?;
            return Ok(Initial { mask, ..whole });
        }
        Ok(Initial { value, is_generic, offset: self.tokens.offset()?, mask: u128::MAX })
    }

    /// Items between commas, and the token that ends them.
    fn list<T>(&mut self, end: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.tokens.eat(end) {
            if !items.is_empty() {
                self.tokens.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn scope(&mut self) -> &mut Scope<'t> {
        self.scopes.last_mut().expect("the module's scope never ends")
    }

    fn end_scope(&mut self) -> Result<()> {
        let Scope { labels, label_uses, .. } = self.scopes.pop().expect("a scope has begun");
        for (name, label) in label_uses {
            match labels.get(name) {
                Some(&position) => self.function.labels[label] = position,
                None if self.scopes.len() > 1 => self.scope().label_uses.push((name, label)),
                None => bail!("`{name}` is not declared"),
            }
        }
        Ok(())
    }
}

/// Function bodies.
impl<'t> Parser<'t> {
    /// Up to and with the closing brace.
    fn statements(&mut self) -> Result<()> {
        loop {
            match self.tokens.take()? {
                "}" => return Ok(()),
                "{" => {
                    self.scopes.push(Scope::default());
                    self.statements()?;
                    self.end_scope()?;
                }
                ";" => {}
                ".loc" => self.tokens.skip_line(),
                ".pragma" => self.tokens.skip_past(";")?,
                space if space.starts_with('.') => self.declaration_statement(space)?,
                "@" => {
                    let (guard, mnemonic) = (self.operand()?, self.tokens.take()?);
                    self.instruction(Some(guard), mnemonic)?;
                }
                name if self.tokens.eat(":") => self.label(name)?,
                mnemonic => self.instruction(None, mnemonic)?,
            }
        }
    }

    fn label(&mut self, name: &'t str) -> Result<()> {
        if self.tokens.eat(".callprototype") {
            self.scope().names.insert(name.into(), Operand::Sink);
            return self.tokens.skip_past(";");
        }
        if self.tokens.eat(".branchtargets") {
            let targets = self.list(";", Self::atom)?;
            self.function.tables.insert(name.into(), targets);
            self.scope().names.insert(name.into(), Operand::Table(name.into()));
            return Ok(());
        }
        let position = self.function.code.len();
        ensure!(self.scope().labels.insert(name, position).is_none(), "`{name}` is defined twice");
        self.is_after_label = true;
        Ok(())
    }

    fn instruction(&mut self, guard: Option<Operand>, mnemonic: &str) -> Result<()> {
        let (line, mut words) = (self.tokens.line, mnemonic.split('.'));
        let opcode = words.next().and_then(|word| word.parse().ok()).context("unknown instruction")?;
        let (mut modifiers, mut space, mut types) = (Vec::new(), None, Vec::new());
        for word in words {
            match (Type::parse(word), word.parse()) {
                (Some(ty), _) => types.push(ty),
                (_, Ok(named)) => space = Some(named),
                _ => modifiers.push(word.parse().ok().with_context(|| format!("unknown modifier `.{word}`"))?),
            }
        }
        let (operands, follows_label) = (self.list(";", Self::operand)?, take(&mut self.is_after_label));
        self.function.code.push(Instruction { line, follows_label, guard, opcode, modifiers, space, types, operands });
        Ok(())
    }

    fn operand(&mut self) -> Result<Operand> {
        for (open, close) in [("{", "}"), ("(", ")")] {
            if self.tokens.eat(open) {
                return self.list(close, Self::operand).map(Operand::List);
            }
        }
        if self.tokens.eat("!") {
            return Ok(Operand::Not(self.atom()?.into()));
        }
        let is_address = self.tokens.eat("[");
        let atom = self.atom()?;
        if self.tokens.eat("|") {
            return Ok(Operand::List(vec![atom, self.atom()?]));
        }
        let offset = self.tokens.offset()?;
        if is_address {
            self.tokens.expect("]")?;
        }
        Ok(if is_address || offset != 0 { Operand::Offset(atom.into(), offset) } else { atom })
    }

    fn atom(&mut self) -> Result<Operand> {
        if self.tokens.is_at_number() {
            return self.tokens.number();
        }
        let name = self.tokens.take()?;
        let declared = self.scopes.iter().rev().find_map(|scope| scope.names.get(name)).cloned();
        Ok(match declared.or_else(|| Special::parse(name).map(Operand::Special)) {
            Some(operand) => operand,
            None if name == "_" => Operand::Sink,
            None if name == "WARP_SZ" => Operand::Bits(WARP_SIZE as u128),
            None => {
                ensure!(self.scopes.len() > 1, "`{name}` is not declared");
                let label = self.function.labels.len();
                self.function.labels.push(0);
                self.scope().label_uses.push((name, label));
                Operand::Label(label)
            }
        })
    }
}
