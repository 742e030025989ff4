/* What the tests of the CPU's sweeps and small pairs share. */
#ifndef WM_TESTS_CPU_CASES_H
#define WM_TESTS_CPU_CASES_H

#include "align/cpu/small/kernel.h"
#include "align/cpu/sweep_kernel.h"
#include "reference/align.h"
#include "scoring/samples.h"
#include "support/check.h"

void check_sweeps(const wm_sweep_kernel *chosen);
void check_small(const wm_small_kernel *chosen);

enum { MOST_SEQUENCES = 512, MOST_CODES = 2 << 20 };

/* A seeded case: a context with three threads, a scoring, and a set of sequences that grows. */
typedef struct test_case {
    uint64_t seed, random;
    wm_context *ctx;
    wm_scoring *scoring;
    const char *letters; /* that new sequences are drawn from */
    wm_sequences set;
    int64_t offsets[MOST_SEQUENCES + 1];
    uint8_t codes[MOST_CODES];
} test_case;

/* It has the default protein scoring. */
test_case *new_case(uint64_t seed);
void free_case(test_case *c);

/* Takes the scoring over, and chooses letters for it. */
void use_scoring(test_case *c, wm_scoring *scoring);

/* These add a sequence to the set. */
wm_seq add_random(test_case *c, int64_t length);
wm_seq add_relative(test_case *c, wm_seq model, int64_t length);
wm_seq add_pattern(test_case *c, const char *pattern);

/* From 1 to `most`, and often beside a multiple of a vector's lanes. */
int64_t edgy_length(test_case *c, int64_t most);

/* A call to repeat under trying conditions. */
typedef wm_status (*trial)(test_case *c, const void *arguments);

/* The call counts `cells` as its progress, stops when it is canceled, and fails cleanly at each allocation.
 */
void check_conduct(test_case *c, trial call, const void *arguments, double cells);

#endif
