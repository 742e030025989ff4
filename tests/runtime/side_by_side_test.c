/* Contexts on threads of their own, which share the cards, a set and a scoring. Run it under ThreadSanitizer
 * too.
 */
#include <pthread.h>

#include <warpmatch/align.h>

#include "emulator/control.h"
#include "runtime/support.h"

enum { COUNT = 6, LENGTH = 30 };

static const char *const DEVICES[] = {"cpu", "cpu", "cuda:0", "cuda:0", "cuda:1,cpu"};

static wm_sequences *set;
static wm_scoring *scoring;
static _Atomic int arrived;

static void check_own_hits(wm_hits *hits) {
    CHECK_EQUAL(hits->count, COUNT);
    for (int i = 0; i < COUNT; i++) CHECK(hits->target[i] == i && hits->score[i] == 2 * LENGTH);
    wm_hits_free(hits);
}

static void *work(void *devices) {
    meet(&arrived, COUNT_OF(DEVICES)); /* so that they also start CUDA together */
    wm_context *ctx = context_on(devices);
    wm_search_options best = WM_SEARCH_OPTIONS;
    best.top = 1;
    best.strands = WM_STRANDS_PLUS;
    wm_database *database = NULL;
    wm_hits *hits = NULL;
    CHECK_OK(ctx, wm_database_create(ctx, set, &database));
    CHECK_OK(ctx, wm_database_search(ctx, database, set, scoring, &best, &hits));
    check_own_hits(hits);
    CHECK_OK(ctx, wm_align(ctx, &(wm_strings){.set = set}, &(wm_strings){.set = set}, scoring, NULL, &hits));
    check_own_hits(hits);
    wm_database_free(database);
    wm_context_free(ctx);
    return NULL;
}

int main(void) {
    uint64_t random = 1;
    char letters[COUNT * LENGTH];
    int64_t offsets[COUNT + 1];
    for (int i = 0; i < COUNT * LENGTH; i++) letters[i] = "ACGT"[random_between(&random, 0, 3)];
    for (int64_t i = 0; i <= COUNT; i++) offsets[i] = i * LENGTH;
    wm_context *ctx = test_context();
    wm_scoring_options options = WM_SCORING_OPTIONS;
    options.alphabet = WM_NUCLEOTIDE;
    CHECK_OK(ctx, wm_sequences_create(ctx, letters, offsets, NULL, COUNT, &set));
    CHECK_OK(ctx, wm_scoring_create(ctx, &options, &scoring));

    pthread_t threads[COUNT_OF(DEVICES)];
    for (int i = 0; i < COUNT_OF(DEVICES); i++)
        CHECK(pthread_create(&threads[i], NULL, work, (void *)DEVICES[i]) == 0);
    for (int i = 0; i < COUNT_OF(DEVICES); i++) CHECK(pthread_join(threads[i], NULL) == 0);
    wm_scoring_free(scoring);
    wm_sequences_free(set);
    wm_context_free(ctx);
    emulator_reset(NULL);
    return 0;
}
