/* Every public function under every kind of fault. Each must give a clear status, leak nothing, leave the old
 * files and no new ones, and give the right answer when it is called again. README.md has the rest. */
#include <cuda_runtime_api.h>

#include "emulator/control.h"
#include "faults/tour.h"

typedef struct rig {
    bool exhaustive, verbose;
} rig;

typedef const rig *rig_pointer;
static void check_rig(rig_pointer r) { (void)r; }
#define LARGEST_SIZE 2
#include "support/harness.h"

#define CARD ((wm_device){WM_CUDA, 1})

static uint32_t take_afresh(const rig *r, route walk, setting s, fault *f) {
    if (r->verbose)
        fprintf(stderr, "%s, %s, step %" PRId64 ", period %" PRId64 "\n", s.devices, fault_kind_name(f->kind),
                f->step, f->period);
    emulator_reset(NULL);
    const uint32_t seen = take_tour(walk, s, f);
    CHECK(walk == listing_route || !emulator_count().started[0]);
    emulator_reset(NULL); /* which aborts after a leak */
    return seen;
}

/* Unless all steps are tried, one of each `samples`-th of them is. A fault with a period lasts, as on a full
 * disk or a card that is lost. */
static void sweep(const rig *r, route walk, setting s, fault_kind kind, int64_t samples, uint64_t *random) {
    fault clean = {.kind = kind, .step = INT64_MAX};
    const uint32_t expected = take_afresh(r, walk, s, &clean);
    const int64_t stride = r->exhaustive ? 1 : clean.step / samples + 1;
    for (int64_t first = 0; first < clean.step; first += stride) {
        const int64_t step = first + random_between(random, 0, stride - 1),
                      lasts = random_between(random, 0, 1);
        for (int64_t period = 0; period < 2; period++) {
            fault f = {.kind = kind, .step = step, .period = period};
            if (r->exhaustive || period == lasts) CHECK_EQUAL(take_afresh(r, walk, s, &f), expected);
        }
    }
}

static void sweep_host(const rig *r, route walk, int64_t samples, uint64_t random) {
    static const fault_kind kinds[] = {FAULT_MEMORY, FAULT_FILE, FAULT_THREAD, FAULT_CANCEL};
    for (int k = 0; k < COUNT_OF(kinds); k++)
        sweep(r, walk, (setting){"cpu", HOST}, kinds[k], samples, &random);
}

static void *begin_capture(void *stream) {
    CHECK(cudaSetDevice(0) == cudaSuccess &&
          cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking) == cudaSuccess);
    CHECK_EQUAL(cudaStreamBeginCapture(*(cudaStream_t *)stream, cudaStreamCaptureModeGlobal), cudaSuccess);
    return NULL;
}

/* Another thread captures a graph meanwhile, in the mode that bans most calls in all threads. */
static void take_beside_a_capture(route walk, setting s) {
    cudaStream_t stream = NULL;
    cudaGraph_t graph = NULL;
    pthread_t other;
    allow_threads();
    CHECK(pthread_create(&other, NULL, begin_capture, (void *)&stream) == 0 &&
          pthread_join(other, NULL) == 0);
    take_tour(walk, s, &(fault){.kind = FAULT_DEVICE, .step = INT64_MAX});
    CHECK_EQUAL(cudaStreamEndCapture(stream, &graph), cudaSuccess);
    CHECK(cudaGraphDestroy(graph) == cudaSuccess && cudaStreamDestroy(stream) == cudaSuccess);
}

/* It is the second card, so that work which strays to the first is caught. */
static void sweep_everywhere(const rig *r, route walk, uint64_t random) {
    const bool slow = walk == nanopore_route;
    const int64_t on_host = slow ? 1 : 8, on_card = slow ? 1 : 2;
    const bool takes_arrays = walk != search_route && walk != nanopore_route && walk != listing_route;
    static const fault_kind kinds[] = {FAULT_DEVICE, FAULT_MEMORY, FAULT_THREAD, FAULT_CANCEL};
    sweep_host(r, walk, on_host, random);
    take_beside_a_capture(walk, (setting){"cuda:1", takes_arrays ? CARD : HOST});
    for (int k = 0; k < (r->exhaustive ? COUNT_OF(kinds) : 1); k++) {
        sweep(r, walk, (setting){"cuda:1", HOST}, kinds[k], on_card, &random);
        if (takes_arrays) sweep(r, walk, (setting){"cuda:1", CARD}, kinds[k], on_card, &random);
    }
}

static void arrays(const rig *r, uint64_t number) { sweep_everywhere(r, array_route, number); }
static void listing(const rig *r, uint64_t number) { sweep_everywhere(r, listing_route, number); }
static void sorts(const rig *r, uint64_t number) { sweep_everywhere(r, sort_route, number); }
static void pairs(const rig *r, uint64_t number) { sweep_everywhere(r, align_route, number); }
static void search(const rig *r, uint64_t number) { sweep_everywhere(r, search_route, number); }
static void dtw(const rig *r, uint64_t number) { sweep_everywhere(r, dtw_route, number); }
static void signals(const rig *r, uint64_t number) { sweep_everywhere(r, signal_route, number); }
static void nanopore(const rig *r, uint64_t number) { sweep_everywhere(r, nanopore_route, number); }
static void spatial(const rig *r, uint64_t number) { sweep_everywhere(r, spatial_route, number); }
static void files(const rig *r, uint64_t number) { sweep_host(r, file_route, 12, number); }
static void shards(const rig *r, uint64_t number) { sweep_host(r, shard_route, 12, number); }
static void spills(const rig *r, uint64_t number) {
    sweep_host(r, long_file_route, 1, number);
    sweep_host(r, long_subject_route, 2, number);
}

int main(int argc, char **argv) {
    static const suite suites[] = {{"arrays", arrays, 1, UINT64_MAX},   {"listing", listing, 1, UINT64_MAX},
                                   {"sorts", sorts, 1, UINT64_MAX},     {"pairs", pairs, 1, UINT64_MAX},
                                   {"search", search, 1, UINT64_MAX},   {"dtw", dtw, 1, UINT64_MAX},
                                   {"signals", signals, 1, UINT64_MAX}, {"nanopore", nanopore, 1, UINT64_MAX},
                                   {"spatial", spatial, 1, UINT64_MAX}, {"files", files, 1, UINT64_MAX},
                                   {"shards", shards, 1, UINT64_MAX},   {"spills", spills, 1, UINT64_MAX}};
    const settings s = parse_settings(argc, argv, suites, COUNT_OF(suites));
    const int code = look_for_back_ends(&s);
    if (code) return code;
    const rig r = {s.size == 2, s.verbose};
    make_inputs();
    run_suites(&s, &r);
    remove_inputs();
    if (!s.suites) check_table(PUBLIC_HEADERS);
    if (r.exhaustive) print_table();
    return 0;
}
