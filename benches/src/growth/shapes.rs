//! Modules that grow in one direction each. A shape's argument is about the number of instructions that it is to have.

pub struct Shape {
    pub name: &'static str,
    pub module: fn(usize) -> String,
}

pub const SHAPES: &[Shape] = &[
    Shape { name: "straight-line", module: straight_line },
    Shape { name: "diamonds", module: diamonds },
    Shape { name: "diamonds-with-calls", module: diamonds_with_calls },
    Shape { name: "switch", module: switch },
    Shape { name: "switch-in-loop", module: switch_in_loop },
    Shape { name: "truncated-tree", module: truncated_tree },
    Shape { name: "stores", module: stores },
    Shape { name: "variables", module: variables },
    Shape { name: "all-live", module: all_live },
    Shape { name: "all-live-in-blocks", module: all_live_in_blocks },
    Shape { name: "carry-chain", module: carry_chain },
    Shape { name: "loops", module: loops },
    Shape { name: "nested-loops", module: nested_loops },
    Shape { name: "functions", module: functions },
    Shape { name: "call-chain", module: call_chain },
    Shape { name: "table", module: table },
];

const OPERATIONS: [&str; 5] = ["add", "xor", "mul", "sub", "or"];

/// `piece(index, index + 1)` for each index below `count`.
fn repeat(count: usize, piece: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|index| piece(index, index + 1) + "\n").collect()
}

/// A function that starts with `%v0` and returns the value called `result`.
fn function(body: &str, result: usize) -> String {
    format!(
        "declare i64 @outside(i64)
         define i64 @f(i64 %v0, i64 %x, ptr %p, ptr %q) {{
         entry:
         {body}
           ret i64 %v{result}
         }}\n"
    )
}

fn straight_line(size: usize) -> String {
    let operation = |i: usize, next| {
        let earlier = i.saturating_sub(1 + i % 23);
        format!("%v{next} = {} i64 %v{i}, %v{earlier}", OPERATIONS[i % OPERATIONS.len()])
    };
    function(&repeat(size, operation), size)
}

fn chain_of_diamonds(size: usize, other_arm: fn(usize) -> String) -> String {
    let diamond = |i, next| {
        format!(
            "%c{i} = icmp ult i64 %v{i}, %x
             br i1 %c{i}, label %then{i}, label %else{i}
             then{i}: %a{i} = add i64 %v{i}, {next}
             br label %join{i}
             else{i}: %b{i} = {}
             br label %join{i}
             join{i}: %v{next} = phi i64 [%a{i}, %then{i}], [%b{i}, %else{i}]",
            other_arm(i)
        )
    };
    function(&repeat(size / 7, diamond), size / 7)
}

fn diamonds(size: usize) -> String {
    chain_of_diamonds(size, |i| format!("xor i64 %v{i}, %v0"))
}

fn diamonds_with_calls(size: usize) -> String {
    chain_of_diamonds(size, |i| format!("call i64 @outside(i64 %v{i})"))
}

/// A switch on `%key` whose cases work on `%state` and give `%v1`. Runs of dense keys alternate with gaps.
fn cases(count: usize) -> String {
    let keys = repeat(count, |i, _| format!("i64 {}, label %case{i}", i + i / 50 * 1000));
    let case = |i, next| format!("case{i}: %a{i} = mul i64 %state, {next}\n%b{i} = xor i64 %a{i}, %x\nbr label %join");
    let (cases, results) = (repeat(count, case), repeat(count, |i, _| format!(", [%b{i}, %case{i}]")));
    format!("switch i64 %key, label %join [{keys}]\n{cases}join: %v1 = phi i64 [0, %top]{results}")
}

fn switch(size: usize) -> String {
    function(&format!("br label %top\ntop: %key = load i64, ptr %p\n%state = load i64, ptr %q\n{}", cases(size / 3)), 1)
}

fn switch_in_loop(size: usize) -> String {
    let body = format!(
        "br label %top
         top: %state = phi i64 [%v0, %entry], [%v1, %join]
         %key = load volatile i64, ptr %p
         {}
         %done = icmp eq i64 %v1, 0
         br i1 %done, label %end, label %top
         end:",
        cases(size / 3)
    );
    function(&body, 1)
}

fn truncated_tree(size: usize) -> String {
    let level = |i: usize, next| {
        format!(
            "%byte{i} = load volatile i8, ptr %p
             %leaf{i} = zext i8 %byte{i} to i64
             %v{next} = {} i64 %v{i}, %leaf{i}",
            OPERATIONS[i % OPERATIONS.len()]
        )
    };
    let depth = size / 3;
    function(&format!("{}%low = trunc i64 %v{depth} to i16\nstore i16 %low, ptr %q", repeat(depth, level)), 0)
}

fn stores(size: usize) -> String {
    let store = |i: usize, next| {
        format!(
            "%at{i} = getelementptr i64, ptr {}, i64 {i}
             %v{next} = add i64 %v{i}, %x
             store i64 %v{next}, ptr %at{i}",
            if i.is_multiple_of(8) { "%q" } else { "%p" }
        )
    };
    function(&repeat(size / 3, store), size / 3)
}

/// As a front end writes it: each statement has a variable of its own, and updates a common one under a condition.
fn variables(size: usize) -> String {
    let statement = |i, next| {
        format!(
            "store i64 %v{i}, ptr %local{i}
             %c{i} = icmp slt i64 %v{i}, {i}
             br i1 %c{i}, label %then{i}, label %join{i}
             then{i}: %a{i} = load i64, ptr %local{i}
             %b{i} = call i64 @outside(i64 %a{i})
             store i64 %b{i}, ptr %common
             br label %join{i}
             join{i}: %v{next} = load i64, ptr %common"
        )
    };
    let (locals, statements) =
        (repeat(size / 9, |i, _| format!("%local{i} = alloca i64")), repeat(size / 9, statement));
    function(&format!("{locals}%common = alloca i64\nstore i64 %x, ptr %common\n{statements}"), size / 9)
}

/// `count` values that are all live during `between`.
fn live_across(count: usize, between: &str) -> String {
    let loads = repeat(count, |i, _| format!("%a{i} = load volatile i64, ptr %p"));
    let uses = repeat(count, |i, next| format!("%v{next} = add i64 %v{i}, %a{i}"));
    function(&format!("{loads}{between}\n{uses}"), count)
}

fn all_live(size: usize) -> String {
    live_across(size / 2, "%ignored = call i64 @outside(i64 %x)")
}

fn all_live_in_blocks(size: usize) -> String {
    let test = |i, _| {
        format!(
            "%c{i} = load volatile i1, ptr %q
             br i1 %c{i}, label %then{i}, label %join{i}
             then{i}: store volatile i8 0, ptr %q
             br label %join{i}
             join{i}:"
        )
    };
    live_across(size / 6, &repeat(size / 6, test))
}

fn carry_chain(size: usize) -> String {
    let limb = |i, next| {
        format!(
            "%at{i} = getelementptr i64, ptr %p, i64 {i}
             %a{i} = load i64, ptr %at{i}
             %sum{i} = add i64 %a{i}, %x
             %c{i} = icmp ult i64 %sum{i}, %x
             %total{i} = add i64 %sum{i}, %v{i}
             %d{i} = icmp ult i64 %total{i}, %sum{i}
             store i64 %total{i}, ptr %at{i}
             %carry{i} = or i1 %c{i}, %d{i}
             %v{next} = zext i1 %carry{i} to i64"
        )
    };
    function(&repeat(size / 9, limb), size / 9)
}

fn loops(size: usize) -> String {
    let sum = |i, next| {
        format!(
            "br label %loop{i}
             loop{i}: %i{i} = phi i64 [0, %after{i}], [%next{i}, %loop{i}]
             %sum{i} = phi i64 [%v{i}, %after{i}], [%v{next}, %loop{i}]
             %at{i} = getelementptr i64, ptr %p, i64 %i{i}
             %a{i} = load i64, ptr %at{i}
             %v{next} = add i64 %sum{i}, %a{i}
             %next{i} = add i64 %i{i}, 1
             %more{i} = icmp ult i64 %next{i}, %x
             br i1 %more{i}, label %loop{i}, label %after{next}
             after{next}:"
        )
    };
    function(&format!("br label %after0\nafter0:\n{}", repeat(size / 9, sum)), size / 9)
}

fn nested_loops(size: usize) -> String {
    let depth = size / 5;
    let enter =
        |i, next| format!("br label %loop{i}\nloop{i}: %v{next} = add i64 %v{i}, %x\nstore i64 %v{next}, ptr %p");
    let leave = |i, next| {
        format!(
            "%c{i} = load volatile i1, ptr %q\nbr i1 %c{i}, label %loop{}, label %after{i}\nafter{i}:",
            depth - next
        )
    };
    function(&(repeat(depth, enter) + &repeat(depth, leave)), depth)
}

/// Functions of which each calls the one before it.
fn callers(size: usize, linkage: &str) -> String {
    let caller = |i, next| {
        format!(
            "define {linkage} i64 @f{next}(i64 %x) {{
               %a = mul i64 %x, {next}
               %b = call i64 @f{i}(i64 %a)
               %c = xor i64 %b, %x
               ret i64 %c
             }}"
        )
    };
    let root = function(&format!("%v1 = call i64 @f{}(i64 %x)", size / 4), 1);
    format!("declare i64 @f0(i64)\n{}{root}", repeat(size / 4, caller))
}

fn functions(size: usize) -> String {
    callers(size, "")
}

fn call_chain(size: usize) -> String {
    callers(size, "internal")
}

/// Each entry has a number and the address of a string.
fn table(size: usize) -> String {
    let names = repeat(size, |i, _| format!("@name{i} = private constant [8 x i8] c\"{i:07}\\00\""));
    let entries: Vec<_> = (0..size).map(|i| format!("{{i32, ptr}} {{i32 {i}, ptr @name{i}}}")).collect();
    format!("{names}@table = constant [{size} x {{i32, ptr}}] [{}]\n", entries.join(", "))
}
