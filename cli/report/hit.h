/* One row of a wm_hits, as BLAST would present it: 1-based, inclusive, and with the target turned round on
 * the minus strand. Every report format draws on this. */
#ifndef WM_CLI_REPORT_HIT_H
#define WM_CLI_REPORT_HIT_H

#include <warpmatch/align.h>

#include "writer.h"

/* What the rows of a wm_hits refer to. */
typedef struct results {
    const wm_sequences *queries, *targets;
    const wm_scoring *scoring;
    const wm_hits *hits;
    int64_t earlier_queries, earlier_targets; /* in the files, before these */
    int64_t earlier_rows;
} results;

/* The positions of the first and last letters aligned, which are both 0 when there are none. */
typedef struct extent {
    int64_t first, last;
} extent;

/* These need WM_DETAIL_SPAN, except that WM_DETAIL_END gives `last` for a local hit on the plus strand. */
extent query_extent(const results *r, int64_t row);
extent target_extent(const results *r, int64_t row);

/* A sequence, and the number of its record in the file, from 1. */
typedef struct record {
    const wm_sequences *set;
    int64_t index, number;
} record;

static inline record query_record(const results *r, int64_t query) {
    return (record){r->queries, query, r->earlier_queries + query + 1};
}
static inline record target_record(const results *r, int64_t target) {
    return (record){r->targets, target, r->earlier_targets + target + 1};
}

typedef struct made_up_name {
    char text[32];
} made_up_name;

/* A record without a name is shown by its number, so that its hits can be traced to it. */
const char *record_name(record of, made_up_name *spare);
void put_name(writer *w, record of);

/* The name, and then the description if there is one. */
void put_title(writer *w, record of);

/* A number in BLAST's tabular format, or "NA". Start from all zeros. Hits come sorted by score, so most have
 * the same number as the one before, and it is formatted only once. */
typedef struct statistic {
    double value;
    char text[32];
} statistic;

const char *format_evalue(statistic *s, double evalue);
const char *format_bit_score(statistic *s, double bits);

/* 0 when the whole is 0. */
double percent(int64_t part, int64_t whole);

/* ---- The rest needs WM_DETAIL_CIGAR ---- */

int64_t alignment_length(const results *r, int64_t row);

/* Its runs, if it has any. */
void put_cigar(writer *w, const wm_hits *hits, int64_t row);

/* The columns whose letters are identical or score above zero. */
int64_t count_positives(const results *r, int64_t row);

/* An alignment is spelled out a block at a time, so its length costs no memory. */
enum { BLOCK_COLUMNS = 60 };

typedef enum likeness { UNLIKE, SIMILAR, IDENTICAL } likeness;

typedef struct block {
    int columns;
    char query[BLOCK_COLUMNS], target[BLOCK_COLUMNS]; /* letters, and '-' for gaps */
    likeness likeness[BLOCK_COLUMNS];
    int query_letters, target_letters;
} block;

typedef struct walk {
    const results *results;
    int64_t row;
    int64_t runs_taken;
    uint32_t operation, run_left;
    int64_t query_done, target_done; /* letters in the blocks so far */
} walk;

static inline walk walk_start(const results *r, int64_t row) { return (walk){.results = r, .row = row}; }

/* False after the last block. */
bool walk_next(walk *w, block *out);

#endif
