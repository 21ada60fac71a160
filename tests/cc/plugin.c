// Far more thread-local data than the loader keeps spare for libraries that use the initial-exec model.
_Thread_local char large[1 << 20] = {1};
static _Thread_local int calls;

int bump(void) {
    large[sizeof large - 1] += 10 * large[0];
    return large[sizeof large - 1] + ++calls;
}
