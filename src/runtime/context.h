/* The inside of a context, for the files of this directory. */
#ifndef WM_RUNTIME_CONTEXT_H
#define WM_RUNTIME_CONTEXT_H

#include <pthread.h>

#include "runtime/isa.h"
#include "runtime/worker.h"

enum { WM_MESSAGE_SIZE = 2048 };

typedef struct wm_progress {
    wm_progress_hook hook;
    void *user;
    const char *stage; /* NULL between stages */
    pthread_t caller;
    double done, total;
    double shown, shown_at; /* the fraction that the hook last got, and when */
    _Atomic bool canceled;
    const _Atomic bool *stop; /* NULL, or a second way to cancel */
} wm_progress;

/* What the context has found out about the machine's GPUs. It stays empty until something needs CUDA. */
typedef struct wm_survey {
    bool taken;
    wm_gpu_census census;
    wm_card *cards;
    char cpu_model[WM_TEXT_SIZE];
    wm_device_info *infos;
    const wm_device_info **listing;
} wm_survey;

typedef struct wm_device_list {
    int count; /* 0 means "auto" */
    wm_device devices[WM_MAX_DEVICES];
} wm_device_list;

/* A thread in a call of wm_parallel_for. It keeps its own latest message, since another thread may replace
 * the context's before this one has returned its failure. */
typedef struct wm_member {
    struct wm_member *next;
    pthread_t thread;
    char error[WM_MESSAGE_SIZE];
} wm_member;

struct wm_context {
    pthread_mutex_t lock; /* over the rest of this group, and the counts in `progress` */
    char error[WM_MESSAGE_SIZE];
    wm_member *members;
    _Atomic wm_status team_status; /* after a failure every member should stop, and `error` is settled */

    int threads;
    bool isa_forced;
    wm_isa isa;

    int64_t budget; /* INT64_MAX for none */
    wm_ledger host;
    _Atomic int64_t allocations_before_failure;

    wm_progress progress;
    wm_warning_hook warning_hook;
    void *warning_user;

    wm_survey survey;
    pthread_mutex_t pool_lock; /* over the making and sizing of the cards' pools */
    wm_device_list named;
    wm_worker cpu_worker;
    wm_device_list hired; /* the named devices, the GPUs that "auto" took, or the card of a job's arrays */
    wm_worker *workers;   /* for those */
    int worker_count;
    double forgone_seconds; /* of CPU time, on jobs that "auto" would have given to a running GPU */
    bool warned_of_gpu;
    char placement[2 * WM_TEXT_SIZE];
};

/* Lists the usable cards, and explains in *why_none when there is none. */
WM_MUST_CHECK wm_status wm_survey_usable(wm_context *ctx, wm_device_list *list, const char **why_none);
void wm_survey_free(wm_survey *survey);

/* Releases the workers and all that they hold. */
void wm_dismiss_workers(wm_context *ctx);

#endif
