//! Which definition of a name wins, and that references follow it.

use minicc_ir::{Sources, link, verify};

use crate::{assert_has_lines, load_into, print_stably};

/// The printed result, or the first line of the error.
fn link_texts(texts: &[&str]) -> String {
    let mut sources = Sources::new();
    let load =
        |(index, text): (usize, &&str)| load_into(&mut sources, &format!("{index}.ll"), text.as_bytes()).unwrap();
    match link(texts.iter().enumerate().map(load).collect()) {
        Ok(module) => {
            verify::module(&module).unwrap();
            print_stably(&module)
        }
        Err(error) => sources.render(&error).lines().next().unwrap().to_owned(),
    }
}

#[test]
fn the_stronger_claim_wins_in_either_order() {
    let claims = [
        "@g = extern_weak global [1 x i8], align 1\n",
        "@g = external global [1 x i8], align 1\n",
        "@g = available_externally global [1 x i8] c\"a\", align 1\n",
        "@g = linkonce global [1 x i8] c\"b\", align 1\n",
        "@g = weak global [1 x i8] c\"c\", align 1\n",
        "@g = common global [1 x i8] zeroinitializer, align 1\n",
        "@g = common global [2 x i8] zeroinitializer, align 1\n",
        "@g = global [1 x i8] c\"d\", align 1\n",
    ];
    for pair in claims.windows(2) {
        assert_eq!(link_texts(pair), pair[1]);
        assert_eq!(link_texts(&[pair[1], pair[0]]), pair[1]);
    }
}

#[test]
fn local_names_stay_apart() {
    let linked = link_texts(&[
        "@x = internal global i8 1  @p = global ptr @x",
        "@x = global i8 2",
        "@x = external global i8  define ptr @f() { ret ptr @x }",
    ]);
    let lines = [r#"@x.0 = internal global [1 x i8] c"\01", align 1"#, "@p = global ptr @x.0, align 8", "ret ptr @x"];
    assert_has_lines(&linked, lines);
}

#[test]
fn a_comdat_goes_with_its_constructor() {
    let module = "$f = comdat any
        define linkonce_odr ptr @f() comdat { br label %a a: ret ptr blockaddress(@f, %a) }
        define internal void @init() comdat($f) { ret void }
        @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @init, ptr @f }]";
    let linked = link_texts(&[module, module]);
    assert_eq!((linked.matches("ptr @f()").count(), linked.matches("{ i32 1, ptr @init").count()), (1, 1));
}

#[test]
fn an_alias_keeps_the_definition_beside_it() {
    let linked =
        link_texts(&["define weak i8 @f() { ret i8 1 }  @a = alias i8, ptr @f", "define i8 @f() { ret i8 2 }"]);
    assert_has_lines(
        &linked,
        ["define i8 @f() {", "ret i8 2", "@a = alias i8, ptr @f.2", "define private i8 @f.2() {", "ret i8 1"],
    );
}

#[test]
fn equal_tbaa_types_merge() {
    let module = |name, ty| {
        format!(
            r#"define void @{name}(ptr %p) {{ store i8 0, ptr %p, !tbaa !2  ret void }}
               !0 = !{{!"root"}}  !1 = !{{!"{ty}", !0, i64 0}}  !2 = !{{!1, !1, i64 0}}"#
        )
    };
    let linked = link_texts(&[&module("f", "int"), &module("g", "long"), &module("h", "int")]);
    let stores = ["!2", "!4", "!2"].map(|tag| format!("store i8 0, ptr %p, align 1, !tbaa {tag}"));
    assert_has_lines(&linked, stores.iter().map(String::as_str));
}

#[test]
fn conflicts_are_errors() {
    assert_eq!(
        link_texts(&["@g = global i8 1", "\n @g = global i8 1"]),
        "1.ll:2:2: error: '@g' is already defined in an earlier module"
    );
    assert_eq!(
        link_texts(&["@g = global i8 1", "@g = external thread_local global i8"]),
        "1.ll:1:1: error: '@g' differs from an earlier module's in being thread-local, or in its address space"
    );
    assert_eq!(
        link_texts(&[r#"target triple = "x86_64-linux""#, r#"target triple = "aarch64-linux""#]),
        "1.ll:1:17: error: a module for 'aarch64-linux' cannot be linked with one for 'x86_64-linux'"
    );
}

#[test]
fn a_constructor_goes_with_its_key() {
    let module = "@v = linkonce_odr global i32 0
        define internal void @init() { ret void }
        @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @init, ptr @v }]";
    let list = "@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @init, ptr @v }]";
    assert_has_lines(&link_texts(&[module, module]), [list]);
}

#[test]
fn an_explicit_instance_stays_though_it_loses() {
    let [implicit, explicit] = ["linkonce_odr", "weak_odr"]
        .map(|linkage| format!("$f = comdat any define {linkage} void @f() comdat {{ ret void }}"));
    assert_eq!(link_texts(&[&implicit, &explicit]), link_texts(&[&explicit]));
}

#[test]
fn an_alias_goes_with_the_comdat_that_it_leads_to() {
    let module = "$f = comdat any  @a = alias i8, ptr @f  @b = alias i8, ptr @a  define void @f() comdat { ret void }";
    assert_eq!(link_texts(&[module, module]), link_texts(&[module]));
}

#[test]
fn a_local_keeps_the_name_that_assembly_knows() {
    let plain = "@state = internal global i8 1";
    let named = r#"@state = internal global i8 2  module asm "incb state(%rip)"
        @llvm.used = appending global [1 x ptr] [ptr @state]"#;
    assert_has_lines(&link_texts(&[plain, named]), [r#"@state = internal global [1 x i8] c"\02", align 1"#]);
    let message = "1.ll:1:1: error: assembly names the local '@state', but another symbol has that name too";
    assert_eq!(link_texts(&[named, named]), message);
    assert_eq!(link_texts(&["@state = global i8 1", named]), message);
}

#[test]
fn assembly_starts_in_the_text_section() {
    assert_has_lines(
        &link_texts(&[r#"module asm ".data""#, r#"module asm "ret""#]),
        [r#"module asm ".data""#, r#"module asm "\09.text""#, r#"module asm "ret""#],
    );
}

#[test]
fn a_local_of_a_discarded_comdat_leaves_its_section() {
    let module = r#"$f = comdat any  define linkonce_odr void @f() comdat { ret void }
        @entry = internal global i8 1, section "table", comdat($f)"#;
    assert_eq!(link_texts(&[module, module]).matches("section").count(), 1);
}
