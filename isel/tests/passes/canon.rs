//! Each canonical form, on functions that are built to trigger it.

use fastrand::Rng;
use ir::{Function, Op, canon};

use crate::harness::{Expected, count, function, parse, subject, thorough_arguments};
use crate::trees::{ALL, Leaf, Trees, WRAPPING};

struct Only<'a>(&'a str);

impl canon::Driver for Only<'_> {
    fn enables(&self, pass: &str) -> bool {
        pass == self.0
    }
}

/// Runs one pass, and checks that the result refines `@f`. `None` if the pass changed nothing.
fn rewritten(name: &str, text: &str) -> Option<Function> {
    let mut module = parse(text);
    let (expected, before) =
        (Expected::of(&module, thorough_arguments(subject(&module)), text), ir::text::print(&module));
    let mut functions = std::mem::take(&mut module.functions);
    for func in &mut functions {
        canon::run(&module, func, &Only(name));
        ir::verify::function(&module, func).expect("the function stays valid");
    }
    module.functions = functions;
    expected.check(&module, name);
    (ir::text::print(&module) != before).then(|| subject(&module).clone())
}

fn fires(name: &str, text: &str) -> Function {
    rewritten(name, text).unwrap_or_else(|| panic!("{name} did not fire on\n{text}"))
}

fn declines(name: &str, text: &str) {
    assert!(rewritten(name, text).is_none(), "{name} fired on\n{text}");
}

/// At least a third of the functions must end up as `did_fire` wants.
fn fires_on_generated(name: &str, did_fire: impl Fn(&Function) -> bool, mut generate: impl FnMut(&mut Rng) -> String) {
    const SEEDS: usize = 150;
    let results = (0..SEEDS).filter_map(|seed| rewritten(name, &generate(&mut Rng::with_seed(seed as u64))));
    let fired = results.filter(did_fire).count();
    assert!(3 * fired >= SEEDS, "{name} fired on {fired} of {SEEDS} functions");
}

/// Whether the cast that the generated result came through is gone.
fn has_absorbed_root(func: &Function) -> bool {
    let result = func.args(func.terminator(func.blocks().last().unwrap()))[0];
    let [_, _, root] = func.match_op(result, Op::Select).unwrap();
    !matches!(func.expr(root), Some((Op::Cast(_), _)))
}

fn tree_under_cast(rng: &mut Rng, widths: &[(u32, u32)]) -> String {
    let ((from, to), kind) = (*rng.choice(widths).unwrap(), rng.u8(..));
    let trees = Trees::new(rng, from, to);
    let mut trees = if kind % 4 == 0 { trees.in_vectors() } else { trees };
    trees.operators = if kind % 3 == 0 { WRAPPING } else { ALL };
    trees.leaves = &[Leaf::Constant, Leaf::Constant, Leaf::Cast, Leaf::Cast, Leaf::Cast, Leaf::Cast, Leaf::AnyCast];
    let (depth, extension) = (trees.rng.u32(1..4), trees.rng.choice(["zext", "zext nneg", "sext"]).unwrap());
    let tree = trees.tree(depth);
    let root = trees.cast(extension, &tree, from, to);
    trees.finish(&root, to)
}

#[test]
fn generated_trees_absorb_truncates() {
    let widths = [(9, 8), (12, 8), (16, 8), (32, 16), (64, 32), (64, 8)];
    fires_on_generated("absorb-truncate", has_absorbed_root, |rng| tree_under_cast(rng, &widths));
}

#[test]
fn generated_trees_absorb_extensions() {
    let widths = [(1, 8), (2, 8), (3, 8), (5, 16), (8, 32), (32, 64)];
    fires_on_generated("absorb-extension", has_absorbed_root, |rng| tree_under_cast(rng, &widths));
}

#[test]
fn every_operator_absorbs_an_extension() {
    let operators = [
        "add",
        "add nsw",
        "add nuw",
        "sub",
        "sub nuw",
        "mul",
        "mul nsw",
        "and",
        "or disjoint",
        "xor",
        "shl nsw",
        "lshr",
    ];
    for (operator, extension) in operators.into_iter().flat_map(|operator| [(operator, "zext"), (operator, "sext")]) {
        let second = if operator.contains("sh") { "2" } else { "%y" };
        let body = format!(
            "%x = trunc i8 %a to i4\n%y = sext i3 %b to i4\n%t = {operator} i4 %x, {second}\n%r = {extension} i4 %t to i8"
        );
        // The shift needs a mask before it, and its sign extension would need two shifts after it.
        match (operator, extension) {
            ("lshr", "sext") => declines("absorb-extension", &function("i8", &["i8", "i3"], &body)),
            _ => _ = fires("absorb-extension", &function("i8", &["i8", "i3"], &body)),
        }
    }
}

#[test]
fn divisions_and_right_shifts_need_zeros_above() {
    for operation in ["udiv i16 %x, %y", "urem i16 %x, %y", "lshr i16 %x, 3"] {
        let text = |extension| {
            let body = format!(
                "%x = {extension} i8 %a to i16\n%y = zext i3 %b to i16\n%t = {operation}\n%r = trunc i16 %t to i8"
            );
            function("i8", &["i8", "i3"], &body)
        };
        fires("absorb-truncate", &text("zext"));
        declines("absorb-truncate", &text("sext"));
    }
}

#[test]
fn a_shift_must_stay_within_the_narrow_type() {
    let text = |amount| {
        function(
            "i8",
            &["i8"],
            &format!("%x = zext i8 %a to i16\n%t = shl nuw i16 %x, {amount}\n%r = trunc i16 %t to i8"),
        )
    };
    fires("absorb-truncate", &text(7));
    declines("absorb-truncate", &text(8));
}

#[test]
fn selects_of_extensions_merge() {
    let extensions = ["zext", "zext nneg", "sext"];
    for (first, second) in extensions.into_iter().flat_map(|first| extensions.map(|second| (first, second))) {
        for (condition, narrow, wide) in [("i1", "i4", "i8"), ("i1", "i1", "i3"), ("<2 x i1>", "<2 x i2>", "<2 x i7>")]
        {
            let body = format!(
                "%x = {first} {narrow} %b to {wide}\n%y = {second} {narrow} %c to {wide}\n%r = select {condition} %a, {wide} %x, {wide} %y"
            );
            let text = function(wide, &[condition, narrow, narrow], &body);
            assert_eq!(rewritten("merge-select", &text).is_some(), first[..4] == second[..4], "{text}");
        }
    }
}

#[test]
fn generated_selects_of_extensions() {
    fires_on_generated(
        "merge-select",
        |_| true,
        |rng| {
            let (wide, narrow) = rng.choice([(8, 3), (16, 8), (64, 32)]).unwrap();
            let mut trees = Trees::new(rng, wide, narrow);
            (trees.operators, trees.leaves) = (&["select", "select", "select", "add"], &[Leaf::Cast]);
            let tree = trees.tree(2);
            trees.finish(&tree, wide)
        },
    );
}

#[test]
fn the_carry_of_every_small_sum() {
    for (bits, shift) in (1..=4).flat_map(|bits| [(bits, "lshr"), (bits, "ashr")]) {
        for (second, wide, amount) in
            (1..=bits).flat_map(|second| [(second, bits + 1, bits), (second, bits + 2, bits), (second, 9, bits - 1)])
        {
            let body = format!(
                "%x = zext i{bits} %a to i{wide}\n%y = zext i{second} %b to i{wide}\n%s = add i{wide} %x, %y\n%r = {shift} i{wide} %s, {amount}"
            );
            let text = function(&format!("i{wide}"), &[&format!("i{bits}"), &format!("i{second}")], &body);
            let is_carry = amount == bits && (shift == "lshr" || wide > bits + 1);
            assert_eq!(rewritten("carry-out", &text).is_some(), is_carry, "{text}");
        }
    }
}

#[test]
fn generated_sums_with_users_in_other_blocks() {
    let has_overflow = |func: &Function| count(func, |op| matches!(op, Op::Overflow(_))) == 1;
    fires_on_generated("carry-out", has_overflow, |rng| {
        let bits = rng.choice([2, 3, 8, 32, 64]).unwrap();
        let (narrow, wide) = (format!("i{bits}"), format!("i{}", bits + rng.choice([1, 2, bits]).unwrap()));
        let mut user = |name: &str| match rng.u8(..8) {
            0..2 => format!("%{name} = lshr {wide} %s, {bits}"),
            2..4 => format!("%{name} = ashr {wide} %s, {bits}"),
            4 => format!("%{name} = and {wide} %s, {}", rng.u64(..) >> (64 - bits)),
            5 => format!("%{name} = xor {wide} %s, 1"),
            _ => {
                let low = rng.u32(1..=bits);
                format!("%{name}.low = trunc {wide} %s to i{low}\n%{name} = sext i{low} %{name}.low to {wide}")
            }
        };
        let body = format!(
            "entry:\n%x = zext {narrow} %a to {wide}\n%y = zext {narrow} %b to {wide}\n%s = add {wide} %x, %y\n{}\n\
             br i1 %c, label %then, label %join\nthen:\n{}\nbr label %join\n\
             join:\n%p = phi {wide} [%late, %then], [%x, %entry]\n{}\n%q = sub {wide} %p, %early\n%r = xor {wide} %q, %last",
            user("early"),
            user("late"),
            user("last"),
        );
        function(&wide, &[&narrow, &narrow, "i1"], &body)
    });
}

/// Nested triangles and diamonds that update `%a`, with arms that may be poison or trap where they are not taken.
struct Branches<'a> {
    rng: &'a mut Rng,
    text: String,
    next_name: u32,
}

impl Branches<'_> {
    /// Goes on from `block`, and gives the last block and value.
    fn extend(&mut self, block: String, value: String, depth: u32) -> (String, String) {
        self.next_name += 1;
        let name = format!("n{}", self.next_name);
        if depth == 0 {
            let operator = self
                .rng
                .choice(["add nsw", "sub nuw", "shl", "lshr exact", "xor", "or disjoint", "and", "udiv"])
                .unwrap();
            self.text += &format!("%{name} = {operator} i4 {value}, %b\n");
            return (block, format!("%{name}"));
        }
        let (predicate, empty_side) = (self.rng.choice(["ne", "ugt", "slt", "eq"]).unwrap(), self.rng.usize(..3));
        let targets =
            [0, 1].map(|side| if side == empty_side { format!("{name}.join") } else { format!("{name}.{side}") });
        self.text += &format!("%{name}.test = icmp {predicate} i4 %b, {}\n", self.rng.u8(..3));
        self.text += &format!("br i1 %{name}.test, label %{}, label %{}\n", targets[0], targets[1]);
        let incoming = [0, 1].map(|side| {
            if side == empty_side {
                return format!("[{value}, %{block}]");
            }
            self.text += &format!("{}:\n", targets[side]);
            let depth = self.rng.u32(..depth);
            let (last, value) = self.extend(targets[side].clone(), value.clone(), depth);
            self.text += &format!("br label %{name}.join\n");
            format!("[{value}, %{last}]")
        });
        self.text += &format!("{name}.join:\n%{name} = phi i4 {}\n", incoming.join(", "));
        (format!("{name}.join"), format!("%{name}"))
    }
}

#[test]
fn generated_branches_become_selects() {
    fires_on_generated(
        "if-convert",
        |func| count(func, |op| op == Op::Select) > 0,
        |rng| {
            let mut branches = Branches { rng, text: "entry:\n".to_owned(), next_name: 0 };
            let (block, value) = branches.extend("entry".to_owned(), "%a".to_owned(), 3);
            let (_, value) = branches.extend(block, value, 1);
            let body = format!("{}%r = add i4 {value}, 0", branches.text);
            // One input is sure to give a defined result.
            let body = body.replacen(
                "entry:",
                "%skip = icmp eq i4 %a, 7\nbr i1 %skip, label %early, label %entry\nearly:\nret i4 0\nentry:",
                1,
            );
            function("i4", &["i4", "i4"], &body)
        },
    );
}
