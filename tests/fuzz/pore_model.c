/* The reader of pore models. */
#include <math.h>

#include <warpmatch/nanopore.h>

#include "fuzz/fuzz.h"

const fuzz_seed fuzz_seeds[] = {
    SEED("A\t-0.5\nC\t0.25\nG\t-1\nT\t1.5e0\n"),
    SEED("#kit\tr9.4_70bps\n#k\t1\nkmer\tlevel_mean\tlevel_stdv\tweight\nu 1 2 3\ng 2 1 3\nc 3 1 3\na 4 1 3"),
    SEED("\357\273\277sep=;\r\n#kmer;stdv;mean\r\n\"A\";1,5;2\r\nC;1;3\r\nG;1;4\r\nT;1;5\r\n;;\r\n"),
    SEED("AA,1\nAC,2\nAG,3\nAT,4\nCA,1\nCC,2\nCG,3\nCT,4\nGA,1\nGC,2\nGG,3\nGT,4\nTA,1\nTC,2\nTG,3\nTT,4\n"),
};
const int fuzz_seed_count = COUNT_OF(fuzz_seeds);

static void check_model(const wm_pore_model_info *info) {
    CHECK(info->k >= 1 && info->molecule >= WM_MOLECULE_AUTO && info->molecule <= WM_RNA);
    for (const char *at = info->kit; *at; at++) CHECK(*at >= ' ' && *at <= '~');
    for (int64_t i = 0; i < INT64_C(1) << 2 * info->k; i++) {
        CHECK(isfinite(info->levels[i]));
        CHECK(!info->deviations || (isfinite(info->deviations[i]) && info->deviations[i] > 0));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_case input = fuzz_begin(data, size);
    wm_pore_model *model = NULL;
    const wm_status status = wm_pore_model_read(input.ctx, input.path, &model);
    CHECK((status == WM_OK) == (model != NULL));
    if (model) check_model(wm_pore_model_describe(model));
    wm_pore_model_free(model);
    fuzz_end(&input, status);
    return 0;
}
