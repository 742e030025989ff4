/* The tiles of wm_dtw and wm_dtw_matrix: plans for jobs too large to run, and runs within small budgets. */
#include "dtw/tiles.h"

#include "dtw/given.h"
#include "dtw/suites.h"

/* ---- Plans ---- */

/* A set of floats without values. */
static wm_set imagine_set(trial *t, int64_t count, int32_t longest, bool ragged) {
    wm_set set = {.ctx = t->ctx,
                  .home = t->device,
                  .count = count,
                  .channels = 1,
                  .shortest = longest,
                  .longest = longest};
    set.source = (wm_source){NULL, 4LL * longest, 4, 4, 1, {WM_FLOAT, 32, 1}};
    set.offsets = ragged ? scrap(t, count + 1, sizeof *set.offsets) : NULL;
    for (int64_t i = 0; i < count && ragged; i++) {
        const int32_t length = i == count / 2 ? longest : (int32_t)any_magnitude(t, longest);
        set.offsets[i + 1] = set.offsets[i] + length;
        if (length < set.shortest) set.shortest = length;
    }
    set.samples = wm_set_offset(&set, count);
    return set;
}

static wm_crew crew_for(trial *t, const wm_set *set) {
    wm_crew crew;
    TRIAL_OK(t, wm_set_crew(set, 0, &crew));
    return (wm_crew){crew.workers, 1};
}

static void count_meetings(const wm_distance_job *job, const wm_tile *tile, uint8_t *met) {
    for (int64_t x = tile->a.first; x < tile->a.first + tile->a.count; x++)
        for (int64_t y = tile->b.first; y < tile->b.first + tile->b.count; y++) {
            if (tile->meeting != WM_ZIPPED || x == y) met[x * job->b->count + y]++;
            if (tile->meeting != job->meeting) met[y * job->b->count + x]++;
        }
}

static void check_plan(trial *t) {
    const wm_meeting meeting = (wm_meeting)between(t, WM_ZIPPED, WM_TRIANGLE);
    const wm_set a = imagine_set(t, any_magnitude(t, 300), (int32_t)any_magnitude(t, 3000000), rarely(t, 2));
    const int64_t count = meeting == WM_ZIPPED ? a.count : any_magnitude(t, 300);
    const wm_set b =
        meeting == WM_TRIANGLE ? a : imagine_set(t, count, (int32_t)any_magnitude(t, 3000000), rarely(t, 2));
    const wm_distance_job job = {&a, &b, meeting, {.radius = WM_NO_RADIUS, .channels = 1}, WM_RAW};
    wm_tiling tiling;
    TRIAL_OK(t, wm_tiling_plan(&job, crew_for(t, &a), &tiling));

    const double most = fmax(0x1p41, 16.0 * a.longest * b.longest);
    uint8_t *met = scrap(t, a.count * b.count, 1);
    double cells = 0;
    for (int64_t index = 0; index < tiling.count; index++) {
        const wm_tile tile = wm_tile_at(&job, &tiling, index);
        cells += wm_tile_cells(&job, &tile);
        TRIAL_CHECK(t, t->device.kind == WM_CPU || wm_tile_cells(&job, &tile) <= most);
        count_meetings(&job, &tile, met);
    }
    for (int64_t i = 0; i < a.count * b.count; i++)
        TRIAL_CHECK(t, met[i] == (meeting != WM_ZIPPED || i / b.count == i % b.count));
    TRIAL_CHECK(t, fabs(cells / wm_job_cells(&job) - 1) < 1e-9);
    wm_tiling_free(&tiling);
}

/* Raw floats on a card take no memory, so a tenth of a second's work is one call. */
static void check_one_call(trial *t, int64_t count, int32_t length) {
    const wm_set query = imagine_set(t, 1, length, false), rows = imagine_set(t, count, length, false);
    const wm_distance_job job = {&query, &rows, WM_CROSSED, {.radius = WM_NO_RADIUS, .channels = 1}, WM_RAW};
    wm_tiling tiling;
    TRIAL_OK(t, wm_tiling_plan(&job, crew_for(t, &rows), &tiling));
    TRIAL_CHECK(t, tiling.count == 1);
    wm_tiling_free(&tiling);
}

static void check_band_cells(trial *t) {
    const int32_t rows = (int32_t)between(t, 1, 30), columns = (int32_t)between(t, 1, 30);
    const int64_t radius = rarely(t, 5) ? WM_NO_RADIUS : between(t, 0, 31);
    const wm_band band = wm_band_of(radius, rows, columns);
    int64_t cells = 0;
    for (int32_t i = 0; i < rows; i++)
        for (int32_t j = 0; j < columns; j++) cells += band.lowest <= j - i && j - i <= band.highest;
    CHECK_EQUAL(wm_band_cells(radius, rows, columns), cells);
}

void plans_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    check_plan(&t);
    check_band_cells(&t);
    if (t.device.kind == WM_CUDA) {
        check_one_call(&t, 1 << 20, 127);
        check_one_call(&t, 1 << 18, 1023);
    }
    close_trial(&t);
}

/* ---- Runs ---- */

/* A few of the series may be large enough to overflow. */
static given make_side(trial *t, wm_device home, int64_t count) {
    outline o = {.count = (int32_t)count, .longest = (int32_t)between(t, 1, 6), .kind = NOISE};
    o.shortest = rarely(t, 2) ? 1 : o.longest;
    given g = random_set(t, FLOAT32, 1, o);
    for (int64_t huge = rarely(t, 3) ? 3 : 0; huge > 0; huge--)
        *values_of(&g, between(t, 0, count - 1)) = 0x1p100;
    present(t, &g, home);
    return g;
}

void tiles_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    CHECK_OK(t.ctx, wm_context_set_memory(t.ctx, 256 << 10));
    const wm_meeting meeting = (wm_meeting)(number % 3);
    const bool zipped = meeting == WM_ZIPPED;
    const wm_device home = rarely(&t, 3) ? t.device : HOST;
    const given a = make_side(&t, home, zipped ? between(&t, 1000, 2000) : between(&t, 30, 70));
    const given b =
        meeting == WM_TRIANGLE ? a : make_side(&t, home, zipped ? a.truth.count : between(&t, 30, 70));
    reference_terms terms = {WM_DTW_OPTIONS, 1, 0};
    terms.options.scaling = rarely(&t, 3) ? WM_Z_NORMALIZED : WM_RAW;

    const int64_t shape[] = {a.truth.count, zipped ? 1 : b.truth.count}, pairs = shape[0] * shape[1];
    const wm_array *out = blank_array(&t, home, FLOAT64, 2, shape);
    const wm_series *second = meeting == WM_TRIANGLE ? NULL : &b.series;
    TRIAL_OK(&t, (zipped ? wm_dtw : wm_dtw_matrix)(t.ctx, &a.series, second, &terms.options, out));
    const double *distances = fetch(&t.store, home, out->data, pairs * (int64_t)sizeof *distances);
    for (int64_t i = 0; i < pairs; i++) {
        const int64_t x = i / shape[1], y = zipped ? x : i % shape[1];
        check_same(&t, "distance", i, distances[i], reference_distance(terms, a.truth, x, b.truth, y));
    }
    close_trial(&t);
}
