//! Spells a condition in linear arithmetic on integers, which follows the carries and reciprocals that defeat bit vectors.
//!
//! A term's unsigned value is a linear form. Its atoms are variables, and quotients by powers of two: a sum wraps by
//! losing a multiple of one, and the carries of a chain cancel. A product is multiplied out into the products of its
//! 32-bit digits. Those, like all else that is not linear, are unknown functions with a bound. So the script allows more
//! than the condition does: `unsat` is a proof, and `sat` says nothing.

use std::collections::BTreeSet;

use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use super::bits::name;
use super::formula::Formula;
use super::linear::{Atom, Linear, power};
use super::term::{Kind, Node, Term};

const DIGIT_BITS: u32 = 32;

pub(super) fn script(condition: Term) -> String {
    let mut script = Script::default();
    for (term, node) in Formula::new(&[condition]).nodes {
        let value = script.value(&node);
        script.values.insert(term, value);
    }
    let (functions, facts, holds) =
        (String::from_iter(script.functions), script.facts, &script.values[&condition].form);
    // The older of Z3's two arithmetic solvers is much the faster on these.
    format!(
        "(set-option :smt.arith.solver 2)\n{functions}{facts}(assert (= {holds} 1))\n(check-sat-using (then simplify smt))\n"
    )
}

/// A number that is not negative, and the most that it can be.
#[derive(Clone)]
struct Value {
    form: Linear,
    most: BigInt,
}

#[derive(Default)]
struct Script {
    functions: BTreeSet<String>,
    facts: String,
    values: FxHashMap<Term, Value>,
    /// By their definitions.
    atoms: FxHashMap<String, Atom>,
    bounds: Vec<[BigInt; 2]>,
    /// What some atoms are the quotients of, and by which power of two. So a digit is one atom however it is cut out.
    floors: FxHashMap<Linear, (Linear, u32)>,
}

impl Script {
    fn value(&mut self, node: &Node) -> Value {
        let (width, ones): (u32, BigInt) = (node.width, power(node.width) - 1);
        let args: Vec<Value> = node.args.iter().map(|arg| self.values[arg].clone()).collect();
        let divisor = args.last().and_then(|last| last.form.as_constant()).filter(|it| *it != BigInt::ZERO);
        let (form, most) = match (&node.kind, &args[..], divisor) {
            (Kind::Constant(bits), ..) => (Linear::constant(bits.to_big()), bits.to_big().into()),
            (Kind::Variable(_, number), ..) => (self.unknown(&format!("v{number}"), &[], &ones), ones),
            (Kind::Not, [a], _) => (&Linear::constant(ones.clone()) - &a.form, ones),
            (Kind::And | Kind::Or | Kind::Xor, [a, b], _) if width == 1 => {
                (self.truth(format!("({} (= {} 1) (= {} 1))", name(&node.kind), a.form, b.form)), ones)
            }
            (Kind::Add, [a, b], _) => (&a.form + &b.form, &a.most + &b.most),
            (Kind::Sub, [a, b], _) => (&a.form - &b.form, power(width)),
            (Kind::Mul, [a, b], _) => (self.product(a, b, width), &a.most * &b.most),
            (Kind::UDiv, [a, _], Some(divisor)) => (self.quotient(&a.form, &divisor), &a.most / divisor),
            (Kind::URem, [a, _], Some(divisor)) => {
                (&a.form - &self.quotient(&a.form, &divisor).times(&divisor), divisor - 1)
            }
            (Kind::UDiv | Kind::URem, [a, b], None) => {
                // A quotient does not depend on the width, unless the divisor is zero.
                let of_zero = if node.kind == Kind::UDiv { Linear::constant(ones.clone()) } else { a.form.clone() };
                let result = self.unknown(&name(&node.kind), &[&a.form, &b.form], &a.most);
                (self.define(format!("(ite (= {} 0) {of_zero} {result})", b.form), &ones), ones)
            }
            (Kind::Concat, [high, low], _) => {
                let scale = power(node.args[1].width());
                (&high.form.times(&scale) + &low.form, &high.most * scale + &low.most)
            }
            (&Kind::Extract(low), [a], _) => return self.slice(a, low, width),
            (Kind::Equal, [a, b], _) => (self.equal(&a.form, &b.form, node.args[0].width()), ones),
            (Kind::Below, [a, b], _) => {
                (&Linear::default() - &self.floor(&(&a.form - &b.form), node.args[0].width()), ones)
            }
            (Kind::Choose, [condition, a, b], _) => {
                let most = (&a.most).max(&b.most).clone();
                match (&a.form - &b.form).as_constant() {
                    Some(step) => (&b.form + &condition.form.times(&step), most),
                    None => (self.define(format!("(ite (= {} 1) {} {})", condition.form, a.form, b.form), &most), most),
                }
            }
            (kind, ..) => {
                let (function, forms) = (format!("{}{width}", name(kind)), args.iter().map(|arg| &arg.form));
                let is_logic = matches!(kind, Kind::And | Kind::Or | Kind::Xor);
                let apply = if is_logic { Self::commutative } else { Self::unknown };
                (apply(self, &function, &forms.collect::<Vec<_>>(), &ones), ones)
            }
        };
        self.slice(&Value { form, most }, 0, width)
    }

    fn slice(&mut self, Value { form, most }: &Value, low: u32, width: u32) -> Value {
        let (shifted, most) = (self.floor(form, low), most >> low);
        if most < power(width) {
            return Value { form: if most == BigInt::ZERO { Linear::default() } else { shifted }, most };
        }
        Value { form: &shifted - &self.floor(form, low + width).times(&power(width)), most: power(width) - 1 }
    }

    /// The quotient by `2^bits`.
    fn floor(&mut self, form: &Linear, bits: u32) -> Linear {
        let (whole, rest) = form.split(bits);
        if let Some((inner, earlier)) = self.floors.get(&rest).cloned() {
            return &whole + &self.floor(&inner, earlier + bits);
        }
        let quotient = self.quotient(&rest, &power(bits));
        if quotient.as_constant().is_none() {
            self.floors.insert(quotient.clone(), (rest, bits));
        }
        &whole + &quotient
    }

    /// Rounded down.
    fn quotient(&mut self, form: &Linear, divisor: &BigInt) -> Linear {
        let round_down = |end: BigInt| (&end - (&end % divisor + divisor) % divisor) / divisor;
        let [least, most] = form.bounds(&self.bounds).map(round_down);
        if least == most {
            return Linear::constant(least);
        }
        self.atom(format!("(div {form} {divisor})"), [least, most])
    }

    /// Where carries have cancelled, little is left of the difference but multiples of `2^width`.
    fn equal(&mut self, a: &Linear, b: &Linear, width: u32) -> Linear {
        let (_, rest) = (a - b).split(width);
        if rest == Linear::default() {
            return Linear::constant(1);
        }
        self.truth(format!("(or (= {rest} 0) (= {a} {b}))"))
    }

    /// Right in its low `width` bits, and exact if it fits in them.
    fn product(&mut self, a: &Value, b: &Value, width: u32) -> Linear {
        if let Some(factor) = b.form.as_constant() {
            return a.form.times(&factor);
        }
        let mut sum = Linear::default();
        for row in (0..width).step_by(DIGIT_BITS as usize) {
            for column in (0..width - row).step_by(DIGIT_BITS as usize) {
                let (a, b) = (self.slice(a, row, DIGIT_BITS), self.slice(b, column, DIGIT_BITS));
                let product = match (a.form.as_constant(), b.form.as_constant()) {
                    (Some(factor), _) => b.form.times(&factor),
                    (_, Some(factor)) => a.form.times(&factor),
                    _ => self.commutative("product", &[&a.form, &b.form], &(a.most * b.most)),
                };
                sum = &sum + &product.times(&power(row + column));
            }
        }
        sum
    }

    fn commutative(&mut self, function: &str, args: &[&Linear], most: &BigInt) -> Linear {
        let (a, b) = (args[0].min(args[1]), args[0].max(args[1]));
        let result = self.unknown(function, &[a, b], most);
        self.facts += &format!("(assert (= {result} (f.{function} {b} {a})))\n");
        result
    }

    fn unknown(&mut self, function: &str, args: &[&Linear], most: &BigInt) -> Linear {
        self.functions.insert(format!("(declare-fun f.{function} ({}) Int)\n", "Int ".repeat(args.len())));
        let operands: String = args.iter().map(|arg| format!(" {arg}")).collect();
        self.define(if args.is_empty() { format!("f.{function}") } else { format!("(f.{function}{operands})") }, most)
    }

    fn truth(&mut self, condition: String) -> Linear {
        self.define(format!("(ite {condition} 1 0)"), &1.into())
    }

    fn define(&mut self, definition: String, most: &BigInt) -> Linear {
        self.atom(definition, [BigInt::ZERO, most.clone()])
    }

    fn atom(&mut self, definition: String, bounds: [BigInt; 2]) -> Linear {
        let atom = *self.atoms.entry(definition).or_insert_with_key(|definition| {
            let (atom, [least, most]) = (Atom(self.bounds.len()), bounds.clone().map(Linear::constant));
            self.facts += &format!(
                "(declare-const {atom} Int)\n(assert (and (= {atom} {definition}) (<= {least} {atom} {most})))\n"
            );
            self.bounds.push(bounds);
            atom
        });
        Linear::atom(atom)
    }
}
