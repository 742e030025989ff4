/* How a test sets up the emulated machine, and sees what was asked of it.
 *
 * FAULT_DEVICE in support/injection.h fails its calls and launches. A failed wait loses the work that it
 * waited for, and a failed release still releases. */
#ifndef WM_EMULATOR_CONTROL_H
#define WM_EMULATOR_CONTROL_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { EMULATOR_MAX_CARDS = 16 };

typedef struct emulator_card {
    int64_t memory;           /* 1 GiB by default */
    int64_t shared_per_block; /* 227 KiB */
    int multiprocessors;      /* 2 */
    int major, minor;         /* 9.0; below 7.5 no kernel has code for the card */
    bool prohibited;          /* its compute mode admits no process */
    bool without_pools;       /* as some virtual cards are */
} emulator_card;

typedef struct emulator_machine {
    int driver_version; /* CUDART_VERSION by default; 0 for no driver. An earlier major version is too old. */
    int cards;          /* what the environment variable WM_EMULATOR_CARDS says, or else 2 */
    emulator_card card[EMULATOR_MAX_CARDS];
} emulator_machine;

emulator_machine emulator_default_machine(void);

/* Starts afresh with `setup`, or the default machine for NULL, as if CUDA had never been called. It aborts if
 * a block, stream, event or pool of the last machine is still alive. */
void emulator_reset(const emulator_machine *setup);

typedef struct emulator_counts {
    int64_t calls; /* 0 until CUDA is touched; cudaGetLastError and cudaGetErrorString do not count */
    int64_t launches, copies;
    int64_t launches_on[EMULATOR_MAX_CARDS];
    bool started[EMULATOR_MAX_CARDS];     /* the card has a context */
    int64_t allocations, streams, events; /* alive now; pinned blocks are allocations too */
    int64_t pools, pools_keep;            /* alive now, and the sum of their release thresholds */
} emulator_counts;

emulator_counts emulator_count(void);

/* The card whose context is current on this thread, or -1 for none. */
int emulator_current_card(void);

#ifdef __cplusplus
}
#endif
#endif
