#include "watch.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef HAVE_CARD
#include <cuda_runtime_api.h>
#endif

struct watch {
    wm_device device;
    pthread_t thread;
    _Atomic bool ended;
    peaks most;
};

static int64_t resident_bytes(void) {
    char line[128] = "", *second = NULL;
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file) return 0;
    const bool read = fgets(line, sizeof line, file) && strtoll(line, &second, 10) > 0;
    fclose(file);
    return read ? strtoll(second, NULL, 10) * sysconf(_SC_PAGESIZE) : 0;
}

static int64_t card_bytes(wm_device device) {
#ifdef HAVE_CARD
    size_t available = 0, installed = 0;
    if (device.kind == WM_CUDA && cudaSetDevice(device.index) == cudaSuccess &&
        cudaMemGetInfo(&available, &installed) == cudaSuccess)
        return (int64_t)(installed - available);
#endif
    (void)device;
    return 0;
}

static void look(watch *w) {
    const peaks seen = {resident_bytes(), card_bytes(w->device)};
    if (seen.host > w->most.host) w->most.host = seen.host;
    if (seen.card > w->most.card) w->most.card = seen.card;
}

static void *keep_looking(void *user) {
    for (watch *w = user; !w->ended; usleep(4000)) look(w);
    return NULL;
}

watch *start_watch(wm_device device) {
    watch *w = calloc(1, sizeof *w);
    if (!w) abort();
    w->device = device;
    look(w); /* this starts CUDA before the caller's clock does */
    if (pthread_create(&w->thread, NULL, keep_looking, w) != 0) abort();
    return w;
}

peaks end_watch(watch *w) {
    w->ended = true;
    pthread_join(w->thread, NULL);
    look(w);
    const peaks most = w->most;
    free(w);
    return most;
}
