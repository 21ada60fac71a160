/* Compiled by minicc into a shared library: every way in which such code names a symbol. */
#include <stdio.h>

extern int host_data;
int host_function(int n);
extern int absent_data __attribute__((weak));
int absent_function(void) __attribute__((weak));

/* The host defines these two as well, and its definitions win. */
int overridden_data = -1;
int overridden_function(void) { return -1; }

int exported_data[4] = {1, 2, 3, 4};
int *pointers[] = {&exported_data[2], &host_data, &overridden_data};
__attribute__((visibility("hidden"))) int hidden_data = 5;
__attribute__((visibility("hidden"), noinline)) int hidden_function(void) { return hidden_data++; }
__attribute__((visibility("protected"))) int protected_function(void) { return hidden_function() * 2; }

int uses_host(int n) { return host_function(n + host_data); }
int uses_overridden(void) { return overridden_function() + overridden_data; }
int uses_exported(long i) { return exported_data[i] + exported_data[3]; }
int uses_absent(void) { return (&absent_data ? absent_data : 10) + (absent_function ? absent_function() : 20); }
void *address_of_host_function(void) { return host_function; }

int dispatch(int n) {
  switch (n) {
  case 0: return uses_host(1);
  case 1: return uses_absent() + 1;
  case 2: return hidden_data;
  case 3: return uses_exported(0) * 3;
  case 4: return host_data - 1;
  case 5: return uses_overridden() / 2;
  default: return -1;
  }
}

__attribute__((constructor)) static void on_load(void) { fputs("loaded\n", stdout); }
__attribute__((destructor)) static void on_unload(void) { puts("unloaded"); }
