/* warpmatch index */
#include "commands.h"
#include "files.h"
#include "job.h"

static exit_code write_index(job *j, const char *path) {
    wm_sequences *set = NULL;
    exit_code code = job_load(j, &path, 1, &set);
    double start = seconds_now();
    if (code == EXIT_OK) {
        job_guard_output(j);
        code = job_check(j, wm_sequences_save(j->ctx, set, j->settings.output));
    }
    if (code == EXIT_OK) job_note(j, "index written in %.3f s", seconds_now() - start);
    wm_sequences_free(set);
    return code;
}

static exit_code run(const char *const *arguments) {
    common_settings common = COMMON_SETTINGS;
    common.output = NULL;
    const option_group groups[] = {common_options(&common), {0}};
    const char *inputs[] = {NULL, NULL};
    exit_code code = EXIT_OK;
    if (!read_arguments(&index_command, groups, arguments, inputs, &code)) return code;
    if (!common.output) return fail(EXIT_USAGE, "-o DATABASE is missing: the file to write the index to");
    code = refuse_terminal(common.output, "an index");
    if (code != EXIT_OK) return code;

    job j;
    code = job_begin(&j, &common, inputs);
    if (code == EXIT_OK) code = write_index(&j, inputs[0]);
    return job_end(&j, code);
}

const command index_command = {
    .name = "index",
    .summary = "Store sequences in a file that loads without parsing",
    .operands = "FASTA",
    .synopsis = "-o DATABASE [OPTIONS]",
    .description =
        "Stores sequences in a checksummed file that 'warpmatch search' maps into memory. Searching "
        "it gives the same results as searching the original, with any scoring and on any "
        "device.\n\n"
        "The input is FASTA or FASTQ, plain, gzip or zstd. - is standard input.",
    .examples = "warpmatch index swissprot.fasta.gz -o swissprot.wm\n"
                "warpmatch search queries.fasta swissprot.wm",
    .run = run,
};
