/* Makes a file test's calls, each in a process of its own, and prints the bits of each result. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

void minicc_make_call(int index, unsigned long result[2]);

/* The linker puts it in the place of the file's own `main`. Its argument is the number of calls. */
int __wrap_main(int argc, char **argv) {
  for (int index = 0, status; index < atoi(argv[1]); index++) {
    if (fork() == 0) {
      unsigned long result[2] = {0};
      minicc_make_call(index, result);
      dprintf(STDOUT_FILENO, "%016lx%016lx\n", result[1], result[0]);
      _exit(0);
    }
    wait(&status);
    if (status) dprintf(STDOUT_FILENO, "wait status %d\n", status);
  }
  return 0;
}
