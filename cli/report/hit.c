#include "report/hit.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static extent extent_of(const int64_t *begins, const int64_t *ends, int64_t row) {
    int64_t begin = begins ? begins[row] : 0;
    return begin == ends[row] ? (extent){0, 0} : (extent){begin + 1, ends[row]};
}

extent query_extent(const results *r, int64_t row) {
    return extent_of(r->hits->query_begin, r->hits->query_end, row);
}

extent target_extent(const results *r, int64_t row) {
    extent e = extent_of(r->hits->target_begin, r->hits->target_end, row);
    return r->hits->strand[row] < 0 ? (extent){e.last, e.first} : e;
}

const char *record_name(record of, made_up_name *spare) {
    const char *name = wm_sequences_name(of.set, of.index);
    if (*name) return name;
    (void)snprintf(spare->text, sizeof spare->text, "unnamed_%" PRId64, of.number);
    return spare->text;
}

void put_name(writer *w, record of) {
    made_up_name spare;
    put_foreign(w, record_name(of, &spare));
}

void put_title(writer *w, record of) {
    const char *description = wm_sequences_description(of.set, of.index);
    put_name(w, of);
    if (*description) put_char(w, ' ');
    put_foreign(w, description);
}

/* Whether `s` has the text of `value` already. If not, the caller supplies it. */
static bool remembers(statistic *s, double value) {
    bool same = s->text[0] && s->value == value;
    s->value = value;
    return same;
}

const char *format_evalue(statistic *s, double evalue) {
    if (isnan(evalue)) return "NA";
    if (evalue < 1e-180) return "0.0";
    if (remembers(s, evalue)) return s->text;
    int decimals = (evalue < 10) + (evalue < 1) + (evalue < 0.1);
    if (evalue < 0.0009)
        (void)snprintf(s->text, sizeof s->text, "%.2e", evalue);
    else
        (void)snprintf(s->text, sizeof s->text, "%.*f", decimals, evalue);
    return s->text;
}

const char *format_bit_score(statistic *s, double bits) {
    if (isnan(bits)) return "NA";
    if (remembers(s, bits)) return s->text;
    if (bits > 99999)
        (void)snprintf(s->text, sizeof s->text, "%.3e", bits);
    else if (bits > 99.9)
        (void)snprintf(s->text, sizeof s->text, "%d", (int)bits); /* BLAST rounds these down */
    else
        (void)snprintf(s->text, sizeof s->text, "%.1f", bits);
    return s->text;
}

double percent(int64_t part, int64_t whole) { return whole > 0 ? 100.0 * (double)part / (double)whole : 0; }

int64_t alignment_length(const results *r, int64_t row) {
    return r->hits->matches[row] + r->hits->mismatches[row] + r->hits->gap_letters[row];
}

void put_cigar(writer *w, const wm_hits *hits, int64_t row) {
    for (int64_t i = hits->cigar_offsets[row]; i < hits->cigar_offsets[row + 1]; i++) {
        put_integer(w, WM_CIGAR_LENGTH(hits->cigar[i]));
        put_char(w, "MIDNSHP=X"[WM_CIGAR_OP(hits->cigar[i])]);
    }
}

int64_t count_positives(const results *r, int64_t row) {
    int64_t positives = 0;
    block b;
    for (walk w = walk_start(r, row); walk_next(&w, &b);)
        for (int i = 0; i < b.columns; i++) positives += b.likeness[i] != UNLIKE;
    return positives;
}

/* The CIGAR follows the target as given, so on the minus strand it is read backwards. */
static bool next_operation(walk *w, uint32_t *operation) {
    const wm_hits *hits = w->results->hits;
    while (w->run_left == 0) {
        int64_t begin = hits->cigar_offsets[w->row];
        int64_t end = hits->cigar_offsets[w->row + 1];
        if (w->runs_taken == end - begin) return false;
        uint32_t run =
            hits->cigar[hits->strand[w->row] > 0 ? begin + w->runs_taken : end - 1 - w->runs_taken];
        w->runs_taken++;
        w->operation = WM_CIGAR_OP(run);
        w->run_left = WM_CIGAR_LENGTH(run);
    }
    w->run_left--;
    *operation = w->operation;
    return true;
}

/* One sequence's letters in a block, as they are shown and as they were scored. The two are complements on
 * the minus strand, and a matrix need not score complements alike. */
typedef struct letters {
    char shown[BLOCK_COLUMNS], scored[BLOCK_COLUMNS];
} letters;

static void reverse(char *text, int count) {
    for (int i = 0, j = count - 1; i < j; i++, j--) {
        char kept = text[i];
        text[i] = text[j];
        text[j] = kept;
    }
}

static void fetch_letters(const walk *w, const block *b, letters *query, letters *target) {
    const results *r = w->results;
    int64_t q = r->hits->query[w->row];
    int64_t t = r->hits->target[w->row];
    int64_t q_begin = r->hits->query_begin[w->row] + w->query_done;
    wm_sequences_letters(r->queries, q, q_begin, q_begin + b->query_letters, query->shown);
    if (r->hits->strand[w->row] > 0) {
        int64_t t_begin = r->hits->target_begin[w->row] + w->target_done;
        wm_sequences_letters(r->targets, t, t_begin, t_begin + b->target_letters, target->shown);
        wm_sequences_letters(r->targets, t, t_begin, t_begin + b->target_letters, target->scored);
        wm_sequences_letters(r->queries, q, q_begin, q_begin + b->query_letters, query->scored);
    } else {
        int64_t t_end = r->hits->target_end[w->row] - w->target_done;
        wm_sequences_reverse_complement(r->targets, t, t_end - b->target_letters, t_end, target->shown);
        wm_sequences_letters(r->targets, t, t_end - b->target_letters, t_end, target->scored);
        wm_sequences_reverse_complement(r->queries, q, q_begin, q_begin + b->query_letters, query->scored);
        reverse(target->scored, b->target_letters);
        reverse(query->scored, b->query_letters);
    }
}

static void spell_out(const walk *w, const uint32_t *operations, block *b) {
    letters query = {{0}, {0}};
    letters target = {{0}, {0}};
    fetch_letters(w, b, &query, &target);
    for (int i = 0, q = 0, t = 0; i < b->columns; i++) {
        b->likeness[i] = operations[i] == WM_CIGAR_MATCH ? IDENTICAL : UNLIKE;
        if (operations[i] == WM_CIGAR_MISMATCH &&
            wm_scoring_substitution(w->results->scoring, query.scored[q], target.scored[t]) > 0)
            b->likeness[i] = SIMILAR;
        b->query[i] = b->target[i] = '-';
        if (operations[i] != WM_CIGAR_DELETION) b->query[i] = query.shown[q++];
        if (operations[i] != WM_CIGAR_INSERTION) b->target[i] = target.shown[t++];
    }
}

bool walk_next(walk *w, block *out) {
    uint32_t operations[BLOCK_COLUMNS] = {0};
    *out = (block){0};
    while (out->columns < BLOCK_COLUMNS && next_operation(w, &operations[out->columns])) {
        out->query_letters += operations[out->columns] != WM_CIGAR_DELETION;
        out->target_letters += operations[out->columns] != WM_CIGAR_INSERTION;
        out->columns++;
    }
    if (out->columns == 0) return false;
    spell_out(w, operations, out);
    w->query_done += out->query_letters;
    w->target_done += out->target_letters;
    return true;
}
