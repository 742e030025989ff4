/* warpmatch merge */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "external.h"
#include "files.h"
#include "job.h"

/* ---- Tables, which Python writes ---- */

static exit_code feed_table(job *j, wm_merge *merge, int descriptor) {
    char path[32];
    (void)snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
    wm_output *output = NULL;
    wm_status status = wm_output_open(j->ctx, path, &output);
    if (status == WM_OK) status = wm_merge_write(j->ctx, merge, output);
    if (status == WM_OK) status = wm_output_commit(j->ctx, output);
    wm_output_free(output);
    progress_clear(&j->progress);
    return job_check(j, status);
}

static exit_code become_writer(const common_settings *settings) {
    char *output = NULL, threads[32], memory[32];
    if (asprintf(&output, "--output=%s", settings->output) < 0) return fail(EXIT_FAILED, "out of memory");
    (void)snprintf(threads, sizeof threads, "--threads=%d", settings->threads);
    (void)snprintf(memory, sizeof memory, "--memory=%lld", (long long)settings->memory);
    const char *arguments[5] = {output, threads}, **next = arguments + 2;
    if (settings->memory > 0) *next++ = memory;
    if (settings->quiet) *next = "--quiet";
    const exit_code code = become_table_writer(arguments);
    free(output);
    return code;
}

/* This process becomes the writer, so that signals and the exit code are those of the one that makes the
 * file. A child feeds it the merged table, whose own last bytes show that it is complete. */
static exit_code merge_table(job *j, wm_merge *merge) {
    int ends[2];
    progress_clear(&j->progress);
    const pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0) return job_fail(j, "cannot start a process: %s", strerror(errno));
    if (child == 0) {
        close(ends[0]);
        _exit((int)feed_table(j, merge, ends[1]));
    }
    close(ends[1]);
    if (dup2(ends[0], STDIN_FILENO) < 0) return job_fail(j, "cannot make a pipe: %s", strerror(errno));
    close(ends[0]);
    return become_writer(&j->settings);
}

/* ---- The command ---- */

/* dtw takes its format from the output's name, which its shards could not know. */
static exit_code check_format(const wm_merge *merge, const char *output) {
    if (strcmp(wm_merge_command(merge), "dtw") != 0) return EXIT_OK;
    if (wm_merge_has_fact(merge, "--format", "npy")) return refuse_terminal(output, "a .npy file");
    if (!is_named_npy(output)) return EXIT_OK;
    return fail(EXIT_USAGE,
                "the shards hold text; choose another name than %s, or run them with --format npy", output);
}

static exit_code merge_bytes(job *j, wm_merge *merge) {
    progress_clear(&j->progress);
    exit_code code = check_format(merge, j->settings.output);
    if (code == EXIT_OK) code = job_open_output(j);
    if (code != EXIT_OK) return code;
    if (output_is_stream(j->settings.output) && isatty(STDOUT_FILENO)) progress_start(&j->progress, false);
    return job_check(j, wm_merge_write(j->ctx, merge, j->writer.output));
}

static exit_code merge_files(job *j, const char *const *paths) {
    int64_t count = 0;
    while (paths[count]) count++;
    wm_merge *merge = NULL;
    exit_code code = job_start_devices(j, paths, 0);
    if (code == EXIT_OK) code = job_check(j, wm_merge_open(j->ctx, paths, count, &merge));
    if (code == EXIT_OK) {
        job_note(j, "all %lld shards of %s are intact", (long long)count, wm_merge_command(merge));
        code = wm_merge_has_fact(merge, "the content", "a table") ? merge_table(j, merge)
                                                                  : merge_bytes(j, merge);
    }
    wm_merge_free(merge);
    return code;
}

static exit_code run_with(const char *const *arguments, const char **paths) {
    common_settings common = COMMON_SETTINGS;
    const option_group groups[] = {common_options(&common), {0}};
    exit_code code = EXIT_OK;
    if (!read_arguments(&merge_command, groups, arguments, paths, &code)) return code;

    job j;
    code = job_begin(&j, &common, paths);
    if (code == EXIT_OK) code = merge_files(&j, paths);
    return job_end(&j, code);
}

static exit_code run(const char *const *arguments) {
    size_t count = 0;
    while (arguments[count]) count++;
    const char **paths = calloc(count + 1, sizeof *paths);
    const exit_code code = paths ? run_with(arguments, paths) : fail(EXIT_FAILED, "out of memory");
    free(paths);
    return code;
}

const command merge_command = {
    .name = "merge",
    .summary = "Put together the shards of a job that ran with --shard I/N",
    .operands = "SHARD...",
    .synopsis = "[OPTIONS]",
    .description =
        "Gives the output that search, align, dtw, scan, map or join would have given without --shard, "
        "E-values and false discovery rates included. It needs only the shards, in any order, and writes "
        "nothing if one is missing, repeated, damaged, or made from other inputs or options.\n\n"
        "A shard may be compressed with gzip or zstd, and one may be -, for standard input. If those of join "
        "were made without --format, the ending of -o chooses it.",
    .examples = "warpmatch search q.fa db.fa --shard 1/2 -o 1.shard\n"
                "warpmatch search q.fa db.fa --shard 2/2 -o 2.shard\n"
                "warpmatch merge 1.shard 2.shard -o hits.tsv",
    .run = run,
};
