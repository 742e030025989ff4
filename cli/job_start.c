/* Starting a job's devices, and reading its sequences meanwhile. */
#include <inttypes.h>
#include <string.h>

#include "files.h"
#include "job.h"

/* ---- Devices ---- */

static bool is_automatic(const job *j) { return strcmp(j->settings.devices, "auto") == 0; }

static void start_cuda(void *user) {
    job *j = user;
    warm_up *w = &j->warm_up;
    w->status = wm_context_create(&w->ctx);
    if (w->status == WM_OK)
        w->status = wm_context_set_devices(w->ctx, is_automatic(j) ? "cuda" : j->settings.devices);
    if (w->status != WM_OK && !is_automatic(j)) j->abandoned = true; /* "auto" does without a GPU */
}

/* News of a wrong device must not have to wait for a pipe. */
static bool can_overlap(const job *j, const char *const *paths, int count) {
    if (is_automatic(j)) return j->size != SIZE_UNKNOWN;
    for (int i = 0; i < count; i++)
        if (input_is_stream(paths[i])) return false;
    return count > 0 && strstr(j->settings.devices, "cuda") != NULL;
}

exit_code job_start_devices(job *j, const char *const *paths, int count) {
    if (!can_overlap(j, paths, count))
        return job_check(j, wm_context_set_devices(j->ctx, j->settings.devices));
    j->warm_up.pending = true;
    task_start(&j->warm_up.task, start_cuda, j);
    return EXIT_OK;
}

exit_code job_await_devices(job *j) {
    warm_up *w = &j->warm_up;
    if (!w->pending) return EXIT_OK;
    w->pending = false;
    double start = seconds_now();
    task_await(&w->task);
    exit_code code = is_automatic(j) ? EXIT_OK : job_check_in(j, w->ctx, w->status);
    if (code == EXIT_OK) {
        job_note(j, "waited %.3f s more for the devices to start", seconds_now() - start);
        bool insist = is_automatic(j) && j->size == SIZE_LARGE_IN_PARTS && w->status == WM_OK;
        if (insist) job_note(j, "asking for the GPUs, since the files are large");
        code = job_check(j, wm_context_set_devices(j->ctx, insist ? "cuda" : j->settings.devices));
    }
    wm_context_free(w->ctx);
    return code;
}

exit_code job_use_devices(job *j) {
    return is_automatic(j) && task_is_busy(&j->warm_up.task) ? EXIT_OK : job_await_devices(j);
}

/* ---- Loading ---- */

static wm_status read_sets(job *j, const char *const *paths, int count, wm_sequences **sets) {
    for (int i = 0; i < count; i++) {
        double start = seconds_now();
        wm_status status = wm_sequences_read(j->ctx, paths[i], &sets[i]);
        if (status != WM_OK) return status;
        job_note(j, "%s: %" PRId64 " sequences, %" PRId64 " letters, read in %.3f s", input_name(paths[i]),
                 wm_sequences_count(sets[i]), wm_sequences_total_length(sets[i]), seconds_now() - start);
        if (wm_sequences_count(sets[i]) == 0) job_warn(j, "%s has no sequences", input_name(paths[i]));
    }
    return WM_OK;
}

exit_code job_load(job *j, const char *const *paths, int count, wm_sequences **sets) {
    exit_code code = job_start_devices(j, paths, count);
    if (code != EXIT_OK) return code;
    wm_status status = read_sets(j, paths, count, sets);
    code = job_await_devices(j);
    return code == EXIT_OK ? job_check(j, status) : code;
}
