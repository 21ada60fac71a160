// Each way in which code is reached indirectly. As a library of its own, it has its branch targets checked.

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unwind.h>

#ifdef LIBRARY

static volatile int two = 2;
static jmp_buf buffer;

static int compare(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

static int seven(void) { return 7; }
static void *resolve(void) { return seven; }
static int resolved(void) __attribute__((ifunc("resolve")));

__attribute__((noinline)) static void leave(void) { longjmp(buffer, 5); }

__attribute__((noinline)) static void *caller(void) { return __builtin_return_address(0); }

static _Unwind_Reason_Code count(struct _Unwind_Context *context, void *frames) {
    return ++*(int *)frames < 3 ? _URC_NO_REASON : _URC_END_OF_STACK;
}

// Its early return needs no frame, so the unwinding rules change on the way.
__attribute__((noinline)) static int frames(int wanted) {
    int found = 0;
    if (wanted) _Unwind_Backtrace(count, &found);
    return found;
}

void report(void) {
    int numbers[] = {3, 1, 2};
    qsort(numbers, 3, sizeof *numbers, compare);
    switch (two) {
    case 0: puts("zero"); break;
    case 1: putchar('1'); break;
    case 2: printf("%d ", numbers[2]); break;
    case 3: printf("%d %d", two, two); break;
    case 4: abort();
    case 5: exit(5);
    }
    static void *const labels[] = {&&first, &&first, &&second};
    goto *labels[two];
first:
    puts("first");
second:
    if (!setjmp(buffer)) leave();
    int (*volatile pointer)(void) = resolved;
    printf("%d %d %d %d", resolved(), pointer(), (unsigned long)(caller() - (void *)report) < 4096, frames(two));
}

#else

void report(void);

int main(void) {
    void (*volatile pointer)(void) = report;
    pointer();
}

#endif
