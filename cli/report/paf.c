#include "report/paf.h"

static void put_number(writer *w, int64_t value) {
    put_char(w, '\t');
    put_integer(w, value);
}

/* A 0 would pass for the start of the sequence. */
static void put_place(writer *w, const int64_t *places, int64_t row) {
    if (places)
        put_number(w, places[row]);
    else
        put_string(w, "\t*");
}

static void put_side(writer *w, record of, const int64_t *begins, const int64_t *ends, int64_t row) {
    put_name(w, of);
    put_number(w, wm_sequences_length(of.set, of.index));
    put_place(w, begins, row);
    put_place(w, ends, row);
}

void paf_write_row(writer *w, const results *r, int64_t row) {
    const wm_hits *hits = r->hits;
    const bool traced = hits->cigar_offsets != NULL;
    const int64_t length = traced ? alignment_length(r, row) : 0;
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
    if (length > 0) {
        put_string(w, "\tcg:Z:");
        put_cigar(w, hits, row);
    }
    put_char(w, '\n');
}
