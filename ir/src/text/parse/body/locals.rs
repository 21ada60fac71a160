//! What the `%names` of one function stand for. A name may be used ahead of its definition.

use std::rc::Rc;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use crate::text::parse::lexer::{Name, Token};
use crate::{BlockId, Def, Diagnostic, Function, Result, Shape, Type, Value};

/// A value of the text, which is any number of SSA values.
#[derive(Clone)]
pub enum Operand {
    Void,
    Value(Value),
    Aggregate(Rc<(Shape, Vec<Value>)>),
}

impl Operand {
    #[inline]
    pub fn new(shape: &Shape, leaves: impl IntoIterator<Item = Value>) -> Self {
        match shape {
            Shape::Void => Self::Void,
            Shape::Value(_) => Self::Value(leaves.into_iter().next().expect("a scalar has a leaf")),
            _ => Self::Aggregate(Rc::new((shape.clone(), leaves.into_iter().collect()))),
        }
    }

    pub fn leaves(&self) -> &[Value] {
        match self {
            Self::Void => &[],
            Self::Value(value) => std::slice::from_ref(value),
            Self::Aggregate(aggregate) => &aggregate.1,
        }
    }

    pub fn shape(&self, func: &Function) -> Shape {
        match self {
            Self::Void => Shape::Void,
            Self::Value(value) => func.ty(*value).into(),
            Self::Aggregate(aggregate) => aggregate.0.clone(),
        }
    }
}

#[derive(Clone, Default)]
enum Local {
    #[default]
    Unknown,
    Defined(Operand),
    /// Its leaves are placeholders.
    Awaited(Operand),
    Label(BlockId),
}

pub struct Locals<'a> {
    numbered: Vec<Local>,
    /// Numbers from here on go with the names, so that a huge one costs no memory.
    number_limit: usize,
    named: FxHashMap<Name<'a>, Local>,
    /// The number of the next value or block that has no name.
    next_number: u32,
    /// The block of each label, once it is known.
    blocks: Vec<Option<BlockId>>,
    /// The first use of each name that was not defined by then.
    early_uses: Vec<Token<'a>>,
    /// What each placeholder turned out to be, which may be another placeholder.
    resolved: FxHashMap<Value, Value>,
    placeholders: Vec<Value>,
}

impl<'a> Locals<'a> {
    pub fn new(text_length: usize) -> Self {
        Self {
            numbered: Vec::with_capacity(text_length / super::BYTES_PER_INSTRUCTION),
            number_limit: text_length,
            named: FxHashMap::default(),
            next_number: 0,
            blocks: Vec::new(),
            early_uses: Vec::new(),
            resolved: FxHashMap::default(),
            placeholders: Vec::new(),
        }
    }

    #[inline]
    fn slot(&mut self, name: Name<'a>) -> &mut Local {
        match name {
            Name::Number(number) if (number as usize) < self.number_limit => {
                if number as usize >= self.numbered.len() {
                    self.numbered.resize(number as usize + 16, Local::Unknown);
                }
                &mut self.numbered[number as usize]
            }
            name => self.named.entry(name).or_default(),
        }
    }

    #[inline]
    pub fn value(&mut self, func: &mut Function, token: Token<'a>, ty: Type) -> Result<Value> {
        match *self.slot(token.name()) {
            Local::Defined(Operand::Value(value)) if func.ty(value) == ty => Ok(value),
            _ => Ok(self.operand(func, token, &ty.into())?.leaves()[0]),
        }
    }

    pub fn operand(&mut self, func: &mut Function, token: Token<'a>, shape: &Shape) -> Result<Operand> {
        match self.slot(token.name()) {
            Local::Defined(operand) | Local::Awaited(operand) => match operand.shape(func) {
                found if found == *shape => Ok(operand.clone()),
                found => Err(token.error(format!("{token} has type '{found}', not '{shape}'"))),
            },
            Local::Label(_) => Err(token.error(format!("{token} is a block, not a value"))),
            slot @ Local::Unknown => {
                let operand = Operand::new(shape, shape.leaves().iter().map(|leaf| func.placeholder(leaf.ty)));
                *slot = Local::Awaited(operand.clone());
                self.early_uses.push(token);
                Ok(operand)
            }
        }
    }

    /// A stand-in for a block, for [`Self::block`] to resolve. Blocks themselves are numbered in the order of the text.
    pub fn label(&mut self, token: Token<'a>) -> Result<BlockId> {
        let (label, is_new) = self.label_named(token.name()).ok_or_else(|| not_a_block(token))?;
        if is_new {
            self.early_uses.push(token);
        }
        Ok(label)
    }

    /// Also tells whether the label is new. `None` if the name is a value's.
    fn label_named(&mut self, name: Name<'a>) -> Option<(BlockId, bool)> {
        let new = BlockId::new(self.blocks.len());
        match self.slot(name) {
            Local::Label(label) => Some((*label, false)),
            slot @ Local::Unknown => {
                *slot = Local::Label(new);
                self.blocks.push(None);
                Some((new, true))
            }
            _ => None,
        }
    }

    pub fn block(&self, label: BlockId) -> BlockId {
        self.blocks[label.index()].expect("every label was checked to have a block")
    }

    pub fn defined_block(&mut self, token: Token<'a>) -> Result<BlockId> {
        let label = self.label(token)?;
        self.blocks[label.index()].ok_or_else(|| token.error(format!("use of undefined block {token}")))
    }

    /// The name that a definition has: the one written, or else the next number.
    #[inline]
    fn claim(&mut self, written: Option<Token<'a>>) -> Name<'a> {
        let name = written.map_or(Name::Number(self.next_number), Token::name);
        if let Name::Number(number) = name {
            self.next_number = self.next_number.max(number.saturating_add(1));
        }
        name
    }

    pub fn define_block(&mut self, func: &mut Function, written: Option<Token<'a>>, block: BlockId) -> Result<()> {
        let name = self.claim(written);
        if let Name::Text(text) = &name {
            func.notes.block_names.insert(block, String::from_utf8_lossy(text).into());
        }
        let label = self.label_named(name.clone()).filter(|(label, _)| self.blocks[label.index()].is_none());
        let (label, _) = label.ok_or_else(|| self.clash(written, &name, "is already in use"))?;
        self.blocks[label.index()] = Some(block);
        Ok(())
    }

    #[inline]
    pub fn define(&mut self, func: &mut Function, written: Option<Token<'a>>, operand: Operand) -> Result<()> {
        let name = self.claim(written);
        if let (Name::Text(text), &Operand::Value(value)) = (&name, &operand)
            && matches!(func.def(value), Def::Param | Def::Inst(_))
        {
            func.notes.value_names.entry(value).or_insert_with(|| String::from_utf8_lossy(text).into());
        }
        match std::mem::replace(self.slot(name.clone()), Local::Defined(operand.clone())) {
            Local::Unknown => Ok(()),
            Local::Awaited(awaited) => {
                self.fulfil(func, &awaited, &operand).map_err(|why| self.clash(written, &name, &why))
            }
            _ => Err(self.clash(written, &name, "is already in use")),
        }
    }

    fn fulfil(&mut self, func: &Function, awaited: &Operand, operand: &Operand) -> Result<(), String> {
        let (expected, found) = (awaited.shape(func), operand.shape(func));
        if expected != found {
            return Err(format!("has type '{found}', but is used above as '{expected}'"));
        }
        for (&placeholder, &value) in awaited.leaves().iter().zip(operand.leaves()) {
            let value = self.find(func, value);
            if value == placeholder {
                return Err("is defined in terms of itself".into());
            }
            self.resolved.insert(placeholder, value);
            self.placeholders.push(placeholder);
        }
        Ok(())
    }

    /// An error in a definition. One that has no name is blamed on an earlier use of its number.
    #[cold]
    fn clash(&self, written: Option<Token<'a>>, name: &Name<'a>, problem: &str) -> Diagnostic {
        let token = written.or_else(|| self.early_uses.iter().copied().find(|token| token.name() == *name));
        let loc = token.map_or(crate::Loc::UNKNOWN, |token| token.loc);
        Diagnostic::new(loc, format!("'%{}' {problem}", name.to_bytes().escape_ascii()))
    }

    /// Follows resolved placeholders to the end, and shortens the way for the next time.
    fn find(&mut self, func: &Function, start: Value) -> Value {
        let mut end = start;
        while func.def(end) == Def::Placeholder
            && let Some(&next) = self.resolved.get(&end)
        {
            end = next;
        }
        let mut value = start;
        while value != end {
            value = self.resolved.insert(value, end).unwrap_or(end);
        }
        end
    }

    /// Checks that every name was defined, and replaces the placeholders. This waits until the end because an
    /// instruction that vanishes may have given a placeholder a second name.
    pub fn resolve(&mut self, func: &mut Function) -> Result<()> {
        for token in std::mem::take(&mut self.early_uses) {
            match self.slot(token.name()) {
                Local::Defined(_) => {}
                Local::Label(_) => drop(self.defined_block(token)?),
                _ => return Err(token.error(format!("use of undefined value {token}"))),
            }
        }
        for placeholder in std::mem::take(&mut self.placeholders) {
            let value = self.find(func, placeholder);
            func.replace_uses(placeholder, value);
        }
        Ok(())
    }
}

fn not_a_block(token: Token) -> Diagnostic {
    token.error(format!("{token} is a value, not a block"))
}
