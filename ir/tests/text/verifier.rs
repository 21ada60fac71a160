//! Faults that no text can have, but a pass can leave behind.

use minicc_ir::{Builder, Function, InstId, Module, Type, verify};

use crate::load;

const SOURCE: &str = "@g = global i8 1 define i8 @f(i8 %x) { %y = call i8 @f(i8 %x)  ret i8 %y }";

fn error_after(damage: impl FnOnce(&mut Module)) -> String {
    let mut module = load(SOURCE);
    damage(&mut module);
    verify::module(&module).unwrap_err().message
}

/// `damage` gets the function, its call and its return.
fn error_in_body(damage: impl FnOnce(&mut Function, InstId, InstId)) -> String {
    error_after(|module| {
        let func = &mut module.functions[0];
        let insts: Vec<_> = func.all_insts().collect();
        damage(func, insts[0], insts[1]);
    })
}

#[test]
fn operands_must_exist() {
    assert_eq!(error_in_body(|func, call, _| func.remove_inst(call)), "an operand's instruction was removed");
    let placeholder = error_in_body(|func, _, ret| {
        let value = func.placeholder(Type::I8);
        func.set_arg(ret, 0, value);
    });
    assert_eq!(placeholder, "an operand is a placeholder");
}

#[test]
fn a_call_must_fit_its_site() {
    let message = error_in_body(|func, call, _| func.set_args(call, &[func.args(call)[0]]));
    assert_eq!(message, "wrong types for 'call': (ptr) -> (i8)");
}

#[test]
fn blocks_must_be_finished() {
    assert_eq!(error_in_body(|func, _, ret| func.remove_inst(ret)), "a block must end in a terminator");
    assert_eq!(error_in_body(|func, _, _| _ = func.add_block()), "a block is empty");
    let early = error_in_body(|func, call, _| {
        let params: Vec<_> = func.params().collect();
        Builder::before(func, call).ret(&params);
    });
    assert_eq!(early, "a terminator must come last in its block");
}

#[test]
fn globals_must_agree_with_the_module() {
    assert_eq!(
        error_after(|module| module.functions.clear()),
        "'@f' disagrees with the module on whether it has a body"
    );
    assert_eq!(error_after(|module| module.functions.extend_from_within(..)), "'@f' has two bodies");
    let renamed = error_after(|module| module.globals.values_mut().for_each(|global| global.name = (*b"same").into()));
    assert_eq!(renamed, "'@same' is the name of two globals");
}
