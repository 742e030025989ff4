/* The public call: it checks what it is given, once for all back ends, and makes a job of it. */
#include "align/pairs/call.h"

#include <inttypes.h>

#include "align/choices.h"
#include "align/pairs/input.h"
#include "align/pairs/job.h"
#include "align/pairs/letters.h"
#include "align/pairs/numbers.h"
#include "align/scoring.h"
#include "runtime/error.h"
#include "runtime/isa.h"
#include "runtime/progress.h"
#include "runtime/queue.h"

/* ---- Options ---- */

static wm_status check_options(wm_context *ctx, const wm_align_options *options) {
    const wm_status status = wm_check_choices(ctx, options->mode, options->detail, options->strands);
    if (status != WM_OK) return status;
    if (options->pairing < WM_PAIR_IN_ORDER || options->pairing > WM_PAIR_LISTED)
        return wm_fail(ctx, WM_EINVAL, "%" PRId32 " is not a way of pairing", options->pairing);
    if (options->pairing != WM_PAIR_LISTED && options->pairs)
        return wm_fail(ctx, WM_EINVAL, "a list of pairs was given, but the pairing is not WM_PAIR_LISTED");
    if (options->pairing == WM_PAIR_LISTED && !options->pairs)
        return wm_fail(ctx, WM_EINVAL, "WM_PAIR_LISTED needs a list of pairs, not NULL");
    if (options->band < 0)
        return wm_fail(ctx, WM_EINVAL, "a band of %" PRId64 " admits no alignment; it must be 0 or more",
                       options->band);
    if (!(options->checkpoint_seconds >= 0))
        return wm_fail(ctx, WM_EINVAL, "the time between checkpoints is %g seconds; it must be 0 or more",
                       options->checkpoint_seconds);
    if (options->checkpoint && !*options->checkpoint)
        return wm_fail(ctx, WM_EINVAL, "the name of the checkpoint directory is empty");
    return WM_OK;
}

static wm_status read_options(wm_context *ctx, const wm_align_options *given, wm_align_options *out) {
    *out = (wm_align_options)WM_ALIGN_OPTIONS;
    const wm_status status = WM_READ_OPTIONS(ctx, given, out, stream);
    return status == WM_OK ? check_options(ctx, out) : status;
}

wm_status wm_align_check(wm_context *ctx, const wm_scoring *scoring, const wm_align_options *options) {
    if (!scoring) return wm_fail(ctx, WM_EINVAL, "options are checked against a scoring, not NULL");
    wm_align_options chosen;
    wm_isa isa = WM_ISA_PORTABLE;
    wm_status status = read_options(ctx, options, &chosen);
    if (status == WM_OK) status = wm_check_strands(ctx, scoring, chosen.strands);
    return status == WM_OK ? wm_isa_choose(ctx, &isa) : status;
}

/* ---- Opening a call ---- */

/* On the caller's thread, since a stream's handle may mean another stream on another thread. */
static wm_status mark_stream(wm_align_call *call, int card) {
    wm_context *ctx = call->ctx;
    wm_queue queue;
    wm_status status = wm_queue_open(ctx, card, call->options.stream, &queue);
    if (status != WM_OK) return status;
    call->card = card;
    status = wm_refuse_capture(ctx, queue.stream);
    if (status == WM_OK) status = wm_event_create(ctx, &call->ready);
    if (status == WM_OK) status = wm_event_record(ctx, call->ready, queue.stream);
    wm_queue_close(&queue);
    return status;
}

wm_status wm_align_call_open(wm_context *ctx, const wm_strings *queries, const wm_strings *targets,
                             const wm_scoring *scoring, const wm_align_options *options, wm_align_call *out) {
    *out = (wm_align_call){.ctx = ctx, .scoring = scoring};
    if (!queries || !targets) return wm_fail(ctx, WM_EINVAL, "aligning needs queries and targets, not NULL");
    out->strings[WM_QUERIES] = *queries;
    out->strings[WM_TARGETS] = *targets;
    wm_device home;
    wm_status status = read_options(ctx, options, &out->options);
    if (status == WM_OK) status = wm_input_locate(out, &home);
    return status == WM_OK && home.kind == WM_CUDA ? mark_stream(out, home.index) : status;
}

void wm_align_call_close(const wm_align_call *call) {
    if (!call->ready) return;
    const wm_gpu_state previous = wm_gpu_visit(call->card);
    wm_event_free(call->ready);
    wm_gpu_restore(previous);
}

/* ---- Running it ---- */

static wm_status make_usual_scoring(const wm_align_call *call, const wm_input *input, wm_scoring **out) {
    const wm_sequences *set = call->strings[WM_TARGETS].set;
    wm_alphabet alphabet = set ? wm_sequences_guess_alphabet(set) : WM_ALPHABET_AUTO;
    const wm_status status = set ? WM_OK : wm_guess_text_alphabet(input->crew, &input->source, &alphabet);
    return status == WM_OK ? wm_default_scoring(call->ctx, alphabet, out) : status;
}

/* A set that came from a file is known by that, and any other by its side. */
static wm_status check_set(const wm_align_call *call, int side, const wm_scoring *scoring) {
    const wm_sequences *set = call->strings[side].set;
    const wm_status status = set ? wm_sequences_check(call->ctx, set, scoring->alphabet) : WM_OK;
    if (status == WM_OK || set->path) return status;
    return wm_fail(call->ctx, status, "%s %s", wm_side_name(side), wm_context_error(call->ctx));
}

static wm_status fill(wm_pair_job *job, wm_table *table) {
    const wm_status status = wm_number_rows(job->crew, job->source, table);
    return status == WM_OK ? wm_pairs_fill(job, table) : status;
}

/* The results of long pairs arise on the host. */
static wm_status fill_by_way_of_host(wm_pair_job *job, wm_table *table) {
    wm_table *twin = NULL;
    wm_status status = wm_table_create(job->ctx, NULL, job->source->count, job->rules.detail, false, &twin);
    if (status == WM_OK) status = fill(job, twin);
    if (status == WM_OK) status = wm_table_upload(job->crew, table, twin);
    wm_table_free(twin);
    return status;
}

/* A card aligns short pairs faster than a few workers can copy their letters. */
static wm_status choose_crew(wm_pair_job *job) {
    enum { MANY_PAIRS = 1 << 18, SHORT_PAIR_CELLS = 1 << 18 };
    const int64_t pairs = job->source->count;
    const bool wide = pairs >= MANY_PAIRS && job->whole.work < (double)pairs * SHORT_PAIR_CELLS;
    return (wide ? wm_crew_choose_wide : wm_crew_choose)(job->ctx, wm_pairs_core_seconds(job), &job->crew);
}

static wm_status align_pairs(wm_pair_job *job, wm_table *table) {
    wm_status status = wm_pairs_survey(job);
    if (status == WM_OK && !job->source->card) status = choose_crew(job);
    if (status == WM_OK) status = wm_pairs_plan(job);
    if (status != WM_OK) return status;
    wm_progress_extend(job->ctx, job->whole.cells);
    return table->card && job->long_count > 0 ? fill_by_way_of_host(job, table) : fill(job, table);
}

/* The table comes first, so that a job with too many rows for memory fails at once. */
static wm_status run_job(wm_pair_job *job, wm_hits **out) {
    wm_table *table = NULL;
    wm_status status =
        wm_table_create(job->ctx, job->source->card, job->source->count, job->rules.detail, false, &table);
    if (status != WM_OK) return status;
    wm_progress_begin(job->ctx, "aligning", 1); /* one unit for the survey, which finds the rest */
    status = wm_progress_end(job->ctx, align_pairs(job, table));
    wm_pairs_release(job);
    if (status == WM_OK)
        *out = &table->hits;
    else
        wm_table_free(table);
    return status;
}

wm_status wm_align_call_run(const wm_align_call *call, const wm_align_tuning *tuning, wm_hits **out) {
    const wm_align_options *options = &call->options;
    wm_input input;
    wm_scoring *usual = NULL;
    wm_status status = wm_input_read(call, &input);
    if (status == WM_OK && !call->scoring) status = make_usual_scoring(call, &input, &usual);
    const wm_scoring *scoring = call->scoring ? call->scoring : usual;
    if (status == WM_OK) status = wm_check_strands(call->ctx, scoring, options->strands);
    if (status == WM_OK) status = check_set(call, WM_QUERIES, scoring);
    if (status == WM_OK) status = check_set(call, WM_TARGETS, scoring);
    wm_pair_job job = {.ctx = call->ctx,
                       .source = &input.source,
                       .input = &input,
                       .rules = {.scoring = scoring,
                                 .mode = (wm_align_mode)options->mode,
                                 .detail = (wm_detail)options->detail,
                                 .both_strands = options->strands == WM_STRANDS_BOTH,
                                 .band = options->band},
                       .crew = input.crew,
                       .tuning = tuning ? *tuning : (wm_align_tuning){0},
                       .checkpoint = options->checkpoint,
                       .checkpoint_seconds = options->checkpoint_seconds};
    if (status == WM_OK) status = run_job(&job, out);
    wm_scoring_free(usual);
    wm_input_release(&input);
    return status;
}

wm_status wm_align_tuned(wm_context *ctx, const wm_strings *queries, const wm_strings *targets,
                         const wm_scoring *scoring, const wm_align_options *options,
                         const wm_align_tuning *tuning, wm_hits **out) {
    *out = NULL;
    wm_align_call call;
    wm_status status = wm_align_call_open(ctx, queries, targets, scoring, options, &call);
    if (status == WM_OK) status = wm_align_call_run(&call, tuning, out);
    wm_align_call_close(&call);
    return status;
}

wm_status wm_align(wm_context *ctx, const wm_strings *queries, const wm_strings *targets,
                   const wm_scoring *scoring, const wm_align_options *options, wm_hits **out) {
    return wm_align_tuned(ctx, queries, targets, scoring, options, NULL, out);
}
