//! Switches, branches, labels and `setjmp`.

use std::collections::BTreeSet;
use std::fmt::Write;

use fastrand::Rng;
use ir::{Op, Tail};

use crate::harness::{agrees, agrees_for, compiled, count, function};

/// A switch whose targets, numbered from 1, meet in a phi. Target 0 is that phi's block itself.
fn switch(ty: &str, cases: &[(i64, usize)], default: &str, weights: &[u32]) -> String {
    let targets: BTreeSet<usize> = cases.iter().map(|case| case.1).collect();
    let (mut body, mut incoming) = (format!("switch {ty} %a, label %{default} ["), String::from("[-1, %other]"));
    cases.iter().for_each(|(value, target)| writeln!(body, "{ty} {value}, label %t{target}").unwrap());
    body += if weights.is_empty() { "]\n" } else { "], !prof !0\n" };
    for target in targets {
        if target > 0 {
            writeln!(body, "t{target}:\nbr label %t0").unwrap();
            write!(incoming, ", [{target}, %t{target}]").unwrap();
        } else {
            incoming += &", [0, %0]".repeat(cases.iter().filter(|case| case.1 == 0).count());
        }
    }
    write!(body, "never:\nunreachable\nother:\nbr label %t0\nt0:\n%r = phi i32 {incoming}").unwrap();
    let weights: String = weights.iter().map(|weight| format!(", i32 {weight}")).collect();
    function("i32", &[ty], &body) + &format!("!0 = !{{!\"branch_weights\"{weights}}}")
}

#[test]
fn random_switches() {
    let mut rng = Rng::with_seed(2);
    for round in 0..300 {
        let (ty, bits) = [("i3", 3), ("i8", 8), ("i32", 32), ("i64", 64), ("i128", 64)][round % 5];
        let wrap = |value: i64| value << (64 - bits) >> (64 - bits);
        let mut values = BTreeSet::new();
        for _ in 0..rng.usize(1..6) {
            let (anywhere, spread) = (rng.i64(..), rng.choice([1, 4, 20, 70, 300]).unwrap());
            let start = rng.choice([0, 3, -5, i64::MAX >> (64 - bits), anywhere]).unwrap();
            values.extend((0..rng.usize(1..14)).map(|_| wrap(start.wrapping_add(rng.i64(0..spread)))));
        }
        let targets = rng.usize(1..8);
        let cases: Vec<_> = values.iter().map(|&value| (value, rng.usize(..targets))).collect();
        let weights: Vec<u32> = (0..=cases.len()).filter(|_| round % 3 == 0).map(|_| 1 << rng.u32(..31)).collect();
        let text = switch(ty, &cases, if rng.u8(..4) == 0 { "never" } else { "other" }, &weights);
        agrees_for(&text, values.iter().flat_map(|value| [-1, 0, 1].map(|step| value.wrapping_add(step))).chain([0]));
    }
}

#[test]
fn switches_take_the_fitting_form() {
    let shape = |cases: &[(i64, usize)], default| {
        let func = compiled(&switch("i32", cases, default, &[]));
        (count(&func, |op| op == Op::Switch), count(&func, |op| op == Op::Branch))
    };
    let dense: Vec<_> = (0..20).map(|value| (value, value as usize)).collect();
    assert_eq!(shape(&dense, "other"), (1, 1));
    assert_eq!(shape(&dense, "never"), (1, 0));
    assert_eq!(shape(&[(9, 1), (10, 1), (13, 1), (32, 1)], "other"), (0, 2));
    assert_eq!(shape(&[(48, 1), (49, 1), (50, 1), (51, 1)], "other"), (0, 1));
}

#[test]
fn a_switch_on_few_bits() {
    let cases: Vec<_> = (1..12).map(|value| (value, value as usize)).collect();
    let text = switch("i32", &cases, "other", &[]).replace("switch i32 %a", "%low = and i32 %a, 7\nswitch i32 %low");
    assert_eq!(count(&compiled(&text), |op| op == Op::Branch), 0);
    agrees_for(&text, -20..20);
}

#[test]
fn a_huge_switch() {
    let cases: Vec<_> = (0..100_000).map(|number| (number * 100, number as usize % 2 * number as usize)).collect();
    agrees_for(&switch("i32", &cases, "other", &[]), [0, 100, 150, 9_999_900]);
}

#[test]
fn constant_branches_and_dead_cycles_go() {
    let text = function(
        "i32",
        &["i32"],
        "br label %loop
        loop:
        %unused = phi i32 [0, %0], [%more, %loop]
        %more = add i32 %unused, 1
        %known = call i1 @llvm.is.constant.i32(i32 %a)
        br i1 %known, label %loop, label %same
        same:
        %c = icmp eq i32 %a, 0
        br i1 %c, label %done, label %done
        lost:
        br label %done
        done:
        %r = phi i32 [%a, %same], [%a, %same], [1, %lost]",
    );
    assert_eq!(count(&compiled(&text), |op| !matches!(op, Op::Jump | Op::Phi | Op::Return)), 0);
    agrees(&text);
}

#[test]
fn joined_conditions() {
    let joins = ["and i1 %x, %y", "or i1 %x, %y", "select i1 %x, i1 %y, i1 false", "select i1 %x, i1 true, i1 %y"];
    for join in joins {
        let body = format!(
            "%p = alloca i8
            store i8 %b, ptr %p
            %loaded = load i8, ptr %p
            store i8 0, ptr %p
            %x = icmp slt i8 %a, 0
            %y = icmp slt i8 %loaded, 0
            %z = icmp ult i8 %a, %b
            %first = {join}
            %both = or i1 %z, %first
            br i1 %both, label %yes, label %done
            yes:
            br label %done
            done:
            %r = phi i8 [%a, %0], [1, %yes]"
        );
        let text = function("i8", &["i8"; 2], &body);
        assert_eq!(count(&compiled(&text), |op| op == Op::Branch), 3);
        agrees(&text);
        let with_second_use = text.replace("yes:", "yes:\nstore i1 %both, ptr %p");
        assert_eq!(count(&compiled(&with_second_use), |op| op == Op::Branch), 1);
    }
}

#[test]
fn a_tail_call_gets_its_own_return() {
    let callee = "define i128 @g(i128 %a) {\nret i128 %a\n}";
    let text = |returned| {
        let body = format!(
            "br i1 %b, label %call, label %done
            call:
            %x = tail call i128 @g(i128 %a)
            br label %done
            done:
            %r = phi i128 [5, %0], [{returned}, %call]"
        );
        function("i128", &["i128", "i1"], &body) + callee
    };
    let func = compiled(&text("%x"));
    let call =
        func.all_insts().find(|&inst| matches!(func.op(inst), Op::Call(site) if func.calls[site].tail == Tail::May));
    assert_eq!(func.op(func.next_inst(call.unwrap()).unwrap()), Op::Return);
    assert_eq!(count(&compiled(&text("%a")), |op| op == Op::Return), 1);
    agrees(&text("%x"));
}

#[test]
fn indirect_branches_with_different_targets() {
    agrees(&function(
        "i128",
        &["i128", "i1"],
        "br i1 %b, label %left, label %right
        left:
        %x = add i128 %a, 1
        indirectbr ptr blockaddress(@f, %only_left), [label %only_left, label %done]
        right:
        indirectbr ptr blockaddress(@f, %done), [label %done]
        only_left:
        %y = mul i128 %x, %x
        br label %done
        done:
        %r = phi i128 [%x, %left], [%a, %right], [%y, %only_left]",
    ));
}

#[test]
fn the_label_of_a_removed_block_keeps_an_address() {
    let func = compiled("define ptr @f() {\nret ptr blockaddress(@f, %lost)\nlost:\nunreachable\n}");
    let [(_, block)] = func.labels[..] else { panic!("the label is gone") };
    assert!(func.has_block(block) && block != func.entry());
}

#[test]
fn values_across_setjmp_are_in_slots() {
    let body = "%buffer = alloca [200 x i8]
        %x = add i128 %a, 1
        %again = call i32 @_setjmp(ptr %buffer) returns_twice
        %first = icmp eq i32 %again, 0
        br i1 %first, label %jump, label %done
        jump:
        call void @longjmp(ptr %buffer, i32 1)
        br label %done
        done:
        %r = phi i128 [%x, %0], [%a, %jump]";
    let text = function("i128", &["i128"], body) + "declare i32 @_setjmp(ptr)\ndeclare void @longjmp(ptr, i32)";
    assert_eq!(count(&compiled(&text), |op| matches!(op, Op::Store(access) if access.volatile)), 4);
    agrees(&text);
}
