//! Accesses, bulk operations, atomics, variadic lists and the stack. The interpreter checks every bound.

use crate::harness::{agrees, compile, function, parse};
use crate::mock::Mock;

#[test]
fn accesses_touch_exactly_their_bytes() {
    let scalars = [("i4", 1), ("i17", 3), ("i24", 3), ("i48", 6), ("i56", 7), ("i65", 9), ("i128", 16), ("i184", 23)];
    let vectors = [("<3 x i8>", 3), ("<8 x i32>", 32), ("<2 x i24>", 6), ("<12 x i1>", 2), ("<6 x i16>", 12)];
    for (ty, size) in scalars.into_iter().chain(vectors) {
        let image = &*format!("i{}", 8 * size);
        let store = format!("%p = alloca [{size} x i8]\nstore {ty} %a, ptr %p, align 1");
        agrees(&function(ty, &[ty], &format!("{store}\n%r = load {ty}, ptr %p, align 1")));
        agrees(&function("i8", &[ty], &format!("{store}\n%r = load i8, ptr %p")));
        agrees(&function(
            image,
            &[image],
            &format!("{}\n%r = load {image}, ptr %p, align 1", store.replace(ty, image)),
        ));
    }
}

#[test]
fn lanes_that_pass_through_memory() {
    agrees(&function(
        "i128",
        &["i128"],
        "%p = alloca i128
        store i128 %a, ptr %p
        %v = load <4 x i32>, ptr %p
        %w = mul <4 x i32> %v, %v
        store <4 x i32> %w, ptr %p
        %r = load i128, ptr %p",
    ));
}

#[test]
fn bulk_operations() {
    for length in [0, 1, 2, 3, 5, 7, 8, 11, 16, 17, 31, 45, 128, 129, 290] {
        let calls = [
            format!("@llvm.memcpy.p0.p0.i64(ptr %q, ptr %p, i64 {length}, i1 false)"),
            format!("@llvm.memmove.p0.p0.i64(ptr %near, ptr %p, i64 {length}, i1 false)"),
            format!("@llvm.memset.p0.i64(ptr %near, i8 %b, i64 {length}, i1 false)"),
            format!("@llvm.memset.p0.i64(ptr %near, i8 -91, i64 {length}, i1 false)"),
        ];
        for call in calls {
            let body = format!(
                "%p = alloca i4800
                store i4800 %a, ptr %p
                %near = getelementptr i8, ptr %p, i64 3
                %q = getelementptr i8, ptr %p, i64 300
                call void {call}
                %r = load i4800, ptr %p"
            );
            agrees(&function("i4800", &["i4800", "i8"], &body));
        }
    }
}

#[test]
fn comparisons_for_equality() {
    for length in [0, 1, 3, 8, 13, 32] {
        let body = format!(
            "%p = alloca i256
            %q = alloca i256
            %bit = shl i256 1, %b
            %changed = xor i256 %a, %bit
            store i256 %a, ptr %p
            store i256 %changed, ptr %q
            %order = call i32 @memcmp(ptr %p, ptr %q, i64 {length})
            %r = icmp eq i32 %order, 0"
        );
        agrees(&(function("i1", &["i256", "i256"], &body) + "declare i32 @memcmp(ptr, ptr, i64)"));
    }
}

#[test]
fn atomic_updates() {
    let ints = "xchg add sub and nand or xor max min umax umin".split(' ').flat_map(|op| [(op, "i8"), (op, "i64")]);
    for (op, ty) in ints.chain("xchg fadd fsub fmax fmin".split(' ').map(|op| (op, "double"))) {
        let body = format!(
            "%p = alloca {ty}, align 8
            store atomic {ty} %a, ptr %p seq_cst, align 8
            %old = atomicrmw {op} ptr %p, {ty} %b seq_cst
            %older = atomicrmw {op} ptr %p, {ty} %old seq_cst
            %new = load atomic {ty}, ptr %p seq_cst, align 8
            %r = select i1 %c, {ty} %older, {ty} %new"
        );
        agrees(&function(ty, &[ty, ty, "i1"], &body));
    }
}

#[test]
fn variadic_lists() {
    let callee = "define i64 @sum(i32 %n, ...) {
        %list = alloca [24 x i8], align 8
        %copy = alloca [24 x i8], align 8
        call void @llvm.va_start.p0(ptr %list)
        %x = va_arg ptr %list, i64
        call void @llvm.va_copy.p0(ptr %copy, ptr %list)
        %y = va_arg ptr %list, i64
        %z = va_arg ptr %copy, i64
        call void @llvm.va_end.p0(ptr %list)
        %s = sub i64 %x, %y
        %r = xor i64 %s, %z
        ret i64 %r
    }";
    agrees(&(function("i64", &["i64"; 2], "%r = call i64 (i32, ...) @sum(i32 2, i64 %a, i64 %b)") + callee));
}

#[test]
fn over_aligned_allocas() {
    for count in ["3", "%n"] {
        let body = format!(
            "%n = or i8 %a, 3
            %p = alloca i64, i8 {count}, align 256
            %last = getelementptr i64, ptr %p, i64 2
            store i64 1, ptr %last
            %r = ptrtoint ptr %p to i8"
        );
        agrees(&function("i8", &["i8"], &body));
    }
}

#[test]
fn refusals_name_the_construct() {
    let cases = [
        ("%x = load volatile bfloat, ptr %a", "the type `bfloat`"),
        ("%x = load volatile <2 x bfloat>, ptr %a", "the type `bfloat`"),
    ];
    for (body, what) in cases {
        let text = format!("define void @f(ptr %a) {{\n{body}\nret void\n}}");
        let error = compile(parse(&text), Mock::Rich).err().expect("the function is refused");
        assert_eq!(error.message, format!("{what} is not supported"));
        assert_ne!(error.loc, ir::Loc::UNKNOWN);
    }
}
