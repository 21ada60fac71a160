#include <stdio.h>
#include <string.h>

__attribute__((noinline)) static int copy(const char *text) {
    char buffer[16];
    strcpy(buffer, text);
    return puts(buffer);
}

int main(int count, char **words) { return copy(words[count - 1]) < 0; }
