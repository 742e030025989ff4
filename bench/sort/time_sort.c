/* Times sorts through the public interface, out of place, and checks each answer. It prints a line for each:
 *
 *     CASE  WHO  MILLISECONDS  SCRATCH MEGABYTES or -  right or WRONG
 *
 * WHO is warpmatch, or the fastest of CUB's routines for the case. */
#include <dlfcn.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include <warpmatch/npy.h>
#include <warpmatch/sort.h>

#include "cases.h"
#include "peer.h"

enum { EXIT_USAGE = 2, EXIT_NO_DEVICE = 77 };

typedef struct settings {
    const char *device_name;
    wm_device device;
    const machine *machine;
    int32_t threads, passes;
    peer_entry *cub;       /* or NULL */
    const char *keys_file; /* or NULL */
} settings;

typedef struct result {
    const char *who;
    double milliseconds;
    int64_t scratch;
    bool right;
} result;

typedef struct job {
    const settings *settings;
    sort_case what;
    wm_context *ctx;
    wm_context *sorter; /* whose budget the arrays do not count against */
    wm_status status;   /* of the latest call */
    wm_array *keys, *offsets, *sorted, *indices;
    problem problem;
    result peer; /* the fastest so far */
} job;

/* ---- Arrays ---- */

static wm_status make_offsets(job *j) {
    const wm_type int64 = {WM_INT, 64, 1};
    const int64_t count = case_segments(j->what.shape[0], j->what.longest, NULL) + 1;
    wm_array *on_host = NULL;
    wm_status status = wm_array_create(j->ctx, (wm_device){WM_CPU, 0}, int64, 1, &count, &on_host);
    if (status == WM_OK) status = wm_array_create(j->ctx, j->settings->device, int64, 1, &count, &j->offsets);
    if (status == WM_OK) {
        j->problem.segments = case_segments(j->what.shape[0], j->what.longest, on_host->data);
        j->problem.offsets = j->offsets->data;
        status = wm_array_copy(j->ctx, on_host, j->offsets);
    }
    wm_array_free(on_host);
    return status;
}

static wm_status make_indices(job *j, int bits) {
    const wm_status status = wm_array_create(j->ctx, j->settings->device, (wm_type){WM_INT, (uint8_t)bits, 1},
                                             j->sorted->axes, j->sorted->shape, &j->indices);
    if (status != WM_OK) return status;
    j->problem.indices = j->indices->data;
    j->problem.index_bits = bits;
    return WM_OK;
}

static wm_status make_arrays(job *j) {
    const sort_case *c = &j->what;
    problem *p = &j->problem;
    int64_t shape[MAX_CASE_AXES];
    memcpy(shape, c->shape, sizeof shape);
    if (c->k) shape[c->axis] = c->k;

    const wm_device device = j->settings->device;
    wm_status status = wm_array_create(j->ctx, device, c->type, c->axes, c->shape, &j->keys);
    if (status == WM_OK) status = wm_array_create(j->ctx, device, c->type, c->axes, shape, &j->sorted);
    if (status != WM_OK) return status;

    *p = (problem){.type = c->type, .data = c->data, .descending = c->descending, .outer = 1, .inner = 1};
    for (int32_t axis = 0; axis < c->axis; axis++) p->outer *= shape[axis];
    for (int32_t axis = c->axis + 1; axis < c->axes; axis++) p->inner *= shape[axis];
    p->length = c->shape[c->axis];
    p->kept = shape[c->axis];
    p->segments = p->outer * p->inner;
    p->keys = j->keys->data;
    p->sorted = j->sorted->data;

    if (c->longest) status = make_offsets(j);
    if (status == WM_OK && c->index_bits) status = make_indices(j, (int)c->index_bits);
    return status;
}

/* ---- Timing ---- */

static wm_status call(const job *j, const wm_array *sorted, void *stream) {
    wm_sort_options options = WM_SORT_OPTIONS;
    options.direction = j->what.descending ? WM_DESCENDING : WM_ASCENDING;
    options.axes = WM_AXIS(j->what.axis);
    options.offsets = j->offsets;
    options.trust_offsets = true;
    options.stream = stream;
    if (j->what.k) return wm_topk(j->sorter, j->keys, j->what.k, &options, sorted, j->indices);
    if (j->indices) return wm_argsort(j->sorter, j->keys, &options, sorted, j->indices);
    return wm_sort(j->sorter, j->keys, &options, sorted);
}

static bool run_sort(void *user, void *stream) {
    job *j = user;
    j->status = call(j, j->sorted, stream);
    return j->status == WM_OK;
}

static bool run_indices_only(void *user, void *stream) {
    job *j = user;
    j->status = call(j, NULL, stream);
    return j->status == WM_OK;
}

static int compare_times(const void *left, const void *right) {
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* The median, or NaN if the work fails. */
static double time_work(const job *j, work w) {
    const settings *s = j->settings;
    const problem *p = &j->problem;
    s->machine->erase(p->sorted, (size_t)(output_count(p) * p->type.bits / 8));
    if (p->indices) s->machine->erase(p->indices, (size_t)(output_count(p) * p->index_bits / 8));

    double times[MAX_PASSES];
    if (!s->machine->time(w, s->passes, times)) return NAN;
    qsort(times, (size_t)s->passes, sizeof *times, compare_times);
    return (times[(s->passes - 1) / 2] + times[s->passes / 2]) / 2;
}

static bool is_right(const job *j) {
    const tally sums = j->settings->machine->inspect(&j->problem);
    return sums.faults == 0 && sums.balance == 0;
}

/* Only indices can prove a top k, or the order of equal keys whose bits differ. */
static bool needs_witness(const job *j) {
    const bool twins = is_float(j->what.type) && (j->what.data == DATA_NANS || j->what.data == DATA_BITS);
    return !j->indices && (twins || j->what.k);
}

static wm_status time_ours(job *j, result *out) {
    const machine *m = j->settings->machine;
    *out = (result){.who = "warpmatch", .milliseconds = time_work(j, (work){run_sort, j})};
    if (j->status != WM_OK) return j->status;
    out->scratch = m->scratch((work){run_sort, j});

    if (needs_witness(j)) {
        j->status = make_indices(j, 64);
        if (j->status != WM_OK || !m->time((work){run_indices_only, j}, 0, NULL)) return j->status;
    }
    out->right = is_right(j);
    return WM_OK;
}

static void judge_peer(void *user, const char *routine, work w, int64_t scratch) {
    job *j = user;
    const double milliseconds = time_work(j, w);
    if (!j->peer.who || milliseconds < j->peer.milliseconds)
        j->peer = (result){routine, milliseconds, scratch, is_right(j)};
}

static bool report(const char *name, const result *r) {
    char scratch[32] = "-";
    if (r->scratch >= 0) snprintf(scratch, sizeof scratch, "%.1f", (double)r->scratch / 1e6);
    printf("%-16s %-24s %10.4f %8s  %s\n", name, r->who, r->milliseconds, scratch,
           r->right ? "right" : "WRONG");
    fflush(stdout);
    if (!r->right) fprintf(stderr, "%s: the answer of %s is wrong\n", name, r->who);
    return r->right;
}

/* ---- The program ---- */

static wm_status prepare(job *j) {
    const settings *s = j->settings;
    wm_status status = wm_context_create(&j->ctx);
    if (status == WM_OK) status = wm_context_create(&j->sorter);
    if (status == WM_OK) status = wm_context_set_threads(j->sorter, s->threads);
    if (status == WM_OK) status = wm_context_set_devices(j->sorter, s->device_name);
    if (status != WM_OK && j->sorter) {
        fprintf(stderr, "%s\n", wm_context_error(j->sorter));
        exit(status == WM_EDEVICE ? EXIT_NO_DEVICE : EXIT_USAGE);
    }
    if (status == WM_OK) status = make_arrays(j);
    if (status == WM_OK && j->what.capped)
        status = wm_context_set_memory(j->sorter, input_count(&j->problem) * (j->what.type.bits / 8) / 4);
    if (status != WM_OK) return status;
    s->machine->open(s->device);
    s->machine->fill(&j->problem);
    return s->keys_file ? wm_npy_save(j->ctx, j->keys, s->keys_file) : WM_OK;
}

static bool run_case(settings s, const char *name) {
    job j = {.settings = &s};
    if (!case_parse(name, &j.what)) exit(EXIT_USAGE);
    if (j.what.on_host) {
        s.device = (wm_device){WM_CPU, 0};
        s.machine = &host_machine;
        s.cub = NULL;
    }

    result ours = {0};
    wm_status status = prepare(&j);
    const bool prepared = status == WM_OK;
    if (prepared) status = time_ours(&j, &ours);
    const wm_context *failed = j.status != WM_OK ? j.sorter : j.ctx;
    if (status != WM_OK)
        fprintf(stderr, "%s: %s\n", name, failed ? wm_context_error(failed) : wm_status_text(status));
    bool passed = status == WM_OK && report(name, &ours);

    if (prepared && s.cub) s.cub(&j.problem, judge_peer, &j);
    if (j.peer.who) passed &= report(name, &j.peer);

    wm_array_free(j.indices);
    wm_array_free(j.sorted);
    wm_array_free(j.offsets);
    wm_array_free(j.keys);
    wm_context_free(j.sorter);
    wm_context_free(j.ctx);
    return passed;
}

static _Noreturn void list_rows(void) {
    for (int r = 0; r < row_count; r++) printf("%-16s %s\n", rows[r].name, rows[r].words);
    exit(EXIT_SUCCESS);
}

static _Noreturn void usage(void) {
    fprintf(
        stderr,
        "usage: time_sort [--device cpu|cuda:N|LIST] [--threads N] [--passes N] [--cub] [--save KEYS.npy]\n"
        "                 [CASE...]\n\n"
        "The default is every row, and --list shows them.\n%s",
        case_help);
    exit(EXIT_USAGE);
}

static int32_t number(const char *text, int32_t least, int32_t most) {
    char *end = NULL;
    const long long value = strtoll(text, &end, 10);
    if (end == text || *end || value < least || value > most) usage();
    return (int32_t)value;
}

static peer_entry *load_cub(void) {
    void *module = dlopen("time_sort_cub.so", RTLD_NOW);
    peer_entry *entry = module ? (peer_entry *)dlsym(module, "offer_routines") : NULL;
    if (entry) return entry;
    fprintf(stderr, "%s; build the target time_sort_cub\n", dlerror());
    exit(EXIT_NO_DEVICE);
}

static settings read_settings(int argc, char **argv) {
    static const struct option options[] = {
        {"device", required_argument, NULL, 'd'}, {"threads", required_argument, NULL, 't'},
        {"passes", required_argument, NULL, 'p'}, {"cub", no_argument, NULL, 'c'},
        {"save", required_argument, NULL, 's'},   {"list", no_argument, NULL, 'l'},
        {"help", no_argument, NULL, 'h'},         {NULL, 0, NULL, 0},
    };
    settings s = {.device_name = "cuda:0", .device = {WM_CPU, 0}, .machine = &host_machine, .passes = 11};
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        switch (option) {
        case 'd': s.device_name = optarg; break;
        case 't': s.threads = number(optarg, 0, WM_MAX_THREADS); break;
        case 'p': s.passes = number(optarg, 1, MAX_PASSES); break;
        case 'c': s.cub = load_cub(); break;
        case 's': s.keys_file = optarg; break;
        case 'l': list_rows();
        default: usage();
        }
    }
    if (strchr(s.device_name, ',') && !s.cub) return s; /* several devices share only arrays on the host */
    if (strncmp(s.device_name, "cuda:", strlen("cuda:")) == 0) {
        s.device = (wm_device){WM_CUDA, number(s.device_name + strlen("cuda:"), 0, INT32_MAX)};
#ifdef HAVE_CARD /* otherwise the library refuses the device */
        s.machine = &card_machine;
#endif
    } else if (strcmp(s.device_name, "cpu") != 0 || s.cub) {
        usage();
    }
    return s;
}

int main(int argc, char **argv) {
    const settings s = read_settings(argc, argv);
    bool passed = true;
    for (int r = 0; optind == argc && r < row_count; r++) passed &= run_case(s, rows[r].name);
    for (int i = optind; i < argc; i++) passed &= run_case(s, argv[i]);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
