// Threads count with each kind of atomic, publish through each pair of orderings, and keep their own thread-locals.
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>

enum { THREADS = 4, ROUNDS = 2000 };

struct odd { char bytes[3]; };
struct large { long words[3]; };

static atomic_uchar narrow;
static atomic_long wide, exchanged;
static atomic_uint bits;
static _Atomic double real;
static _Atomic __int128 pair = -1ul;
static _Atomic struct odd odd;
static _Atomic struct large large;
static atomic_flag lock = ATOMIC_FLAG_INIT;
static long locked, fenced;
static atomic_int turn;

_Thread_local int seeded = 5;
static _Thread_local long own[100];

static void *work(void *argument) {
    int me = (long)argument;
    for (int round = 0; round < ROUNDS; round++) {
        atomic_fetch_add_explicit(&narrow, 1, memory_order_relaxed);
        atomic_fetch_sub_explicit(&wide, 3, memory_order_acq_rel);
        atomic_fetch_or_explicit(&bits, 1 << me, memory_order_release);
        real += 0.5;
        pair += 1;
        long seen = atomic_load_explicit(&exchanged, memory_order_consume);
        while (!atomic_compare_exchange_weak_explicit(&exchanged, &seen, seen + 2, memory_order_release, memory_order_relaxed)) {}
        for (struct odd old = odd, new; new = old, new.bytes[2] ^= round == me ? 1 << me : 0, !atomic_compare_exchange_strong(&odd, &old, new);) {}
        for (struct large old = large, new; new = old, new.words[2]++, !atomic_compare_exchange_strong(&large, &old, new);) {}

        while (atomic_flag_test_and_set_explicit(&lock, memory_order_acquire)) sched_yield();
        locked++;
        atomic_flag_clear_explicit(&lock, memory_order_release);
        own[round % 100] += seeded;
    }
    while (atomic_load_explicit(&turn, memory_order_relaxed) != me) sched_yield();
    atomic_thread_fence(memory_order_acquire);
    fenced = fenced * 1000 + own[99] + seeded++ + me;
    atomic_thread_fence(memory_order_release);
    atomic_store_explicit(&turn, me + 1, memory_order_relaxed);
    return 0;
}

int main(void) {
    pthread_t threads[THREADS];
    for (long i = 0; i < THREADS; i++) pthread_create(&threads[i], 0, work, (void *)i);
    for (long i = 0; i < THREADS; i++) pthread_join(threads[i], 0);
    struct odd small = odd;
    struct large big = large;
    printf("%d %ld %u %g %ld:%ld ", narrow, wide, bits, real, (long)(pair >> 64), (long)pair);
    printf("%ld %d %ld %ld %ld %d\n", exchanged, small.bytes[2], big.words[2], locked, fenced, seeded);
}
