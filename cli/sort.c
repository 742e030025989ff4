/* warpmatch sort */
#include <inttypes.h>
#include <strings.h>

#include <warpmatch/npy.h>
#include <warpmatch/sort.h>

#include "commands.h"
#include "files.h"
#include "job.h"
#include "text.h"
#include "values.h"

/* ---- Options ---- */

/* Axes as they were typed, since the array's number of them is not yet known. */
typedef struct axis_list {
    int32_t count; /* 0 for "all" */
    int32_t numbers[WM_MAX_AXES];
} axis_list;

typedef enum index_type { INDEX_UNSTATED, INDEX_INT32, INDEX_INT64 } index_type;

#define TOP_ALL INT64_MAX

typedef struct sort_settings {
    axis_list axes;
    const char *offsets;
    bool descending, indices;
    int32_t nan;        /* a wm_nan_order */
    int32_t index_type; /* an index_type */
    int64_t top;
} sort_settings;

static exit_code read_axes(const option *o, const char *text, void *field) {
    axis_list *list = field;
    list->count = 0;
    if (strcmp(text, "all") == 0) return EXIT_OK;
    for (const char *at = text; list->count < WM_MAX_AXES; at++) {
        const bool negative = *at == '-';
        const char *digits = at + negative;
        int32_t number = 0;
        for (at = digits; *at >= '0' && *at <= '9' && number <= WM_MAX_AXES; at++)
            number = 10 * number + (*at - '0');
        if (at == digits || number > WM_MAX_AXES) break;
        list->numbers[list->count++] = negative ? -number : number;
        if (*at == '\0') return EXIT_OK;
        if (*at != ',') break;
    }
    return fail(EXIT_USAGE, "--%s takes an axis such as 0 or -1, several such as 1,2, or 'all', not '%s'",
                o->name, text);
}

#define FIELD(name) offsetof(sort_settings, name)

static const option OPTIONS[] = {
    {"axis", "LIST|all", read_axes, FIELD(axes),
     .help = "The axis to sort along, from 0, or from -1 for the last, which is the default. Several, as in "
             "1,2, are sorted as one, in row-major order. all flattens the array."},
    {"offsets", "FILE", read_text, FIELD(offsets),
     .help = "Sort the segments of an array of one axis. FILE is a .npy of int32 or int64 bounds, from 0 to "
             "the array's length."},
    {"descending", NULL, read_switch, FIELD(descending), .help = "Put the largest first."},
    {"nan", "last|largest", read_choice, FIELD(nan), .least = WM_NAN_LAST,
     .help = "Where NaNs go: last in both directions (the default), or above infinity, as in torch."},
    {"top", "K|all", read_count, FIELD(top),
     .help = "Keep only the first K: the smallest, or with --descending the largest."},
    {"indices", NULL, read_switch, FIELD(indices),
     .help = "Write where each item came from, as argsort does, and not the items."},
    {"index-type", "int32|int64", read_choice, FIELD(index_type), .least = INDEX_INT32,
     .help = "The type of those indices. The default is int64."},
    {0},
};

static const habit HABITS[] = {
    {"r", "use --descending"},
    {"reverse", "use --descending"},
    {"largest", "use --descending, with --top"},
    {"dim", "use --axis"},
    {"argsort", "use --indices"},
    {"k", "use --top for the first K, or --axis to choose an axis"},
    {"shard", "sort has no shards, since merging them would take about as long as sorting; see --memory"},
    {"stable", "every sort is stable"},
    {"kind", "every sort is stable"},
    {0},
};

/* ---- Sorting ---- */

static exit_code choose_axes(const axis_list *list, const wm_array *keys, const char *path, uint64_t *out) {
    *out = list->count ? 0 : WM_ALL_AXES;
    for (int32_t i = 0; i < list->count; i++) {
        const int32_t typed = list->numbers[i], axis = typed < 0 ? typed + keys->axes : typed;
        if (keys->axes == 0)
            return fail(EXIT_USAGE, "%s holds a single item, with no axis; use --axis all", input_name(path));
        if (axis < 0 || axis >= keys->axes)
            return fail(EXIT_USAGE, "%s has no axis %d; its axes are 0 to %d, or %d to -1", input_name(path),
                        typed, keys->axes - 1, -keys->axes);
        if (*out & WM_AXIS(axis)) return fail(EXIT_USAGE, "--axis names axis %d twice", axis);
        *out |= WM_AXIS(axis);
    }
    return EXIT_OK;
}

static int64_t count_items(const wm_array *array, uint64_t axes) {
    int64_t count = 1;
    for (int32_t axis = 0; axis < array->axes; axis++)
        if (axes & WM_AXIS(axis)) count *= array->shape[axis];
    return count;
}

/* Gives the number of axes. */
static int32_t shape_of_top(const wm_array *keys, int64_t top, const wm_sort_options *options,
                            int64_t *shape) {
    if (options->offsets) {
        const int64_t bounds = count_items(options->offsets, WM_ALL_AXES);
        shape[0] = bounds > 0 ? bounds - 1 : 0;
        shape[1] = top;
        return 2;
    }
    int32_t last = 0;
    for (int32_t axis = 0; axis < keys->axes; axis++) {
        const bool sorted = options->axes & WM_AXIS(axis);
        shape[axis] = sorted ? 1 : keys->shape[axis];
        if (sorted) last = axis;
    }
    shape[last] = top;
    return keys->axes;
}

/* It has no items yet, and `shape` holds its own. */
static wm_array describe_result(const sort_settings *s, const wm_array *keys, const wm_sort_options *options,
                                int64_t *shape) {
    wm_array result = {NULL, keys->device, keys->axes, keys->type, .shape = keys->shape};
    if (s->indices) result.type = (wm_type){WM_INT, s->index_type == INDEX_INT32 ? 32 : 64, 1};
    if (s->top == TOP_ALL) return result;
    result.axes = shape_of_top(keys, s->top, options, shape);
    result.shape = shape;
    return result;
}

static wm_status sort_into(wm_context *ctx, const sort_settings *s, const wm_array *keys,
                           const wm_sort_options *options, const wm_array *result) {
    const wm_array *sorted = s->indices ? NULL : result, *indices = s->indices ? result : NULL;
    if (s->top != TOP_ALL) return wm_topk(ctx, keys, s->top, options, sorted, indices);
    return indices ? wm_argsort(ctx, keys, options, NULL, indices) : wm_sort(ctx, keys, options, sorted);
}

/* The shape to write. Of the `folded` axes only the last remains, as long as all of them together. */
static int32_t fold_shape(const wm_array *result, uint64_t folded, int64_t *shape) {
    int32_t axes = 0;
    for (int32_t axis = 0; axis < result->axes; axis++)
        if (!(folded & WM_AXIS(axis)))
            shape[axes++] = result->shape[axis];
        else if (axis == result->axes - 1 || folded >> axis == 1)
            shape[axes++] = count_items(result, folded);
    if (axes == 0 && folded == WM_ALL_AXES) shape[axes++] = 1;
    return axes;
}

static exit_code sort_to_output(job *j, const sort_settings *s, const wm_array *keys,
                                const wm_sort_options *options) {
    int64_t shape[WM_MAX_AXES], written_shape[WM_MAX_AXES];
    wm_array result = describe_result(s, keys, options, shape);
    const bool folds = !options->offsets && (s->axes.count == 0 || s->top != TOP_ALL);
    const int32_t written_axes = fold_shape(&result, folds ? options->axes : 0, written_shape);

    wm_npy_draft *draft = NULL;
    const double start = seconds_now();
    job_guard_output(j);
    wm_status status =
        wm_npy_draft_open(j->ctx, j->settings.output, result.type, written_axes, written_shape, &draft);
    if (status == WM_OK) {
        result.data = wm_npy_draft_items(draft);
        status = sort_into(j->ctx, s, keys, options, &result);
    }
    const double sorted_at = seconds_now();
    if (status == WM_OK) {
        job_note(j, "device: %s", wm_context_placement(j->ctx));
        job_note(j, "sorted in %.3f s", sorted_at - start);
        status = wm_npy_draft_commit(j->ctx, draft);
    }
    wm_npy_draft_free(draft);
    if (status == WM_OK) job_note(j, "written in %.3f s", seconds_now() - sorted_at);
    return job_check(j, status);
}

static exit_code sort_array(job *j, const sort_settings *s, const char *path, const wm_array *keys,
                            const wm_array *offsets) {
    wm_sort_options options = WM_SORT_OPTIONS;
    options.direction = s->descending ? WM_DESCENDING : WM_ASCENDING;
    options.nan = s->nan;
    options.offsets = offsets;
    progress_clear(&j->progress);
    const exit_code code = choose_axes(&s->axes, keys, path, &options.axes);
    if (code != EXIT_OK) return code;
    const int64_t length = count_items(keys, options.axes);
    if (s->top != TOP_ALL && s->top > length && !offsets)
        return fail(EXIT_USAGE,
                    "--top %" PRId64 " is more than the %" PRId64 " items that are sorted together", s->top,
                    length);
    return sort_to_output(j, s, keys, &options);
}

/* ---- The command ---- */

static exit_code read_array(job *j, const char *path, wm_npy **out) {
    const double start = seconds_now();
    const exit_code code = job_check(j, wm_npy_read(j->ctx, path, out));
    if (code != EXIT_OK) return code;
    const wm_array *array = wm_npy_array(*out);
    job_note(j, "%s: %" PRId64 " items of %s, read in %.3f s", input_name(path),
             count_items(array, WM_ALL_AXES), wm_type_name(array->type), seconds_now() - start);
    return EXIT_OK;
}

static exit_code sort_file(job *j, const sort_settings *s, const char *path) {
    wm_npy *keys = NULL, *offsets = NULL;
    exit_code code = job_load(j, NULL, 0, NULL);
    if (code == EXIT_OK) code = read_array(j, path, &keys);
    if (code == EXIT_OK && s->offsets) code = read_array(j, s->offsets, &offsets);
    if (code == EXIT_OK)
        code = sort_array(j, s, path, wm_npy_array(keys), offsets ? wm_npy_array(offsets) : NULL);
    wm_npy_free(offsets);
    wm_npy_free(keys);
    return code;
}

static exit_code check_output(const char *path) {
    static const char *const others[] = {".csv", ".tsv", ".txt", ".npz", NULL};
    const char *ending = strrchr(path, '.');
    for (const char *const *other = others; ending && *other; other++)
        if (strcasecmp(ending, *other) == 0)
            return fail(EXIT_USAGE, "sort writes only .npy files; choose another name than %s", path);
    return refuse_terminal(path, "a .npy file");
}

static exit_code run(const char *const *arguments) {
    common_settings common = COMMON_SETTINGS;
    sort_settings s = {.axes = {1, {-1}}, .top = TOP_ALL};
    const option_group groups[] = {{"Options", OPTIONS, &s, NULL}, common_options(&common), {0}};
    const char *path = NULL;
    exit_code code = EXIT_OK;
    if (!read_arguments(&sort_command, groups, arguments, &path, &code)) return code;
    if (s.index_type != INDEX_UNSTATED && !s.indices)
        return fail(EXIT_USAGE, "--index-type goes with --indices");
    code = check_output(common.output);
    if (code != EXIT_OK) return code;

    job j;
    code = job_begin(&j, &common, (const char *const[]){path, s.offsets, NULL});
    if (code == EXIT_OK) code = sort_file(&j, &s, path);
    return job_end(&j, code);
}

const command sort_command = {
    .name = "sort",
    .summary = "Sort a NumPy array along any axes",
    .operands = "IN.npy",
    .synopsis = "-o OUT.npy [OPTIONS]",
    .description =
        "Sorts an array from numpy.save, of bool, integers or floats. Equal items keep their order, "
        "descending too, and no bit pattern changes. -0.0 equals +0.0, and all NaNs are equal.\n\n"
        "The input is plain, gzip or zstd. - is standard input. An array larger than memory, or than "
        "--memory, is sorted in pieces, with temporary files in TMPDIR.",
    .examples = "warpmatch sort x.npy -o sorted.npy\n"
                "warpmatch sort x.npy -o order.npy --axis 0 --indices\n"
                "warpmatch sort scores.npy -o best.npy --descending --top 10",
    .habits = HABITS,
    .run = run,
};
