/* Series on their way from the host to a card. They are converted here and scaled there. */
#include "dtw/sets/cpu/convert.h"
#include "dtw/sets/devices.h"
#include "runtime/arithmetic.h"

enum { STAGE_BYTES = 4 << 10 };

/* A sample of many channels may be larger than that, and then `stage` holds one. */
static wm_status send_part(wm_worker *worker, const wm_placing *placing, int64_t part, void *stage,
                           int64_t room) {
    const wm_parts *from = &placing->from;
    const int64_t length = wm_part_length(from, part);
    const bool ready = wm_source_is_ready(&from->source, placing->form.wide) && !placing->gaps && length > 0;
    char *to = wm_placed_part(placing, part);
    wm_status status = WM_OK;
    if (ready) status = wm_upload(worker, to, wm_part_start(from, part), wm_placed_bytes(placing, length));
    for (int64_t begin = 0; !ready && begin < length && status == WM_OK; begin += room) {
        const int64_t end = wm_min(begin + room, length);
        wm_convert_stretch(placing, part, begin, end, stage);
        status = wm_upload(worker, to + wm_placed_bytes(placing, begin), stage,
                           wm_placed_bytes(placing, end - begin));
    }
    if (status != WM_OK || !placing->apart) return status;
    wm_write_gap(placing, stage);
    return wm_upload(worker, to + wm_placed_bytes(placing, length), stage, wm_placed_bytes(placing, 1));
}

static wm_status scale_on_card(wm_worker *worker, wm_placing placing) {
    wm_parts *from = &placing.from;
    const int64_t sample_bytes = wm_placed_bytes(&placing, 1), value_bytes = placing.form.wide ? 8 : 4;
    from->source = (wm_source){.first = placing.to,
                               .series_step = from->longest * sample_bytes,
                               .sample_step = sample_bytes,
                               .channel_step = value_bytes,
                               .channels = from->source.channels,
                               .type = {WM_FLOAT, (uint8_t)(8 * value_bytes), 1}};
    from->starts = NULL;
    return wm_passes_cuda.place(worker, &placing);
}

wm_status wm_send_parts(wm_worker *worker, const wm_placing *placing) {
    const int64_t room =
        wm_clamp(STAGE_BYTES / wm_placed_bytes(placing, 1), 1, wm_max(placing->from.longest, 1));
    void *stage = NULL;
    wm_status status = wm_alloc(worker->ctx, wm_placed_bytes(placing, room), 1, &stage);
    for (int64_t part = 0; part < placing->from.count && status == WM_OK; part++)
        status = send_part(worker, placing, part, stage, room);
    wm_free(stage);
    if (status == WM_OK) status = wm_upload_flush(worker);
    return status == WM_OK && placing->form.scaling != WM_RAW ? scale_on_card(worker, *placing) : status;
}
