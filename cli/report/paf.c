#include "report/paf.h"

static void put_number(writer *w, int64_t value) {
    put_char(w, '\t');
    put_integer(w, value);
}

static void put_side(writer *w, record of, const int64_t *begins, const int64_t *ends, int64_t row) {
    put_name(w, of);
    put_number(w, wm_sequences_length(of.set, of.index));
    put_number(w, begins[row]);
    put_number(w, ends[row]);
}

/* Without a CIGAR, PAF has an estimate. Its readers divide by it. */
static int64_t least_length(const wm_hits *hits, int64_t row) {
    const int64_t query = hits->query_end[row] - hits->query_begin[row];
    const int64_t target = hits->target_end[row] - hits->target_begin[row];
    return query > target ? query : target;
}

void paf_write_row(writer *w, const results *r, int64_t row) {
    const wm_hits *hits = r->hits;
    const bool traced = hits->cigar_offsets != NULL;
    const int64_t length = traced ? alignment_length(r, row) : least_length(hits, row);
    put_side(w, query_record(r, hits->query[row]), hits->query_begin, hits->query_end, row);
    put_string(w, hits->strand[row] > 0 ? "\t+\t" : "\t-\t");
    put_side(w, target_record(r, hits->target[row]), hits->target_begin, hits->target_end, row);
    put_number(w, traced ? hits->matches[row] : 0);
    put_number(w, length);
    put_string(w, "\t255"); /* there is no mapping quality */
    if (traced) {
        put_string(w, "\tNM:i:");
        put_integer(w, length - hits->matches[row]);
    }
    put_string(w, "\tAS:i:");
    put_integer(w, hits->score[row]);
    if (traced && length > 0) {
        put_string(w, "\tcg:Z:");
        put_cigar(w, hits, row);
    }
    put_char(w, '\n');
}
