//! A program that uses the library's JIT. The test's own executable becomes this one, to be run under gdb.

#![allow(unsafe_code)]

use minicc::{Jit, Module, ModuleHandle};

pub const FLAG: &str = "--be-the-host";

pub fn main() {
    let mut jit = Jit::new(&Default::default()).unwrap();
    add(&mut jit, "unseen");
    jit.register_with_gdb();
    let [first, middle, last] = ["first", "middle", "last"].map(|name| add(&mut jit, name));
    call_last(&jit);
    jit.remove(middle);
    call_last(&jit);
    jit.remove(last);
    jit.remove(first);
    std::process::abort();
}

fn add(jit: &mut Jit, name: &str) -> ModuleHandle {
    let module = Module::parse("case.ll", format!("define void @jit_case_{name}() {{ ret void }}")).unwrap();
    // SAFETY: The module has no constructors or destructors.
    unsafe { jit.add(module) }.unwrap()
}

fn call_last(jit: &Jit) {
    // SAFETY: The function only returns.
    unsafe { jit.function::<extern "C" fn()>("jit_case_last").unwrap().call() }
}
