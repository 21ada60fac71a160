//! What users stored with a release opens whole in each later one.
//!
//! `stored/VERSION` holds what that version wrote. Its files are never changed; a release adds a folder.

use std::fs;
use std::path::PathBuf;

use super::root;
use super::support::Scratch;

/// Those of all versions.
fn files(extension: &str) -> Vec<PathBuf> {
    let list = |folder| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let all = list(root().join("tests/manual/stored")).filter(|path| path.is_dir()).flat_map(list);
    let files: Vec<_> = all.filter(|path| path.extension() == Some(extension.as_ref())).collect();
    assert!(!files.is_empty());
    files
}

#[test]
fn printed_ir_runs_and_prints_what_it_did() {
    for path in files("ll") {
        let expected = fs::read_to_string(path.with_extension("").with_extension("txt")).unwrap();
        let scratch = Scratch::with(&[("stored.ll", &fs::read_to_string(&path).unwrap())]);
        assert_eq!(scratch.output("minicc --run --load libstdc++.so.6 stored.ll"), expected, "{path:?}");
    }
}

/// The table is printed again, and must still have each of the stored keys with its value.
#[test]
fn a_cost_table_loses_nothing() {
    for path in files("toml") {
        let text = fs::read_to_string(&path).unwrap();
        let table = isel::cost::CostTable::parse(&text, ir::Loc(0), targets::Compiler::default().costs()).unwrap();
        let [stored, mut printed] = [text, table.to_string()].map(|text| text.parse::<toml::Table>().unwrap());
        // These two say how to read the file.
        printed.extend(stored.clone().into_iter().filter(|(key, _)| ["version", "base"].contains(&&**key)));
        assert_holds(&printed.into(), &stored.into(), &path.display().to_string());
    }
}

fn assert_holds(whole: &toml::Value, part: &toml::Value, path: &str) {
    let Some(table) = part.as_table() else { return assert_eq!(whole, part, "{path}") };
    for (key, value) in table {
        assert_holds(whole.get(key).unwrap_or_else(|| panic!("{path}.{key} is lost")), value, &format!("{path}.{key}"));
    }
}
