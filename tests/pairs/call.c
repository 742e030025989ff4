#include "pairs/call.h"

/* ---- Laying the input out ---- */

/* `shape` has `axes` lengths and then as many strides. The items lie a few places into their block. */
static const wm_array *place_array(call *c, wm_device device, wm_type type, int32_t axes,
                                   const int64_t *shape, const void *items, uint64_t *random) {
    const int64_t size = shape[0] * (axes == 2 ? shape[1] : 1) * type.bits / 8;
    const int64_t skipped = random_between(random, 0, 3) * type.bits / 8;
    char *block = place(&c->store, HOST, NULL, skipped + size);
    memcpy(block + skipped, items, (size_t)size);
    int64_t *lengths = place(&c->store, HOST, shape, 2 * axes * (int64_t)sizeof *shape);
    const wm_array array = {
        place(&c->store, device, block, skipped + size),        device,           axes, type, lengths,
        axes == 1 && one_in(random, 2) ? NULL : lengths + axes, (uint64_t)skipped};
    return place(&c->store, HOST, &array, sizeof array);
}

static const wm_array *place_integers(call *c, int32_t axes, const int64_t *shape, const int64_t *items,
                                      uint64_t *random) {
    const wm_device device = one_in(random, 2) && !c->integers_at_home ? HOST : c->home;
    if (one_in(random, 2))
        return place_array(c, device, (wm_type){WM_INT, 64, 1}, axes, shape, items, random);
    const int64_t count = shape[0] * (axes == 2 ? shape[1] : 1);
    int32_t *narrow = place(&c->store, HOST, NULL, 4 * count);
    for (int64_t i = 0; i < count; i++) narrow[i] = (int32_t)items[i];
    return place_array(c, device, (wm_type){WM_INT, 32, 1}, axes, shape, narrow, random);
}

/* The margins hold no letters. */
static wm_strings place_text(call *c, texts list, uint64_t *random) {
    const joined_texts joined = join_texts(list, one_in(random, 2) ? 0 : random_between(random, 1, 70));
    const wm_type type = {one_in(random, 4) ? WM_INT : WM_UINT, 8, 1};
    wm_strings strings = {0};
    strings.letters = place_array(c, c->home, type, 1, (int64_t[]){joined.size, 1}, joined.letters, random);
    strings.offsets = place_integers(c, 1, (int64_t[]){list.count + 1, 1}, joined.offsets, random);
    free_joined(joined);
    return strings;
}

/* A whole set, or a slice of one that has a sequence more at each end. */
static wm_strings place_set(call *c, texts list, uint64_t *random) {
    const bool sliced = one_in(random, 2);
    texts whole = {0};
    if (sliced) add_text(&whole, strdup("GATTACA"));
    for (int64_t i = 0; i < list.count; i++) add_text(&whole, strdup(list.items[i]));
    if (sliced) add_text(&whole, strdup("TAG"));
    wm_sequences *set = c->sets[c->set_count++] = make_set(c->store.ctx, whole);
    free_texts(whole);
    if (sliced)
        CHECK_OK(c->store.ctx,
                 wm_sequences_slice(c->store.ctx, set, 1, list.count + 1, &c->sets[c->set_count++]));
    return (wm_strings){.set = c->sets[c->set_count - 1]};
}

/* By rows, or by columns. */
static const wm_array *place_pairs(call *c, uint64_t *random) {
    const problem *p = c->problem;
    const bool by_rows = one_in(random, 2);
    const int64_t shape[] = {p->count, 2, by_rows ? 2 : 1, by_rows ? 1 : p->count};
    int64_t *items = place(&c->store, HOST, NULL, 16 * p->count);
    for (int64_t i = 0; i < p->count; i++) {
        items[i * shape[2]] = p->pairs[i].query;
        items[i * shape[2] + shape[3]] = p->pairs[i].target;
    }
    return place_integers(c, 2, shape, items, random);
}

static call lay_out(const rig *r, const problem *p, uint64_t random, bool sets, bool resident) {
    call c = {p, open_context(r, p->threads), open_store(), .home = HOST, .integers_at_home = resident};
    if (one_in(&random, 2) || resident) CHECK_OK(c.ctx, wm_device_choose(c.ctx, HOST, &c.home));
    sets &= c.home.kind == WM_CPU;
    c.queries = (sets && one_in(&random, 2) ? place_set : place_text)(&c, p->queries, &random);
    c.targets = (sets && one_in(&random, 2) ? place_set : place_text)(&c, p->targets, &random);
    if (p->options.pairing == WM_PAIR_LISTED) c.pairs = place_pairs(&c, &random);
    return c;
}

call open_call(const rig *r, const problem *p, uint64_t seed) { return lay_out(r, p, seed, true, false); }

call open_text_call(const rig *r, const problem *p, uint64_t seed) {
    return lay_out(r, p, seed, false, false);
}

call open_resident_call(const rig *r, const problem *p, uint64_t seed) {
    return lay_out(r, p, seed, false, true);
}

void close_call(call *c) {
    while (c->set_count > 0) wm_sequences_free(c->sets[--c->set_count]);
    close_store(&c->store);
    close_context(c->ctx);
}

/* ---- Calling ---- */

wm_align_options options_of(const call *c) {
    wm_align_options options = c->problem->options;
    options.pairs = c->pairs;
    return options;
}

wm_status align(const call *c, wm_hits **hits) {
    const wm_align_options options = options_of(c);
    return wm_align_tuned(c->ctx, &c->queries, &c->targets, c->problem->scoring, &options,
                          &c->problem->tuning, hits);
}

static void check_columns(const call *c, const wm_hits *hits) {
    const int32_t detail = c->problem->options.detail;
    const void *const ends[] = {hits->query_end, hits->target_end};
    const void *const begins[] = {hits->query_begin, hits->target_begin};
    const void *const paths[] = {hits->matches,     hits->mismatches,    hits->gap_opens,
                                 hits->gap_letters, hits->cigar_offsets, hits->cigar};
    CHECK_EQUAL(hits->count, c->problem->count);
    CHECK(hits->device.kind == c->home.kind && hits->device.index == c->home.index);
    CHECK(hits->query && hits->target && hits->score && hits->strand && !hits->evalue && !hits->bit_score);
    for (int i = 0; i < COUNT_OF(ends); i++) CHECK((ends[i] != NULL) == (detail >= WM_DETAIL_END));
    for (int i = 0; i < COUNT_OF(begins); i++) CHECK((begins[i] != NULL) == (detail >= WM_DETAIL_SPAN));
    for (int i = 0; i < COUNT_OF(paths); i++) CHECK((paths[i] != NULL) == (detail >= WM_DETAIL_CIGAR));
}

void check_hits(call *c, const expected *e, wm_hits *hits) {
    const problem *p = c->problem;
    check_columns(c, hits);
    const wm_hits h = fetch_hits(&c->store, hits);
    wm_hits_free(hits);
    CHECK_EQUAL(h.cigar_runs, h.cigar ? h.cigar_offsets[h.count] : 0);
    if (h.cigar) CHECK_EQUAL(h.cigar_offsets[0], 0);
    for (int64_t i = 0; i < h.count; i++) {
        CHECK(h.query[i] == p->pairs[i].query && h.target[i] == p->pairs[i].target);
        check_row(e, &h, i);
        if (h.cigar && i < p->period) check_cigar(p, &h, i);
    }
}

void check_call(call *c, const expected *e) {
    wm_hits *hits = NULL;
    if (align(c, &hits) != WM_OK) {
        describe_problem(c->problem);
        FAIL("the call failed: %s", wm_context_error(c->ctx));
    }
    check_hits(c, e, hits);
}
