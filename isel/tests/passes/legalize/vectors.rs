//! Vectors that fit a register, fill several, or dissolve into lanes.

use crate::harness::{agrees, function, intrinsic};

const SHAPES: [(u32, &str); 10] = [
    (4, "i32"),
    (4, "i8"),
    (16, "i8"),
    (8, "i32"),
    (6, "i32"),
    (3, "i64"),
    (1, "i64"),
    (5, "i1"),
    (2, "i24"),
    (2, "i128"),
];

fn vector(lanes: u32, element: &str) -> String {
    format!("<{lanes} x {element}>")
}

#[test]
fn lane_wise_operations() {
    for (lanes, element) in SHAPES {
        let (ty, mask, wide) = (&*vector(lanes, element), &*vector(lanes, "i1"), &*vector(lanes, "i130"));
        for op in ["add", "mul", "xor", "lshr"] {
            agrees(&function(ty, &[ty, ty], &format!("%x = {op} {ty} %a, %b\n%r = add {ty} %x, %a")));
        }
        agrees(&function(
            ty,
            &[ty, ty],
            &format!("%c = icmp slt {ty} %a, %b\n%r = select {mask} %c, {ty} %a, {ty} %b"),
        ));
        agrees(&function(ty, &[ty, ty, "i1"], &format!("%x = select i1 %c, {ty} %a, {ty} %b\n%r = freeze {ty} %x")));
        agrees(&function(wide, &[ty], &format!("%r = sext {ty} %a to {wide}")));
        agrees(&intrinsic("llvm.uadd.with.overflow", &format!("{{{ty}, {mask}}}"), &[ty, ty], ""));
    }
    let floats = "<8 x float>";
    agrees(&function(floats, &[floats; 2], &format!("%x = fadd {floats} %a, %b\n%r = fdiv {floats} %x, %b")));
    agrees(&function("<4 x i16>", &["<4 x i16>"], "%r = sdiv <4 x i16> %a, splat (i16 8)"));
}

#[test]
fn lanes_and_shuffles() {
    for (lanes, element) in SHAPES {
        let (ty, last) = (&*vector(lanes, element), lanes - 1);
        for index in ["i8 %i".into(), format!("i128 {last}")] {
            let wrap = format!("%i = urem i8 %c, {lanes}");
            agrees(&function(element, &[ty, element, "i8"], &format!("{wrap}\n%r = extractelement {ty} %a, {index}")));
            agrees(&function(
                ty,
                &[ty, element, "i8"],
                &format!("{wrap}\n%r = insertelement {ty} %a, {element} %b, {index}"),
            ));
        }
        let picks = format!("<4 x i32> <i32 0, i32 {lanes}, i32 {}, i32 {last}>", lanes + last);
        agrees(&function(&vector(4, element), &[ty, ty], &format!("%r = shufflevector {ty} %a, {ty} %b, {picks}")));
    }
}

#[test]
fn an_index_out_of_range_touches_no_memory() {
    agrees(&function(
        "i8",
        &["<12 x i8>", "i64"],
        "%x = extractelement <12 x i8> %a, i64 %b
        %ok = icmp ult i64 %b, 12
        %r = select i1 %ok, i8 %x, i8 0",
    ));
}

#[test]
fn reductions() {
    for (lanes, element) in SHAPES {
        for op in "add mul and or xor smin umax".split(' ') {
            agrees(&intrinsic(&format!("llvm.vector.reduce.{op}"), element, &[&vector(lanes, element)], ""));
        }
    }
    agrees(&intrinsic("llvm.vector.reduce.fadd", "float", &["float", "<8 x float>"], ""));
    agrees(&intrinsic("llvm.vector.reduce.fmax", "double", &["<3 x double>"], ""));
}

#[test]
fn bitcasts() {
    let groups: [&[&str]; 4] = [
        &["i16", "<16 x i1>", "<2 x i8>", "<1 x i16>", "<4 x i4>"],
        &["i96", "<3 x i32>", "<12 x i8>", "<4 x i24>", "<6 x i16>"],
        &["i128", "<16 x i8>", "<2 x i64>", "<128 x i1>", "<1 x i128>"],
        &["i256", "<8 x i32>", "<4 x i64>", "<2 x i128>"],
    ];
    for group in groups {
        for from in group {
            group.iter().for_each(|to| agrees(&function(to, &[from], &format!("%r = bitcast {from} %a to {to}"))));
        }
    }
    agrees(&function("<3 x i64>", &["<6 x float>"], "%r = bitcast <6 x float> %a to <3 x i64>"));
}

#[test]
fn vectors_of_addresses() {
    for (lanes, addresses) in [(2, "ptr @g, ptr null"), (4, "ptr @g, ptr null, ptr null, ptr @g")] {
        let (ty, offsets) = (vector(lanes, "ptr"), &*vector(lanes, "i64"));
        let body = format!(
            "br label %next
            next:
            %p = phi {ty} [<{addresses}>, %0]
            %q = getelementptr i32, {ty} %p, {offsets} %a
            %x = ptrtoint {ty} %q to {offsets}
            %y = ptrtoint {ty} <{addresses}> to {offsets}
            %r = sub {offsets} %x, %y"
        );
        agrees(&(function(offsets, &[offsets], &body) + "@g = global i32 0"));
    }
}
