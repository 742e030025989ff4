/* Running problems through the public call, with their input held in any of the ways that it takes. */
#ifndef WM_TESTS_PAIRS_CALL_H
#define WM_TESTS_PAIRS_CALL_H

#include "pairs/expected.h"
#include "pairs/store.h"

typedef struct call {
    const problem *problem;
    wm_context *ctx; /* the one under test */
    store store;
    wm_device home;        /* of the letters */
    bool integers_at_home; /* all of them, and not only some at random */
    wm_strings queries, targets;
    const wm_array *pairs;
    wm_sequences *sets[4];
    int set_count;
} call;

/* The seed chooses between sets, slices and text, the host and the rig's first card, and kinds of integers.
 */
call open_call(const rig *r, const problem *p, uint64_t seed);

/* Likewise, but never with sets, so the texts may hold any characters. */
call open_text_call(const rig *r, const problem *p, uint64_t seed);

/* Likewise, with all the arrays on the rig's first card if it has one. */
call open_resident_call(const rig *r, const problem *p, uint64_t seed);

/* It fails if anything has leaked. */
void close_call(call *c);

wm_align_options options_of(const call *c);
wm_status align(const call *c, wm_hits **hits);

/* Holds a table to align.h and to the reference, and frees it. */
void check_hits(call *c, const expected *e, wm_hits *hits);

/* Aligns, and checks the hits. */
void check_call(call *c, const expected *e);

#endif
