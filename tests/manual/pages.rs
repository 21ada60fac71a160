//! The pages' links lead somewhere, and no page, option or rule is left out.

use std::fs;
use std::path::{Path, PathBuf};

use super::root;
use super::support::Scratch;

fn pages() -> impl Iterator<Item = PathBuf> {
    let files = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension() == Some("md".as_ref()))
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(root().join(path)).unwrap()
}

/// As GitHub makes them of headings.
fn anchors(page: &str) -> impl Iterator<Item = String> {
    page.lines().filter(|line| line.starts_with('#')).map(|line| {
        let heading = line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        heading.chars().filter(|&it| it.is_alphanumeric() || "-_".contains(it)).collect()
    })
}

#[test]
fn every_link_has_a_target() {
    let mut broken = Vec::new();
    for page in pages().chain([root().join("README.md")]) {
        let prose: String = read(&page).split("```").step_by(2).collect();
        for (link, _) in prose.split("](").skip(1).filter_map(|rest| rest.split_once(')')) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_there = target.exists() && (anchor.is_empty() || anchors(&read(target)).any(|it| it == anchor));
            if !is_there && !link.contains("://") {
                broken.push(format!("{link} in {}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_lists_every_page() {
    let readme = read("README.md");
    pages().for_each(|page| {
        assert!(readme.contains(&format!("(docs/{})", page.file_name().unwrap().display())), "{page:?}")
    });
}

#[test]
fn every_long_option_is_on_the_command_lines_page() {
    let (help, page) = (Scratch::with(&[]).output("minicc --help"), read("docs/command-line.md"));
    let options: Vec<_> =
        help.lines().filter_map(|line| line.trim().strip_prefix("--")?.split([' ', '[']).next()).collect();
    assert!(options.contains(&"emit"));
    options.iter().for_each(|name| {
        assert!(page.contains(&format!("`--{name}")) || page.contains(&format!("`-{name}")), "{name}")
    });
}

#[test]
fn every_rule_has_a_section() {
    let page = read("docs/rules.md");
    isel::combine::summaries().for_each(|(rule, _)| assert!(page.contains(&format!("## `{rule}`\n")), "{rule}"));
}
