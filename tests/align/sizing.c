/* How large searches are cut up for H100s. Nothing is searched, so the targets have lengths and no letters.
 */
#include "align/search.h"
#include "emulator/control.h"
#include "support/check.h"

enum { LENGTH = 360, SWISS_PROT = 570000 };

typedef struct sizes {
    int64_t portions, queries_in_batch, section_targets, load_bytes;
} sizes;

static sizes sizes_within(int64_t budget, const char *devices, int64_t count, int64_t top) {
    wm_context *ctx = test_context();
    CHECK_OK(ctx, wm_context_set_devices(ctx, devices));
    CHECK_OK(ctx, wm_context_set_threads(ctx, 16));
    int64_t *offsets = NULL;
    CHECK_OK(ctx, wm_alloc(ctx, count + 1, sizeof *offsets, &offsets));
    for (int64_t i = 0; i <= count; i++) offsets[i] = i * LENGTH;
    if (budget) CHECK_OK(ctx, wm_context_set_memory(ctx, budget));
    const wm_sequences targets = {.count = count, .offsets = offsets};
    wm_search search = {.queries = &targets, .targets = &targets, .strands = 1, .top = top, .evalue = 1e9};
    CHECK_OK(ctx, wm_crew_choose(ctx, 0, &search.crew));
    CHECK_OK(ctx, wm_database_create(ctx, &targets, &search.database));
    CHECK_OK(ctx, wm_database_prepare(search.database, search.crew));
    const wm_section section = wm_section_from(&search, 0);
    const sizes found = {search.database->portion_count, wm_batch_scores(&search, section) / section.count,
                         section.count, search.database->load_bytes};
    wm_database_free(search.database);
    wm_free(offsets);
    wm_context_free(ctx);
    return found;
}

static sizes sizes_for(const char *devices, int64_t count, int64_t top) {
    return sizes_within(0, devices, count, top);
}

static void every_worker_of_every_card_gets_a_portion(void) {
    CHECK_EQUAL(sizes_for("cuda:0", SWISS_PROT, 10).portions, 4);
    CHECK_EQUAL(sizes_for("cuda:0,cuda:1", SWISS_PROT, 10).portions, 8);
    CHECK_EQUAL(sizes_for("cuda", SWISS_PROT, 10).portions, 32);
    CHECK_EQUAL(sizes_for("cuda:0,cpu", SWISS_PROT, 10).portions, 20);
    CHECK_EQUAL(sizes_for("cuda", 1000, 10).portions, 1);
}

static void batches_grow_with_the_crew_and_the_database(void) {
    CHECK_EQUAL(sizes_for("cuda:0", SWISS_PROT, 10).queries_in_batch, 22);
    CHECK_EQUAL(sizes_for("cuda", SWISS_PROT, 10).queries_in_batch, 66);
    CHECK_EQUAL(sizes_for("cuda", SWISS_PROT, WM_ALL_MATCHES).queries_in_batch, 22);
    CHECK_EQUAL(sizes_for("cuda:0", 8000000, 10).queries_in_batch, 22);
    CHECK_EQUAL(sizes_for("cuda:0", 8000000, WM_ALL_MATCHES).queries_in_batch, 4);
}

static void a_small_budget_still_gets_large_loads_and_batches(void) {
    const int64_t budget = (int64_t)SWISS_PROT * LENGTH / 4;
    const sizes found = sizes_within(budget, "cuda:0", SWISS_PROT, 10);
    CHECK(found.load_bytes * WM_WORKERS_PER_CARD > budget * 3 / 4);
    CHECK(found.section_targets > SWISS_PROT / 4 && found.section_targets < SWISS_PROT);
    CHECK(found.queries_in_batch >= 20);
    CHECK_EQUAL(sizes_for("cuda:0", SWISS_PROT, 10).load_bytes, 0);
}

int main(void) {
    emulator_machine machine = emulator_default_machine();
    machine.cards = 8;
    for (int i = 0; i < machine.cards; i++) {
        machine.card[i].memory = INT64_C(80) << 30;
        machine.card[i].multiprocessors = 132;
    }
    emulator_reset(&machine);
    RUN(every_worker_of_every_card_gets_a_portion);
    RUN(batches_grow_with_the_crew_and_the_database);
    RUN(a_small_budget_still_gets_large_loads_and_batches);
    return 0;
}
