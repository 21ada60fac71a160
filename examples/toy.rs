//! A JIT for a toy language of 64-bit integers. `cargo run --example toy [FILE]` runs a program's `main`.
//!
//! A program is a row of `(def (NAME PARAMETER…) EXPRESSION…)`. An expression is a number, a variable, a call,
//! `(set NAME VALUE)`, `(if TEST THEN ELSE)`, `(while TEST BODY…)`, `(do EXPRESSION…)`, or `+ - * < =` on two operands.

#![allow(unsafe_code)]

use std::collections::HashMap;

use minicc::builder::{
    BinaryOp, Block, Cast, Comparison, FunctionBuilder, ModuleBuilder, Signature, Symbol, Type, Value, Variable,
};
use minicc::{Jit, Module, Options};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const SAMPLE: &str = "
    (def (fibonacci n) (if (< n 2) n (+ (fibonacci (- n 1)) (fibonacci (- n 2)))))
    (def (main)
      (while (< i 10)
        (set sum (+ sum (print (fibonacci i))))
        (set i (+ i 1)))
      sum)";

fn main() -> Result<()> {
    let source = std::env::args_os().nth(1).map_or(Ok(SAMPLE.into()), std::fs::read_to_string)?;
    println!("main gave {}", run(&source)?);
    Ok(())
}

fn run(source: &str) -> Result<i64> {
    extern "C" fn print(number: i64) -> i64 {
        println!("{number}");
        number
    }
    let mut jit = Jit::new(&Options::default())?;
    jit.define_function("print", print as extern "C" fn(i64) -> i64);
    // SAFETY: A program can only do arithmetic and print, and one that recurses too deeply hits the stack's guard.
    unsafe {
        jit.add(compile(&parse(source)?)?)?;
        Ok(jit.function::<extern "C" fn() -> i64>("main")?.call())
    }
}

#[derive(Debug)]
enum Tree<'s> {
    Word(&'s str),
    List(Vec<Tree<'s>>),
}
use Tree::{List, Word};

fn parse(source: &str) -> Result<Vec<Tree<'_>>> {
    let (mut outer, mut trees) = (Vec::new(), Vec::new());
    for piece in source.split_inclusive(['(', ')']) {
        trees.extend(piece.trim_end_matches(['(', ')']).split_whitespace().map(Word));
        if piece.ends_with('(') {
            outer.push(std::mem::take(&mut trees));
        } else if piece.ends_with(')') {
            let list = std::mem::replace(&mut trees, outer.pop().ok_or("a `)` too many")?);
            trees.push(List(list));
        }
    }
    if outer.is_empty() { Ok(trees) } else { Err("a `)` is missing".into()) }
}

/// A function can call `print`, itself and those above it.
fn compile(program: &[Tree]) -> Result<Module> {
    let taking = |count| Signature::new(&vec![Type::I64; count], Some(Type::I64));
    let mut module = ModuleBuilder::new();
    let mut functions = HashMap::from([("print", module.declare_function("print", &taking(1)))]);
    for definition in program {
        let [Word("def"), List(heading), body @ ..] = list(definition) else { return Err("expected `(def`".into()) };
        let [Word(name), params @ ..] = &heading[..] else { return Err("expected a function's name".into()) };
        let function = module.declare_function(name, &taking(params.len()));
        functions.insert(name, function);

        let mut scope =
            Scope { build: module.define_function(function), functions: &functions, variables: HashMap::new() };
        for (index, param) in params.iter().enumerate() {
            let Word(param) = param else { return Err("expected a parameter's name".into()) };
            let (variable, value) = (scope.variable(param), scope.build.param(index));
            scope.build.set(variable, value);
        }
        let result = scope.sequence(body)?;
        scope.build.ret(Some(result));
    }
    Ok(module.finish()?)
}

fn list<'t, 's>(tree: &'t Tree<'s>) -> &'t [Tree<'s>] {
    if let List(trees) = tree { trees } else { &[] }
}

struct Scope<'a, 's> {
    build: FunctionBuilder<'a>,
    functions: &'a HashMap<&'s str, Symbol>,
    variables: HashMap<&'s str, Variable>,
}

impl<'s> Scope<'_, 's> {
    /// Each starts as zero.
    fn variable(&mut self, name: &'s str) -> Variable {
        *self.variables.entry(name).or_insert_with(|| self.build.variable(Type::I64))
    }

    fn sequence(&mut self, trees: &[Tree<'s>]) -> Result<Value> {
        trees.iter().try_fold(self.build.int(Type::I64, 0), |_, tree| self.expression(tree))
    }

    fn expression(&mut self, tree: &Tree<'s>) -> Result<Value> {
        match (tree, list(tree)) {
            (Word(word), _) if let Ok(number) = word.parse() => Ok(self.build.int(Type::I64, number)),
            (Word(name), _) => {
                let variable = self.variable(name);
                Ok(self.build.get(variable))
            }
            (_, [Word("set"), Word(name), value]) => {
                let (variable, value) = (self.variable(name), self.expression(value)?);
                self.build.set(variable, value);
                Ok(value)
            }
            (_, [Word("do"), trees @ ..]) => self.sequence(trees),
            (_, [Word("if"), test, then, otherwise]) => self.choice(test, [then, otherwise]),
            (_, [Word("while"), test, body @ ..]) => self.repetition(test, body),
            (_, [Word(name), operands @ ..]) => {
                let operands = operands.iter().map(|operand| self.expression(operand)).collect::<Result<Vec<_>>>()?;
                self.application(name, &operands)
            }
            _ => Err("a list must start with a name".into()),
        }
    }

    fn application(&mut self, name: &str, operands: &[Value]) -> Result<Value> {
        Ok(match (name, operands) {
            ("+", &[a, b]) => self.build.binary(BinaryOp::Add, a, b),
            ("-", &[a, b]) => self.build.binary(BinaryOp::Sub, a, b),
            ("*", &[a, b]) => self.build.binary(BinaryOp::Mul, a, b),
            ("<" | "=", &[a, b]) => {
                let holds = self.build.compare(if name == "<" { Comparison::Slt } else { Comparison::Eq }, a, b);
                self.build.cast(Cast::ZExt, holds, Type::I64)
            }
            _ => self.build.call(*self.functions.get(name).ok_or(format!("there is no function `{name}`"))?, operands),
        })
    }

    /// Gives the blocks for a test that is not zero, and for one that is.
    fn fork(&mut self, test: &Tree<'s>) -> Result<[Block; 2]> {
        let (test, zero) = (self.expression(test)?, self.build.int(Type::I64, 0));
        let (holds, arms) = (self.build.compare(Comparison::Ne, test, zero), [self.build.block(), self.build.block()]);
        self.build.branch(holds, arms[0], arms[1]);
        Ok(arms)
    }

    fn choice(&mut self, test: &Tree<'s>, arms: [&Tree<'s>; 2]) -> Result<Value> {
        let (result, join) = (self.build.variable(Type::I64), self.build.block());
        for (block, arm) in self.fork(test)?.into_iter().zip(arms) {
            self.build.switch_to(block);
            let value = self.expression(arm)?;
            self.build.set(result, value);
            self.build.jump(join);
        }
        self.build.switch_to(join);
        Ok(self.build.get(result))
    }

    fn repetition(&mut self, test: &Tree<'s>, body: &[Tree<'s>]) -> Result<Value> {
        let header = self.build.block();
        self.build.jump(header);
        self.build.switch_to(header);
        let [round, exit] = self.fork(test)?;
        self.build.switch_to(round);
        self.sequence(body)?;
        self.build.jump(header);
        self.build.switch_to(exit);
        Ok(self.build.int(Type::I64, 0))
    }
}

#[test]
fn programs_run_and_mistakes_are_errors() {
    assert_eq!(run(SAMPLE).unwrap(), 88);
    assert_eq!(run("(def (main) (do (set x -3) (if (= x -3) (* x x) 0)))").unwrap(), 9);
    assert!(run("(def (main) (print 1 2))").unwrap_err().to_string().contains("in function 'main': wrong types"));
}
