/* Mapping raw nanopore signal to a reference, from whole reads or as it arrives. docs/nanopore.md has the
 * method, and the null model behind the p-values. */
#ifndef WARPMATCH_NANOPORE_H
#define WARPMATCH_NANOPORE_H

#include <warpmatch/sequences.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The most levels in a reference, over both strands; samples in a read; and channels. More is WM_ELIMIT. */
enum {
    WM_MAX_REFERENCE_LEVELS = 1000000000,
    WM_MAX_READ_SAMPLES = 1000000000,
    WM_MAX_PORE_CHANNELS = 1 << 20
};

typedef enum wm_molecule {
    WM_MOLECULE_AUTO = 0, /* what the model says of itself, or else DNA */
    WM_DNA = 1,           /* either strand, from 5' to 3' */
    WM_RNA = 2            /* the given strand, from 3' to 5' */
} wm_molecule;

/* ---- Pore models ---- */

/* The current that each k-mer is expected to give. Several contexts may read one at the same time. */
typedef struct wm_pore_model wm_pore_model;

/* Reads a table with a row for each k-mer: its letters, its level and optionally its deviation. */
WM_API WM_MUST_CHECK wm_status wm_pore_model_read(wm_context *ctx, const char *path, wm_pore_model **out);
WM_API void wm_pore_model_free(wm_pore_model *model);

/* The model owns this, and later versions may add fields at the end. */
typedef struct wm_pore_model_info {
    int32_t k;
    int32_t molecule; /* a wm_molecule; WM_MOLECULE_AUTO if the file does not tell */
    const char *kit;  /* as the file's header gives it, or "" */

    /* 4^k of each, in alphabetical order. `deviations` is NULL if the table has none. */
    const float *levels, *deviations;
} wm_pore_model_info;

WM_API const wm_pore_model_info *wm_pore_model_describe(const wm_pore_model *model);

/* ---- References ---- */

/* The expected signal of some sequences. It stays on each device that has room for it, and is used only with
 * the context that made it. */
typedef struct wm_reference wm_reference;

typedef struct wm_reference_options {
    uint32_t size;    /* set by WM_REFERENCE_OPTIONS */
    int32_t molecule; /* a wm_molecule. One that the model contradicts is WM_EINVAL */
    int32_t weighted; /* not 0 divides each cost by its k-mer's deviation, which the model must have */
    const char *bed;  /* NULL, or a BED file of the only regions to include */
} wm_reference_options;
#define WM_REFERENCE_OPTIONS                                                                                 \
    { sizeof(wm_reference_options), WM_MOLECULE_AUTO, 0, NULL }

/* `sequences` must outlive the reference; the model need not. No match includes a k-mer with an ambiguous
 * letter. */
WM_API WM_MUST_CHECK wm_status wm_reference_create(wm_context *ctx, const wm_sequences *sequences,
                                                   const wm_pore_model *model,
                                                   const wm_reference_options *options, wm_reference **out);
WM_API void wm_reference_free(wm_reference *reference);

/* The reference owns this, and later versions may add fields at the end. */
typedef struct wm_reference_info {
    int64_t levels; /* over both strands */
    int32_t k;
    int32_t molecule; /* WM_DNA or WM_RNA */
} wm_reference_info;

WM_API const wm_reference_info *wm_reference_describe(const wm_reference *reference);

/* Writes the levels, as events are compared with them, of the k-mers whose lowest positions in a sequence run
 * from `begin` to `end`, on the strand +1 or -1. One that the reference lacks is NaN. */
WM_API WM_MUST_CHECK wm_status wm_reference_levels(wm_context *ctx, const wm_reference *reference,
                                                   int64_t target, int8_t strand, int64_t begin, int64_t end,
                                                   float *levels);

/* ---- Events ---- */

/* Read i has the samples from offsets[i] to offsets[i + 1], as the sequencer stored them: normalising makes
 * their calibration needless. Both are on the host. A read may be empty. */
typedef struct wm_reads {
    const int16_t *samples;
    const int64_t *offsets;
    int64_t count;
} wm_reads;

/* Which events give the mean and deviation that scale an event. */
typedef enum wm_normalization {
    WM_NORMALIZATION_AUTO = 0, /* running for a wm_selector, which takes no other; else all */
    WM_ALL_EVENTS = 1,         /* all that are used */
    WM_WINDOW_EVENTS = 2,      /* the `window` around it, which follows a drifting current */
    WM_RUNNING_EVENTS = 3      /* those up to it, or the first `window` */
} wm_normalization;

enum { WM_SKIP_ADAPTER = -1 };
#define WM_WHOLE_READ INT64_MAX

/* A number that is 0 takes its default. */
typedef struct wm_event_options {
    uint32_t size;         /* set by WM_EVENT_OPTIONS */
    int32_t normalization; /* a wm_normalization */
    int64_t window;        /* in events */
    int64_t skip;          /* the first samples to leave out, or WM_SKIP_ADAPTER with any poly-A tail */
    int64_t max_events;    /* the most to use, or WM_WHOLE_READ */

    /* In Hz, and through the pore. The defaults are what is usual for the reference's model. */
    double sample_rate, bases_per_second;
} wm_event_options;
#define WM_EVENT_OPTIONS                                                                                     \
    { sizeof(wm_event_options), WM_NORMALIZATION_AUTO, 0, WM_SKIP_ADAPTER, 0, 0, 0 }

/* The library owns this, and later versions may add fields at the end. It is on the host. */
typedef struct wm_events {
    int64_t count;              /* of reads */
    const int64_t *offsets;     /* read i has the events from offsets[i] to offsets[i + 1] */
    const int32_t *begin, *end; /* samples of the read */
    const float *level;         /* normalised */
} wm_events;

/* Gives the events that an exact wm_map would compare with this reference. */
WM_API WM_MUST_CHECK wm_status wm_events_find(wm_context *ctx, const wm_reference *reference,
                                              const wm_reads *reads, const wm_event_options *options,
                                              wm_events **out);
WM_API void wm_events_free(wm_events *events);

/* ---- Mapping ---- */

typedef enum wm_map_search {
    WM_EXACT_SEARCH = 0,   /* subsequence DTW of all the events that are used, everywhere */
    WM_ANCHORED_SEARCH = 1 /* blocks of the whole read everywhere, then DTW around chains */
} wm_map_search;

/* A number that is 0 takes its default. */
typedef struct wm_map_options {
    uint32_t size;      /* set by WM_MAP_OPTIONS */
    int32_t search;     /* a wm_map_search */
    int32_t min_events; /* a read with fewer is unmapped */
    int32_t paths;      /* not 0 asks for them */

    /* For the anchored search: the events of a block, the most blocks of a read, and the largest factor by
     * which the pace between two anchors may differ from the usual one. */
    int32_t block_events, blocks;
    double warp_limit;
} wm_map_options;
#define WM_MAP_OPTIONS                                                                                       \
    { sizeof(wm_map_options), WM_EXACT_SEARCH, 0, 0, 0, 0, 0 }

enum { WM_UNMAPPED = -1, WM_MAX_MAPQ = 60 };

/* A row for each read, on the host. The library owns this, and later versions may add fields at the end.
 *
 * An unmapped read has the target WM_UNMAPPED, a NaN distance, a p-value of 1, and zeros but for its
 * `events`. Any other has its best match, however poor: judge that by `p_value` and `mapq`. */
typedef struct wm_mappings {
    int64_t count;
    const int64_t *target;                    /* the number of a sequence */
    const int8_t *strand;                     /* +1 or -1 */
    const int64_t *target_begin, *target_end; /* bases of the plus strand */
    const int64_t *sample_begin, *sample_end; /* what was matched of the read */
    const int64_t *events;                    /* that were matched, or else found */
    const double *distance;
    const double *p_value; /* that a read from elsewhere would match as well */
    const int32_t *mapq;   /* 0 to WM_MAX_MAPQ */

    /* NULL unless paths were asked for. Row i has the steps from path_offsets[i] to path_offsets[i + 1], in
     * the order of time. A step joins an event, given by its first sample and its normalised level, to the
     * lowest position of a k-mer. */
    const int64_t *path_offsets;
    const int32_t *path_sample;
    const float *path_level;
    const int64_t *path_position;
} wm_mappings;

WM_API void wm_mappings_free(wm_mappings *mappings);

/* A read's row depends on no other read, and on no device. */
WM_API WM_MUST_CHECK wm_status wm_map(wm_context *ctx, wm_reference *reference, const wm_reads *reads,
                                      const wm_event_options *event_options, const wm_map_options *options,
                                      wm_mappings **out);

/* Benjamini and Hochberg's adjustment: for each p-value, the least false discovery rate at which it would be
 * accepted. `rates` may be `p_values`. */
WM_API WM_MUST_CHECK wm_status wm_false_discovery_rates(wm_context *ctx, const double *p_values,
                                                        int64_t count, double *rates);

/* ---- Selective sequencing ---- */

/* Follows the read in each channel of a sequencer, and says whether to go on with it. It is used only with
 * the context of its reference, which must outlive it. */
typedef struct wm_selector wm_selector;

typedef enum wm_selector_goal {
    WM_ENRICH = 0, /* keep the reads that are placed on a target, and eject the rest */
    WM_DEPLETE = 1 /* the reverse */
} wm_selector_goal;

/* A number that is 0 takes its default. */
typedef struct wm_selector_options {
    uint32_t size;       /* set by WM_SELECTOR_OPTIONS */
    int32_t goal;        /* a wm_selector_goal */
    int32_t channels;    /* they are numbered from 0 */
    int32_t min_mapq;    /* with `targets`, what a match needs if its runner-up would be judged otherwise */
    const char *targets; /* a BED file, or NULL for the whole reference */
    double max_p_value;  /* of a match that places a read */
    double max_seconds;  /* of signal, after which a read that is not placed counts as off target */
} wm_selector_options;
#define WM_SELECTOR_OPTIONS                                                                                  \
    { sizeof(wm_selector_options), WM_ENRICH, 0, 0, NULL, 0, 0 }

/* It starts the devices and loads the reference, so that the first chunks are not kept waiting. */
WM_API WM_MUST_CHECK wm_status wm_selector_create(wm_context *ctx, wm_reference *reference,
                                                  const wm_event_options *event_options,
                                                  const wm_selector_options *options, wm_selector **out);
WM_API void wm_selector_free(wm_selector *selector);

/* The newest samples of some channels, each at most once. A chunk continues its channel's read if it has the
 * same number in `reads`, and otherwise begins one. */
typedef struct wm_chunks {
    wm_reads signal;
    const int32_t *channels;
    const int64_t *reads;
} wm_chunks;

typedef enum wm_decision { WM_WAIT = 0, WM_KEEP = 1, WM_EJECT = 2 } wm_decision;

/* Writes a wm_decision for each chunk. Once a read has one other than WM_WAIT, its later chunks get the same
 * at no cost. Unless `out` is NULL it gets the match behind each decision. After a failure the chunks count
 * as not fed. */
WM_API WM_MUST_CHECK wm_status wm_selector_feed(wm_context *ctx, wm_selector *selector,
                                                const wm_chunks *chunks, int32_t *decisions,
                                                wm_mappings **out);

#ifdef __cplusplus
}
#endif
#endif
