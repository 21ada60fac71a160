use ir::Type;

use super::trial::Trial;
use crate::harness::function;
use crate::trees::{Leaf, Trees};

/// Sums the counter's extension over a few rounds from `%a`, so that it comes to wrap around.
fn counter(flags: &str, extension: &str) -> String {
    let body = format!(
        "entry:\nbr label %loop\nloop:\n%i = phi i8 [%a, %entry], [%next, %loop]\n%sum = phi i64 [0, %entry], [%r, %loop]\n\
         %wide = {extension} i8 %i to i64\n%r = add i64 %sum, %wide\n%next = add {flags} i8 %i, 3\n\
         %low = and i8 %next, 7\n%again = icmp ne i8 %low, 0\nbr i1 %again, label %loop, label %done\ndone:"
    );
    function("i64", &["i8"], &body)
}

#[test]
fn a_counter_widens_if_it_cannot_wrap() {
    for (flags, extension, widens) in [
        ("nsw", "sext", true),
        ("nuw", "zext", true),
        ("nuw", "sext", false),
        ("nsw", "zext", false),
        ("", "sext", false),
    ] {
        let func = Trial::new("widen", "").run(&counter(flags, extension)).func;
        let mut phis = func.all_insts().filter(|&inst| func.op(inst) == ir::Op::Phi);
        assert_eq!(phis.all(|phi| func.ty(func.result(phi)) == Type::I64), widens, "{flags} {extension}");
    }
}

#[test]
fn the_table_decides() {
    let body = "%slot = alloca i32\nstore i32 %a, ptr %slot\n%x = load i32, ptr %slot\n%p = mul nsw i32 %x, 77\n%r = sext i32 %p to i64";
    let text = function("i64", &["i32"], body);
    Trial::new("widen", "").fires(&text);
    Trial::new("widen", "mul.i64.latency = 5").declines(&text);
}

#[test]
fn one_extension_is_not_traded_for_two() {
    Trial::new("widen", "").declines(&function("i64", &["i4", "i4"], "%s = add nsw i4 %a, %b\n%r = sext i4 %s to i64"));
}

#[test]
fn repeated_extensions_become_one() {
    let body = "%x = sext i8 %a to i32\n%s = add nsw i8 %a, 5\n%y = sext i8 %s to i32\n%r = mul i32 %x, %y";
    Trial::new("widen", "").fires(&function("i32", &["i8"], body));
}

#[test]
fn generated_webs() {
    let signed = &[
        "add nsw", "sub nsw", "mul nsw", "shl nsw", "ashr", "and", "or", "xor", "smin", "umax", "select", "phi", "add",
    ];
    let unsigned = &[
        "add nuw", "sub nuw", "mul nuw", "shl nuw", "lshr", "and", "or", "xor", "umin", "smax", "select", "phi", "mul",
    ];
    // Only an extension from the tree's own width is dear, and so the rule goes for it wherever it can.
    let costs = ["sext.i8", "zext.i8"].map(|cast| format!("{cast} = {{ latency = 50, throughput = 50 }}\n"));
    Trial::new("widen", &costs.concat()).fires_on_generated(100, |rng| {
        let (wide, is_signed) = (rng.choice([16, 32, 64]).unwrap(), rng.bool());
        let mut trees = Trees::new(rng, 8, wide).sharing_nodes();
        trees.operators = if is_signed { signed } else { unsigned };
        trees.leaves =
            &[Leaf::Constant, Leaf::Constant, Leaf::Constant, Leaf::Constant, Leaf::Cast, Leaf::AnyCast, Leaf::Opaque];
        let root = if trees.rng.bool() { trees.cycle(1) } else { trees.tree(2) };
        let [first, second] =
            [wide, 24].map(|bits| trees.cast(if is_signed { "sext" } else { "zext" }, &root, 8, bits));
        let second = trees.cast("sext", &second, 24, wide);
        let extended = trees.emit(format!("add i{wide} {first}, {second}"));
        let (extended, other) = (trees.cast("zext", &extended, wide, 64), trees.observe(&root));
        let result = trees.emit(format!("sub i64 {extended}, {other}"));
        trees.finish(&result, 64)
    });
}
