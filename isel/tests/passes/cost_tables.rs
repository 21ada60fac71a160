//! Reading and writing cost tables.

use ir::{BinOp, CastOp, Loc, Op, Sources, Type};
use minicc_isel::cost::{CostTable, Folds, Timing};

const HEAD: &str = "version = 1\nmodelled-by = 'a test'\nissue-width = 4\nmispredict = 10\n";

fn parse(text: &str) -> CostTable {
    CostTable::parse(text, Loc(0), &CostTable::UNIFORM).unwrap()
}

fn timing(table: &CostTable, op: Op, ty: Type) -> Option<[f32; 3]> {
    table.get(op, ty).map(|cost| cost.timing).map(|Timing { latency, throughput, slots }| [latency, throughput, slots])
}

#[test]
fn a_table_prints_as_it_reads() {
    let body = r#"
        free = { registers = ["trunc", "zext i32 to i64"], loads = ["sext"], folds = ["shift-add"] }
        units."odd name" = { ports = 2, members = ["add", "add.carry.i64", "add.<4 x i32>"] }
        add.i64 = { latency = 1, throughput = 0.25 }
        add."<4 x i32>" = { latency = 2, throughput = 0.5 }
        add.carry.i64 = { latency = 3, throughput = 1.5, slots = 2 }
        llvm.trunc.double = { latency = 8, throughput = 1 }
    "#;
    let table = parse(&format!("{HEAD}{body}"));
    let reread = parse(&table.to_string());
    assert_eq!(reread.to_string(), table.to_string());
    assert_eq!(reread.units(), table.units());
    assert_eq!(timing(&reread, Op::AddCarry, Type::I64), Some([3.0, 1.5, 2.0]));
    assert_eq!(timing(&reread, Op::Binary(BinOp::Add), Type::I32.vector(4)), Some([2.0, 0.5, 1.0]));
    assert_eq!(timing(&reread, Op::Cast(CastOp::Trunc), Type::F64), None);
    assert_eq!(reread.folds, Folds::SHIFT_ADD);
    assert!(reread.is_free_on_register(CastOp::ZExt, Type::I32, Type::I64));
    assert!(!reread.is_free_on_register(CastOp::ZExt, Type::I8, Type::I64));
}

#[test]
fn an_amendment_keeps_what_it_does_not_name() {
    let base = parse(&format!("{HEAD}mul.i64 = {{ latency = 3, throughput = 1 }}"));
    let table = CostTable::parse("version = 1\nbase = 'built-in'\nmul.i64.latency = 9", Loc(0), &base).unwrap();
    assert_eq!(timing(&table, Op::Binary(BinOp::Mul), Type::I64), Some([9.0, 1.0, 1.0]));
    assert_eq!(table.mispredict, 10.0);
}

#[test]
fn errors_have_their_places() {
    let error = |text: &str| {
        let mut sources = Sources::new();
        sources.add("first", "an earlier file").unwrap();
        let file = sources.add("t", text).unwrap();
        let error = CostTable::parse(text, sources.start(file), &CostTable::UNIFORM).unwrap_err();
        format!("{}: {}", sources.position(error.loc).unwrap(), error.message)
    };
    for (text, expected) in [
        ("", "t:1:1: the cost table lacks `version`"),
        ("version = 2", "t:1:11: this version is not supported; expected 1"),
        ("version = 1", "t:1:1: the cost table lacks `measured-on` or `modelled-by`"),
        ("version = 1\nmeasured-on = 'x'\nmispredict = 1", "t:1:1: the cost table lacks `issue-width`"),
        ("version = 1\nbase = 'other'", "t:2:8: expected \"built-in\""),
    ] {
        assert_eq!(error(text), expected);
    }
    for (line, expected) in [
        ("measured-on = 'x'", "t:2:1: a table is either measured or modelled"),
        ("speed = 3", "t:5:1: unknown key or opcode `speed`"),
        ("add = 3", "t:5:7: expected a table"),
        ("[add.i0]", "t:5:6: unknown type `i0`"),
        ("[umul.narrow.i64]", "t:5:7: unknown key or opcode `umul.narrow`"),
        ("add.i8.latency = 1", "t:5:5: an entry needs both `latency` and `throughput`"),
        ("add.i8.delay = 1", "t:5:8: unknown key `delay`"),
        ("add.i8.latency = -1", "t:5:18: expected a number from 0 to 1000000"),
        ("add.i8.latency = nan", "t:5:18: expected a number from 0 to 1000000"),
        ("unknown-miss-rate = 2", "t:5:21: expected a number from 0 to 1"),
        ("free.loads = ['fpext']", "t:5:15: unknown extension or truncation `fpext`"),
        ("free.folds = 'all'", "t:5:14: expected an array"),
        ("units.a.members = ['add.i']", "t:5:20: unknown operation `add.i`"),
        ("mispredict = 3", "t:5:1: duplicate key"),
    ] {
        assert_eq!(error(&format!("{HEAD}{line}")), expected);
    }
}
