/* Plays a program of an earlier release. It gives every call its structs at each size in lists/sizes.txt, and
 * they end where readable memory does.
 *
 * test_promised_sizes LIST PORE_MODEL */
#include <sys/mman.h>
#include <unistd.h>

#include <warpmatch/warpmatch.h>

#include "support/check.h"

static wm_context *ctx;
static const char *model_path;

/* The struct that is being tried. */
static struct {
    const char *name;
    uint32_t size;
    char *end; /* of readable memory */
    int uses;
} old;

static const void *aged(const char *name, const void *given) {
    if (strcmp(name, old.name) != 0) return given;
    char *copy = memcpy(old.end - old.size, given, old.size);
    memcpy(copy, &old.size, sizeof old.size);
    old.uses++;
    return copy;
}

#define AGED(type, ...) ((const type *)aged(#type, &(type)__VA_ARGS__))
#define OK(call) CHECK_OK(ctx, call)
#define VECTOR(items, kind, length)                                                                          \
    (&(wm_array){items, {WM_CPU, 0}, 1, {kind, 64, 1}, (int64_t[]){length}, NULL, 0})

static void align(const wm_sequences *set) {
    const wm_strings strings = {.set = set};
    const wm_align_options *options = AGED(wm_align_options, WM_ALIGN_OPTIONS);
    const wm_search_options *search = AGED(wm_search_options, WM_SEARCH_OPTIONS);
    wm_scoring *scoring = NULL;
    wm_align_job *job = NULL;
    wm_database *database = NULL;
    wm_hits *hits[3] = {0};
    OK(wm_scoring_create(ctx, AGED(wm_scoring_options, WM_SCORING_OPTIONS), &scoring));
    OK(wm_align_check(ctx, scoring, options));
    OK(wm_align(ctx, &strings, &strings, scoring, options, &hits[0]));
    OK(wm_align_submit(ctx, &strings, &strings, scoring, options, &job));
    OK(wm_align_collect(job, &hits[1]));
    OK(wm_search_check(ctx, scoring, search));
    OK(wm_database_create(ctx, set, &database));
    OK(wm_database_search(ctx, database, set, scoring, search, &hits[2]));
    for (int i = 0; i < COUNT_OF(hits); i++) wm_hits_free(hits[i]);
    wm_database_free(database);
    wm_scoring_free(scoring);
}

static void warp(void) {
    double values[] = {1, 3, 2}, out[3];
    const wm_series series = {.values = VECTOR(values, WM_FLOAT, 3)};
    const wm_array matrix = {out, {WM_CPU, 0}, 2, series.values->type, (int64_t[]){1, 1}, NULL, 0};
    const wm_dtw_options *options = AGED(wm_dtw_options, WM_DTW_OPTIONS);
    wm_paths *paths = NULL;
    wm_signal *signal = NULL;
    wm_matches *matches[3] = {0};
    OK(wm_dtw(ctx, &series, &series, options, VECTOR(out, WM_FLOAT, 1)));
    OK(wm_dtw_matrix(ctx, &series, &series, options, &matrix));
    OK(wm_dtw_paths(ctx, &series, &series, options, &paths));
    OK(wm_dtw_nearest(ctx, &series, &series, 1, options, &matches[0]));
    OK(wm_signal_create(ctx, &series, options, &signal));
    OK(wm_signal_scale(ctx, signal, &series, options, VECTOR(out, WM_FLOAT, 3)));
    OK(wm_signal_scan(ctx, signal, &series, 1, options, &matches[1]));
    OK(wm_signal_locate(ctx, signal, &series, 1, options, &matches[2]));
    for (int i = 0; i < COUNT_OF(matches); i++) wm_matches_free(matches[i]);
    wm_signal_free(signal);
    wm_paths_free(paths);
}

static void map(const wm_sequences *set) {
    const wm_reads reads = {(int16_t[]){500}, (int64_t[]){0, 1}, 1};
    const wm_event_options *cutting = AGED(wm_event_options, WM_EVENT_OPTIONS);
    wm_selector_options selecting = WM_SELECTOR_OPTIONS;
    selecting.channels = 1;
    wm_pore_model *model = NULL;
    wm_reference *reference = NULL;
    wm_events *events = NULL;
    wm_mappings *mappings = NULL;
    wm_selector *selector = NULL;
    OK(wm_pore_model_read(ctx, model_path, &model));
    OK(wm_reference_create(ctx, set, model, AGED(wm_reference_options, WM_REFERENCE_OPTIONS), &reference));
    OK(wm_events_find(ctx, reference, &reads, cutting, &events));
    OK(wm_map(ctx, reference, &reads, cutting, AGED(wm_map_options, WM_MAP_OPTIONS), &mappings));
    OK(wm_selector_create(ctx, reference, cutting, aged("wm_selector_options", &selecting), &selector));
    wm_selector_free(selector);
    wm_mappings_free(mappings);
    wm_events_free(events);
    wm_reference_free(reference);
    wm_pore_model_free(model);
}

static void sort(void) {
    int64_t items[3][2] = {{2, 1}};
    const wm_array *keys = VECTOR(items[0], WM_INT, 2), *sorted = VECTOR(items[1], WM_INT, 2),
                   *indices = VECTOR(items[2], WM_INT, 2);
    const wm_sort_options *options = AGED(wm_sort_options, WM_SORT_OPTIONS);
    OK(wm_sort(ctx, keys, options, sorted));
    OK(wm_argsort(ctx, keys, options, sorted, indices));
    OK(wm_sort_by_key(ctx, keys, keys, options, NULL, sorted));
    OK(wm_topk(ctx, keys, 2, options, sorted, indices));
    OK(wm_argsort_columns(ctx, &keys, 1, options, indices));
}

static void join(void) {
    double zero = 0;
    int64_t count = 0;
    wm_shapes origin = WM_SHAPES;
    origin.kind = WM_POINT;
    origin.coordinates[0] = origin.coordinates[1] = VECTOR(&zero, WM_FLOAT, 1);
    const wm_shapes *shapes = aged("wm_shapes", &origin);
    const wm_join_options *options = AGED(wm_join_options, WM_JOIN_OPTIONS);
    wm_rtree *tree = NULL;
    wm_join_cursor *cursor = NULL;
    wm_joined *pairs[3] = {0};
    OK(wm_rtree_create(ctx, shapes, NULL, options, &tree));
    OK(wm_join(ctx, shapes, tree, options, &pairs[0]));
    OK(wm_join_count(ctx, shapes, tree, options, VECTOR(&count, WM_INT, 1)));
    OK(wm_nearest(ctx, shapes, tree, 1, options, &pairs[1]));
    OK(wm_join_cursor_create(ctx, shapes, tree, 1, options, &cursor));
    OK(wm_join_cursor_next(ctx, cursor, &pairs[2]));
    for (int i = 0; i < COUNT_OF(pairs); i++) wm_joined_free(pairs[i]);
    wm_join_cursor_free(cursor);
    wm_rtree_free(tree);
}

static void use_files(void) {
    const wm_sequence_reader_options *reading = AGED(wm_sequence_reader_options, WM_SEQUENCE_READER_OPTIONS);
    wm_shard_options sharding = WM_SHARD_OPTIONS;
    sharding.command = "search";
    wm_sequence_reader *reader = NULL;
    wm_series_file *file = NULL;
    wm_output *output = NULL;
    wm_shard *shard = NULL;
    OK(wm_sequence_reader_open(ctx, "/dev/null", reading, &reader));
    OK(wm_series_file_read(ctx, model_path, AGED(wm_series_file_options, WM_SERIES_FILE_OPTIONS), &file));
    OK(wm_output_open(ctx, "/dev/null", &output));
    OK(wm_shard_create(ctx, output, aged("wm_shard_options", &sharding), &shard));
    wm_shard_free(shard);
    wm_output_free(output);
    wm_series_file_free(file);
    wm_sequence_reader_free(reader);
}

static void make_every_call(void) {
    printf("%s of %" PRIu32 " bytes\n", old.name, old.size);
    fflush(stdout);
    wm_sequences *set = NULL;
    OK(wm_sequences_create(ctx, "GATTACACCGTG", (int64_t[]){0, 12}, NULL, 1, &set));
    old.uses = 0;
    align(set);
    warp();
    map(set);
    sort();
    join();
    use_files();
    CHECK(old.uses > 0);
    wm_sequences_free(set);
}

int main(int argc, char **argv) {
    CHECK(argc == 3);
    model_path = argv[2];
    ctx = test_context();
    OK(wm_context_set_devices(ctx, "cpu"));

    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED && mprotect(pages + page, page, PROT_NONE) == 0);
    old.end = pages + page;

    FILE *list = fopen(argv[1], "r");
    CHECK(list);
    for (char line[256]; fgets(line, sizeof line, list);) {
        if (line[0] == '#') continue;
        char *rest = line;
        old.name = strsep(&rest, ":");
        while (rest) {
            old.size = (uint32_t)strtoul(strsep(&rest, ";"), NULL, 10);
            make_every_call();
        }
    }
    CHECK(old.uses > 0);
    fclose(list);
    wm_context_free(ctx);
    return 0;
}
