/* Throngs are rare, so the host sorts them, one at a time, wherever they lie. */
#include "spatial/layer/arrange.h"

#include "runtime/progress.h"
#include "runtime/spill.h"
#include "spatial/layer/kinds.h"
#include "spatial/layer/throng_step.h"
#include "spatial/tree/packing.h"

enum { FEW_ITEMS = 32 }; /* of a list within a throng, which stay as they are */

typedef enum list { MEMBERS, PATHS, POINTS } list;

/* A throng by itself, on the host. Its offsets count from 0, and `to` has the counts that are done. */
typedef struct arranging {
    wm_worker host;
    wm_outlines from, to;
    wm_xy *spots;
} arranging;

/* ---- The order of a list ---- */

typedef struct order {
    int32_t begin, count;
    const int32_t *places; /* from `begin`, or NULL to leave the items as they are */
    wm_loan loan;
} order;

static int32_t item_at(const order *o, int32_t i) { return o->begin + (o->places ? o->places[i] : i); }

/* An item's first vertex stands for it. An empty one has a neighbour's. */
static wm_xy spot_of(const wm_outlines *outlines, list of, int32_t item) {
    if (of == MEMBERS) item = outlines->member_paths[item];
    if (of != POINTS) item = outlines->path_vertices[item];
    return outlines->xy[wm_min(item, outlines->counts.vertices - 1)];
}

static wm_status find_order(arranging *a, list of, order *o) {
    if (o->count <= FEW_ITEMS) return WM_OK;
    for (int32_t i = 0; i < o->count; i++) a->spots[i] = spot_of(&a->from, of, o->begin + i);
    const wm_strided x = {(const char *)&a->spots->x, sizeof *a->spots, sizeof(double)};
    const wm_strided y = {(const char *)&a->spots->y, sizeof *a->spots, sizeof(double)};
    const wm_packing packing = {.boxes = {.column = {x, y}, .count = o->count, .points = true}};
    wm_pack pack;
    const wm_status status = wm_pack_rows(&a->host, &packing, &o->loan, &pack);

    /* A pack leaves out what is not finite. Such a row matches nothing, in any order. */
    if (status == WM_OK && pack.level[0].count == o->count) o->places = pack.rows;
    return status;
}

static order children_of(const int32_t *offsets, int32_t owner) {
    return (order){.begin = offsets[owner], .count = offsets[owner + 1] - offsets[owner]};
}

/* ---- Copying in that order ---- */

static wm_status copy_path(arranging *a, int32_t path, bool of_points) {
    wm_outline_counts *done = &a->to.counts;
    order vertices = children_of(a->from.path_vertices, path);
    const wm_status status = of_points ? find_order(a, POINTS, &vertices) : WM_OK;
    for (int32_t i = 0; i < vertices.count; i++)
        a->to.xy[done->vertices++] = a->from.xy[item_at(&vertices, i)];
    a->to.path_vertices[++done->paths] = (int32_t)done->vertices;
    wm_repay(&vertices.loan);
    return status;
}

static wm_status copy_member(arranging *a, int32_t member) {
    wm_outline_counts *done = &a->to.counts;
    order paths = children_of(a->from.member_paths, member);
    wm_status status = find_order(a, PATHS, &paths);
    for (int32_t i = 0; i < paths.count && status == WM_OK; i++)
        status = copy_path(a, item_at(&paths, i), a->from.dimensions[member] == 0);
    a->to.dimensions[done->members] = a->from.dimensions[member];
    a->to.member_paths[++done->members] = (int32_t)done->paths;
    wm_repay(&paths.loan);
    return status;
}

static wm_status copy_row(arranging *a) {
    a->to.counts = (wm_outline_counts){0};
    a->to.member_paths[0] = a->to.path_vertices[0] = 0;
    order members = {.count = (int32_t)a->from.counts.members};
    wm_status status = find_order(a, MEMBERS, &members);
    for (int32_t i = 0; i < members.count && status == WM_OK; i++)
        status = copy_member(a, item_at(&members, i));
    wm_repay(&members.loan);
    return status;
}

/* ---- To the host and back ---- */

static wm_status put_back(wm_worker *worker, void *to, const void *from, int64_t bytes) {
    return worker->card ? wm_upload(worker, to, from, bytes) : wm_worker_copy(worker, to, from, bytes);
}

/* Fetches a throng of `all` into `own`, or puts it back. */
static wm_status exchange(wm_worker *worker, const wm_outlines *all, wm_throng t, const wm_outlines *own,
                          bool back) {
    const struct {
        void *there, *here;
        int64_t bytes;
    } arrays[] = {{all->dimensions + t.first_member, own->dimensions, own->counts.members},
                  {all->member_paths + t.first_member, own->member_paths,
                   (own->counts.members + 1) * (int64_t)sizeof(int32_t)},
                  {all->path_vertices + t.run.first_path, own->path_vertices,
                   (own->counts.paths + 1) * (int64_t)sizeof(int32_t)},
                  {all->xy + t.run.begin, own->xy, own->counts.vertices * (int64_t)sizeof(wm_xy)}};
    wm_status status = WM_OK;
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays && status == WM_OK; i++)
        status = back ? put_back(worker, arrays[i].there, arrays[i].here, arrays[i].bytes)
                      : wm_worker_read(worker, arrays[i].here, arrays[i].there, arrays[i].bytes);
    return status == WM_OK && back && worker->card ? wm_upload_flush(worker) : status;
}

static void shift_offsets(const wm_outlines *own, int32_t paths, int32_t vertices) {
    for (int64_t i = 0; i <= own->counts.members; i++) own->member_paths[i] += paths;
    for (int64_t i = 0; i <= own->counts.paths; i++) own->path_vertices[i] += vertices;
}

static void carve_throng(wm_carver *carver, wm_throng t, arranging *a) {
    const wm_outline_counts counts = {1, t.end_member - t.first_member, t.run.end_path - t.run.first_path,
                                      t.run.end - t.run.begin};
    wm_outlines_carve(carver, counts, &a->from);
    wm_outlines_carve(carver, counts, &a->to);
    WM_CARVE(carver, a->spots, wm_max(wm_max(counts.members, counts.paths), counts.vertices));
}

static wm_status arrange_throng(wm_worker *worker, const wm_outlines *all, wm_throng t) {
    arranging a = {.host.ctx = worker->ctx};
    wm_carver carver = {0};
    carve_throng(&carver, t, &a);
    wm_loan loan;
    wm_status status = wm_borrow_or_spill(&a.host, carver.used, &loan);
    if (status != WM_OK) return status;
    carve_throng(&(wm_carver){.memory = loan.data}, t, &a);
    status = exchange(worker, all, t, &a.from, false);
    if (status == WM_OK) {
        shift_offsets(&a.from, -t.run.first_path, -t.run.begin);
        status = copy_row(&a);
    }
    if (status == WM_OK) {
        shift_offsets(&a.to, t.run.first_path, t.run.begin);
        status = exchange(worker, all, t, &a.to, true);
    }
    wm_repay(&loan);
    return status == WM_OK ? wm_progress_add(worker->ctx, 0) : status;
}

/* ---- Finding them ---- */

static int64_t most_throngs(wm_shape_kind kind, wm_outline_counts counts) {
    if (kind == WM_LINESTRING) return 0;
    const int64_t parts = wm_nestings[kind].dimension > 0 ? counts.paths : counts.vertices;
    return wm_min(counts.rows, parts / (WM_MANY_PARTS + 1));
}

wm_status wm_outlines_arrange(wm_worker *worker, wm_shape_kind kind, const wm_outlines *outlines) {
    const int64_t most = most_throngs(kind, outlines->counts);
    if (most == 0) return WM_OK;
    int64_t count = 0;
    wm_loan loan;
    wm_status status =
        wm_borrow_or_spill(worker, (int64_t)sizeof count + most * (int64_t)sizeof(wm_throng), &loan);
    if (status != WM_OK) return status;
    const wm_find_throngs_step step = {*outlines, loan.data, (wm_throng *)((int64_t *)loan.data + 1)};
    status = wm_worker_zero(worker, step.count, sizeof count);
    if (status == WM_OK)
        status = wm_spatial_backend_of(worker)->find_throngs(worker, &step, outlines->counts.rows);
    if (status == WM_OK) status = wm_worker_read(worker, &count, step.count, sizeof count);
    for (int64_t i = 0; i < count && status == WM_OK; i++) {
        wm_throng throng;
        status = wm_worker_read(worker, &throng, &step.throngs[i], sizeof throng);
        if (status == WM_OK) status = arrange_throng(worker, outlines, throng);
    }
    wm_repay(&loan);
    return status;
}
