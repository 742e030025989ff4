/* What the host hands to the kernels for small pairs. A batch goes through up to three passes. Each orders
 * its matrices by size, so that those side by side in a warp are alike:
 *
 *   end     the whole matrix, for the score and the end                       locate.cu
 *   begin   the prefixes up to that end, reversed, until the score turns up   locate.cu
 *   path    the box between the two, with a traceback                         trace.cu
 *
 * report.cu then turns what they found into rows and CIGARs. The host is not consulted in between. */
#ifndef WM_ALIGN_CUDA_SMALL_KERNELS_H
#define WM_ALIGN_CUDA_SMALL_KERNELS_H

#include "align/small.h"
#include "runtime/gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The shape of the kernels. A lane's height is its number of rows. With the border's row,
 * the heights suit reads of 76, 101, 125, 151, 251 and 301 letters. */
enum {
    WM_GROUP_LANES = 8, /* that share a matrix */
    WM_LEAST_GROUP_HEIGHT = 7,
#ifdef WM_EMULATOR
    WM_GROUP_HEIGHT_STEP = 12, /* two heights test the logic, and compile in half the time */
#else
    WM_GROUP_HEIGHT_STEP = 3,
#endif
    WM_MOST_GROUP_HEIGHT = 19,
    WM_MOST_GROUP_ROWS = WM_GROUP_LANES * WM_MOST_GROUP_HEIGHT,
    WM_WARP_GROUPS = 4,
    WM_SMALL_WARPS = 8, /* in a block */
    WM_SMALL_BLOCKS = 2 /* on a multiprocessor */
};

typedef enum wm_small_pass { WM_END_PASS, WM_BEGIN_PASS, WM_PATH_PASS, WM_SMALL_PASSES } wm_small_pass;

/* A register holds a cell of one matrix, or of two. */
typedef enum wm_lane_kind { WM_WIDE_LANES, WM_PACKED_LANES, WM_LANE_KINDS } wm_lane_kind;

/* ---- Letters ---- */

typedef enum wm_reading { WM_READ_QUERY, WM_READ_COMPLEMENT, WM_READ_TARGET, WM_READINGS } wm_reading;

enum {
    WM_NO_LETTER = 256, /* is read outside a sequence */
    WM_STRANGE = 0x80,  /* marks the symbol of a byte that is outside the alphabet */

    /* The symbols of wide lanes are codes. */
    WM_SMALL_CODES = 27,
    WM_FILLER_CODE = WM_SMALL_CODES, /* in a target it mismatches everything */

    /* Those of packed lanes count A, C, G and T up in a query and down in a target, so that their sum tells
     * the score. */
    WM_MATCHING_SUM = 3,
    WM_OTHER_BASE = 4,
    WM_FILLER_BASE = 2 * WM_OTHER_BASE + 1,
    WM_BASE_SUMS = WM_FILLER_BASE + WM_OTHER_BASE + 1
};

typedef struct wm_small_tables {
    uint8_t symbols[WM_LANE_KINDS][WM_READINGS][WM_NO_LETTER + 8]; /* by the byte that was read */
    int16_t substitution[32][32];
    uint32_t identical[32];
} wm_small_tables;

/* ---- Memory that warps borrow (lease.cuh) ---- */

typedef struct wm_lease_ring {
    char *bytes;    /* its units, and room for the largest lease after them */
    uint32_t *laps; /* how often each unit has been given back */
    uint32_t *taken;
    uint32_t units, unit_bytes;
} wm_lease_ring;

enum {
    WM_MOST_LEASE_UNITS = 8192, /* so that a batch cannot take 2^32 of them */
    WM_SMALL_EDGE_BYTES = 8,
    WM_CHOICE_BYTES = 16 /* of a lane, in one column */
};

/* What a group borrows to find an end or a begin in a matrix of several stripes. */
WM_ANYWHERE int64_t wm_locate_bytes(int64_t columns) { return (columns + 1) * WM_SMALL_EDGE_BYTES; }

/* The most columns that a stripe has on the diagonals, with the one before them. It is even, for alignment.
 */
WM_ANYWHERE int32_t wm_stripe_width(int32_t columns, wm_diagonals diagonals) {
    const int32_t slanted = diagonals.highest - diagonals.lowest + WM_MOST_GROUP_ROWS;
    return (columns < slanted ? columns : slanted) / 2 * 2 + 2;
}

/* What a group borrows for a traceback: one stripe's choices, and the edges between all the stripes. Those of
 * a matrix with several are over half the greatest height. */
WM_ANYWHERE int64_t wm_trace_bytes(int64_t rows, int64_t width) {
    return (width + WM_GROUP_LANES) * WM_GROUP_LANES * WM_CHOICE_BYTES +
           rows / (WM_MOST_GROUP_ROWS / 2) * width * WM_SMALL_EDGE_BYTES;
}

/* ---- Ordering ---- */

/* Lengths in one bucket differ by less than 8, or by less than one part in 2^precision. */
WM_ANYWHERE int32_t wm_length_bucket(int32_t length, int precision) {
    int32_t octave = 0;
    for (length /= 8; length >= 2 << precision; length /= 2) octave++;
    return (octave << precision) + length;
}

enum { WM_ROW_PRECISION = 4, WM_COLUMN_PRECISION = 3 };

typedef struct wm_rank {
    uint32_t bin, among_equals;
} wm_rank;

/* ---- A batch ---- */

typedef struct wm_card_pair {
    const uint8_t *query, *target;
    uint16_t query_length, target_length;
    uint32_t path_at; /* in `paths` */
} wm_card_pair;

/* 32 steps of a path, which runs from the alignment's end to its begin. With both bits clear a step is =, and
 * with `other` alone it is X. With `gap` it is D, or with both I. */
typedef struct wm_path_word {
    uint32_t gap, other;
} wm_path_word;

/* A row of the result. Its query coordinates are on the strand that was given. */
typedef struct wm_small_row {
    int32_t score, strand;
    uint16_t query_begin, query_end, target_begin, target_end;
    uint16_t matches, mismatches;
    uint32_t gap_opens, gap_letters, cigar_end;
} wm_small_row;

WM_ANYWHERE void wm_store_small_row(const wm_columns *columns, int64_t i, const wm_small_row *row) {
    if (columns->score) columns->score[i] = row->score;
    if (columns->strand) columns->strand[i] = (int8_t)row->strand;
    if (columns->query_end) columns->query_end[i] = row->query_end;
    if (columns->target_end) columns->target_end[i] = row->target_end;
    if (columns->query_begin) columns->query_begin[i] = row->query_begin;
    if (columns->target_begin) columns->target_begin[i] = row->target_begin;
    if (columns->matches) columns->matches[i] = row->matches;
    if (columns->mismatches) columns->mismatches[i] = row->mismatches;
    if (columns->gap_opens) columns->gap_opens[i] = row->gap_opens;
    if (columns->gap_letters) columns->gap_letters[i] = row->gap_letters;
    if (columns->cigar_ends) columns->cigar_ends[i] = row->cigar_end;
}

typedef struct wm_small_tally {
    uint32_t strange_letters, run_count;
    uint32_t tickets[WM_SMALL_PASSES][WM_LANE_KINDS];
    uint32_t units_taken;
} wm_small_tally;

typedef struct wm_small_work {
    const wm_small_tables *tables;
    const wm_card_pair *pairs;
    const wm_piece *pieces; /* or NULL */
    int32_t count, strands;
    wm_align_mode mode;
    wm_detail detail;
    int64_t band;
    int32_t gap_open, gap_extend;
    int32_t gain, loss; /* the most that two letters add and take away; both are 0 or more */
    bool packable;      /* the scoring has only those two values, and suits packed lanes */
    int32_t multiprocessors;

    /* These start as zeros. */
    wm_small_tally *tally;
    unsigned long long *found[WM_PATH_PASS]; /* by each of the first two passes, for each pair */
    wm_lease_ring ring;

    /* The order of the pass in hand. Bins go by lane kind, then falling rows, then falling columns. */
    uint32_t *bin_ends;
    int32_t row_buckets, column_buckets;
    wm_rank *ranks;
    uint32_t *order;

    wm_path_word *paths;
    int32_t *path_lengths; /* below 0 until the path is known */
    uint32_t *run_ends;

    wm_small_row *rows; /* NULL when `columns` are on the card */
    wm_columns columns;
} wm_small_work;

WM_ANYWHERE int32_t wm_bins_of_a_kind(const wm_small_work *work) {
    return work->row_buckets * work->column_buckets;
}

/* Each gives a cudaError_t. */
int wm_launch_small_order(const wm_small_work *work, wm_small_pass pass, wm_stream stream);
int wm_launch_small_locate(const wm_small_work *work, wm_small_pass pass, wm_stream stream);
int wm_launch_small_trace(const wm_small_work *work, wm_stream stream);
int wm_launch_small_rows(const wm_small_work *work, wm_stream stream);
int wm_launch_small_runs(const wm_small_work *work, uint32_t *runs, wm_stream stream);

/* Replaces each number with the sum of those up to it. */
int wm_launch_running_sums(uint32_t *numbers, int32_t count, wm_stream stream);

#ifdef __cplusplus
}
#endif
#endif
