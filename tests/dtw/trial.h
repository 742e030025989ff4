/* What every case has: its random numbers, a context to test, and memory that is freed when it ends. */
#ifndef WM_TESTS_DTW_TRIAL_H
#define WM_TESTS_DTW_TRIAL_H

#include "align/rig.h"
#include "pairs/store.h"
#include "reference/dtw.h"
#include "scoring/samples.h"

enum { TINY = 1, MEDIUM = 2, LARGE = 3 };

typedef struct dtw_rig {
    rig rig;
    int size; /* of the cases: TINY to LARGE */
    bool verbose;
} dtw_rig;

typedef struct trial {
    const dtw_rig *rig;
    int size; /* the rig's, or less */
    uint64_t random;
    wm_context *ctx;
    wm_device device; /* the first of the rig */
    store store;
    struct kept *kept;
    char story[2048]; /* what is being tried, for a failure to tell */
} trial;

trial open_trial(const dtw_rig *r, uint64_t number);

/* It fails if the context has leaked. */
void close_trial(trial *t);

/* Likewise, and then starts cold, with no workers and no buffers. */
void renew_context(trial *t);

/* Runs a few checks in one trial, so that each meets what the last left in the context. The first is of the
 * rig's size, and in a large case smaller ones follow. */
void run_rounds(const dtw_rig *r, uint64_t number, void (*check)(trial *t));

__attribute__((format(printf, 2, 3))) void tell(trial *t, const char *format, ...);
#define TRIAL_FAIL(t, ...) (fprintf(stderr, "%s\n", (t)->story), FAIL(__VA_ARGS__))
#define TRIAL_CHECK(t, condition) ((condition) ? (void)0 : TRIAL_FAIL(t, "false: %s", #condition))
#define TRIAL_OK(t, call)                                                                                    \
    ((call) == WM_OK ? (void)0 : TRIAL_FAIL(t, "%s: %s", #call, wm_context_error((t)->ctx)))

/* They have the same bits, or are both NaN. */
static inline bool are_same(double x, double y) {
    return isnan(x) ? isnan(y) : x == y && !signbit(x) == !signbit(y);
}

/* `what` and `i` name the place. */
void check_same(trial *t, const char *what, int64_t i, double actual, double expected);

/* The call failed with `wanted`, and its message contains `words`. */
void check_failure(trial *t, wm_status status, wm_status wanted, const char *words);

/* ---- Memory ---- */

/* Gives `block`, which came from malloc, and frees it with the trial. */
void *keep(trial *t, void *block);

/* Zeroed memory on the host. */
static inline void *scrap(trial *t, int64_t count, size_t item_size) {
    return keep(t, allocate(count, item_size));
}

/* ---- Chance ---- */

static inline int64_t between(trial *t, int64_t low, int64_t high) {
    return random_between(&t->random, low, high);
}
static inline bool rarely(trial *t, int64_t one_in_so_many) { return one_in(&t->random, one_in_so_many); }

/* From 1 to `most`, with each order of magnitude as likely as the next. */
int64_t any_magnitude(trial *t, int64_t most);

static inline int64_t by_size(const trial *t, int64_t tiny, int64_t medium, int64_t large) {
    const int64_t choices[] = {tiny, medium, large};
    return choices[t->size - TINY];
}

/* ---- Running ---- */

/* Runs `task` on the worker of the trial's device. */
typedef wm_status (*worker_task)(void *user, wm_worker *worker);
void on_worker(trial *t, worker_task task, void *user);

/* Runs work(0) to work(count - 1) on all cores. This is how the reference keeps up with a card. */
void for_each(trial *t, int64_t count, void (*work)(void *user, int64_t item), void *user);

#endif
