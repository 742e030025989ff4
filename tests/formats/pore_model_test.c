/* Tables of k-mers: the forms that are published or that people save, and each refusal. */
#include <warpmatch/nanopore.h>

#include "formats/support.h"

static wm_context *ctx;

#define ROWS "A\t80.5\t1.5\nC\t90\t2\nG\t70.25\t1\nT\t110\t3\n"

static wm_pore_model *read_model(blob content) {
    put_file("in", content);
    wm_pore_model *model = NULL;
    CHECK_OK(ctx, wm_pore_model_read(ctx, "in", &model));
    return model;
}

static void check_table(blob content, bool with_deviations) {
    static const float levels[] = {80.5F, 90, 70.25F, 110}, deviations[] = {1.5F, 2, 1, 3};
    wm_pore_model *model = read_model(content);
    const wm_pore_model_info *info = wm_pore_model_describe(model);
    CHECK(info->k == 1 && with_deviations == (info->deviations != NULL));
    for (int i = 0; i < 4; i++)
        if (info->levels[i] != levels[i] || (with_deviations && info->deviations[i] != deviations[i]))
            FAIL("k-mer %d is misread in: %s", i, content.data);
    wm_pore_model_free(model);
}

static void forms(void) {
    static const char *const weighted[] = {
        ROWS,
        "#k\t1\n#strand\ttemplate\nkmer\tlevel_mean\tlevel_stdv\n" ROWS,
        "\xef\xbb\xbft 110 3 9\r\n\r\ng  70.25  1 9\r\n# a comment\r\nc 9e1 2 9\r\na 80.5 1.5 9",
        "kmer\tweight\tlevel_stdv\tlevel_mean\nA\t7\t1.5\t80.5\nC\t7\t2\t90\nG\t7\t1\t70.25\nU\t7\t3\t110\n",
        "#kmer level_stdv level_mean\nA 1.5 80.5\nC 2 90\nG 1 70.25\nT 3 110\n",
        "\"KMER\",\"level_mean\",\"level_stdv\"\r\"A\",80.5,1.5\r\"C\",90,2\r\"G\",70.25,1\r\"T\",110,3\r,,"
        "\r",
        "sep=;\nA;80,5;1,5\nC;90;2\nG;70,25;1\nT;110;3\n",
        "A\t80,5\t1,5\nC\t90\t2\nG\t70,25\t1\nT\t110\t3\n",
        "A , 80.5 , 1.5\nC , 90 , 2\nG , 70.25 , 1\nT , 110 , 3\n"};
    static const char *const plain[] = {"A\t80.5\nC\t90\nG\t70.25\nT\t110\n",
                                        "kmer pA\nA 80.5\nC 90\nG 70.25\nT 110\n",
                                        ("kmer level_mean sd_mean\n" ROWS)};
    for (int i = 0; i < COUNT_OF(weighted); i++) check_table(blob_of(weighted[i], strlen(weighted[i])), true);
    for (int i = 0; i < COUNT_OF(plain); i++) check_table(blob_of(plain[i], strlen(plain[i])), false);
    check_table(gzipped(BLOB(ROWS)), true);
    check_table(zstd_frame(BLOB(ROWS)), true);
}

static void order(void) {
    blob text = BLOB("");
    for (int i = 0; i < 64; i++) {
        const int kmer = i * 27 % 64;
        char row[32];
        const int size = snprintf(row, sizeof row, "%c%c%c\t-%d\n", "ACGT"[kmer / 16], "acgt"[kmer / 4 % 4],
                                  "ACGT"[kmer % 4], kmer);
        text = joined(text, blob_of(row, (size_t)size));
    }
    wm_pore_model *model = read_model(text);
    CHECK_EQUAL(wm_pore_model_describe(model)->k, 3);
    for (int i = 0; i < 64; i++) CHECK(wm_pore_model_describe(model)->levels[i] == (float)-i);
    wm_pore_model_free(model);
}

static void molecules(void) {
    static const struct {
        const char *text, *kit;
        wm_molecule molecule;
    } cases[] = {
        {ROWS, "", WM_MOLECULE_AUTO},
        {"A 1\nC 2\nG 3\nu 4\n", "", WM_RNA},
        {"#kit\tr9.4_450bps\n" ROWS, "r9.4_450bps", WM_DNA},
        {"# kit r9.4_70bps\n" ROWS, "r9.4_70bps", WM_RNA},
        {"#kit\tSQK-RNA004\n" ROWS, "SQK-RNA004", WM_RNA},
        {"#alphabet\tu_to_t_rna\n" ROWS, "", WM_RNA},
        {"#ont_model_name\tdna_r10.4.1\n" ROWS, "", WM_DNA},
        {"#kit\tinternal\n#alphabet\tnucleotide\n# not for RNA\n" ROWS, "internal", WM_MOLECULE_AUTO}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        wm_pore_model *model = read_model(blob_of(cases[i].text, strlen(cases[i].text)));
        CHECK_EQUAL(wm_pore_model_describe(model)->molecule, cases[i].molecule);
        CHECK(strcmp(wm_pore_model_describe(model)->kit, cases[i].kit) == 0);
        wm_pore_model_free(model);
    }
}

static void check_refused(blob content, const char *words) {
    put_file("in", content);
    wm_pore_model *model = NULL;
    CHECK_FAILS(ctx, wm_pore_model_read(ctx, "in", &model), WM_EFORMAT, words);
    CHECK(!model);
}

static void refusals(void) {
    check_refused(BLOB(""), "in: it has no k-mers");
    check_refused(BLOB("#k 6\nkmer level_mean\n"), "in: it has no k-mers");
    check_refused(BLOB("AA 1\nAC 2\nAT 3\n"), "it has 3 of the 16 2-mers; the first that it lacks is AG");
    check_refused(BLOB("A 1\nC 1\nG 1\nT 1\n"), "all its levels are equal");
    check_refused(BLOB(ROWS "\nU\t1\t1\n"), "in: line 6: 'U' has a row already");
    check_refused(BLOB("A 1\nCC 2\n"), "line 2: 'CC' has 2 letters, but the k-mers above it have 1");
    check_refused(BLOB("AAAAAAAAAAAAA 1\n"), "a k-mer may have 12");
    check_refused(BLOB("A 1\nM 2\n"), "line 2: 'M' is not a k-mer");
    check_refused(BLOB(">chr1\nACGT\n"), "line 1: expected 2 fields");
    check_refused(BLOB("A\t1\t2\nC\t\t2\n"), "line 2: expected 3 fields");
    check_refused(BLOB("A,1\nC,2,5\n"), "line 2: expected 2 fields");
    check_refused(BLOB("kmer sd_mean weight\n" ROWS), "names no column level_mean");
    check_refused(BLOB("A nan\n"), "line 1: the level 'nan' is not a number");
    check_refused(BLOB("A 1e99\n"), "the level '1e99' is too large");
    check_refused(BLOB("A 1 #N/A\n"), "the deviation '#N/A' is not a number");
    check_refused(BLOB("A 1 0\n"), "the deviation '0' is not above 0");
    check_refused(BLOB("\x89HDF\0"), "NUL byte");
    check_refused(repeated('A', 5000), "over 4096 bytes");
    const blob packed = gzipped(BLOB(ROWS));
    check_refused(blob_of(packed.data, packed.size - 4), "truncated");
    wm_pore_model *model = NULL;
    CHECK_FAILS(ctx, wm_pore_model_read(ctx, NULL, &model), WM_EINVAL, "name of the pore model is empty");
    CHECK_FAILS(ctx, wm_pore_model_read(ctx, "absent", &model), WM_EIO, "absent");
}

static wm_status attempt(wm_context *context, void *user) {
    (void)user;
    wm_pore_model *model = NULL;
    const wm_status status = wm_pore_model_read(context, "in", &model);
    wm_pore_model_free(model);
    return status;
}

static void allocations(void) {
    put_file("in", gzipped(BLOB(ROWS)));
    fail_each_allocation(ctx, attempt, NULL);
}

int main(void) {
    ctx = enter_test();
    RUN(forms);
    RUN(order);
    RUN(molecules);
    RUN(refusals);
    RUN(allocations);
    leave_test(ctx);
    return 0;
}
