/* The main function of a harness whose cases take a dtw_rig. They are tiny, but large on a real card, unless
 * --size says otherwise. */
#ifndef WM_TESTS_DTW_HARNESS_H
#define WM_TESTS_DTW_HARNESS_H

#include "dtw/trial.h"

typedef const dtw_rig *rig_pointer;
static void check_rig(const dtw_rig *r) { CHECK_EQUAL(wm_memory_used(r->rig.inputs), 0); }
#define LARGEST_SIZE LARGE

#include "support/harness.h"

static uint64_t usual_size(const char *devices) {
#ifdef WM_EMULATOR
    (void)devices;
    return TINY;
#else
    return strstr(devices, "cuda") ? LARGE : TINY;
#endif
}

static int run_harness(int argc, char **argv, const suite *suites, int count) {
    settings s = parse_settings(argc, argv, suites, count);
    const int absence = look_for_back_ends(&s);
    if (absence) return absence;

    if (!s.size) s.size = usual_size(s.devices);
    const dtw_rig r = {{s.devices, s.isa, test_context()}, (int)s.size, s.verbose};
    run_suites(&s, &r);
    wm_context_free(r.rig.inputs);
    return 0;
}

#endif
