/* The readers of series. An input's last byte chooses the options, and the rest is the file. */
#include <math.h>

#include <warpmatch/series_file.h>

#include "formats/npy.h"
#include "fuzz/fuzz.h"

const fuzz_seed fuzz_seeds[] = {
    SEED("a,1.5,-2e3,NaN\n\"b,\"\"c\",3,4\n# note\nc,5\n\0"),
    SEED("\357\273\277sep=;\r\nTitle\r\nid;date;x;y\r\n-;-;mV;mV\r\na;1.2.24;1,5;\r\na;2.2.24;2;3\r\n\2"),
    SEED("# t x y\n0 1 2\n1 3 4\n2 5 6 # end\n\41"),
    SEED("\"x\" \"y\"\n\"1\" 4 5\n\"2\" 6 7\n\10"),
    SEED(",0,1\n0,1.5,2\n1,3,4\n\100"),
    SEED("W1;W2;W3;W4;W5;W6;W7;W8;y\n1;2;3;4;5;6;7;8;1\n#NV;#WERT!;1:00,5;;;;;;2\n\2"),
    SEED("\377\376\61\0,\0\60\0\65\0\n\0\62\0\0"),
    SEED("@problemName p\n@dimensions 2\n@classLabel true a 1\n@data\n1,2,?:3,4,?:a\n5:6:1.0\n\0"),
    SEED("@timeStamps true\n@targetLabel true\n@data\n(0:0,1),(0:1,?),(0:2,3):0.5\n\2"),
    SEED(WM_NPY_MAGIC "\1\0\66\0{'descr':'<f2','fortran_order':True,'shape':(2,1,2)} \nabcdef\377\177\0"),
    SEED("\1\2\3\4\5\6\7\10\0\0\300\177\0\0\300\177\360"),
};
const int fuzz_seed_count = COUNT_OF(fuzz_seeds);

static wm_series_file_options options_from(uint8_t bits) {
    wm_series_file_options options = WM_SERIES_FILE_OPTIONS;
    options.role = (bits & 3) % 3;
    options.layout = bits >> 2 & 3;
    if (bits & 16) options.type = (wm_type){WM_FLOAT, 32, 1};
    if (bits & 32) options.columns = bits & 16 ? "x,1" : "2-";
    if (bits & 64) options.label = "1";
    if (bits & 128) options.channels = options.length = 2;
    if ((bits & 3) == 3) options.header = WM_SERIES_HEADER_PRESENT;
    return options;
}

static void check_file(const wm_series_file *file, bool gaps) {
    const wm_array *values = file->series.values;
    const int64_t *offsets = file->series.offsets->data;
    CHECK(offsets[0] == 0 && offsets[file->count] == values->shape[0] && values->shape[1] == file->channels);
    for (int64_t i = 0; i < file->count; i++) {
        CHECK(offsets[i + 1] - offsets[i] >= !gaps);
        CHECK(!file->labels || strlen(file->labels[i]) < INT32_MAX);
    }
    if (values->type.kind != WM_FLOAT || values->type.bits < 32) return;
    for (int64_t i = 0; i < values->shape[0] * file->channels; i++) {
        const double value =
            values->type.bits == 32 ? ((float *)values->data)[i] : ((double *)values->data)[i];
        CHECK(isfinite(value) ? fabs(value) <= WM_MAX_MAGNITUDE : gaps);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0) return 0;
    const wm_series_file_options options = options_from(data[size - 1]);
    fuzz_case input = fuzz_begin(data, size - 1);
    wm_series_file *file = NULL;
    const wm_status status = wm_series_file_read(input.ctx, input.path, &options, &file);
    CHECK((status == WM_OK) == (file != NULL));
    if (file) check_file(file, options.role == WM_SERIES_ROLE_SIGNAL);
    wm_series_file_free(file);
    fuzz_end(&input, status);
    return 0;
}
