#include "align/pairs/letters.h"

#include <inttypes.h>
#include <string.h>

#include "align/pairs/kernels.h"
#include "formats/quote.h"
#include "runtime/arithmetic.h"
#include "runtime/error.h"
#include "runtime/threads.h"

/* ---- Reading a little ---- */

typedef struct excerpt {
    void *to;
    wm_seq from;
} excerpt;

static wm_status download_excerpt(void *user, int64_t batch, wm_worker *worker) {
    (void)batch;
    const excerpt *e = user;
    return wm_download_to(worker, e->to, e->from.codes, e->from.length);
}

static wm_status read_text(wm_crew crew, const wm_source *source, void *to, wm_seq from) {
    if (source->card) return wm_crew_run(crew, 1, download_excerpt, &(excerpt){to, from});
    memcpy(to, from.codes, (size_t)from.length);
    return WM_OK;
}

static wm_status read_offset(wm_crew crew, const wm_source *source, int64_t i, int64_t *out) {
    wm_integers offsets = source->sides[WM_TARGETS].offsets;
    offsets.first += i * offsets.step;
    union {
        int32_t narrow;
        int64_t wide;
    } copy = {0};
    wm_status status = WM_OK;
    if (source->integers_on_card) {
        const wm_seq bytes = {(const uint8_t *)offsets.first, offsets.wide ? 8 : 4};
        status = read_text(crew, source, &copy, bytes);
        offsets.first = (const char *)&copy;
    }
    *out = wm_integer_at(offsets, 0);
    return status;
}

wm_status wm_guess_text_alphabet(wm_crew crew, const wm_source *source, wm_alphabet *out) {
    const wm_side *targets = &source->sides[WM_TARGETS];
    int64_t begin = 0, end = 0;
    wm_status status = read_offset(crew, source, 0, &begin);
    if (status == WM_OK) status = read_offset(crew, source, targets->count, &end);
    if (status != WM_OK) return status;
    const int64_t length = wm_min(end - begin, WM_ALPHABET_SAMPLE);
    uint8_t sample[WM_ALPHABET_SAMPLE] = {0};
    status = read_text(crew, source, sample, (wm_seq){targets->letters + begin, length});
    for (int64_t i = 0; i < length; i++) {
        const int code = wm_letter_code((char)sample[i]);
        sample[i] = (uint8_t)(code < 0 ? WM_CODE_STOP : code);
    }
    const int64_t offsets[] = {0, length};
    *out = wm_sequences_guess_alphabet(&(wm_sequences){.count = 1, .codes = sample, .offsets = offsets});
    return status;
}

/* ---- Finding a strange character ---- */

/* These two give its place, or the text's length. */

static int64_t find_on_host(wm_seq text, uint32_t allowed) {
    enum { BLOCK = 8192 };
    uint8_t codes[BLOCK];
    for (int64_t at = 0; at < text.length; at += BLOCK) {
        const int64_t size = wm_min(text.length - at, BLOCK);
        const int64_t letters = wm_encode((const char *)text.codes + at, size, codes);
        if (wm_letters_in((wm_seq){codes, letters}, allowed) != allowed)
            for (int64_t i = 0; i < letters; i++)
                if (!(allowed >> codes[i] & 1U)) return at + i;
        if (letters < size) return at + letters;
    }
    return text.length;
}

static wm_status find_on_card(wm_worker *worker, wm_seq text, uint32_t allowed, int64_t *place) {
    int64_t from_end = 0;
    char *verdict = NULL;
    wm_status status = wm_worker_scratch(worker, sizeof from_end, &verdict);
    if (status == WM_OK) status = wm_stream_zero(worker->ctx, worker->stream, verdict, sizeof from_end);
    const wm_text_scan scan = {text.codes, text.length, allowed, (void *)verdict};
    if (status == WM_OK)
        status = wm_gpu_check(worker->ctx, wm_text_scan_launch(&scan, worker->stream), "checking letters");
    if (status == WM_OK) status = wm_download_to(worker, &from_end, verdict, sizeof from_end);
    *place = text.length - from_end;
    return status;
}

/* ---- Scanning a side ---- */

enum { HOST_STRETCH = 1 << 20, CARD_STRETCH = 32 << 20 };
static const double SECONDS_PER_LETTER = 0.3e-9;

typedef struct side_scan {
    const wm_side *side;
    uint32_t allowed;
    bool *used;             /* for each sequence, or NULL if all are */
    int64_t begin, stretch; /* in the side's letters */
    _Atomic int64_t first;  /* the place of the first strange character, or the end */
} side_scan;

static int64_t sequence_at(const wm_side *side, int64_t place) {
    int64_t low = 0, high = side->count - 1;
    while (low < high) {
        const int64_t middle = high - (high - low) / 2;
        if (wm_integer_at(side->offsets, middle) <= place)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

/* The first place from `at` on in a sequence that is used, if that is before `end`. */
static int64_t skip_unused(const side_scan *scan, int64_t at, int64_t end) {
    if (!scan->used || at >= end) return at;
    for (int64_t i = sequence_at(scan->side, at); at < end; i++) {
        const int64_t next = wm_integer_at(scan->side->offsets, i + 1);
        if (scan->used[i] && next > at) break;
        at = next;
    }
    return at;
}

/* `worker` is one of the card that holds the letters, or NULL if the host does. */
static wm_status scan_stretch(void *user, int64_t number, wm_worker *worker) {
    side_scan *scan = user;
    const int64_t begin = scan->begin + number * scan->stretch,
                  end = wm_min(begin + scan->stretch, scan->first);
    for (int64_t at = skip_unused(scan, begin, end); at < end;) {
        const wm_seq text = {scan->side->letters + at, end - at};
        int64_t place = worker ? 0 : find_on_host(text, scan->allowed);
        const wm_status status = worker ? find_on_card(worker, text, scan->allowed, &place) : WM_OK;
        if (status != WM_OK || place == text.length) return status;
        const int64_t strange = at + place;
        at = skip_unused(scan, strange, end);
        if (at > strange) continue;
        wm_lower(&scan->first, strange);
        break;
    }
    return WM_OK;
}

static wm_status scan_host_stretch(void *user, int64_t number, int thread) {
    (void)thread;
    return scan_stretch(user, number, NULL);
}

static wm_status mark_used(wm_context *ctx, const wm_source *source, int side, bool **used) {
    const wm_status status = wm_alloc_zeroed(ctx, source->sides[side].count, sizeof **used, used);
    for (int64_t row = 0; row < source->count && status == WM_OK; row++)
        (*used)[wm_source_number(source, side, row)] = true;
    return status;
}

static wm_status blame(wm_crew crew, const wm_source *source, int side, int64_t place) {
    const wm_side *held = &source->sides[side];
    const int64_t number = sequence_at(held, place);
    char character = 0;
    const wm_status status = read_text(crew, source, &character, (wm_seq){held->letters + place, 1});
    if (status != WM_OK) return status;
    const char *cause = wm_letter_code(character) < 0
                            ? "is not a letter; only letters and '*' are allowed"
                            : "is not a nucleotide code; for proteins, set the alphabet option to protein or "
                              "choose a protein matrix";
    return wm_fail(crew.workers[0].ctx, WM_EFORMAT, "%s %" PRId64 ", index %" PRId64 ": %s %s",
                   wm_side_name(side), number, place - wm_integer_at(held->offsets, number),
                   wm_quote(&character, 1).text, cause);
}

static wm_status check_side(wm_crew crew, const wm_source *source, int side, wm_alphabet alphabet) {
    wm_context *ctx = crew.workers[0].ctx;
    const wm_side *held = &source->sides[side];
    const int64_t begin = wm_integer_at(held->offsets, 0), end = wm_integer_at(held->offsets, held->count);
    side_scan scan = {.side = held,
                      .allowed = wm_alphabet_letters(alphabet),
                      .begin = begin,
                      .stretch = source->card ? CARD_STRETCH : HOST_STRETCH,
                      .first = end};
    const int64_t stretches = wm_divide_up(end - begin, scan.stretch);
    const int threads = wm_threads_for(ctx, (double)(end - begin) * SECONDS_PER_LETTER);
    wm_status status = source->pairing == WM_PAIR_LISTED ? mark_used(ctx, source, side, &scan.used) : WM_OK;
    if (status == WM_OK)
        status = source->card ? wm_crew_run(crew, stretches, scan_stretch, &scan)
                              : wm_parallel_for(ctx, threads, stretches, scan_host_stretch, &scan);
    wm_free(scan.used);
    return status == WM_OK && scan.first < end ? blame(crew, source, side, scan.first) : status;
}

wm_status wm_check_text(wm_crew crew, const wm_source *source, wm_alphabet alphabet) {
    wm_status status = WM_OK;
    for (int side = 0; side < WM_SIDES && status == WM_OK; side++)
        if (source->sides[side].holding.text) status = check_side(crew, source, side, alphabet);
    return status;
}
