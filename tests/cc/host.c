#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

static int (*bump)(void);

static void *show(void *unused) {
    printf("%d ", bump());
    return unused;
}

int main(void) {
    void *plugin = dlopen("./plugin.so", RTLD_NOW);
    if (!plugin) return puts(dlerror());
    bump = dlsym(plugin, "bump");
    pthread_t thread;
    show(0);
    pthread_create(&thread, 0, show, 0);
    pthread_join(thread, 0);
    show(0);
}
