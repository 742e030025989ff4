/* The public search call: it checks what it is given, once for all back ends. */
#include "align/search.h"

#include <inttypes.h>
#include <math.h>

#include "align/choices.h"
#include "align/long/long.h"
#include "runtime/error.h"
#include "runtime/isa.h"

static const double DEFAULT_EVALUE = 10;

/* Wider lanes make the other modes this much slower than local alignment. */
static const double NON_LOCAL_COST = 3;

static wm_status check_options(wm_context *ctx, const wm_search_options *options) {
    const wm_status status = wm_check_choices(ctx, options->mode, options->detail, options->strands);
    if (status != WM_OK) return status;
    if (options->top < 1)
        return wm_fail(ctx, WM_EINVAL, "top is %" PRId64 "; ask for at least 1 hit a query", options->top);
    if (!(options->evalue >= 0) && options->evalue != WM_DEFAULT_EVALUE)
        return wm_fail(ctx, WM_EINVAL, "the E-value limit is %g; it must be 0 or more", options->evalue);
    return WM_OK;
}

static wm_status choose_statistics(wm_search *search, double evalue) {
    search->has_statistics = search->mode == WM_LOCAL && wm_karlin_find(search->scoring, &search->karlin);
    if (evalue == WM_DEFAULT_EVALUE) evalue = search->has_statistics ? DEFAULT_EVALUE : (double)INFINITY;
    search->evalue = evalue;
    if (search->has_statistics || isinf(evalue)) return WM_OK;
    if (search->mode != WM_LOCAL)
        return wm_fail(search->ctx, WM_EINVAL,
                       "cannot filter by E-value: Karlin-Altschul statistics hold only for local alignments; "
                       "leave the limit out");
    const char *gaps = search->scoring->gaps_with_statistics;
    return wm_fail(search->ctx, WM_EINVAL,
                   "cannot filter by E-value: no Karlin-Altschul constants are published for %s; leave the "
                   "limit out, or use %s%s",
                   search->scoring->description, *gaps ? "one of the gap costs " : "a standard scoring",
                   gaps);
}

/* All that can be settled without the sequences. */
static wm_status take_options(wm_search *search, const wm_search_options *given) {
    wm_search_options options = WM_SEARCH_OPTIONS;
    wm_status status = WM_READ_OPTIONS(search->ctx, given, &options, evalue);
    if (status == WM_OK) status = check_options(search->ctx, &options);
    if (status != WM_OK) return status;
    search->mode = (wm_align_mode)options.mode;
    search->detail = (wm_detail)options.detail;
    search->top = options.top;
    search->strands =
        search->scoring->alphabet == WM_NUCLEOTIDE && options.strands != WM_STRANDS_PLUS ? 2 : 1;
    status = wm_check_strands(search->ctx, search->scoring, options.strands);
    return status == WM_OK ? choose_statistics(search, options.evalue) : status;
}

wm_status wm_search_check(wm_context *ctx, const wm_scoring *scoring, const wm_search_options *options) {
    if (!scoring) return wm_fail(ctx, WM_EINVAL, "options are checked against a scoring, not NULL");
    wm_isa isa = WM_ISA_PORTABLE;
    const wm_status status = take_options(&(wm_search){.ctx = ctx, .scoring = scoring}, options);
    return status == WM_OK ? wm_isa_choose(ctx, &isa) : status;
}

static wm_status plan(wm_search *search, const wm_search_options *options) {
    wm_context *ctx = search->ctx;
    wm_status status = take_options(search, options);
    if (status == WM_OK) status = wm_sequences_check(ctx, search->queries, search->scoring->alphabet);
    if (status == WM_OK) status = wm_sequences_check(ctx, search->targets, search->scoring->alphabet);
    /* The longest pair bounds every local score. In the other modes rescoring checks each pair too. */
    const wm_rules rules = {.scoring = search->scoring, .mode = search->mode, .band = WM_NO_BAND};
    if (status == WM_OK)
        status =
            wm_check_score_range(ctx, rules, search->queries->longest, wm_whole_of(search->targets).longest);
    if (status != WM_OK) return status;
    const double cost = search->mode == WM_LOCAL ? 1 : NON_LOCAL_COST;
    return wm_crew_choose(ctx, wm_search_cells(search) * cost * WM_SECONDS_PER_CELL, &search->crew);
}

static wm_status run(wm_search *search, wm_hits **out) {
    const int64_t queries = search->queries->count;
    wm_status status = wm_alloc_zeroed(search->ctx, queries, sizeof(wm_ranking), &search->rankings);
    if (status != WM_OK) return status;
    status = wm_find_hits(search);
    if (status == WM_OK) status = wm_report_hits(search, out);
    for (int64_t i = 0; i < queries; i++) wm_free(search->rankings[i].items);
    wm_free(search->rankings);
    return status;
}

wm_status wm_database_search(wm_context *ctx, wm_database *database, const wm_sequences *queries,
                             const wm_scoring *scoring, const wm_search_options *options, wm_hits **out) {
    *out = NULL;
    if (!database || !queries)
        return wm_fail(ctx, WM_EINVAL, "a search needs a database and queries, not NULL");
    if (database->ctx != ctx) return wm_fail(ctx, WM_EINVAL, "the database was made with another context");

    wm_status status = WM_OK;
    wm_scoring *usual = NULL;
    if (!scoring) {
        status = wm_default_scoring(ctx, wm_sequences_guess_alphabet(database->targets), &usual);
        scoring = usual;
    }
    wm_search search = {.ctx = ctx,
                        .database = database,
                        .queries = queries,
                        .targets = database->targets,
                        .scoring = scoring};
    if (status == WM_OK) status = plan(&search, options);
    if (status == WM_OK) status = run(&search, out);
    wm_scoring_free(usual);
    return status;
}
