/* Watches the memory in use from a thread of its own. It looks every few milliseconds, so it can miss a brief
 * peak. */
#ifndef WM_BENCH_WATCH_H
#define WM_BENCH_WATCH_H

#include <warpmatch/runtime.h>

/* In bytes: this process's resident set, and all that is in use on the card, CUDA's own included. */
typedef struct peaks {
    int64_t host, card;
} peaks;

typedef struct watch watch;

/* `device` is the card to watch too, or the CPU. */
watch *start_watch(wm_device device);
peaks end_watch(watch *w);

#endif
