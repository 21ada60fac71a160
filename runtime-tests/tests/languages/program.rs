//! Uses what a back end must get right for Rust: unwinding, thread-locals, wide integers and the standard library.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::fmt::Debug;
use std::hint::black_box;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;

thread_local! {
    static DROPS: Cell<u32> = const { Cell::new(0) };
    static LAST_WORDS: RefCell<Option<Noisy>> = const { RefCell::new(None) };
}

#[derive(Debug)]
struct Noisy(String);

impl Drop for Noisy {
    fn drop(&mut self) {
        DROPS.set(DROPS.get() + 1);
        println!("drop {:?}, panicking: {}", self.0, thread::panicking());
    }
}

fn outcome<T: Debug>(work: impl FnOnce() -> T) {
    match panic::catch_unwind(AssertUnwindSafe(work)) {
        Ok(value) => println!("ok: {value:?}"),
        Err(payload) => {
            let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
            println!("caught: {text:?} {:?}", payload.downcast_ref::<u128>());
        }
    }
}

fn descend(depth: u32) -> u32 {
    let noisy = Noisy(format!("level {depth}"));
    if depth % 2 == 1 {
        drop(noisy);
    }
    assert!(depth < 4, "too deep at {depth}");
    descend(depth + 1) + 1
}

fn wide(seed: u128) {
    let product = seed.wrapping_mul(0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645).rotate_left(71);
    println!("{product:#034x} {} {} {}", product / 1_000_000_007, product as i128 % -97, product.leading_zeros());
    println!("{:e} {:>12.3} {}", product as f64, (product >> 110) as f32 / 7.0, black_box(-1e30_f64) as i128);
    outcome(|| product.checked_mul(seed).expect("overflow"));
    outcome(|| product / (seed - black_box(seed)));
    outcome(|| if seed > 0 { panic::panic_any(product) });
}

pub fn main() {
    panic::set_hook(Box::new(|_| {}));

    let mut counts: HashMap<String, Vec<usize>> = HashMap::new();
    for number in 0..500 {
        counts.entry(format!("key {:02}", number * number % 23)).or_default().push(number);
    }
    let mut sums: Vec<(_, usize)> = counts.iter().map(|(key, numbers)| (key, numbers.iter().sum())).collect();
    sums.sort();
    println!("{sums:?}");
    outcome(|| counts["absent"].len());

    outcome(|| descend(black_box(0)));
    outcome(|| (0..4).map(|index| Noisy([1, 2, 3][black_box(index)].to_string())).collect::<Vec<_>>());
    outcome(|| {
        let _outer = Noisy("outer".into());
        panic::resume_unwind(panic::catch_unwind(|| descend(3)).unwrap_err())
    });
    wide(black_box(0x0123_4567_89ab_cdef_0011_2233));

    let (total, log) = (AtomicU64::new(0), Mutex::new(Vec::new()));
    thread::scope(|scope| {
        for worker in 1..=3 {
            let (total, log) = (&total, &log);
            scope.spawn(move || {
                (0..1000).for_each(|step| _ = total.fetch_add(worker * step, Ordering::Relaxed));
                log.lock().unwrap().push(DROPS.get());
            });
        }
    });
    let failed = thread::spawn(|| {
        LAST_WORDS.set(Some(Noisy("thread-local".into())));
        descend(4)
    });
    println!("{} {total:?} {:?} {}", failed.join().is_err(), log.into_inner(), DROPS.get());
}
