// Inline assembly as C programs write it. Each check holds when clang builds this file, too.

#include <stdio.h>

static int failures;
#define CHECK(condition) ((condition) ? 0 : (failures++, printf("line %d: %s\n", __LINE__, #condition)))
#define TEST __attribute__((noinline)) static void

typedef int Words __attribute__((vector_size(16)));

static volatile long three = 3, five = 5;
static long table[4] = {10, 20, 30, 40};
long twice(long number) { return 2 * number; }
long at_file_scope(void);

#ifdef __x86_64__

asm(".globl at_file_scope\nat_file_scope: mov $77, %eax\n ret");

__attribute__((naked)) static long bare(long a, long b) { asm("lea (%rdi,%rsi,2), %rax\n ret"); }

TEST registers(void) {
    long a = three, b = five, sum;
    unsigned long low, high;
    // The output is written before `b` is read, and both inputs live on.
    asm("mov %1, %0\n add %2, %0" : "=&r"(sum) : "r"(a), "r"(b) : "cc");
    CHECK(sum == 8 && a == 3 && b == 5);
    asm("mulq %3" : "=a"(low), "=d"(high) : "0"(a << 61), "rm"(b << 4));
    CHECK(low == 0 && high == 30);
    int word = 0x1234;
    asm("xchg %b0, %h0" : "+Q"(word));
    CHECK(word == 0x3412);
    short half = a;
    char byte = b;
    asm("add %0, %0\n add %1, %1\n movzwl %0, %k2" : "+r"(half), "+q"(byte), "=r"(sum));
    CHECK(half == 6 && byte == 10 && sum == 6);
    register long ten asm("r10") = b;
    asm("lea 1(%%r10), %0" : "=r"(sum) : "r"(ten));
    CHECK(sum == 6);
    asm("{addq %1, %0|add %0, %1}" : "+r,m"(a) : "m,r"(b));
    CHECK(a == 8);
}

TEST memory(void) {
    long local[2] = {three, five}, copy[2], sum = 0, *to = copy, *from = local, count = 2;
    asm volatile("rep movsq" : "+D"(to), "+S"(from), "+c"(count) : : "memory");
    CHECK(copy[1] == 5 && to == copy + 2 && count == 0);
    asm("add %1, %0\n add %H1, %0\n add %2, %0\n add %3, %0"
        : "+&r"(sum)
        : "m"(local), "m"(table[2]), "m"(table[three]));
    CHECK(sum == 78);
    asm("lock xadd %0, %1" : "+r"(sum), "+m"(table[0]));
    asm("incq %0" : "+g"(table[0]));
    asm("prefetcht0 %0" : : "p"(from));
    CHECK(sum == 10 && table[0] == 89);
    asm("mov 8%1, %0" : "=r"(sum) : "m"(*(long (*)[2])(table + three - 2)));
    CHECK(sum == 30);
    long counts[16] = {0}, *at = counts + three;
    asm("incq %0\n incq %1\n incq %2\n incq %3\n incq %4\n incq %5\n incq %6\n incq %7"
        : "+m"(at[0]), "+m"(at[1]), "+m"(at[2]), "+m"(at[3]), "+m"(at[4]), "+m"(at[5]), "+m"(at[6]), "+m"(at[7]));
    CHECK(counts[3] == 1 && counts[10] == 1 && counts[11] == 0);
}

TEST constants(void) {
    long value = three, *address;
    asm("shl %1, %0\n add %2, %0\n lea %c3(%0), %0\n add $%n4, %0" : "+r"(value) : "J"(4), "e"(-8), "n"(100), "i"(40));
    CHECK(value == 100);
    asm("shl %b1, %0" : "+r"(value) : "Jc"(three));
    asm("lea %c1(%%rip), %0" : "=r"(address) : "i"(&table[1]));
    CHECK(value == 800 && address == &table[1]);
}

TEST floats(void) {
    double root = three * three, bits = five;
    Words words = {1, 2, 3, three};
    long double extended = five * five, scaled;
    int whole;
    asm("sqrtsd %0, %0" : "+x"(root));
    asm("paddd %1, %0" : "+x"(words) : "xm"(words));
    asm("btc $63, %0" : "+r"(bits));
    CHECK(root == 3 && words[3] == 6 && bits == -5);
    // Many rounds, so that anything left on the x87 stack would overflow it.
    for (int round = 0; round < 20; round++) {
        asm volatile("fscale" : "=t"(scaled) : "0"(extended), "u"(2.0L));
        asm volatile("faddp" : "=t"(scaled) : "0"(scaled), "u"(root) : "st(1)");
        asm volatile("fsub %2, %%st" : "=&t"(scaled) : "0"(scaled), "f"(extended));
        asm volatile("fld %1\n fistpl %0" : "=m"(whole) : "f"(scaled) : "st");
    }
    CHECK(scaled == 78 && whole == 78);
    // The output takes the input's place, so nothing is left to pop.
    unsigned short status;
    asm volatile("fnclex\n fsqrt" : "=t"(scaled) : "t"(extended));
    asm volatile("fnstsw %0" : "=a"(status));
    CHECK(scaled == 5 && !(status & 1));
}

static inline _Bool is_below(long a, long b) {
    _Bool below;
    asm("cmp %2, %1" : "=@ccb"(below) : "r"(a), "r"(b));
    return below;
}

static inline long count_to(long end) {
    long count = 0;
    asm(".Lagain%=: inc %0\n cmp %1, %0\n jne .Lagain%=" : "+&r"(count) : "r"(end));
    return count;
}

#define BRANCH_ON_SIGN "neg %0\n js %l[positive]\n jz %l[zero]"
#define OVERWRITE(...)                                                                                            \
    asm volatile(".irp r, rax,rbx,rcx,rdx,rsi,rdi,r8,r9,r10,r11,r12,r13,r14\n mov $-1, %%\\r\n .endr\n inc %0"     \
                 : __VA_ARGS__ : : "rax", "ebx", "cl", "dh", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14")

#else

asm(".globl at_file_scope\nat_file_scope: mov x0, 77\n ret");

__attribute__((naked)) static long bare(long a, long b) { asm("add x0, x0, x1, lsl 1\n ret"); }

TEST registers(void) {
    long a = three, b = five, sum;
    asm("mov %0, %1\n add %0, %0, %2" : "=&r"(sum) : "r"(a), "r"(b));
    CHECK(sum == 8 && a == 3 && b == 5);
    int word = 0x1234;
    asm("rev16 %w0, %w0" : "+r"(word));
    CHECK(word == 0x3412);
    register long first asm("x0") = b;
    asm("bl twice" : "+r"(first) : : "x30", "x8", "x16", "cc");
    CHECK(first == 10);
}

TEST memory(void) {
    long local = five, old;
    int failed;
    asm("1: ldxr %0, %2\n stxr %w1, %3, %2\n cbnz %w1, 1b" : "=&r"(old), "=&r"(failed), "+Q"(table[three]) : "r"(7L));
    CHECK(old == 40 && table[3] == 7);
    asm("ldr %0, %2\n str %x3, %1" : "=&r"(old), "=m"(table[0]) : "m"(local), "rZ"(0L));
    CHECK(old == 5 && table[0] == 0);
}

TEST constants(void) {
    long value = three, *address;
    asm("add %0, %0, %1\n eor %0, %0, %2\n add %0, %0, %3" : "+r"(value) : "I"(4096), "L"(0xffL), "rI"(5000L));
    asm("adrp %0, %1\n add %0, %0, :lo12:%1" : "=r"(address) : "S"(&table[1]));
    CHECK(value == 9348 && address == &table[1]);
}

TEST floats(void) {
    double root = three * three, bits = five;
    float single = five;
    Words words = {1, 2, 3, three};
    asm("fsqrt %d0, %d0\n fneg %s1, %s1" : "+w"(root), "+w"(single));
    asm("add %0.4s, %0.4s, %1.4s" : "+w"(words) : "x"(words));
    asm("eor %0, %0, 1 << 63" : "+r"(bits));
    CHECK(root == 3 && single == -5 && words[3] == 6 && bits == -5);
}

static inline _Bool is_below(long a, long b) {
    _Bool below;
    asm("cmp %1, %2" : "=@cclo"(below) : "r"(a), "r"(b));
    return below;
}

static inline long count_to(long end) {
    long count = 0;
    asm(".Lagain%=: add %0, %0, 1\n cmp %0, %1\n b.ne .Lagain%=" : "+&r"(count) : "r"(end) : "cc");
    return count;
}

#define BRANCH_ON_SIGN "negs %0, %0\n b.mi %l[positive]\n b.eq %l[zero]"
#define OVERWRITE(...)                                                                                            \
    asm volatile(".irp n, 0,1,2,3,8,9,17,19,20,21,28\n mov x\\n, -1\n movi d\\n, 0\n .endr\n add %0, %0, 1"        \
                 : __VA_ARGS__ : : "x0", "x1", "x2", "w3", "x8", "x9", "x17", "x19", "x20", "x21", "x28",         \
                   "v0", "v1", "v2", "d3", "v8", "v9", "v17", "v19", "v20", "v21", "v28")

#endif

// Each way out has the output.
static inline long classify(long number) {
    asm goto(BRANCH_ON_SIGN : "+r"(number) : : "cc" : positive, zero);
    return 100 + number;
positive:
    return 200 + number;
zero:
    return 300;
}

TEST control(void) {
    CHECK(is_below(three, five) && !is_below(five, three));
    CHECK(count_to(three) + count_to(five) == 8);
    CHECK(classify(-three) == 103 && classify(five) == 195 && classify(three - 3) == 300);
    if (three & 8) asm volatile(".space 36000");
    CHECK(at_file_scope() == 77 && bare(three, five) == 13);
}

// Its own values and its caller's survive.
__attribute__((noinline)) static long clobbers(long a, long b, double c) {
    long rounds = 0;
    while (rounds < 3) OVERWRITE("+r"(rounds));
    return a * b + c + rounds;
}

int main(void) {
    long a = three, b = five, c = three + 1, d = five + 1;
    double e = five;
    registers(), memory(), constants(), floats(), control();
    CHECK(clobbers(a, b, e) + a + b + c + d + e == 46);
    return failures;
}
