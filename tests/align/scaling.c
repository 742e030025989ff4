/* Searches, batches of pairs and long pairs give the CPU's bytes under small budgets and on unequal devices,
 * and fail cleanly when one of their cards does. */
#include "align/database.h"
#include "align/pairs/pairs.h"
#include "align/rig.h"
#include "emulator/control.h"
#include "scoring/texts.h"
#include "support/faults.h"

typedef struct job {
    wm_sequences *queries, *targets;
    bool is_search;
    wm_search_tuning search;
    wm_align_tuning pairs;
    wm_hits *expected;
} job;

static wm_context *inputs;

static wm_status run_search(wm_context *ctx, const job *j, wm_hits **hits) {
    wm_search_options options = WM_SEARCH_OPTIONS;
    options.top = 3;
    options.detail = WM_DETAIL_CIGAR;
    wm_database *database = NULL;
    CHECK_OK(ctx, wm_database_create(ctx, j->targets, &database));
    if (j->expected) database->tuning = j->search;
    const wm_status status = wm_database_search(ctx, database, j->queries, NULL, &options, hits);
    wm_database_free(database);
    return status;
}

static wm_status run(wm_context *ctx, const job *j, wm_hits **hits) {
    if (j->is_search) return run_search(ctx, j, hits);
    wm_align_options options = WM_ALIGN_OPTIONS;
    options.detail = WM_DETAIL_CIGAR;
    return wm_align_tuned(ctx, &(wm_strings){.set = j->queries}, &(wm_strings){.set = j->targets}, NULL,
                          &options, j->expected ? &j->pairs : NULL, hits);
}

#define CHECK_SAME(column, count)                                                                            \
    CHECK(memcmp(hits->column, e->column, (size_t)(count) * sizeof *e->column) == 0)

static void check_job(wm_context *ctx, const job *j) {
    const wm_hits *e = j->expected;
    wm_hits *hits = NULL;
    CHECK_OK(ctx, run(ctx, j, &hits));
    CHECK_EQUAL(hits->count, e->count);
    CHECK_EQUAL(hits->cigar_runs, e->cigar_runs);
    CHECK_SAME(target, e->count);
    CHECK_SAME(score, e->count);
    CHECK_SAME(target_begin, e->count);
    CHECK_SAME(cigar_offsets, e->count);
    CHECK_SAME(cigar, e->cigar_runs);
    if (j->is_search) CHECK_SAME(evalue, e->count);
    wm_hits_free(hits);
}

/* Target i is a relative of query i, or of another if there are fewer. */
static job make_job(bool is_search, int64_t query_count, int64_t target_count, int64_t length) {
    static const char letters[] = "ARNDCQEGHILKMFPSTWYV";
    uint64_t random = (uint64_t)target_count;
    texts queries = {0}, targets = {0};
    while (queries.count < query_count)
        add_text(&queries, random_text(&random, letters, is_search ? 30 : length));
    for (int64_t i = 0; i < target_count; i++)
        add_text(&targets, random_relative(&random, letters, queries.items[i % query_count],
                                           random_between(&random, length / 2, length)));
    job j = {
        .queries = make_set(inputs, queries), .targets = make_set(inputs, targets), .is_search = is_search};
    free_texts(queries);
    free_texts(targets);
    wm_hits *expected = NULL;
    CHECK_OK(inputs, run(inputs, &j, &expected));
    CHECK(expected->count >= query_count);
    j.expected = expected;
    return j;
}

static void free_job(job j) {
    wm_hits_free(j.expected);
    wm_sequences_free(j.queries);
    wm_sequences_free(j.targets);
}

/* ---- Budgets ---- */

static void check_budget(const char *devices, int64_t budget, job j) {
    wm_context *ctx = open_context(&(rig){.devices = devices}, 2);
    CHECK_OK(ctx, wm_context_set_memory(ctx, budget));
    check_job(ctx, &j);
    close_context(ctx);
    free_job(j);
}

static void a_database_may_outgrow_the_budget(void) {
    check_budget("cuda:0", 256 << 10, make_job(true, 1, 400, 400));
    check_budget("cpu", 512 << 10, make_job(true, 20, 30000, 30));
}

static void pairs_and_their_results_may_outgrow_the_budget(void) {
    check_budget("cpu", 1 << 20, make_job(false, 20000, 20000, 40));
    check_budget("cuda:0,cuda:1", 1 << 20, make_job(false, 200, 200, 20));
}

static void a_long_pair_may_outgrow_the_budget(void) {
    job j = make_job(false, 1, 1, 20000);
    j.pairs = (wm_align_tuning){.small_cells = -1, .long_pairs.piece_cells = 256};
    check_budget("cpu", 512 << 10, j);
}

/* ---- Several devices ---- */

static bool every_card_has_worked(emulator_counts before) {
    const emulator_counts after = emulator_count();
    return after.launches_on[0] > before.launches_on[0] && after.launches_on[1] > before.launches_on[1];
}

/* Which worker is free first is up to the system, so a card may need a few jobs to get any of them. */
static void check_sharing(const job *j) {
    enum { MOST_TRIES = 200 };
    wm_context *ctx = open_context(&(rig){.devices = "cuda:0,cuda:1"}, 2);
    const emulator_counts before = emulator_count();
    for (int tries = 0; !every_card_has_worked(before); tries++) {
        CHECK(tries < MOST_TRIES);
        check_job(ctx, j);
    }
    close_context(ctx);
}

/* The failure strikes whichever card makes that call, while the other devices are at work. */
static void check_failures(const job *j) {
    wm_context *ctx = open_context(&(rig){.devices = "cuda:0,cpu,cuda:1"}, 2);
    check_job(ctx, j);
    int failures = 0;
    for (int64_t successes = 1; successes < 50; successes *= 3) {
        wm_hits *hits = NULL;
        fault f = {.kind = FAULT_DEVICE, .step = successes};
        begin_fault(&f, ctx);
        const wm_status status = run(ctx, j, &hits);
        end_fault(&f, status);
        CHECK((status == WM_OK) == (hits != NULL));
        failures += status != WM_OK;
        wm_hits_free(hits);
    }
    CHECK(failures > 0);
    check_job(ctx, j);
    close_context(ctx);
}

static void check_devices(job j) {
    check_sharing(&j);
    check_failures(&j);
    free_job(j);
}

static void loads_go_to_unequal_devices(void) {
    job j = make_job(true, 2, 120, 40);
    j.search = (wm_search_tuning){.load_bytes = WM_SWEEP_FIXED_BYTES + 1000};
    check_devices(j);
}

static void small_pairs_go_to_unequal_devices(void) {
    job j = make_job(false, 40, 40, 20);
    j.pairs.batch_pairs = 1;
    check_devices(j);
}

static void long_pairs_go_to_unequal_devices_in_groups(void) {
    job j = make_job(false, 48, 48, 40);
    j.pairs = (wm_align_tuning){
        .small_cells = -1, .group_pairs = 24, .long_pairs = {.block_rows = WM_STRIPE, .block_columns = 64}};
    check_devices(j);
}

int main(void) {
    emulator_machine machine = emulator_default_machine();
    machine.cards = 2;
    machine.card[0].multiprocessors = 3;
    machine.card[1].multiprocessors = 1;
    machine.card[0].memory = 32 << 20;
    machine.card[1].memory = 16 << 20;
    emulator_reset(&machine);
    inputs = test_context();
    CHECK_OK(inputs, wm_context_set_devices(inputs, "cpu"));
    RUN(a_database_may_outgrow_the_budget);
    RUN(pairs_and_their_results_may_outgrow_the_budget);
    RUN(a_long_pair_may_outgrow_the_budget);
    RUN(loads_go_to_unequal_devices);
    RUN(small_pairs_go_to_unequal_devices);
    RUN(long_pairs_go_to_unequal_devices_in_groups);
    wm_context_free(inputs);
    return 0;
}
