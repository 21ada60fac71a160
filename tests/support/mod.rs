//! A scratch directory in which tests run `minicc` and other commands.

#![allow(dead_code, reason = "each test program uses a part")]

use std::fs;
use std::path::PathBuf;
use std::process::Command;

pub struct Scratch(tempfile::TempDir);

#[derive(Debug)]
pub struct Finished {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    /// With these names and contents in it.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            fs::write(scratch.path(name), text).unwrap();
        }
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The files' names, sorted, with spaces between them.
    pub fn listing(&self) -> String {
        self.output("LC_ALL=C ls -A | xargs").trim().to_owned()
    }

    /// Runs a shell script in the directory, where `minicc` is the compiler under test.
    pub fn run(&self, script: &str) -> Finished {
        let mut shell = Command::new("sh");
        shell.arg("-c").arg(format!("minicc() {{ \"$MINICC\" \"$@\"; }}; {script}"));
        let output = shell.env("MINICC", env!("CARGO_BIN_EXE_minicc")).current_dir(&self.0).output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Finished { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// What a script prints that must succeed without a warning.
    #[track_caller]
    pub fn output(&self, script: &str) -> String {
        let finished = self.run(script);
        assert!(finished.status == Some(0) && finished.stderr.is_empty(), "{script}: {finished:#?}");
        finished.stdout
    }

    /// Checks the first line of the error, the status, and that nothing else was printed.
    #[track_caller]
    pub fn refuses(&self, script: &str, first_line: &str) {
        let Finished { status, stdout, stderr } = self.run(script);
        assert_eq!((stderr.lines().next(), status, &*stdout), (Some(first_line), Some(1), ""), "{script}");
    }
}
