/* wm_align on a thread of its own. */
#include <pthread.h>
#include <string.h>

#include "align/pairs/call.h"
#include "runtime/error.h"
#include "runtime/progress.h"

struct wm_align_job {
    wm_align_call call;
    pthread_t thread;
    _Atomic bool canceled, finished;
    wm_status status;
    wm_hits *hits;
    char checkpoint[]; /* a copy of the directory's name */
};

static void *run(void *argument) {
    wm_align_job *job = argument;
    wm_progress_watch(job->call.ctx, &job->canceled);
    job->status = wm_align_call_run(&job->call, NULL, &job->hits);
    wm_progress_watch(job->call.ctx, NULL);
    job->finished = true;
    return NULL;
}

static wm_status start(const wm_align_call *call, wm_align_job **out) {
    const char *checkpoint = call->options.checkpoint;
    const size_t name_size = checkpoint ? strlen(checkpoint) + 1 : 0;
    wm_align_job *job = NULL;
    const wm_status status = wm_alloc_zeroed(call->ctx, 1, sizeof *job + name_size, &job);
    if (status != WM_OK) return status;
    job->call = *call;
    if (checkpoint) job->call.options.checkpoint = memcpy(job->checkpoint, checkpoint, name_size);
    if (pthread_create(&job->thread, NULL, run, job) != 0) {
        wm_free(job);
        return wm_fail(call->ctx, WM_ENOMEM, "the system refused a thread for the job");
    }
    *out = job;
    return WM_OK;
}

wm_status wm_align_submit(wm_context *ctx, const wm_strings *queries, const wm_strings *targets,
                          const wm_scoring *scoring, const wm_align_options *options, wm_align_job **out) {
    *out = NULL;
    wm_align_call call;
    wm_status status = wm_align_call_open(ctx, queries, targets, scoring, options, &call);
    if (status == WM_OK) status = start(&call, out);
    if (status != WM_OK) wm_align_call_close(&call);
    return status;
}

bool wm_align_poll(const wm_align_job *job) { return job->finished; }

void wm_align_cancel(wm_align_job *job) { job->canceled = true; }

wm_status wm_align_collect(wm_align_job *job, wm_hits **out) {
    pthread_join(job->thread, NULL);
    const wm_status status = job->status;
    *out = job->hits;
    wm_align_call_close(&job->call);
    wm_free(job);
    return status;
}
