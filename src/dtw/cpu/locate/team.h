/* Dealing descents to the threads. */
#ifndef WM_DTW_CPU_LOCATE_TEAM_H
#define WM_DTW_CPU_LOCATE_TEAM_H

#include "dtw/cpu/locate/descent.h"

/* The threads of an operation, and what their descents share. Give it the first four. */
typedef struct wm_descent_team {
    wm_context *ctx;
    const wm_warp_rules *rules;
    const wm_rack *queries;
    const char *signal;

    const wm_descent_kernel *kernel;
    int threads;
    char *memory;
    int64_t share; /* the bytes of each thread */
} wm_descent_team;

/* Takes as many threads as the work repays and the budget allows. The caller frees t->memory. */
WM_MUST_CHECK wm_status wm_form_descent_team(wm_descent_team *t, double cells);

wm_descent wm_descent_of(const wm_descent_team *t, int thread, int32_t query, int64_t first, int64_t rows);

/* Takes the endings of `count` rows, of which the first is `row` rows past the run-up. */
typedef wm_status (*wm_ending_taker)(void *user, int64_t row, const wm_ending *endings, int64_t count);

WM_MUST_CHECK wm_status wm_run_descent(const wm_descent_team *t, wm_descent descent, int64_t run_up,
                                       wm_ending_taker receive, void *user);

#endif
