/* The command line: options, numbers, sizes, and lists of columns and axes. An input is words between spaces,
 * and the command runs with them on small files. */
#include <signal.h>
#include <sys/resource.h>

#include <warpmatch/npy.h>

#include "fuzz/command.h"
#include "fuzz/files.h"

const fuzz_seed fuzz_seeds[] = {
    SEED("search q q --top 9223372036854775807 --evalue 1e-2 --columns std,qlen,cigar --header --shard 2/3"),
    SEED("search q q --matrix NUC.4.4 --gap-open=32767 --mode fit --format pairwise --memory 1.5MiB"),
    SEED("align q q --band 99999999999 --match 2 --mismatch -3 --strand both --format sam --all --threads 9"),
    SEED("dtw t t --radius 12.5% --top all --path --a-columns x,3-,2-3 --label id --delimiter comma"),
    SEED("dtw t --layout columns --skip 1 --has-header no --max-distance inf --dtype float32"),
    SEED("scan n n --top 99999999999 --radius 99999999999 --overlap --scaling rescaled -v"),
    SEED("scan q n --queries-input-format raw --dtype int8 --channels 1 --length 2 --locate"),
    SEED("sort n --axis -1,0 --top 2 --indices --index-type int32 --nan largest --descending"),
    SEED("index -q -- q"),
};
const int fuzz_seed_count = COUNT_OF(fuzz_seeds);

static void prepare(void) {
    static const char fasta[] = ">a one\nACGTTGCAAC\n>b\nGTTGCAT\n", table[] = "id,x,y,z\na,1,2,3\nb,4,6,5\n";
    fuzz_enter_folder();
    fuzz_put("q", fasta, strlen(fasta));
    fuzz_put("t", table, strlen(table));
    wm_context *ctx = test_context();
    const wm_array array = {
        (float[]){3, 1, 2, 5, 4, 4}, {WM_CPU, 0}, 2, {WM_FLOAT, 32, 1}, .shape = (int64_t[]){2, 3}};
    CHECK_OK(ctx, wm_npy_save(ctx, &array, "n"));
    wm_context_free(ctx);
    CHECK(freopen("/dev/null", "r", stdin) && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 26, 1 << 26}) == 0);
}

/* A slash is only for --shard, so that no word names a file outside the folder. */
static bool stays_inside(const char *line) {
    for (const char *slash = strchr(line, '/'); slash; slash = strchr(slash + 1, '/'))
        if (slash == line || slash[-1] < '0' || slash[-1] > '9') return false;
    return !strstr(line, "..");
}

static void run_line(char *line) {
    enum { MOST_WORDS = 40 };
    static const command *const commands[] = {&search_command, &align_command, &index_command,
                                              &dtw_command,    &scan_command,  &sort_command};
    const char *name = strsep(&line, " "), *words[MOST_WORDS + 3] = {"--memory=64M"};
    int count = 1;
    while (line && count < MOST_WORDS) words[count++] = strsep(&line, " ");
    words[count++] = "--device=cpu";
    words[count] = "--output=/dev/null";
    for (int i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(name, commands[i]->name) == 0) fuzz_run(commands[i], words);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static bool prepared;
    if (!prepared) prepare();
    prepared = true;
    char *line = strndup((const char *)data, size);
    CHECK(line);
    if (stays_inside(line)) run_line(line);
    free(line);
    return 0;
}
