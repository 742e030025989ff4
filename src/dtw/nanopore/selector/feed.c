/* Feeding a selector: from chunks to looks, and from those to the channels. */
#include <inttypes.h>
#include <string.h>

#include "dtw/nanopore/selector/selector.h"
#include "dtw/nanopore/table.h"
#include "runtime/arithmetic.h"
#include "runtime/error.h"

/* ---- Checking ---- */

static wm_status check_channels(wm_selector *s, const wm_chunks *chunks) {
    s->feeds++;
    for (int64_t i = 0; i < chunks->signal.count; i++) {
        const int32_t number = chunks->channels[i];
        if (number < 0 || number >= s->options.channels)
            return wm_fail(s->ctx, WM_EINVAL,
                           "chunk %" PRId64 " is of channel %" PRId32
                           ", but the selector's run from 0 to %" PRId32,
                           i, number, s->options.channels - 1);
        if (s->channels[number].feed == s->feeds)
            return wm_fail(s->ctx, WM_EINVAL,
                           "chunk %" PRId64 " is the second of channel %" PRId32
                           "; join them, or feed them in turn",
                           i, number);
        s->channels[number].feed = s->feeds;
    }
    return WM_OK;
}

static wm_status check_feed(wm_context *ctx, wm_selector *selector, const wm_chunks *chunks,
                            const int32_t *decisions) {
    if (!selector) return wm_fail(ctx, WM_EINVAL, "the selector is NULL");
    if (selector->ctx != ctx) return wm_fail(ctx, WM_EINVAL, "the selector belongs to another context");
    if (!chunks) return wm_fail(ctx, WM_EINVAL, "the chunks are NULL");
    const wm_status status = wm_reads_check(ctx, &chunks->signal);
    if (status != WM_OK || chunks->signal.count == 0) return status;
    if (!chunks->channels || !chunks->reads || !decisions)
        return wm_fail(ctx, WM_EINVAL, "each chunk needs a channel, a read's number and room for a decision");
    return check_channels(selector, chunks);
}

/* ---- Before the looks ---- */

/* From here until the look is kept, the channel counts nothing in its column, which a failure may leave half
 * written. A read's last look has no use for a column that holds nothing yet. */
static wm_memo hand_over_memo(const wm_selector *s, const wm_look *look, bool continues) {
    wm_memo *own = &look->channel->memo;
    if (!own->column && look->read.length < s->most_samples)
        own->column = wm_depot_lend(look->channel->depot);
    const wm_memo memo = {own->column, continues ? own->done : 0};
    own->done = 0;
    return memo;
}

/* The channel keeps its read as it was: new samples go behind its own, and another read's stay in the chunk.
 */
static wm_status prepare_look(const wm_selector *s, const wm_chunks *chunks, int64_t i, wm_look *look) {
    wm_pore_channel *channel = &s->channels[chunks->channels[i]];
    const bool continues = channel->read.number == chunks->reads[i];
    *look = (wm_look){.channel = channel, .read = continues ? channel->read : wm_new_read(chunks->reads[i])};
    if (look->read.decision != WM_WAIT) return WM_OK;

    const wm_raw_read chunk = wm_read_at(&chunks->signal, i);
    const int64_t held = look->read.length, added = wm_min(chunk.length, s->most_samples - held);
    const wm_status status =
        wm_reserve(s->ctx, held + added, sizeof *channel->samples, &channel->samples, &channel->capacity);
    if (status != WM_OK) return status;
    look->read.length += added;
    look->memo = hand_over_memo(s, look, continues);
    if (chunk.length == 0) return WM_OK;
    if (continues) memcpy(channel->samples + held, chunk.samples, (size_t)added * sizeof *chunk.samples);
    look->samples = continues ? channel->samples : chunk.samples;
    return WM_OK;
}

/* ---- After them ---- */

static wm_status tabulate(const wm_selector *s, const wm_look *looks, int64_t count, wm_mappings **out) {
    wm_map_table *table = NULL;
    const wm_status status = wm_map_table_open(s->reference, count, false, &table);
    if (status != WM_OK) return status;
    for (int64_t i = 0; i < count; i++) {
        const wm_live_read *read = &looks[i].read;
        wm_map_table_set(table, i, &read->placement, read->covered, read->events);
    }
    return wm_map_table_finish(table, out);
}

/* A channel keeps its samples and its column only while they hold something of an undecided read. */
static wm_decision keep_look(const wm_selector *s, const wm_look *look) {
    wm_pore_channel *channel = look->channel;
    channel->read = look->read;
    if (look->samples) channel->read.decision = wm_decide(s, &look->read);
    const bool waits = channel->read.decision == WM_WAIT;
    if (waits && look->memo.done > 0) {
        channel->memo = look->memo;
    } else {
        wm_depot_take_back(channel->depot, channel->memo.column);
        channel->memo = (wm_memo){NULL, 0};
    }
    if (!waits || look->read.length == 0) {
        wm_free(channel->samples);
        channel->samples = NULL;
        channel->capacity = 0;
    } else if (look->samples && look->samples != channel->samples) {
        memcpy(channel->samples, look->samples, (size_t)look->read.length * sizeof *look->samples);
    }
    return channel->read.decision;
}

wm_status wm_selector_feed(wm_context *ctx, wm_selector *selector, const wm_chunks *chunks,
                           int32_t *decisions, wm_mappings **out) {
    if (out) *out = NULL;
    wm_status status = check_feed(ctx, selector, chunks, decisions);
    if (status != WM_OK) return status;
    const int64_t count = chunks->signal.count;
    wm_crew crew;
    wm_look *looks = NULL;
    status = wm_selector_settle(selector, &crew);
    if (status == WM_OK) status = wm_alloc(ctx, count, sizeof *looks, &looks);
    for (int64_t i = 0; i < count && status == WM_OK; i++)
        status = prepare_look(selector, chunks, i, &looks[i]);
    if (status == WM_OK) status = wm_take_looks(selector, crew, looks, count);
    if (status == WM_OK && out) status = tabulate(selector, looks, count, out);
    for (int64_t i = 0; i < count && status == WM_OK; i++)
        decisions[i] = (int32_t)keep_look(selector, &looks[i]);
    wm_free(looks);
    return status;
}
