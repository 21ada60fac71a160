//! Terms over bit vectors. A truth value is a vector of one bit.
//!
//! Equal terms are one term, so what a pass has left alone cancels before the solver sees it. Each thread has its own
//! graph, which lasts for one proof.

use std::cell::RefCell;
use std::rc::Rc;

use ir::{ApInt, Flags, Op, Type, eval};
use rustc_hash::FxHashMap;

/// A term is greater than its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(usize);

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Node {
    pub kind: Kind,
    pub width: u32,
    pub args: Vec<Term>,
}

/// The operations are SMT-LIB's, also for a zero divisor and a long shift.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Constant(ApInt),
    Variable(Role, usize),
    /// An unknown function of the operands. Its top bit says whether the others are poison.
    Oracle(Question),
    Not,
    And,
    Or,
    Xor,
    Add,
    Sub,
    Mul,
    UDiv,
    URem,
    Shl,
    LShr,
    AShr,
    /// The high part comes first.
    Concat,
    /// From this bit up.
    Extract(u32),
    Equal,
    Below,
    Choose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Input,
    /// Whether an input is poison.
    Poison,
    /// What a function may pick, once.
    Choice,
    /// What it may pick anew at each use.
    Undef,
}

/// What the world around a function decides. Both versions of the function get the same answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Question {
    Argument {
        index: usize,
        lane: u32,
    },
    /// Of the number of calls so far, and an address.
    Byte,
    /// What lies at an address of the stack that has not been written. It is undef.
    Junk,
    /// Of the number of calls so far; for a pure callee, of it and its arguments.
    CallResult {
        index: usize,
        lane: u32,
    },
    /// Of a pure callee and its arguments: whether the call is undefined.
    CallFails,
    /// Of the number of calls so far: what a volatile load finds at this offset, unless it is what was stored.
    Volatile(u32),
    /// An address that is in no object, and one that may only be read.
    Unmapped,
    ReadOnly,
    /// After how many writing calls those two hold.
    WhenProtected,
    /// The number of a call that does not return.
    LastCall,
    /// Whether the weak symbol at an address is missing.
    Absent,
    /// Float arithmetic, with the types of its first operand and its result. Only the solver does not know the answer.
    Float(Op, Type, Type),
}

#[derive(Default)]
struct Graph {
    /// With whether there is an undef in the term.
    nodes: Vec<(Rc<Node>, bool)>,
    /// Also of the nodes that fold to another.
    terms: FxHashMap<Node, Term>,
}

thread_local! {
    static GRAPH: RefCell<Graph> = RefCell::default();
}

impl Term {
    /// No term that this thread has made may be used afterwards.
    pub fn forget_all() {
        GRAPH.take();
    }

    pub fn count() -> usize {
        GRAPH.with_borrow(|graph| graph.nodes.len())
    }

    pub fn new(kind: Kind, width: u32, args: &[Self]) -> Self {
        let node = Node { kind, width, args: args.to_vec() };
        if let Some(known) = GRAPH.with_borrow(|graph| graph.terms.get(&node).copied()) {
            return known;
        }
        let folded = super::fold::fold(&node);
        let has_undef = node.is_undef() || args.iter().any(|arg| arg.has_undef());
        GRAPH.with_borrow_mut(|graph| {
            let term = folded.unwrap_or_else(|| {
                graph.nodes.push((Rc::new(node.clone()), has_undef));
                Self(graph.nodes.len() - 1)
            });
            graph.terms.insert(node, term);
            term
        })
    }

    /// A new one each time.
    pub fn variable(role: Role, width: u32) -> Self {
        Self::new(Kind::Variable(role, Self::count()), width, &[])
    }

    pub fn node(self) -> Rc<Node> {
        GRAPH.with_borrow(|graph| graph.nodes[self.0].0.clone())
    }

    pub fn has_undef(self) -> bool {
        GRAPH.with_borrow(|graph| graph.nodes[self.0].1)
    }

    pub fn width(self) -> u32 {
        self.node().width
    }

    pub fn as_constant(self) -> Option<ApInt> {
        if let Kind::Constant(bits) = &self.node().kind { Some(bits.clone()) } else { None }
    }

    /// The operands, if the term is of this kind.
    pub fn operands<const N: usize>(self, kind: Kind) -> Option<[Self; N]> {
        Some(self.node()).filter(|node| node.kind == kind)?.args[..].try_into().ok()
    }
}

/// Its name in SMT-LIB.
impl std::fmt::Display for Term {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "t{}", self.0)
    }
}

impl Node {
    pub fn is_undef(&self) -> bool {
        matches!(self.kind, Kind::Variable(Role::Undef, _) | Kind::Oracle(Question::Junk))
    }

    /// The value for these operands. `None` for what is unknown.
    pub fn compute(&self, args: &[&ApInt]) -> Option<ApInt> {
        let width = self.width;
        let amount = || args[1].to_u64().map_or(width, |amount| amount.min(width.into()) as u32);
        Some(match self.kind {
            Kind::Constant(ref bits) => bits.clone(),
            Kind::Oracle(Question::Float(op, from, to)) => match eval::lane(op, Flags::empty(), args, from, to)? {
                Ok((bits, _)) => bits.zext(width),
                Err(_) => ApInt::signed_min(width),
            },
            Kind::Variable(..) | Kind::Oracle(_) => return None,
            Kind::Not => !args[0],
            Kind::And => args[0] & args[1],
            Kind::Or => args[0] | args[1],
            Kind::Xor => args[0] ^ args[1],
            Kind::Add => args[0] + args[1],
            Kind::Sub => args[0] - args[1],
            Kind::Mul => args[0] * args[1],
            Kind::UDiv => args[0].udiv(args[1]).unwrap_or(ApInt::all_ones(width)),
            Kind::URem => args[0].urem(args[1]).unwrap_or(args[0].clone()),
            Kind::Shl => args[0].shl(amount()),
            Kind::LShr => args[0].lshr(amount()),
            Kind::AShr => args[0].ashr(amount()),
            Kind::Concat => &args[0].zext(width).shl(args[1].width()) | &args[1].zext(width),
            Kind::Extract(low) => args[0].extract(low, width),
            Kind::Equal => ApInt::new(1, args[0] == args[1]),
            Kind::Below => ApInt::new(1, args[0].ucmp(args[1]).is_lt()),
            Kind::Choose => args[if args[0].is_one() { 1 } else { 2 }].clone(),
        })
    }
}
