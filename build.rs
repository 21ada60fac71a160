//! Links the command at a fixed address. Relocating it at each start would cost 3% of a typical compilation.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let has = |variable, part| std::env::var(variable).is_ok_and(|value| value.contains(part));
    // For a static link rustc passes `-static-pie`, with which the flag conflicts.
    if has("TARGET", "-linux-gnu") && !has("CARGO_CFG_TARGET_FEATURE", "crt-static") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
