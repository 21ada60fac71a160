//! minicc under make, ccache and distcc.

use std::fs;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::{Child, Command};
use std::thread::sleep;
use std::time::Duration;

use runtime_tests::Tool;

use crate::Test;
use crate::support::Scratch;

pub const TESTS: &[Test] = &[
    ("parallel-make", &[Tool::Make], parallel_make),
    ("ccache", &[Tool::Ccache], ccache),
    ("distcc", &[Tool::Distcc], distcc),
];

fn parallel_make(scratch: &Scratch) {
    let makefile = "CFLAGS = -O2 -MMD\nmain: main.o answer.o\n-include *.d\n";
    fs::write(scratch.path("Makefile"), makefile).unwrap();
    let make = "unset MAKEFLAGS; make -s -j4 CC=\"$MINICC\" && ./main";
    assert_eq!(scratch.output(make), "42\n");
    assert_eq!(scratch.output(&format!("touch -d yesterday *; sed -i s/40/50/ answer.h; {make}")), "52\n");
}

fn ccache(scratch: &Scratch) {
    // A file that was written just now is not trusted to stay as it is.
    scratch.output("touch -d yesterday *; printf '#!/bin/sh\\nexec \"$MINICC\" \"$@\"\\n' > cc; chmod +x cc");
    let hits_and_misses = |flags: &str| {
        scratch.output(&format!(
            "export CCACHE_DIR=$PWD/cache; rm -f *.o *.d; ccache -z > /dev/null
            for file in main answer; do ccache ./cc {flags} -MD -c $file.c -o $file.o || exit; done
            ccache --print-stats | awk '/^(direct|preprocessed)_cache_hit/ {{ hits += $2 }} /^cache_miss/ {{ misses = $2 }}
                END {{ printf \"%d %d\", hits, misses }}'"
        ))
    };
    assert_eq!(hits_and_misses("-O2"), "0 2");
    assert_eq!(hits_and_misses("-O2"), "2 0");
    assert_eq!(scratch.output("minicc -O2 -c main.c -o direct && cmp direct main.o && head -c 7 main.d"), "main.o:");
    assert_eq!(hits_and_misses("-O2 --disable=layout"), "0 2");
    scratch.output("echo '# Another version' >> cc");
    assert_eq!(hits_and_misses("-O2"), "0 2");
}

/// Stops when it is dropped.
struct Daemon(Child);

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn distcc(scratch: &Scratch) {
    let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap();
    // A daemon that root starts runs as another user, who must be able to reach the compiler.
    scratch.output("chmod 755 .; cp \"$MINICC\" minicc; echo \"$PWD/minicc\" > allowed; chmod a+rx minicc allowed");
    let mut distccd = Command::new("distccd");
    distccd.args(["--daemon", "--no-detach", "--no-fork", "--log-stderr", "--log-level=error"]);
    distccd.args(["--listen=127.0.0.1", "--allow=127.0.0.1", &format!("--port={}", address.port())]);
    distccd.env("DISTCC_CMDLIST", scratch.path("allowed")).stderr(fs::File::create(scratch.path("log")).unwrap());
    let _daemon = Daemon(distccd.spawn().unwrap());
    let is_up = (0..600).any(|_| TcpStream::connect(address).inspect_err(|_| sleep(Duration::from_millis(50))).is_ok());
    assert!(is_up, "{}", scratch.output("cat log"));

    let settings = format!("DISTCC_DIR=$PWD DISTCC_HOSTS={address} DISTCC_FALLBACK=0");
    let ordinary = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cc/ordinary.c");
    for source in ["main.c", "answer.c", ordinary] {
        let flags = format!("-O2 -w -fstack-protector-strong -DBASE=1 -c '{source}' -o");
        scratch.output(&format!(
            "{settings} distcc \"$PWD/minicc\" {flags} far.o && minicc {flags} near.o && cmp far.o near.o"
        ));
    }
}
