/* Compiled by gcc: loads the library made from library.c and checks what its symbols resolve to. */
#include <assert.h>
#include <dlfcn.h>
#include <stdio.h>

int host_data = 100, overridden_data = 40;
int host_function(int n) { return 2 * n; }
int overridden_function(void) { return 2; }

#define FIND(type, name) ((type)dlsym(library, name))

int main(int argc, char **argv) {
  void *library = dlopen(argv[1], RTLD_NOW);
  if (!library) return fputs(dlerror(), stderr), 1;

  int *exported = FIND(int *, "exported_data"), **pointers = FIND(int **, "pointers");
  assert(pointers[0] == exported + 2 && pointers[1] == &host_data && pointers[2] == &overridden_data);
  assert(FIND(void *(*)(void), "address_of_host_function")() == host_function);
  assert(FIND(int (*)(void), "protected_function")() == 10);
  assert(!FIND(void *, "hidden_data") && !FIND(void *, "hidden_function") && !FIND(void *, "on_load"));

  exported[3] = 9;
  const int expected[] = {202, 31, 6, 30, 99, 21, -1};
  for (int n = 0; n < 7; n++) assert(FIND(int (*)(int), "dispatch")(n) == expected[n]);

  puts("used");
  return dlclose(library);
}
