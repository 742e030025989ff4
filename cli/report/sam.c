#include "report/sam.h"

#include <string.h>

enum { FLAG_UNMAPPED = 0x4, FLAG_REVERSE = 0x10, FLAG_SECONDARY = 0x100 };
enum { LONGEST_QUERY_NAME = 254, NO_ROW = -1, IN_EARLIER_SHARD = -2 };
enum { CHUNK = 512 }; /* letters handled at a time */

static int chunk_of(int64_t left) { return left < CHUNK ? (int)left : CHUNK; }

/* An alignment of nothing but gaps places no letter anywhere. */
static bool is_mapped(const wm_hits *hits, int64_t row) {
    return hits->matches[row] + hits->mismatches[row] > 0;
}

/* ---- Primary rows ---- */

static bool is_better(const wm_hits *hits, int64_t a, int64_t b) {
    return is_mapped(hits, a) != is_mapped(hits, b) ? is_mapped(hits, a) : hits->score[a] > hits->score[b];
}

static exit_code forget_primaries(sam *s, int64_t queries) {
    wm_array_free(s->primary);
    exit_code code = job_allocate(s->job, queries, sizeof(int64_t), &s->primary);
    for (int64_t i = 0; i < queries && code == EXIT_OK; i++) ((int64_t *)s->primary->data)[i] = NO_ROW;
    for (int64_t i = 0; i < s->earlier_count && code == EXIT_OK; i++)
        ((int64_t *)s->primary->data)[s->earlier_pairs[2 * i]] = IN_EARLIER_SHARD;
    return code;
}

/* All against all has a query's rows in one batch, and its best is primary. A list may return to a query at
 * any time, so there it is the first. */
exit_code sam_prepare(sam *s, const results *r) {
    if (s->pairing == WM_PAIR_IN_ORDER) return EXIT_OK;
    const bool all = s->pairing == WM_PAIR_ALL;
    exit_code code = all || !s->primary ? forget_primaries(s, wm_sequences_count(r->queries)) : EXIT_OK;
    for (int64_t row = 0; row < r->hits->count && code == EXIT_OK; row++) {
        int64_t *primary = (int64_t *)s->primary->data + r->hits->query[row];
        if (*primary == NO_ROW || (all && is_better(r->hits, row, *primary - r->earlier_rows)))
            *primary = r->earlier_rows + row;
    }
    return code;
}

static bool is_secondary(const sam *s, const results *r, int64_t row) {
    return s->primary && ((const int64_t *)s->primary->data)[r->hits->query[row]] != r->earlier_rows + row;
}

void sam_end(sam *s) {
    if (s->renamed)
        job_warn(s->job,
                 "some query names are not legal in SAM; they were cut to %d bytes, or given _ for @ "
                 "and for bytes outside ASCII",
                 LONGEST_QUERY_NAME);
    wm_array_free(s->primary);
}

/* ---- Names ---- */

static bool is_printable(char c) { return c >= '!' && c <= '~'; }

char sam_reference_byte(const char *name, size_t at) {
    static const bool forbidden[128] = {
        ['\\'] = true, [','] = true, ['"'] = true, ['`'] = true, ['\''] = true, ['('] = true, [')'] = true,
        ['['] = true,  [']'] = true, ['{'] = true, ['}'] = true, ['<'] = true,  ['>'] = true};
    const char c = name[at];
    if (!is_printable(c) || forbidden[(uint8_t)c] || (at == 0 && (c == '*' || c == '='))) return '_';
    return c;
}

bool sam_put_reference(writer *w, record target) {
    made_up_name spare;
    const char *name = record_name(target, &spare);
    size_t at = 0;
    while (name[at] && sam_reference_byte(name, at) == name[at]) at++;
    const bool legal = !name[at];
    put_bytes(w, name, at);
    for (; name[at]; at++) put_char(w, sam_reference_byte(name, at));
    return legal;
}

static void put_query_name(sam *s, writer *w, record query) {
    made_up_name spare;
    const char *name = record_name(query, &spare);
    char legal[LONGEST_QUERY_NAME];
    size_t size = 0;
    for (; name[size] && size < sizeof legal; size++) {
        legal[size] = name[size];
        if (!is_printable(name[size]) || name[size] == '@') legal[size] = '_';
    }
    if (name[size] || memcmp(name, legal, size) != 0) s->renamed = true;
    put_bytes(w, legal, size);
}

/* ---- Letters ---- */

/* A sequence as SAM shows it: along the target's strand, and with T for U. */
typedef struct strand {
    const wm_sequences *set;
    int64_t index, length;
    bool reversed;
} strand;

static strand strand_of(const wm_sequences *set, int64_t index, bool reversed) {
    return (strand){set, index, wm_sequences_length(set, index), reversed};
}

static void spell(strand s, int64_t begin, int count, char *out) {
    if (s.reversed)
        wm_sequences_reverse_complement(s.set, s.index, s.length - begin - count, s.length - begin, out);
    else
        wm_sequences_letters(s.set, s.index, begin, begin + count, out);
    for (int i = 0; i < count; i++) out[i] = (char)(out[i] - (out[i] == 'U'));
}

static void put_letters(writer *w, strand query) {
    char letters[CHUNK];
    if (query.length == 0) put_char(w, '*');
    for (int64_t at = 0; at < query.length; at += CHUNK) {
        const int count = chunk_of(query.length - at);
        spell(query, at, count, letters);
        put_bytes(w, letters, (size_t)count);
    }
}

static void put_qualities(writer *w, strand query) {
    const char *qualities = wm_sequences_qualities(query.set, query.index);
    if (!qualities)
        put_char(w, '*');
    else if (!query.reversed)
        put_bytes(w, qualities, (size_t)query.length);
    else
        for (int64_t at = query.length; at > 0; at--) put_char(w, qualities[at - 1]);
}

static bool is_base(char letter) {
    return (letter == 'A') | (letter == 'C') | (letter == 'G') | (letter == 'T');
}

static int64_t count_differences(strand query, int64_t q, strand target, int64_t t, int64_t length) {
    char a[CHUNK], b[CHUNK];
    int64_t differences = 0;
    for (int64_t at = 0; at < length; at += CHUNK) {
        const int count = chunk_of(length - at);
        spell(query, q + at, count, a);
        spell(target, t + at, count, b);
        for (int i = 0; i < count; i++) differences += (a[i] != b[i]) | !is_base(a[i]);
    }
    return differences;
}

/* In NM an ambiguity code differs even from itself. The CIGAR will not do, since there that depends on the
 * scoring. `q` is where the alignment begins in `query`. */
static int64_t edit_distance(const results *r, int64_t row, strand query, int64_t q) {
    const wm_hits *hits = r->hits;
    const strand target = strand_of(r->targets, hits->target[row], false);
    int64_t distance = hits->gap_letters[row], t = hits->target_begin[row], paired = 0;
    for (int64_t i = hits->cigar_offsets[row]; i < hits->cigar_offsets[row + 1]; i++) {
        const int64_t length = WM_CIGAR_LENGTH(hits->cigar[i]);
        const uint32_t operation = WM_CIGAR_OP(hits->cigar[i]);
        if (operation == WM_CIGAR_MATCH || operation == WM_CIGAR_MISMATCH) {
            paired += length;
            continue;
        }
        distance += count_differences(query, q, target, t, paired);
        q += paired + (operation == WM_CIGAR_INSERTION ? length : 0);
        t += paired + (operation == WM_CIGAR_DELETION ? length : 0);
        paired = 0;
    }
    return distance + count_differences(query, q, target, t, paired);
}

/* ---- Rows ---- */

static void put_clip(writer *w, int64_t letters) {
    if (letters == 0) return;
    put_integer(w, letters);
    put_char(w, 'S');
}

/* The letters of the query before the alignment and after it. */
typedef struct clips {
    int64_t before, after;
} clips;

static clips clips_of(const wm_hits *hits, int64_t row, strand query) {
    const int64_t head = hits->query_begin[row], tail = query.length - hits->query_end[row];
    return query.reversed ? (clips){tail, head} : (clips){head, tail};
}

/* RNAME, POS, MAPQ and CIGAR. */
static void put_place(writer *w, const results *r, int64_t row, clips clipped) {
    sam_put_reference(w, target_record(r, r->hits->target[row]));
    put_char(w, '\t');
    put_integer(w, r->hits->target_begin[row] + 1);
    put_string(w, "\t255\t"); /* there is no mapping quality */
    put_clip(w, clipped.before);
    put_cigar(w, r->hits, row);
    put_clip(w, clipped.after);
}

void sam_write_row(sam *s, writer *w, const results *r, int64_t row) {
    const wm_hits *hits = r->hits;
    const bool mapped = is_mapped(hits, row);
    const strand query = strand_of(r->queries, hits->query[row], mapped && hits->strand[row] < 0);
    const clips clipped = clips_of(hits, row, query);
    put_query_name(s, w, query_record(r, hits->query[row]));
    put_char(w, '\t');
    put_integer(w, (mapped ? 0 : FLAG_UNMAPPED) | (query.reversed ? FLAG_REVERSE : 0) |
                       (is_secondary(s, r, row) ? FLAG_SECONDARY : 0));
    put_char(w, '\t');
    if (mapped)
        put_place(w, r, row, clipped);
    else
        put_string(w, "*\t0\t0\t*");
    put_string(w, "\t*\t0\t0\t"); /* there is no mate */
    put_letters(w, query);
    put_char(w, '\t');
    put_qualities(w, query);
    if (mapped) {
        put_string(w, "\tNM:i:");
        put_integer(w, edit_distance(r, row, query, clipped.before));
    }
    put_string(w, "\tAS:i:");
    put_integer(w, hits->score[row]);
    put_char(w, '\n');
}
