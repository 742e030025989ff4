/* .npy files, made here byte by byte. tests/cli/test_sort.py holds them against NumPy itself. */
#include <unistd.h>

#include "formats/npy.h"
#include "formats/support.h"

static wm_context *ctx;

#define HEADER(descr, order, shape) "{'descr': '" descr "', 'fortran_order': " order ", 'shape': " shape ", }"
#define SIX_ITEMS BLOB("\1\0\2\0\3\0\4\0\5\0\6\0")
#define SIX_HEADER HEADER("<i2", "False", "(2, 3)")

/* The items start at byte `start`. */
static blob npy_at(int version, const char *header, size_t start, blob items) {
    const size_t size_bytes = version == 1 ? 2 : 4, size = start - 8 - size_bytes;
    blob file = joined(BLOB(WM_NPY_MAGIC), blob_of((char[]){(char)version, 0}, 2));
    file = joined(joined(file, blob_of(&size, size_bytes)), blob_of(header, strlen(header)));
    return joined(joined(file, repeated(' ', size - strlen(header) - 1)), joined(BLOB("\n"), items));
}

static blob npy(const char *header, blob items) { return npy_at(1, header, 128, items); }

static wm_status try_file(blob file) {
    put_file("in", file);
    wm_npy *read = NULL;
    const wm_status status = wm_npy_read(ctx, "in", &read);
    CHECK((status == WM_OK) == (read != NULL));
    wm_npy_free(read);
    return status;
}

/* Saving puts any array in one form, which then tells what was read. */
static blob resaved(blob file) {
    put_file("in", file);
    wm_npy *read = NULL;
    CHECK_OK(ctx, wm_npy_read(ctx, "in", &read));
    CHECK_OK(ctx, wm_npy_save(ctx, wm_npy_array(read), "out"));
    wm_npy_free(read);
    return get_file("out");
}

static void reads_the_array(void) {
    put_file("in", npy(HEADER("<i2", "True", "(2, 3)"), SIX_ITEMS));
    wm_npy *read = NULL;
    CHECK_OK(ctx, wm_npy_read(ctx, "in", &read));
    const wm_array *array = wm_npy_array(read);
    CHECK(strcmp(wm_type_name(array->type), "int16") == 0 && array->device.kind == WM_CPU &&
          array->axes == 2);
    CHECK(array->shape[0] == 2 && array->shape[1] == 3 && array->strides[0] == 1 && array->strides[1] == 2);
    CHECK(array->byte_offset == 0 && memcmp(array->data, SIX_ITEMS.data, 12) == 0);
    wm_npy_free(read);
}

static void every_form_of_one_array(void) {
    const blob plain = npy(SIX_HEADER, SIX_ITEMS);
    const blob forms[] = {
        plain,
        gzipped(plain),
        zstd_frame(plain),
        npy_at(2, SIX_HEADER, 128, SIX_ITEMS),
        npy_at(3, SIX_HEADER, 128, SIX_ITEMS),
        npy_at(1, SIX_HEADER, 80, SIX_ITEMS), /* as NumPy once aligned it */
        npy_at(1, SIX_HEADER, 81, SIX_ITEMS),
        npy_at(1, SIX_HEADER, 65536, SIX_ITEMS),
        npy_at(2, SIX_HEADER, 200000, SIX_ITEMS),
        npy(HEADER(">i2", "False", "(2, 3)"), BLOB("\0\1\0\2\0\3\0\4\0\5\0\6")),
        npy(HEADER("<i2", "True", "(2, 3)"), BLOB("\1\0\4\0\2\0\5\0\3\0\6\0")),
        npy(HEADER("=i2", "False", "(2L, 3L)"), SIX_ITEMS),
        npy(HEADER("<h", "False", "(2, 3)"), SIX_ITEMS),
        npy("{u'descr': u'<i2', u'fortran_order': False, u'shape': (2, 3)}", SIX_ITEMS),
        npy(HEADER("int16", "False", "( 2 ,3, )"), SIX_ITEMS),
        npy(" {\"shape\":(2,3),\n\t\"fortran_order\" :False,\"descr\":\"i2\"}", SIX_ITEMS),
    };
    for (int i = 0; i < COUNT_OF(forms); i++)
        if (!same_bytes(resaved(forms[i]), plain)) FAIL("form %d", i);
}

static void edges_of_shape_and_type(void) {
    const blob files[] = {
        npy(HEADER("<f8", "False", "()"), BLOB("12345678")),
        npy(HEADER("|b1", "False", "(3,)"), BLOB("\1\0\1")),
        npy(HEADER("|u1", "False", "(0,)"), BLOB("")),
        npy(HEADER("<f2", "False", "(1000000000000, 0, 7)"), BLOB("")),
    };
    for (int i = 0; i < COUNT_OF(files); i++) {
        if (!same_bytes(resaved(files[i]), files[i])) FAIL("file %d", i);
        if (!same_bytes(resaved(gzipped(files[i])), files[i])) FAIL("compressed file %d", i);
    }
}

static void axes_up_to_the_limit(void) {
    blob header = BLOB("{'descr': '|i1', 'fortran_order': False, 'shape': (1");
    for (int axes = 1; axes < WM_MAX_AXES; axes++) header = joined(header, BLOB(", 1"));
    const blob most = npy_at(1, joined(header, BLOB("), }")).data, 256, BLOB("x"));
    CHECK(same_bytes(resaved(most), most));
    CHECK_FAILS(ctx, try_file(npy_at(1, joined(header, BLOB(", 1)}")).data, 320, BLOB("x"))), WM_ELIMIT,
                "more than 64 axes");
}

static void a_mapped_file_is_not_charged(void) {
    const blob items = repeated('x', 1 << 20), file = npy(HEADER("<u4", "False", "(262144,)"), items);
    CHECK_OK(ctx, wm_context_set_memory(ctx, 1 << 19));
    CHECK_OK(ctx, try_file(file));
    CHECK(same_bytes(resaved(gzipped(npy(HEADER(">u4", "False", "(262144,)"), items))), file));
    CHECK_OK(ctx, wm_context_set_memory(ctx, 0));
}

static void every_truncation_is_noticed(void) {
    const blob file = npy_at(2, SIX_HEADER, 128, SIX_ITEMS), packed = gzipped(file);
    CHECK_FAILS(ctx, try_file(BLOB("")), WM_EFORMAT, "in: this is empty");
    for (size_t size = 1; size < file.size; size++) {
        CHECK_FAILS(ctx, try_file(blob_of(file.data, size)), WM_EFORMAT, "truncated");
        CHECK_FAILS(ctx, try_file(gzipped(blob_of(file.data, size))), WM_EFORMAT, "truncated");
    }
    for (size_t size = 4; size < packed.size; size++)
        CHECK_FAILS(ctx, try_file(blob_of(packed.data, size)), WM_EFORMAT, "truncated");
    CHECK_FAILS(ctx, try_file(npy(HEADER(">f8", "False", "(1000000000000000,)"), SIX_ITEMS)), WM_EFORMAT,
                "after 12 of its 8000000000000000 bytes");
}

static void bad_headers(void) {
    static const char *const cases[][2] = {
        {"", "expected '{' at its end"},
        {"{descr: 1}", "expected a key at 'descr: 1}'"},
        {"{'descr", "expected a key"},
        {"{'descr' '<f4'}", "expected ':'"},
        {"{'descr': 4}", "expected a type"},
        {"{'descr': '<f4' 'shape': ()}", "expected ',' or '}'"},
        {"{'descr': '<f4', 'shape': ()}", "lacks 'fortran_order'"},
        {"{'strides': (1,)}", "unknown key 'strides'"},
        {"{'descr': [('a', '<f4')]}", "structured"},
        {SIX_HEADER " x", "expected only spaces at 'x'"},
        {HEADER("<i2", "0", "()"), "expected True or False"},
        {HEADER("<i2", "False", "[2]"), "expected a shape"},
        {HEADER("<i2", "False", "(-1,)"), "expected a length at '-1,), }'"},
        {HEADER("<i2", "False", "(,)"), "expected a length"},
        {HEADER("<i2", "False", "(9223372036854775808,)"), "expected a length"},
        {HEADER("<i2", "False", "(2.0,)"), "expected ',' or ')'"},
        {HEADER("", "False", "()"), "type, '', is unknown"},
        {HEADER("<", "False", "()"), "type, '<', is unknown"},
        {HEADER("<l", "False", "()"), "type, '<l', is unknown"}, /* 4 bytes on Windows, and 8 elsewhere */
        {HEADER("<f1", "False", "()"), "type, '<f1', is unknown"},
        {HEADER("<i16", "False", "()"), "type, '<i16', is unknown"},
        {HEADER("|b2", "False", "()"), "type, '|b2', is unknown"},
        {HEADER("bfloat16", "False", "()"), "is unknown"},
        {HEADER("<f16", "False", "()"), "long doubles ('<f16')"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        CHECK_FAILS(ctx, try_file(npy(cases[i][0], SIX_ITEMS)), WM_EFORMAT, cases[i][1]);
}

static void other_files(void) {
    CHECK_FAILS(ctx, try_file(BLOB("1,2\n")), WM_EFORMAT, "starts with '1,2\\x0");
    CHECK_FAILS(ctx, try_file(npy_at(4, SIX_HEADER, 128, SIX_ITEMS)), WM_EFORMAT, "version 4.0");
    CHECK_FAILS(ctx, try_file(BLOB(WM_NPY_MAGIC "\1\1")), WM_EFORMAT, "version 1.1");
    CHECK_FAILS(ctx, try_file(BLOB(WM_NPY_MAGIC "\2\0\xff\xff\xff\xff")), WM_ELIMIT, "4294967295 bytes");
    CHECK_FAILS(ctx, try_file(npy(HEADER("<i2", "False", "(0, 4294967296, 1073741824)"), SIX_ITEMS)),
                WM_ELIMIT, "in: the array's shape comes to 2^63 bytes");
    wm_npy *read = NULL;
    CHECK_FAILS(ctx, wm_npy_read(ctx, "absent", &read), WM_EIO, "absent");
    CHECK_FAILS(ctx, wm_npy_read(ctx, NULL, &read), WM_EINVAL, "name");
}

static void count_warning(void *count, const char *message) {
    CHECK(strstr(message, "in: what follows the first array"));
    ++*(int *)count;
}

static void a_second_array_gets_a_warning(void) {
    const blob one = npy(SIX_HEADER, SIX_ITEMS), two = joined(one, one);
    int warnings = 0;
    wm_context_set_warning(ctx, count_warning, &warnings);
    CHECK(same_bytes(resaved(one), one) && warnings == 0);
    CHECK(same_bytes(resaved(two), one) && warnings == 1);
    CHECK(same_bytes(resaved(gzipped(two)), one) && warnings == 2);
    wm_context_set_warning(ctx, NULL, NULL);
}

static void saves_a_view(void) {
    int16_t items[] = {6, 0, 5, 0, 4, 0, 3, 0, 2, 0, 1};
    int64_t shape[] = {2, 3}, strides[] = {-6, -2};
    wm_array view = {items, {WM_CPU, 0}, 2, {WM_INT, 16, 1}, shape, strides, .byte_offset = 20};
    CHECK_OK(ctx, wm_npy_save(ctx, &view, "out"));
    CHECK(same_bytes(get_file("out"), npy(SIX_HEADER, SIX_ITEMS)));

    view.type.kind = WM_BFLOAT;
    CHECK_FAILS(ctx, wm_npy_save(ctx, &view, "out"), WM_EINVAL, "bfloat16");
    CHECK_FAILS(ctx, wm_npy_save(ctx, NULL, "out"), WM_EINVAL, "NULL");
}

static bool cancel(void *user, const char *stage, double fraction) {
    (void)user;
    (void)stage;
    (void)fraction;
    return false;
}

static void a_canceled_save_changes_nothing(void) {
    const wm_array item = {.data = &(int8_t){7}, .device = {WM_CPU, 0}, .type = {WM_INT, 8, 1}};
    put_file("out", BLOB("earlier"));
    wm_context_set_progress(ctx, cancel, NULL);
    CHECK_EQUAL(wm_npy_save(ctx, &item, "out"), WM_ECANCELED);
    wm_context_set_progress(ctx, NULL, NULL);
    CHECK(same_bytes(get_file("out"), BLOB("earlier")));
}

static wm_status read_and_save(wm_context *context, void *user) {
    (void)user;
    wm_npy *read = NULL;
    wm_status status = wm_npy_read(context, "in", &read);
    if (status == WM_OK) status = wm_npy_save(context, wm_npy_array(read), "fresh");
    CHECK((status == WM_OK) == (access("fresh", F_OK) == 0));
    wm_npy_free(read);
    return status;
}

static void survives_any_failed_allocation(void) {
    put_file("in", gzipped(npy(HEADER(">i2", "True", "(2, 3)"), SIX_ITEMS)));
    fail_each_allocation(ctx, read_and_save, NULL);
}

int main(void) {
    ctx = enter_test();
    RUN(reads_the_array);
    RUN(every_form_of_one_array);
    RUN(edges_of_shape_and_type);
    RUN(axes_up_to_the_limit);
    RUN(a_mapped_file_is_not_charged);
    RUN(every_truncation_is_noticed);
    RUN(bad_headers);
    RUN(other_files);
    RUN(a_second_array_gets_a_warning);
    RUN(saves_a_view);
    RUN(a_canceled_save_changes_nothing);
    RUN(survives_any_failed_allocation);
    leave_test(ctx);
    return 0;
}
