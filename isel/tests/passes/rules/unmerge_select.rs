use fastrand::Rng;
use ir::{Function, Op, Type};

use super::trial::Trial;
use crate::harness::function;
use crate::mock::Mock;

/// `%x` and `%y` are `%b` and `%c`, loaded back from memory.
fn on_loads(narrow: &str, wide: &str, volatile: &str, rest: &str) -> String {
    let load = |name, param| {
        format!(
            "%{name}.slot = alloca {narrow}\nstore {narrow} %{param}, ptr %{name}.slot\n\
             %{name} = load {volatile} {narrow}, ptr %{name}.slot\n"
        )
    };
    function(wide, &["i1", narrow, narrow], &(load("x", "b") + &load("y", "c") + rest))
}

fn select_types(func: &Function) -> Vec<Type> {
    func.all_insts().filter(|&inst| func.op(inst) == Op::Select).map(|inst| func.ty(func.result(inst))).collect()
}

#[test]
fn loads_and_constants_take_the_extension() {
    let trial = Trial::new("unmerge-select", "");
    for (extension, volatile) in [("zext", ""), ("sext", ""), ("zext", "volatile"), ("sext", "volatile")] {
        for operands in ["%x, i4 %y", "%x, i4 -3", "5, i4 -8", "poison, i4 %y"] {
            let rest = format!("%s = select i1 %a, i4 {operands}\n%r = {extension} i4 %s to i32");
            assert_eq!(select_types(&trial.fires(&on_loads("i4", "i32", volatile, &rest))), [Type::I32]);
        }
    }
}

#[test]
fn an_extension_that_is_not_free_stays_merged() {
    let trial = Trial::new("unmerge-select", "");
    for rest in [
        "%s = select i1 %a, i4 %b, i4 %c\n%r = sext i4 %s to i32",
        // A load that has a second user, and then a select that has.
        "%t = icmp slt i4 %x, %y\n%s = select i1 %t, i4 %x, i4 %y\n%r = sext i4 %s to i32",
        "%s = select i1 %a, i4 %x, i4 %y\nstore i4 %s, ptr %x.slot\n%r = sext i4 %s to i32",
    ] {
        trial.declines(&on_loads("i4", "i32", "", rest));
    }
}

#[test]
fn the_table_decides() {
    let text = on_loads("i8", "i64", "", "%s = select i1 %a, i8 %x, i8 %y\n%r = sext i8 %s to i64");
    Trial::new("unmerge-select", "").fires(&text);
    // With 32-bit words the wide select is two.
    Trial::new("unmerge-select", "").on(Mock::Bare).declines(&text);
    Trial::new("unmerge-select", "free.loads = []").declines(&text);
    Trial::new("unmerge-select", "select.i64 = { latency = 3, throughput = 0 }").declines(&text);
}

#[test]
fn generated_trees_of_selects() {
    Trial::new("unmerge-select", "").fires_on_generated(100, |rng: &mut Rng| {
        let (narrow, wide) = rng.choice([("i1", "i8"), ("i3", "i16"), ("i8", "i64"), ("i16", "i32")]).unwrap();
        let mut operands = vec!["%x".to_owned(), "%y".to_owned(), "-1".to_owned(), "0".to_owned()];
        let mut rest = format!("%t = icmp slt {narrow} %b, %c\n");
        for index in 0..rng.usize(1..4) {
            let (then, condition) = (operands.pop().unwrap(), rng.choice(["%a", "%t"]).unwrap());
            let otherwise = operands.swap_remove(rng.usize(..operands.len()));
            rest += &format!("%s{index} = select i1 {condition}, {narrow} {then}, {narrow} {otherwise}\n");
            operands.push(format!("%s{index}"));
        }
        let extension = rng.choice(["zext", "zext nneg", "sext"]).unwrap();
        rest += &format!("br label %next\nnext:\n%r = {extension} {narrow} {} to {wide}", operands.last().unwrap());
        on_loads(narrow, wide, rng.choice(["", "volatile"]).unwrap(), &rest)
    });
}
