#include "report/pairwise.h"

#include <inttypes.h>
#include <math.h>

static void put_heading(writer *w, const char *lead, record of) {
    put_string(w, lead);
    put_title(w, of);
    put_format(w, "\nLength=%" PRId64 "\n\n", wm_sequences_length(of.set, of.index));
}

/* Rounded to the nearest, except that 100% means all. */
static void put_share(writer *w, const char *label, int64_t part, int64_t whole) {
    int share = (int)(percent(part, whole) + 0.5);
    if (share == 100 && part < whole) share = 99;
    put_format(w, "%s = %" PRId64 "/%" PRId64 " (%d%%)", label, part, whole, share);
}

static void put_strand(writer *w, const results *r, int64_t row) {
    if (wm_scoring_describe(r->scoring)->alphabet == WM_PROTEIN) return;
    put_string(w, r->hits->strand[row] > 0 ? "\n Strand=Plus/Plus" : "\n Strand=Plus/Minus");
}

static void put_summary(writer *w, const results *r, int64_t row) {
    const wm_hits *hits = r->hits;
    if (isnan(hits->bit_score[row]))
        put_format(w, " Score = %d", hits->score[row]);
    else
        put_format(w, " Score = %s bits (%d)", format_bit_score(&(statistic){0}, hits->bit_score[row]),
                   hits->score[row]);
    put_format(w, ",  Expect = %s\n", format_evalue(&(statistic){0}, hits->evalue[row]));

    bool protein = wm_scoring_describe(r->scoring)->alphabet == WM_PROTEIN;
    int64_t length = alignment_length(r, row);
    put_share(w, " Identities", hits->matches[row], length);
    if (protein) put_share(w, ", Positives", count_positives(r, row), length);
    put_share(w, ", Gaps", hits->gap_letters[row], length);
    put_strand(w, r, row);
    put_string(w, "\n\n");
}

/* With a decimal, since chromosomes differ in far less than one percent. 100.0% still means all. */
static void put_fine_share(writer *w, const char *label, int64_t part, int64_t whole) {
    double share = percent(part, whole);
    if (share > 99.9 && part < whole) share = 99.9;
    put_format(w, "%s = %" PRId64 "/%" PRId64 " (%.1f%%)", label, part, whole, share);
}

static void put_pair_summary(writer *w, const results *r, int64_t row) {
    int64_t length = alignment_length(r, row);
    put_format(w, " Score = %d, Length = %" PRId64 "\n", r->hits->score[row], length);
    put_fine_share(w, " Identity", r->hits->matches[row], length);
    put_fine_share(w, ", Similarity", count_positives(r, row), length);
    put_fine_share(w, ", Gaps", r->hits->gap_letters[row], length);
    put_strand(w, r, row);
    put_string(w, "\n\n");
}

/* One of an alignment's two sequences, as its lines are written. */
typedef struct track {
    const char *label;
    int64_t position; /* of the last letter written, or the one before the first */
    int64_t step;
} track;

static track track_start(const char *label, extent e, int64_t step) {
    return (track){label, e.first > 0 ? e.first - step : 0, step};
}

/* A line of nothing but gaps has the position of the letter before them at both ends. */
static void put_track(writer *w, track *t, int margin, const char *text, int columns, int letters) {
    int64_t first = letters > 0 ? t->position + t->step : t->position;
    t->position += t->step * letters;
    put_format(w, "%s  %-*" PRId64 "  %.*s  %" PRId64 "\n", t->label, margin, first, columns, text,
               t->position);
}

static void put_marks(writer *w, const block *b, int margin, bool protein) {
    put_format(w, "%*s", (int)sizeof "Query  " - 1 + margin + 2, "");
    for (int i = 0; i < b->columns; i++) {
        if (b->likeness[i] == IDENTICAL && protein)
            put_char(w, b->query[i]);
        else
            put_char(w, " +|"[b->likeness[i]]);
    }
    put_char(w, '\n');
}

static int count_digits(int64_t number) {
    int digits = 1;
    for (; number >= 10; number /= 10) digits++;
    return digits;
}

static void put_alignment(writer *w, const results *r, int64_t row) {
    const wm_hits *hits = r->hits;
    int64_t furthest =
        hits->query_end[row] > hits->target_end[row] ? hits->query_end[row] : hits->target_end[row];
    int margin = count_digits(furthest + 1);
    track query = track_start("Query", query_extent(r, row), 1);
    track target = track_start("Sbjct", target_extent(r, row), hits->strand[row]);
    block b;
    for (walk k = walk_start(r, row); walk_next(&k, &b);) {
        put_track(w, &query, margin, b.query, b.columns, b.query_letters);
        put_marks(w, &b, margin, wm_scoring_describe(r->scoring)->alphabet == WM_PROTEIN);
        put_track(w, &target, margin, b.target, b.columns, b.target_letters);
        put_char(w, '\n');
    }
    if (alignment_length(r, row) == 0) put_string(w, " The alignment is empty.\n\n");
}

void pairwise_write(writer *w, const results *r) {
    int64_t row = 0;
    for (int64_t query = 0; query < wm_sequences_count(r->queries) && w->status == WM_OK; query++) {
        const int64_t key = r->earlier_queries + query;
        writer_place_common(w, (wm_shard_piece){key, INT64_MIN, WM_PIECE_TEXT});
        put_heading(w, "Query= ", query_record(r, query));
        int64_t first_row = row;
        for (; row < r->hits->count && r->hits->query[row] == query; row++) {
            writer_place(w, hit_piece(key, r->hits->score[row]));
            put_heading(w, "> ", target_record(r, r->hits->target[row]));
            put_summary(w, r, row);
            put_alignment(w, r, row);
        }
        writer_place_common(w, (wm_shard_piece){key, INT64_MAX, WM_PIECE_NO_HITS});
        if (row == first_row) put_string(w, "***** No hits found *****\n\n");
        writer_place_common(w, (wm_shard_piece){key, INT64_MAX, WM_PIECE_TEXT});
        put_char(w, '\n');
    }
}

void pairwise_write_pair(writer *w, const results *r, int64_t row) {
    put_heading(w, "Query= ", query_record(r, r->hits->query[row]));
    put_heading(w, "> ", target_record(r, r->hits->target[row]));
    put_pair_summary(w, r, row);
    put_alignment(w, r, row);
    put_char(w, '\n');
}
