#include "faults/tour.h"

#include <cuda_runtime_api.h>
#include <dirent.h>

#include "emulator/control.h"
#include "formats/sealed.h"

/* ---- Files. fopen64 is never made to fail. ---- */

static size_t get_file(const char *path, char **bytes) {
    static char room[4 << 20];
    FILE *file = fopen64(path, "rb");
    CHECK(file);
    const size_t size = fread(room, 1, sizeof room, file);
    CHECK(feof(file) && fclose(file) == 0);
    *bytes = room;
    return size;
}

void put_old_file(void) {
    FILE *file = fopen64("out", "wb");
    CHECK(file && fputs("old", file) >= 0 && fclose(file) == 0);
}

void check_old_file(void) {
    char *bytes = NULL;
    CHECK(get_file("out", &bytes) == 3 && memcmp(bytes, "old", 3) == 0);
}

static int entries_in(const char *path) {
    DIR *directory = opendir(path);
    CHECK(directory);
    int count = 0;
    while (readdir(directory)) count++;
    CHECK(closedir(directory) == 0);
    return count;
}

static bool maps_a_file_here(void) {
    char *maps = NULL;
    const size_t size = get_file("/proc/self/maps", &maps);
    const char *here = getenv("TMPDIR");
    return here && memmem(maps, size, here, strlen(here));
}

/* ---- Calls ---- */

/* Gives whether the fault has struck since the last look. */
bool note_strike(tour *t) {
    if (!t->armed || t->met) return false;
    t->met =
        t->fault.kind == FAULT_CANCEL ? t->fault.watcher.reports > t->fault.step : injected_call() != NULL;
    return t->met;
}

wm_status enter_call(tour *t, const char *text, wm_status status) {
    const bool meets = note_strike(t);
    tabulate(text, t->fault.kind, meets);
    t->fault.watcher.stage = NULL;
    if (meets && t->fault.kind == FAULT_CANCEL && status == WM_OK) FAIL("%s went on when canceled", text);
    CHECK_EQUAL(cudaGetLastError(), cudaSuccess); /* or the program's next launch would be blamed */
    CHECK_EQUAL(emulator_current_card(), -1);
    return status;
}

bool must_repeat(tour *t, const char *text, wm_status status) {
    if (status == WM_OK) return false;
    if (!t->armed) FAIL("%s failed with no fault: %s", text, wm_context_error(t->ctx));
    t->armed = false;
    end_fault(&t->fault, status);
    CHECK_EQUAL(entries_in("."), t->entries);
    return true;
}

/* ---- Data ---- */

wm_array *place(tour *t, wm_type type, int64_t rows, int64_t columns, const void *items) {
    int64_t shape[] = {rows, columns};
    const wm_array given = {(void *)items, HOST, columns ? 2 : 1, type, shape, NULL, 0};
    wm_array *array = NULL;
    MAKE(t, array, wm_array_create(t->ctx, t->setting.home, type, given.axes, shape, &array));
    if (items) TRY(t, wm_array_copy(t->ctx, &given, array));
    CHECK(t->array_count < COUNT_OF(t->arrays));
    return t->arrays[t->array_count++] = array;
}

void see(tour *t, wm_device device, const void *bytes, int64_t size) {
    static char room[1 << 16];
    if (size == 0) return;
    if (device.kind == WM_CUDA) {
        CHECK(size <= (int64_t)sizeof room);
        const wm_array from = {(void *)bytes, device, 1, INT8, &size, NULL, 0},
                       to = {room, HOST, 1, INT8, &size, NULL, 0};
        TRY(t, wm_array_copy(t->ctx, &from, &to));
        bytes = room;
    }
    t->seen = wm_checksum(t->seen, bytes, size);
}

void see_array(tour *t, const wm_array *array) {
    int64_t size = array->type.bits / 8;
    for (int axis = 0; axis < array->axes; axis++) size *= array->shape[axis];
    see(t, array->device, array->data, size);
}

void see_file(tour *t, const char *path) {
    char *bytes = NULL;
    const size_t size = get_file(path, &bytes);
    SEE(t, bytes, size);
}

/* ---- The whole ---- */

/* A context that could not start CUDA does not try again. */
static wm_status take_devices(tour *t) {
    const wm_status status = CALL(t, wm_context_set_devices(t->ctx, t->setting.devices));
    if (status != WM_OK && t->ctx->survey.census.count == 0) wm_survey_free(&t->ctx->survey);
    return status;
}

static void check_nothing_is_left(tour *t, int descriptors) {
    CHECK_OK(t->ctx, wm_context_set_memory(t->ctx, 0)); /* which dismisses the workers */
    CHECK_EQUAL(wm_memory_used(t->ctx), 0);
    for (int i = 0; t->ctx->survey.cards && i < t->ctx->survey.census.count; i++)
        CHECK(t->ctx->survey.cards[i].ledger.used == 0 && t->ctx->survey.cards[i].in_arrays == 0);
    wm_context_free(t->ctx);
    CHECK_EQUAL(entries_in("."), t->entries);
    CHECK_EQUAL(entries_in("/proc/self/fd"), descriptors);
    CHECK(t->fault.kind == FAULT_DEVICE || !maps_a_file_here());
}

uint32_t take_tour(route walk, setting s, fault *f) {
    tour t = {s, test_context(), *f, .armed = true, .entries = entries_in(".")};
    const int descriptors = entries_in("/proc/self/fd");
    t.fault.watcher.allows_unknown = true;
    begin_fault(&t.fault, t.ctx);
    TRY(&t, wm_context_set_threads(t.ctx, 2));
    TRY(&t, take_devices(&t));
    walk(&t);
    for (int i = 0; i < t.array_count; i++) wm_array_free(t.arrays[i]);
    const int64_t steps = f->kind == FAULT_CANCEL ? t.fault.watcher.reports : counted_calls();
    if (t.armed) end_fault(&t.fault, WM_OK);
    check_nothing_is_left(&t, descriptors);
    *f = t.fault;
    if (f->passed) f->step = steps;
    return t.seen;
}
