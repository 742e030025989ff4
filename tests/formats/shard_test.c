/* What the commands do not reach: misuse of the writer, failed allocations, and a shard that changes. */
#include <unistd.h>

#include <warpmatch/shards.h>

#include "runtime/memory.h"
#include "support/check.h"

static char folder[] = "/tmp/warpmatch-shards-XXXXXX";
static char names[3][64];
static const char *const paths[] = {names[0], names[1]};

/* Shard `number` of two has a read with the p-value `p`. */
static wm_status save(wm_context *ctx, int64_t number, double p) {
    const wm_shard_options options = {sizeof options, "map", number - 1, 2, 0, 1};
    wm_output *output = NULL;
    wm_shard *shard = NULL;
    wm_status status = wm_output_open(ctx, paths[number - 1], &output);
    if (status == WM_OK) status = wm_shard_create(ctx, output, &options, &shard);
    if (status == WM_OK)
        status = wm_shard_write(ctx, shard, &(wm_shard_piece){0, 0, WM_PIECE_P_VALUE}, &p, sizeof p);
    if (status == WM_OK) status = wm_shard_write(ctx, shard, &(wm_shard_piece){0, 0, WM_PIECE_RATE}, " ", 1);
    if (status == WM_OK) status = wm_shard_finish(ctx, shard);
    if (status == WM_OK) status = wm_output_commit(ctx, output);
    wm_shard_free(shard);
    wm_output_free(output);
    return status;
}

static wm_status write_and_free(wm_context *ctx, wm_merge *merge) {
    wm_output *output = NULL;
    wm_status status = wm_output_open(ctx, names[2], &output);
    if (status == WM_OK) status = wm_merge_write(ctx, merge, output);
    if (status == WM_OK) status = wm_output_commit(ctx, output);
    wm_output_free(output);
    wm_merge_free(merge);
    return status;
}

static void test_every_allocation_may_fail(void) {
    wm_context *ctx = test_context();
    wm_status status = WM_ENOMEM;
    for (int64_t successes = 0; status != WM_OK; successes++) {
        wm_merge *merge = NULL;
        wm_memory_fail_after(ctx, successes);
        status = save(ctx, 1, 0.75);
        if (status == WM_OK) status = save(ctx, 2, 0.125);
        if (status == WM_OK) status = wm_merge_open(ctx, paths, 2, &merge);
        if (status == WM_OK) status = write_and_free(ctx, merge);
        CHECK(status == WM_OK || status == WM_ENOMEM);
        CHECK_EQUAL(wm_memory_used(ctx), 0);
    }
    char text[32] = "";
    FILE *file = fopen(names[2], "r");
    CHECK(file && fgets(text, sizeof text, file) && fclose(file) == 0);
    CHECK(strcmp(text, " 0.75 0.25") == 0);
    wm_context_free(ctx);
}

static void test_a_shard_is_replaced_after_opening(void) {
    wm_context *ctx = test_context();
    wm_merge *merge = NULL;
    CHECK_OK(ctx, wm_merge_open(ctx, paths, 2, &merge));
    CHECK_OK(ctx, save(ctx, 1, 0.5));
    CHECK_FAILS(ctx, write_and_free(ctx, merge), WM_EFORMAT, "changed during the merge");
    wm_context_free(ctx);
}

static void check_refused(wm_context *ctx, const char *bytes, size_t size) {
    FILE *file = fopen(paths[0], "wb");
    CHECK(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
    wm_merge *merge = NULL;
    CHECK_FAILS(ctx, wm_merge_open(ctx, paths, 2, &merge), WM_EFORMAT, paths[0]);
}

static void test_every_truncation_and_changed_byte_is_refused(void) {
    wm_context *ctx = test_context();
    char bytes[512] = "";
    FILE *file = fopen(paths[0], "rb");
    const size_t size = file ? fread(bytes, 1, sizeof bytes, file) : 0;
    CHECK(size > 0 && feof(file) && fclose(file) == 0);
    check_refused(ctx, bytes, size + 1);
    for (size_t at = 0; at < size; at++) {
        check_refused(ctx, bytes, at);
        bytes[at] = (char)(bytes[at] ^ 1 << at % 7);
        check_refused(ctx, bytes, size);
        bytes[at] = (char)(bytes[at] ^ 1 << at % 7);
    }
    wm_context_free(ctx);
}

static void test_misuse(void) {
    wm_context *ctx = test_context();
    wm_output *output = NULL;
    wm_shard *shard = NULL;
    wm_shard_options options = WM_SHARD_OPTIONS;
    CHECK_OK(ctx, wm_output_open(ctx, "/dev/null", &output));
    CHECK_FAILS(ctx, wm_shard_create(ctx, output, &options, &shard), WM_EINVAL, "command");
    options.command = "twelveletter";
    CHECK_FAILS(ctx, wm_shard_create(ctx, output, &options, &shard), WM_EINVAL, "command");
    options.command = "dtw";
    CHECK_OK(ctx, wm_shard_create(ctx, output, &options, &shard));
    CHECK_OK(ctx, wm_shard_write(ctx, shard, &(wm_shard_piece){5, 5, WM_PIECE_TEXT}, NULL, 0));
    const wm_shard_piece wrong[] = {{4, 9, WM_PIECE_TEXT},
                                    {5, 4, WM_PIECE_TEXT},
                                    {6, 5, WM_PIECE_MORE},
                                    {6, 5, WM_PIECE_P_VALUE},
                                    {6, 5, 9},
                                    {6, 5, 1 << 16}};
    for (int i = 0; i < COUNT_OF(wrong); i++)
        CHECK_FAILS(ctx, wm_shard_write(ctx, shard, &wrong[i], "x", 1), WM_EINVAL, "piece");
    CHECK_FAILS(ctx, wm_shard_add_fact(ctx, shard, "a\tb", "c"), WM_EINVAL, "printable");
    static char value[4096];
    memset(value, 'x', sizeof value - 1);
    CHECK_FAILS(ctx, wm_shard_add_fact(ctx, shard, "a", value), WM_ELIMIT, "4096 bytes");
    wm_shard_free(shard);
    wm_output_free(output);
    wm_context_free(ctx);
}

int main(void) {
    CHECK(mkdtemp(folder));
    for (int i = 0; i < COUNT_OF(names); i++) snprintf(names[i], sizeof names[i], "%s/%d", folder, i);
    RUN(test_every_allocation_may_fail);
    RUN(test_a_shard_is_replaced_after_opening);
    RUN(test_every_truncation_and_changed_byte_is_refused);
    RUN(test_misuse);
    for (int i = 0; i < COUNT_OF(names); i++) CHECK(unlink(names[i]) == 0);
    CHECK(rmdir(folder) == 0);
    return 0;
}
