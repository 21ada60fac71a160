//! The operations to try, as IR that computes `%r` from `%a`, `%b` and `%c`.
//!
//! In a template, `T` is the operands' type, `E` its element, `M` its vector of `i1`, `U` the result's type and `V` its
//! element; each stands after a `$`. `N` is the number of lanes, `F` the number that fill 128 bits, `L` the last bit of a
//! lane, and `H` the weight of the top bit of `V`. `K` is a random constant, and `S` a random splat.

use fastrand::Rng;
use ir::Type;

pub struct Case {
    pub operand: Type,
    pub result: Type,
    pub body: String,
}

const INTS: [Type; 4] = [Type::I8, Type::I16, Type::I32, Type::I64];
const FLOATS: [Type; 2] = [Type::F32, Type::F64];
const INT_PREDICATES: &str = "eq ne ult ule ugt uge slt sle sgt sge";
const FLOAT_PREDICATES: &str = "oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une";

/// Each row is the words that `$O` stands for, and a template. Semicolons part its lines.
#[rustfmt::skip]
const ON_INTS: &[(&str, &str)] = &[
    ("add sub mul and or xor", "%r = $O $T %a, %b"),
    ("mul sub", "%r = $O $T %a, $K"),
    ("mul", "%r = $O $T %a, $S"),
    ("and", "%n = xor $T %b, splat ($E -1); %r = $O $T %a, %n"),
    ("udiv sdiv urem srem", "%r = $O $T %a, splat ($E 7)"),
    ("udiv sdiv", "%r = $O $T %a, splat ($E 100)"),
    ("shl lshr ashr", "%n = and $T %b, splat ($E $L); %r = $O $T %a, %n"),
    ("shl lshr ashr", "%n = and $T $K, splat ($E $L); %r = $O $T %a, %n"),
    ("shl lshr ashr", "%n = and $T $S, splat ($E $L); %r = $O $T %a, %n"),
    ("shl lshr ashr", "%x = $O $T %a, splat ($E $L); %y = $O $T %b, splat ($E 1); %r = xor $T %x, %y"),
    ("shl lshr ashr", "%s = shufflevector $T %b, $T poison, <$N x i32> zeroinitializer; %n = and $T %s, splat ($E $L); %r = $O $T %a, %n"),
    ("smin smax umin umax uadd.sat sadd.sat usub.sat ssub.sat", "%r = call $T @llvm.$O.i1($T %a, $T %b)"),
    ("ucmp scmp", "%r = call $T @llvm.$O.i1($T %a, $T %b)"),
    ("abs ctlz cttz", "%r = call $T @llvm.$O.i1($T %a, i1 false)"),
    ("ctpop bitreverse", "%r = call $T @llvm.$O.i1($T %a)"),
    ("fshl fshr", "%r = call $T @llvm.$O.i1($T %a, $T %b, $T %c)"),
    ("fshl fshr", "%r = call $T @llvm.$O.i1($T %a, $T %b, $T $S)"),
    ("uadd ssub umul smul", "%p = call {$T, $M} @llvm.$O.with.overflow.i1($T %a, $T %b); %x = extractvalue {$T, $M} %p, 0; \
        %m = extractvalue {$T, $M} %p, 1; %r = select $M %m, $T %c, $T %x"),
    (INT_PREDICATES, "%m = icmp $O $T %a, %b; %r = select $M %m, $T %c, $T %b"),
    ("slt ugt", "%m = icmp $O $T %a, zeroinitializer; %r = select $M %m, $T zeroinitializer, $T %b"),
    ("sext zext", "%m = trunc $T %a to $M; %f = freeze $M %m; %r = $O $M %f to $T"),
    ("add mul and or xor smin smax umin umax", "%x = call $E @llvm.vector.reduce.$O.i1($T %a); %r = insertelement $T %b, $E %x, i32 0"),
    ("or and xor", "%m = icmp ugt $T %a, %b; %x = call i1 @llvm.vector.reduce.$O.i1($M %m); %r = select i1 %x, $T %a, $T %b"),
    ("slt eq", "%m = icmp $O $T %a, zeroinitializer; %x = bitcast $M %m to i$N; %y = zext i$N %x to i64; \
        %z = lshr i64 %y, 8; %w = xor i64 %y, %z; %v = insertelement <2 x i64> zeroinitializer, i64 %w, i32 0; \
        %u = bitcast <2 x i64> %v to <$F x $E>; %e = extractelement <$F x $E> %u, i32 0; %r = insertelement $T %b, $E %e, i32 1"),
    ("or", "%first = icmp ult $T %a, %b; br label %loop; loop:; %m = phi $M [%first, %start], [%next, %loop]; \
        %x = phi $T [%a, %start], [%y, %loop]; %i = phi i32 [0, %start], [%j, %loop]; %y = add $T %x, %c; \
        %t = trunc $T %y to $M; %next = xor $M %m, %t; %j = add i32 %i, 1; %go = icmp ult i32 %j, 3; \
        br i1 %go, label %loop, label %end; end:; %r = select $M %next, $T %y, $T %b"),
];

#[rustfmt::skip]
const ON_FLOATS: &[(&str, &str)] = &[
    ("fadd fsub fmul fdiv", "%r = $O $T %a, %b"),
    ("fneg", "%r = $O $T %a"),
    ("fabs sqrt floor ceil trunc rint nearbyint round roundeven", "%r = call $T @llvm.$O.i1($T %a)"),
    ("copysign minimum maximum", "%r = call $T @llvm.$O.i1($T %a, $T %b)"),
    // Adding zero hides which of two zeros was chosen.
    ("minnum maxnum", "%x = call $T @llvm.$O.i1($T %a, $T %b); %r = fadd $T %x, zeroinitializer"),
    ("fma", "%n = fneg $T %c; %x = call $T @llvm.$O.i1($T %a, $T %b, $T %n); %y = fneg $T %x; %r = call $T @llvm.$O.i1($T %y, $T %b, $T %a)"),
    (FLOAT_PREDICATES, "%m = fcmp $O $T %a, %b; %r = select $M %m, $T %c, $T %b"),
    ("olt ogt", "%m = fcmp $O $T %a, %b; %r = select $M %m, $T %a, $T %b"),
    ("fminimum fmaximum", "%x = call $E @llvm.vector.reduce.$O.i1($T %a); %r = insertelement $T %b, $E %x, i32 0"),
    ("fadd", "%e = extractelement $T %c, i32 1; %x = call $E @llvm.vector.reduce.$O.i1($E %e, $T %a); %r = insertelement $T %b, $E %x, i32 0"),
];

/// From `T` to another vector of integers, whose conversion `$C` and `$Z` stand for.
#[rustfmt::skip]
const INT_TO_INT: &[(&str, &str)] = &[
    ("", "%r = $C $T %a to $U"),
    ("", "%r = $Z $T %a to $U"),
    ("$C $Z", "%x = $O $T %a to $U; %y = $O $T %b to $U; %r = mul $U %x, %y"),
    ("$C $Z", "%x = $O $T %a to $U; %y = $O $T %b to $U; %z = $O $T %c to $U; %s = add $U %x, %y; %r = sub $U %s, %z"),
    ("and", "%x = $C $T %c to $U; %m = icmp sgt $T %a, %b; %n = icmp ne $U %x, zeroinitializer; %o = $O $M %m, %n; %r = select $M %o, $U %x, $U splat ($V 5)"),
    ("sext zext", "%m = icmp ne $T %a, %b; %r = $O $M %m to $U"),
];

const INT_TO_FLOAT: &[(&str, &str)] = &[("sitofp uitofp", "%r = $O $T %a to $U")];

/// Lanes that are out of range are poison, and must not disturb the others.
#[rustfmt::skip]
const FLOAT_TO_INT: &[(&str, &str)] = &[
    ("", "%x = fptosi $T %a to $U; %f = call $T @llvm.fabs.i1($T %a); %m = fcmp olt $T %f, splat ($E $H.0); %r = select $M %m, $U %x, $U zeroinitializer"),
    ("", "%f = call $T @llvm.fabs.i1($T %a); %x = fptoui $T %f to $U; %h = fmul $T %f, splat ($E 0.5); \
        %m = fcmp olt $T %h, splat ($E $H.0); %r = select $M %m, $U %x, $U zeroinitializer"),
    ("fptosi fptoui", "%r = call $U @llvm.$O.sat.i1($T %a)"),
];

const SHUFFLES_PER_SHAPE: usize = 14;

pub fn all(rng: &mut Rng) -> Vec<Case> {
    let mut table = Table { rng, cases: Vec::new() };
    for element in INTS.into_iter().chain(FLOATS) {
        for ty in [32, 64, 128, 256].map(|bits| bits / element.bits()).into_iter().filter(|&lanes| lanes > 1) {
            table.add_all(element.vector(ty));
        }
    }
    table.add(ON_INTS, Type::I32.vector(6), Type::I32.vector(6));
    table.cases
}

struct Table<'a> {
    rng: &'a mut Rng,
    cases: Vec<Case>,
}

impl Table<'_> {
    fn add_all(&mut self, ty: Type) {
        let is_float = ty.element().is_float();
        self.add(if is_float { ON_FLOATS } else { ON_INTS }, ty, ty);
        if !is_float && ty.element() != Type::I8 {
            self.add(&[("bswap", "%r = call $T @llvm.$O.i1($T %a)")], ty, ty);
        }
        for other in INTS.into_iter().chain(FLOATS).map(|element| ty.with_element(element)) {
            let rows = match (is_float, other.element().is_float()) {
                _ if other == ty || other.bits() > 512 => continue,
                (false, false) => INT_TO_INT,
                (false, true) => INT_TO_FLOAT,
                (true, false) => FLOAT_TO_INT,
                (true, true) if other.bits() > ty.bits() => &[("fpext", "%r = $O $T %a to $U")],
                (true, true) => &[("fptrunc", "%r = $O $T %a to $U")],
            };
            self.add(rows, ty, other);
        }
        for _ in 0..SHUFFLES_PER_SHAPE * if ty.element_bits() <= 16 { 4 } else { 1 } {
            self.add_shuffle(ty);
        }
        (0..4).for_each(|_| self.add_insertions(ty));
    }

    fn add(&mut self, rows: &[(&str, &str)], operand: Type, result: Type) {
        let (width, lanes) = (operand.element_bits(), operand.lanes());
        let widens = result.bits() > operand.bits();
        for (words, template) in rows {
            for word in words.split(' ') {
                let constants: Vec<_> =
                    (0..lanes).map(|_| format!("$E {}", self.rng.i64(..) >> (64 - width))).collect();
                let meanings = [
                    ("$O", word.into()),
                    ("$K", format!("<{}>", constants.join(", "))),
                    ("$S", format!("splat ({})", constants[0])),
                    ("$C", if widens { "sext" } else { "trunc" }.into()),
                    ("$Z", if widens { "zext" } else { "trunc" }.into()),
                    ("$T", operand.to_string()),
                    ("$E", operand.element().to_string()),
                    ("$M", operand.with_element(Type::I1).to_string()),
                    ("$U", result.to_string()),
                    ("$V", result.element().to_string()),
                    ("$N", lanes.to_string()),
                    ("$L", (width - 1).to_string()),
                    ("$F", (128 / width).to_string()),
                    ("$H", (1u64 << (result.element_bits() - 1)).to_string()),
                    ("; ", "\n".into()),
                ];
                let body =
                    meanings.iter().fold(template.to_string(), |text, (name, meaning)| text.replace(name, meaning));
                self.cases.push(Case { operand, result, body });
            }
        }
    }

    /// Random picks seldom have the shapes that single instructions have, so most follow a rule.
    fn add_shuffle(&mut self, ty: Type) {
        let (rng, lanes) = (&mut *self.rng, ty.lanes());
        let length = rng.choice([lanes, lanes, lanes, (lanes / 2).max(2), (lanes / 4).max(2), 2 * lanes]).unwrap();
        let (group, start, half) = (1 << rng.u32(..=lanes.ilog2().min(2)), rng.u32(..lanes), rng.u32(..2));
        let (rule, units) = (rng.u32(..11), lanes / group);
        let randoms: Vec<u32> = (0..length).map(|_| rng.u32(..2 * lanes)).collect();
        let unit = |place: u32| match rule {
            0 => start,
            1 => start + place,
            2 => place % 2 * units + half * units / 2 + place / 2,
            3 => 2 * place + half,
            4 => 4 * place,
            5 => place ^ start,
            6 => place + randoms[place as usize] % 2 * units,
            7 => place % 2 * units + place / 2 * 2 + half,
            8 => place / 2,
            _ => randoms[place as usize],
        };
        let (choices, has_holes) = (rng.choice([lanes, 2 * lanes, 2 * lanes]).unwrap(), rng.u32(..3) == 0);
        let flip = if rng.u32(..4) == 0 { lanes } else { 0 };
        let (mut picks, mut kept) = (Vec::new(), Vec::new());
        for place in 0..length {
            let pick = ((unit(place / group) * group + place % group) % choices + flip) % (2 * lanes);
            let is_hole = has_holes && rng.bool();
            picks.push(if is_hole { "i32 poison".into() } else { format!("i32 {pick}") });
            kept.push(format!("i1 {}", !is_hole));
        }
        let (second, result) = (rng.choice(["%b", "%b", "%b", "zeroinitializer"]).unwrap(), ty.vector(length));
        let body = format!(
            "%x = shufflevector {ty} %a, {ty} {second}, <{length} x i32> <{}>
            %r = select <{length} x i1> <{}>, {result} %x, {result} zeroinitializer",
            picks.join(", "),
            kept.join(", "),
        );
        self.cases.push(Case { operand: ty, result, body });
    }

    /// Into a poison vector all lanes are inserted, and into another some.
    fn add_insertions(&mut self, ty: Type) {
        let (rng, element) = (&mut *self.rng, ty.element());
        let base = rng.choice(["poison", "poison", "%b", "zeroinitializer"]).unwrap();
        let mut lanes: Vec<u32> = (0..ty.lanes()).filter(|_| base == "poison" || rng.bool()).collect();
        if rng.bool() {
            rng.shuffle(&mut lanes);
        }
        let (mut body, mut vector) = (String::new(), base.to_owned());
        for lane in lanes {
            body += &format!("%e{lane} = extractelement {ty} %a, i32 {}\n", rng.u32(..ty.lanes()));
            body += &format!("%v{lane} = insertelement {ty} {vector}, {element} %e{lane}, i32 {lane}\n");
            vector = format!("%v{lane}");
        }
        let sum = if element.is_float() { "fadd" } else { "add" };
        body += &format!("%r = {sum} {ty} {vector}, %a");
        self.cases.push(Case { operand: ty, result: ty, body });
    }
}
