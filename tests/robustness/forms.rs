//! The examples and a cost table, as editors and people may save them. Each form must give the same output.

use std::fs;

use runtime_tests::{matching, workspace_root};

use crate::support::Scratch;

pub const TESTS: crate::Tests = &[
    ("forms/of-ir", examples_in_every_form),
    ("forms/of-a-cost-table", a_cost_table_in_every_form),
    ("forms/empty", an_empty_module_compiles),
    ("forms/unclosed-comment", an_unclosed_comment_is_an_error),
];

type Form = (&'static str, fn(&str) -> String);

const OF_ANY_TEXT: &[Form] = &[
    ("CRLF", |text| text.replace('\n', "\r\n")),
    ("a byte-order mark", |text| format!("\u{FEFF}{text}")),
    ("no final newline", |text| text.trim_end().to_owned()),
    ("tabs", |text| outside_strings(text, |code| code.replace(' ', "\t"))),
    ("blank lines and trailing blanks", |text| text.replace('\n', " \t\n\n")),
];

const OF_IR: &[Form] = &[
    ("CR", |text| text.replace('\n', "\r")),
    ("one line", |text| without_comments(text).replace('\n', " ")),
    ("comments anywhere", |text| outside_strings(&without_comments(text), |code| code.replace(' ', " ; é \" { (\n"))),
    ("C comments", |text| outside_strings(&without_comments(text), |code| code.replace(' ', "/* ; \" }\n*/"))),
    ("a comment at the very end", |text| format!("{text}; }}")),
    ("quoted names", |text| rename(text, |sigil, name| format!("{sigil}\"{name}\""))),
    ("non-ASCII names", |text| {
        rename(
            text,
            |sigil, name| if sigil == "@" { format!("@{name}") } else { format!("{sigil}\"größe {name} 値\"") },
        )
    }),
    ("blocks in any order", reverse_blocks),
];

const OF_TOML: &[Form] = &[
    ("comments anywhere", |text| text.replace('\n', " # é \" [\n# =\n")),
    ("quoted keys", |text| text.replace("latency", "\"latency\"").replace("[add.", "['add'.")),
    ("non-ASCII names", |text| text.replace("[units.integer]", "[units.\"整数\"]")),
    ("tables in any order", |text| {
        let mut tables: Vec<_> = text.split("\n[").collect();
        tables[1..].reverse();
        tables.join("\n\n[")
    }),
];

fn outside_strings(text: &str, change: impl Fn(&str) -> String) -> String {
    let parts =
        text.split('"').enumerate().map(|(index, part)| if index % 2 == 0 { change(part) } else { part.into() });
    parts.collect::<Vec<_>>().join("\"")
}

fn without_comments(text: &str) -> String {
    text.lines().map(|line| format!("{}\n", line.split(';').next().unwrap())).collect()
}

/// Gives `spell` the sigil and the name of each value, global and label.
fn rename(text: &str, spell: fn(&str, &str) -> String) -> String {
    let respell = |piece: &str| {
        let (word, end) = piece.split_at(piece.len() - piece.ends_with([' ', ',', '(', ')', ']', '\n']) as usize);
        match word.split_at_checked(1) {
            Some((sigil @ ("%" | "@"), name)) => spell(sigil, name) + end,
            _ if let Some(label) = word.strip_suffix(':') => spell("", label) + ":" + end,
            _ => piece.to_owned(),
        }
    };
    let spaced = |code: &str| code.replace('[', "[ ");
    outside_strings(&without_comments(text), |code| {
        spaced(code).split_inclusive([' ', ',', '(', ')', ']', '\n']).map(respell).collect()
    })
}

/// All but each function's first.
fn reverse_blocks(text: &str) -> String {
    let reverse = |function: &str| {
        let (head, body) = function.split_once("{\n").unwrap_or((function, ""));
        let lines: Vec<_> = body.lines().collect();
        let mut blocks: Vec<_> = lines.chunk_by(|_, next| !next.trim_end().ends_with(':')).collect();
        blocks.get_mut(1..).unwrap_or_default().reverse();
        if body.is_empty() { head.to_owned() } else { format!("{head}{{\n{}", blocks.concat().join("\n")) }
    };
    without_comments(text).split("\n}").map(reverse).collect::<Vec<_>>().join("\n}")
}

fn examples_in_every_form() {
    let scratch = Scratch::with(&[]);
    scratch.output("mkdir 'my földer'");
    let run = |text: &str| {
        fs::write(scratch.path("my földer/an example.ll"), text).unwrap();
        scratch.output("minicc --run 'my földer/an example.ll'")
    };
    for path in matching(workspace_root(), "examples/*.ll").unwrap() {
        let text = fs::read_to_string(&path).unwrap();
        let expected = run(&text);
        for (name, form) in [OF_ANY_TEXT, OF_IR].concat() {
            assert_ne!(form(&text), text, "{name}");
            assert_eq!(run(&form(&text)), expected, "{} with {name}", path.display());
        }
        assert_eq!(scratch.output("cd my*; minicc 'an example.ll' -o 'a program' && './a program'"), expected);
    }
}

fn a_cost_table_in_every_form() {
    let built_in = fs::read_to_string(workspace_root().join("targets/src/x86_64/costs.toml")).unwrap();
    let table = built_in.replace("[add.i64]\nlatency = 1.0", "[add.i64]\nlatency = 77.0");
    let module = "define i64 @f(i8 %a, i8 %b) {
        %x = zext i8 %a to i64  %y = zext i8 %b to i64  %s = add i64 %x, %y  %r = mul i64 %s, %x  ret i64 %r }";
    let scratch = Scratch::with(&[("f.ll", module)]);
    let explain = |table: &str| {
        fs::write(scratch.path("my costs.toml"), table).unwrap();
        scratch.output("minicc --costs 'my costs.toml' --explain f.ll -o - 2>&1")
    };
    let expected = explain(&table);
    assert_ne!(expected, explain(&built_in));
    for (name, form) in [OF_ANY_TEXT, OF_TOML].concat() {
        assert_ne!(form(&table), table, "{name}");
        assert_eq!(explain(&form(&table)), expected, "{name}");
    }
}

fn an_empty_module_compiles() {
    for text in ["", "\u{FEFF}", "\r\n", "; nothing", "/**/"] {
        let scratch = Scratch::with(&[("f.ll", text)]);
        assert_eq!(scratch.output("minicc f.ll && as f.s -o s.o && minicc -c f.ll && nm --quiet s.o f.o -j"), "");
        assert!(scratch.output("minicc -march=ptx f.ll -o -").contains(".target"));
    }
}

fn an_unclosed_comment_is_an_error() {
    for (text, column, expected) in [
        ("/* define", 1, "a definition or declaration"),
        ("@a = global i8 0 /*/ @b = global i8 1", 18, "a definition or declaration"),
        ("define void @f() { ret void /* }", 29, "a closing bracket"),
    ] {
        let message = format!("f.ll:1:{column}: error: expected {expected}, found a comment that is never closed");
        Scratch::with(&[("f.ll", text)]).refuses("minicc f.ll", &message);
    }
}
