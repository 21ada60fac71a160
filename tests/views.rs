//! `--emit=cfg`, `--emit=html`, the help and the completions.

mod support;

use runtime_tests::{Tool, asserting, run_trials};
use support::Scratch;

/// Its names would be markup, or escapes, if they were written as they are.
const HOSTILE: &str = r#"
define i64 @"<script>&amp;\5CN\22"(i32 %a, i32 %"</pre>") {
"<b>&lt;":
  switch i32 %a, label %"\5Cl" [ i32 1, label %done
                                 i32 5, label %done ]
"\5Cl":
  br label %"\5Cl"
done:
  ret i64 0
}"#;

const TWO: &str = "
define i64 @plain() { ret i64 0 }
define i64 @merged(i1 %c, ptr %p, ptr %q) {
  %a = load volatile i8, ptr %p
  %b = load volatile i8, ptr %q
  %narrow = select i1 %c, i8 %a, i8 %b
  %wide = sext i8 %narrow to i64
  ret i64 %wide
}";

/// A test's name, what it needs, and the test.
type Test = (&'static str, &'static [Tool], fn(&Scratch));

const TESTS: &[Test] = &[
    ("dot_draws_the_edges_and_the_names", &[Tool::Dot], dot_draws_the_edges_and_the_names),
    ("the_page_ties_ir_decisions_and_code", &[], the_page_ties_ir_decisions_and_code),
    ("the_page_ties_inlined_code_that_has_lines", &[Tool::Clang], the_page_ties_inlined_code_that_has_lines),
    ("the_page_escapes_its_input_and_loads_nothing", &[], the_page_escapes_its_input_and_loads_nothing),
    ("the_page_lists_unprintable_names_as_escapes", &[], the_page_lists_unprintable_names_as_escapes),
    ("the_help_fits_two_screens", &[], the_help_fits_two_screens),
    ("bash_completes_options_and_values", &[], bash_completes_options_and_values),
];

fn main() {
    let trials = TESTS.iter().map(|&(name, tools, test)| {
        asserting(name, tools, move || test(&Scratch::with(&[("<img>.ll", HOSTILE), ("two.ll", TWO)])))
    });
    run_trials(trials.collect())
}

fn dot_draws_the_edges_and_the_names(scratch: &Scratch) {
    let drawing = scratch.output("minicc -O0 --emit=cfg '<img>.ll' | dot -Tsvg");
    let texts = [
        r"@&quot;&lt;script&gt;&amp;amp;\5CN\22&quot;<",
        "&quot;&lt;b&gt;&amp;lt;&quot;:<",
        r"&quot;\5Cl&quot;:<",
        "1, 5<",
    ];
    texts.iter().for_each(|text| assert!(drawing.contains(text), "{text} in {drawing}"));
    let counts = ["class=\"node\"", "class=\"edge\"", "stroke-dasharray"].map(|mark| drawing.matches(mark).count());
    assert_eq!(counts, [3, 3, 1]);
}

fn the_page_ties_ir_decisions_and_code(scratch: &Scratch) {
    let place = |inst| format!("data-at=\"{}\">", TWO.find(inst).unwrap());
    for (target, load) in [("x86_64", "<b>movsb"), ("aarch64", "<b>ldrsb"), ("nvptx64", "<b>ld.volatile")] {
        let page = scratch.output(&format!("minicc -march={target} --emit=html two.ll"));
        let [_, plain, merged] = page.split("<section").collect::<Vec<_>>()[..] else { panic!("{page}") };
        let [_, ir, combines, code] = merged.split("<article>").collect::<Vec<_>>()[..] else { panic!("{page}") };
        assert!(!plain.contains("unmerge-select"), "{plain}");
        assert!(ir.contains(&(place("%wide") + "  %wide = <b>sext</b>")), "{ir}");
        assert!(combines.contains(&(place("%wide") + "<h3>unmerge-select")), "{combines}");

        let explanation = scratch.run(&format!("minicc -march={target} --explain two.ll -o -")).stderr;
        let decision = explanation.lines().find(|line| line.contains("unmerge-select")).unwrap();
        let cycles = decision.split(['\'', ',']).nth(2).unwrap().trim_start_matches(": cycles ").split(" -> ");
        cycles.for_each(|cycles| assert!(combines.contains(&format!(">{cycles}<td>")), "{decision} in {combines}"));
        let loads: Vec<_> = code.split("<span ").filter(|line| line.contains(load)).collect();
        assert!(loads.len() == 2 && loads.iter().all(|line| line.starts_with("data-at")), "{code}");
    }
}

fn the_page_ties_inlined_code_that_has_lines(scratch: &Scratch) {
    let source = "typedef volatile signed char *bytes;
        static long pick(int first, bytes a, bytes b) { signed char x = *a, y = *b; return first ? x : y; }
        long outer(int first, bytes a, bytes b) { return pick(first, a, b) + 1; }";
    std::fs::write(scratch.path("f.c"), source).unwrap();
    let page = scratch.output("minicc -g --emit=html f.c");
    let (before, _) = page.split_once("<h3>unmerge-select").unwrap();
    let place = &before[before.rfind("data-at").unwrap()..];
    assert!(page.split("<article>").skip(1).all(|column| column.contains(place)), "{place} in {page}");
}

fn the_page_escapes_its_input_and_loads_nothing(scratch: &Scratch) {
    // Neither assembly nor PTX can spell the name of such an external function.
    scratch.output("sed -i 's/^define/define internal/' '<img>.ll'");
    let page = scratch.output("minicc -O0 --emit=html '<img>.ll'");
    ["&lt;img&gt;.ll", "&lt;script&gt;&amp;amp;", "&lt;/pre&gt;"]
        .iter()
        .for_each(|text| assert!(page.contains(text), "{text}"));
    assert_eq!(
        ["<img", "<script", "</pre>", "src=", "url(", "http:", "https:"].map(|it| page.matches(it).count()),
        [0, 1, 3, 0, 0, 0, 0]
    );
}

fn the_page_lists_unprintable_names_as_escapes(scratch: &Scratch) {
    std::fs::write(scratch.path("f.ll"), r#"define void @"a\0A\E2\80\AEb"() { ret void }"#).unwrap();
    assert!(scratch.output("minicc --emit=html f.ll").contains(r"<span>a\n\u{202e}b</span>"));
}

fn the_help_fits_two_screens(scratch: &Scratch) {
    let help = scratch.output("minicc --help");
    assert!(help.lines().count() <= 64 && help.lines().all(|line| line.len() <= 100), "{help}");
}

fn bash_completes_options_and_values(scratch: &Scratch) {
    scratch.output("minicc --completions bash > minicc.bash");
    let complete = |previous: &str, word: &str| {
        let words = format!("COMP_WORDS=(minicc {previous} {word}); COMP_CWORD=2; _minicc minicc {word} {previous}");
        scratch.output(&format!("bash -c '. ./minicc.bash; {words}; echo ${{COMPREPLY[@]}}'"))
    };
    assert_eq!([complete("-c", "--cali"), complete("--emit", "c")], ["--calibrate\n", "combined cfg\n"]);
}
