#include "sort/rig.h"

#include "runtime/context.h"
#include "runtime/scheduler.h"

static const wm_device HOST = {WM_CPU, 0};
static const wm_type BYTE = {WM_UINT, 8, 1};

void renew_context(rig *r) {
    wm_context_free(r->ctx);
    r->ctx = test_context();
    CHECK_OK(r->ctx, wm_context_set_isa(r->ctx, r->isa));
    CHECK_OK(r->ctx, wm_context_set_devices(r->ctx, r->devices));
}

void open_rig(rig *r) {
    r->own = test_context();
    renew_context(r);
    CHECK_OK(r->ctx, wm_device_choose(r->ctx, HOST, &r->device));
    if (r->device.kind == WM_CPU) return;
    CHECK_OK(r->own, wm_gpu_select(r->own, r->device.index, NULL));
    CHECK_OK(r->own, wm_stream_create(r->own, &r->stream));
}

void close_rig(rig *r) {
    wm_stream_free(r->stream);
    wm_context_free(r->ctx);
    wm_context_free(r->own);
    r->ctx = r->own = NULL;
    r->stream = NULL;
}

wm_device random_home(const rig *r, uint64_t *random) { return one_in(random, 5) ? HOST : r->device; }

static wm_array on_host(char *data, const wm_array *like) { // NOLINT(readability-non-const-parameter)
    return (wm_array){data, HOST, 1, BYTE, like->shape, NULL, 0};
}

void load_trial(const trial *t) {
    for (int part = 0; part < PARTS; part++) {
        const wm_array before = on_host(t->problem->blocks[part].before, t->blocks[part]);
        CHECK_OK(t->rig->own, wm_array_copy(t->rig->own, &before, t->blocks[part]));
    }
}

trial open_trial(const rig *r, const problem *p, wm_device home) {
    if (r->verbose) describe_problem(p);
    trial t = {r, p, home, .stream = r->stream};
    for (int part = 0; part < PARTS; part++) {
        CHECK_OK(r->own, wm_array_create(r->own, home, BYTE, 1, &p->blocks[part].bytes, &t.blocks[part]));
        t.seen[part] = allocate(p->blocks[part].bytes, 1);
    }
    load_trial(&t);
    return t;
}

void close_trial(trial *t) {
    for (int part = 0; part < PARTS; part++) {
        wm_array_free(t->blocks[part]);
        free(t->seen[part]);
    }
}

static wm_status call(wm_context *ctx, const problem *p, const wm_array *const *arrays,
                      const wm_sort_options *options) {
    switch (p->recipe.operation) {
    case SORT: return wm_sort(ctx, arrays[KEYS], options, arrays[SORTED]);
    case ARGSORT: return wm_argsort(ctx, arrays[KEYS], options, arrays[SORTED], arrays[INDICES]);
    case TOPK: return wm_topk(ctx, arrays[KEYS], p->recipe.k, options, arrays[SORTED], arrays[INDICES]);
    case BY_KEY:
        return wm_sort_by_key(ctx, arrays[KEYS], arrays[VALUES], options, arrays[SORTED],
                              arrays[SORTED_VALUES]);
    default: return wm_argsort_columns(ctx, &arrays[KEYS], p->columns, options, arrays[INDICES]);
    }
}

wm_status call_trial(const trial *t) {
    problem p = *t->problem;
    wm_array described[PARTS];
    const wm_array *arrays[PARTS];
    for (int part = 0; part < PARTS; part++) {
        tensor *x = &p.tensors[part];
        described[part] = (wm_array){t->blocks[x->block]->data, t->home,    x->shape.axes,     x->type,
                                     x->shape.lengths,          x->strides, (uint64_t)x->first};
        arrays[part] = x->present ? &described[part] : NULL;
    }
    p.options.offsets = arrays[OFFSETS];
    p.options.stream = t->stream;
    const wm_status status = call(t->rig->ctx, &p, arrays, &p.options);
    wm_dismiss_workers(t->rig->ctx); /* who keep their rings */
    CHECK_EQUAL(wm_memory_used(t->rig->ctx), 0);
    wm_card *card = NULL;
    if (t->rig->device.kind == WM_CUDA && wm_card_find(t->rig->ctx, t->rig->device.index, &card) == WM_OK)
        CHECK_EQUAL(card->ledger.used, 0);
    return status;
}

char *const *look_at_trial(const trial *t) {
    wm_context *own = t->rig->own;
    if (t->home.kind == WM_CUDA) CHECK_OK(own, wm_stream_wait(own, t->stream));
    for (int part = 0; part < PARTS; part++) {
        const wm_array seen = on_host(t->seen[part], t->blocks[part]);
        CHECK_OK(own, wm_array_copy(own, t->blocks[part], &seen));
    }
    return t->seen;
}

void check_recipe(const rig *r, uint64_t *random, recipe what) {
    problem p = make_problem(random, what);
    trial t = open_trial(r, &p, random_home(r, random));
    if (one_in(random, 4)) t.stream = NULL;
    CHECK_OK(r->ctx, wm_context_set_threads(r->ctx, (int32_t)random_between(random, 1, 5)));
    CHECK_OK(r->ctx, call_trial(&t));
    check_answer(&p, look_at_trial(&t));
    close_trial(&t);
    free_problem(&p);
}
