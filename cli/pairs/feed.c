#include "pairs/feed.h"

#include "files.h"

enum { PARTS_OF_BUDGET = 4 }; /* a file that is streamed gets one */

exit_code feed_open(feed *f, job *j, const char *path, feed_plan plan) {
    *f = (feed){.job = j, .plan = plan, .path = path, .name = input_name(path), .count = -1};
    if (plan.whole) return EXIT_OK;
    if (plan.rereads && (is_standard_stream(path) || input_is_stream(path))) {
        exit_code code = spool_fill(&f->spool, j, path);
        if (code != EXIT_OK) return code;
        f->path = f->spool.path;
    }
    return job_add_context(j, PARTS_OF_BUDGET, &f->ctx);
}

static void stop_reading(feed *f) {
    task_await(&f->reading);
    wm_sequences_free(f->set);
    wm_sequence_reader_free(f->reader);
}

void feed_close(feed *f) {
    stop_reading(f);
    wm_context_free(f->ctx);
    spool_close(&f->spool);
}

/* ---- Reading ---- */

static wm_context *context_of(const feed *f) { return f->ctx ? f->ctx : f->job->ctx; }

static void read_set(void *user) {
    feed *f = user;
    wm_sequence_reader_options options = WM_SEQUENCE_READER_OPTIONS;
    options.qualities = f->plan.qualities;
    options.sample = f->plan.sample;
    options.name = f->name;
    f->status = f->reader ? WM_OK : wm_sequence_reader_open(context_of(f), f->path, &options, &f->reader);
    if (f->status == WM_OK)
        f->status = wm_sequence_reader_next(context_of(f), f->reader, f->asked,
                                            f->plan.whole ? INT64_MAX : f->plan.letters, &f->set);
}

void feed_ask(feed *f, int64_t records) {
    if (f->set || records == 0 || f->position == f->count) return;
    if (f->plan.whole) {
        f->asked = INT64_MAX;
        read_set(f);
    } else {
        f->asked = records < f->plan.records ? records : f->plan.records;
        task_start(&f->reading, read_set, f);
    }
}

exit_code feed_await(feed *f) {
    if (f->asked == 0) return EXIT_OK;
    task_await(&f->reading);
    if (f->status == WM_OK) {
        int64_t count = wm_sequences_count(f->set);
        if (wm_sequence_reader_ended(f->reader)) f->count = f->position + count;
        f->cut_short = count < f->asked && !wm_sequence_reader_ended(f->reader);
        f->taken = 0;
        f->from = f->to;
        if (wm_sequence_reader_fraction(f->reader) > 0) f->to = wm_sequence_reader_fraction(f->reader);
    }
    f->asked = 0;
    return job_check_in(f->job, context_of(f), f->status);
}

/* ---- Handing out ---- */

int64_t feed_at_hand(const feed *f) { return f->set ? wm_sequences_count(f->set) - f->taken : 0; }

double feed_fraction(const feed *f) {
    if (feed_at_hand(f) == 0) return f->to;
    return f->from + (f->to - f->from) * (double)f->taken / (double)wm_sequences_count(f->set);
}

exit_code feed_take(feed *f, int64_t count, portion *out) {
    *out = (portion){.set = f->set, .earlier = f->position};
    if (count < wm_sequences_count(f->set)) {
        wm_status status =
            wm_sequences_slice(f->job->ctx, f->set, f->taken, f->taken + count, &out->owned[0]);
        if (status != WM_OK) return job_check(f->job, status);
        out->set = out->owned[0];
    }
    f->taken += count;
    f->position += count;
    if (feed_at_hand(f) == 0) { /* the set goes with its last portion */
        out->owned[1] = f->set;
        f->set = NULL;
    }
    return EXIT_OK;
}

void portion_free(portion *p) {
    wm_sequences_free(p->owned[0]);
    wm_sequences_free(p->owned[1]);
    *p = (portion){0};
}

exit_code feed_skip_to(feed *f, int64_t position) {
    while (f->position < position && f->position != f->count) {
        feed_ask(f, position - f->position);
        exit_code code = feed_await(f);
        if (code != EXIT_OK) return code;
        int64_t wanted = position - f->position;
        portion passed;
        code = feed_take(f, wanted < feed_at_hand(f) ? wanted : feed_at_hand(f), &passed);
        portion_free(&passed);
        if (code != EXIT_OK) return code;
    }
    return EXIT_OK;
}

/* ---- Passing through the file ---- */

exit_code feed_count_rest(feed *f) {
    exit_code code = EXIT_OK;
    int64_t count = f->position + feed_at_hand(f);
    while (f->count < 0 && code == EXIT_OK) {
        wm_sequences *set = NULL;
        code =
            job_check_in(f->job, f->ctx,
                         wm_sequence_reader_next(f->ctx, f->reader, f->plan.records, f->plan.letters, &set));
        if (code == EXIT_OK) count += wm_sequences_count(set);
        if (code == EXIT_OK && wm_sequence_reader_ended(f->reader)) f->count = count;
        wm_sequences_free(set);
    }
    return code;
}

static exit_code visit_all(feed *f, set_visitor *visit, void *user) {
    exit_code code = EXIT_OK;
    for (feed_ask(f, INT64_MAX); code == EXIT_OK && f->position != f->count;) {
        portion next = {0};
        code = feed_await(f);
        if (code == EXIT_OK) code = feed_take(f, feed_at_hand(f), &next);
        if (code != EXIT_OK) break;
        progress_set_part(&f->job->progress, "reading", f->from, f->to);
        progress_update(&f->job->progress, "reading", 0);
        feed_ask(f, INT64_MAX);
        code = visit(user, next.set, next.earlier);
        portion_free(&next);
    }
    return code;
}

/* A second feed reads the file with the first one's context, which is idle meanwhile. */
exit_code feed_scan(feed *f, set_visitor *visit, void *user) {
    if (f->count == feed_at_hand(f)) return visit(user, f->set, 0);
    feed second = {
        .job = f->job,
        .plan = {.qualities = f->plan.qualities, .records = f->plan.records, .letters = f->plan.letters},
        .path = f->path,
        .name = f->name,
        .ctx = f->ctx,
        .count = -1};
    exit_code code = visit_all(&second, visit, user);
    stop_reading(&second);
    f->count = second.count;
    return code;
}
