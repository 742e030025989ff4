/* The reader of substitution matrices. */
#include <warpmatch/align.h>

#include "fuzz/fuzz.h"

const fuzz_seed fuzz_seeds[] = {
    SEED("# bases\n   A  C  G  T  N\nA  5 -4 -4 -4 -2\nC -4  5 -4 -4 -2\nG -4 -4  5 -4 -2\nT -4 -4 -4  5 -2\n"
         "N -2 -2 -2 -2 -1\n"),
    SEED("\357\273\277,a,w,x,*\r\na,4,-3,0,-4\r\nw,-3,32767,-2,-4\r\nx,0,-2,-1,-4\r\n*,-4,-4,-32767,+1\r\n"),
    SEED("\377\376 \0A\0\n\0A\0 \0\061\0\n\0"),
};
const int fuzz_seed_count = COUNT_OF(fuzz_seeds);

static void check_scores(const wm_scoring *scoring) {
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ*";
    for (const char *query = letters; *query; query++)
        for (const char *target = letters; *target; target++) {
            const int32_t score = wm_scoring_substitution(scoring, *query, *target);
            CHECK(score == WM_NO_SCORE || (score >= -WM_MAX_SCORING_VALUE && score <= WM_MAX_SCORING_VALUE));
        }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_case input = fuzz_begin(data, size);
    wm_scoring_options options = WM_SCORING_OPTIONS;
    options.matrix = input.path;
    wm_scoring *scoring = NULL;
    const wm_status status = wm_scoring_create(input.ctx, &options, &scoring);
    CHECK((status == WM_OK) == (scoring != NULL));
    if (scoring) check_scores(scoring);
    wm_scoring_free(scoring);
    fuzz_end(&input, status);
    return 0;
}
