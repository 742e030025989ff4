/* The reader of the results that align --checkpoint keeps of a finished batch. An input's first byte chooses
 * the report, and the rest edits the file. Results that are taken must be safe to print. */
#include "fuzz/command.h"
#include "fuzz/files.h"
#include "hash.h"

#define FILE_NAME "batch-1.results"

const fuzz_seed fuzz_seeds[] = {SEED("\0\10\0\1\1"), SEED("\1\25\0\2\1"), SEED("\2\75\0\0\7"),
                                SEED("\3\20\0\3\1")};
const int fuzz_seed_count = COUNT_OF(fuzz_seeds);

static const char *const reports[] = {"--format=paf", "--format=sam", "--format=pairwise",
                                      "--columns=std,qseq,sseq,ppos,qcovhsp"};
static stored saved;

static const char *align(const char *report, const char *output) {
    return fuzz_run(&align_command, (const char *[]){"q", "t", report, "--strand=both", "--checkpoint=.",
                                                     "--device=cpu", "--threads=1", "-o", output, NULL});
}

static void check_refusal(void) {
    CHECK(strstr(align(reports[0], "/dev/null"), "the checkpoint is damaged"));
}

static void prepare(void) {
    static const char queries[] = ">a\nACGTTGCAACGGATCCATGA\n>b\nTTTCAGGA\n",
                      targets[] = ">c\nACGTTGCAACTTGGATCGATGA\n>d\nCCTCCTGAAA\n";
    fuzz_enter_folder();
    fuzz_put("q", queries, strlen(queries));
    fuzz_put("t", targets, strlen(targets));
    CHECK(*align(reports[0], "/dev/full")); /* which leaves the batch's file */
    fuzz_get(FILE_NAME, &saved);
    fuzz_spoil_each_byte(FILE_NAME, &saved, check_refusal);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static stored file;
    if (saved.size == 0) prepare();
    if (size == 0) return 0;
    file = saved;
    fuzz_edit(&file, data + 1, size - 1);
    const uint64_t hash = hash_bytes(1, file.bytes, (int64_t)(file.size - sizeof hash));
    memcpy(file.bytes + file.size - sizeof hash, &hash, sizeof hash);
    fuzz_put(FILE_NAME, file.bytes, file.size);
    const char *error = align(reports[data[0] % COUNT_OF(reports)], "/dev/null");
    CHECK(!*error ||
          (strstr(error, FILE_NAME ": the checkpoint") && memcmp(file.bytes, saved.bytes, file.size) != 0));
    return 0;
}
