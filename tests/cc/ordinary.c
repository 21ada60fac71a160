// What everyday C asks of a compiler and of the C library's headers.
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <unistd.h>

int tentative;
static jmp_buf escape;

__attribute__((constructor(200))) static void second(void) { printf("second "); }
__attribute__((constructor(101))) static void first(void) { printf("first "); }
__attribute__((destructor)) static void last(void) { puts("last"); }

int original(int x) { return x + 1; }
int other_name(int) __attribute__((alias("original")));
int labelled(int) __asm__("original");
int absent(void) __attribute__((weak));
__attribute__((weak)) int replaceable(void) { return 7; }

// Neither has a definition to fall back on, at any level.
extern inline __attribute__((always_inline, gnu_inline)) int doubled(int x) { return 2 * x; }
inline __attribute__((always_inline)) int quadrupled(int x) { return doubled(doubled(x)); }

static void release(char **text) { free(*text); }

static void say(const char *format, ...) {
    char line[80];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fputs(line, stdout);
}

int main(int count, char **words) {
    say("%d %d %d %d %d ", other_name(1), labelled(2), absent ? absent() : 0, replaceable(), quadrupled(count));

    __attribute__((cleanup(release))) char *copy = strdup("12 monkeys");
    char word[16], sized[count + 15];
    sscanf(copy, "%d %15s", &tentative, word);
    memcpy(sized, word, strlen(word) + 1);
    say("%d %c%s %g ", tentative + atoi(copy), toupper(*sized), sized + 1, floor(sqrt(tentative)));

    struct stat status;
    fd_set ready;
    int file = open(words[0], O_RDONLY);
    FD_ZERO(&ready);
    FD_SET(file, &ready);
    say("%d %d ", FD_ISSET(file, &ready) && read(file, word, 4) == 4 && !memcmp(word, "\177ELF", 4),
        stat("", &status) < 0 && errno == ENOENT);

    if (!setjmp(escape)) longjmp(escape, 1);
    return 0;
}
