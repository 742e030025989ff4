/* Choosing devices for a job, and dealing its batches to them. */
#ifndef WM_RUNTIME_SCHEDULER_H
#define WM_RUNTIME_SCHEDULER_H

#include "runtime/worker.h"

/* The workers of one job. They belong to the context, and last until its budget changes or a job takes other
 * devices. */
typedef struct wm_crew {
    wm_worker *workers;
    int count;
} wm_crew;

/* Takes the devices that were named or, under "auto", those that suit a job of about `core_seconds` on one
 * CPU core. It records the placement. */
WM_MUST_CHECK wm_status wm_crew_choose(wm_context *ctx, double core_seconds, wm_crew *crew);

/* Likewise for a job with more to stage than a card's usual workers could copy. It gets about as many workers
 * as there are threads. */
WM_MUST_CHECK wm_status wm_crew_choose_wide(wm_context *ctx, double core_seconds, wm_crew *crew);

/* Frees the workers' buffers, and sizes their allowances by the memory that is free now. */
WM_MUST_CHECK wm_status wm_crew_refresh(wm_crew crew);

/* Chooses the one device for a job that is too quick to repay moving its arrays, which are on `home`. That is
 * where they are, or for host arrays the first card that was named. It records the placement. */
WM_MUST_CHECK wm_status wm_device_choose(wm_context *ctx, wm_device home, wm_device *device);

/* Takes the workers of the card `home`, for a job whose arrays are there. It fails as wm_device_choose does.
 */
WM_MUST_CHECK wm_status wm_crew_of_card(wm_context *ctx, wm_device home, wm_crew *crew);

/* The one rule for whether `bytes` more of a subject may stay on a worker's device: on a card they take at
 * most one part in WM_SUBJECT_SHARE of what other subjects leave, of its memory or of the budget. */
bool wm_worker_can_keep(const wm_worker *worker, int64_t bytes);
enum { WM_SUBJECT_SHARE = 2 };

/* As wm_crew_choose, for a job on a subject that was put on `home`. If that is a card, "auto" takes it.
 * Otherwise "auto" takes no cards unless the subject can stay on each. */
typedef bool (*wm_stay_test)(void *subject, const wm_worker *worker);
WM_MUST_CHECK wm_status wm_crew_near(wm_context *ctx, wm_device home, wm_stay_test can_stay, void *subject,
                                     double core_seconds, wm_crew *crew);

/* Runs batches 0 to count-1, each on the next worker to be free and with its card current. A batch writes to
 * places of its own, so results are in input order whoever ran what. No work is in flight on return. */
typedef wm_status (*wm_batch_task)(void *user, int64_t batch, wm_worker *worker);
WM_MUST_CHECK wm_status wm_crew_run(wm_crew crew, int64_t count, wm_batch_task task, void *user);

/* Likewise for batches of about equal work, of which a slow worker takes none that would hold the others up.
 */
WM_MUST_CHECK wm_status wm_crew_share(wm_crew crew, int64_t count, wm_batch_task task, void *user);

/* In CPU cores, roughly. */
double wm_worker_speed(const wm_worker *worker);

/* How many equal batches keep every worker busy. */
int wm_crew_appetite(wm_crew crew);

static inline bool wm_crew_has_several_devices(wm_crew crew) { return crew.count > WM_WORKERS_PER_CARD; }

#endif
