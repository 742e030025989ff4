/* A stand-in for a build without CUDA, where no worker has a card. */
#include "dtw/nanopore/events/kernels.h"

/* NOLINTBEGIN(misc-unused-parameters): the header sets the signature */
#pragma GCC diagnostic ignored "-Wunused-parameter"

int wm_segment_launch(const wm_event_rules *rules, const wm_cutting *reads, int32_t count,
                      wm_read_events *outcomes, wm_stream stream) {
    return -1;
}
/* NOLINTEND(misc-unused-parameters) */
