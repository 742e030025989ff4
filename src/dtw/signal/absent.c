/* Stand-ins for a build without CUDA, where no signal is on a card. */
#include "dtw/signal/kernels.h"

/* NOLINTBEGIN(misc-unused-parameters): the header sets the signatures */
#pragma GCC diagnostic ignored "-Wunused-parameter"

int wm_summary_launch(const wm_summary_level *level, wm_stream stream) { return -1; }
int wm_pouring_launch(const wm_pouring *pouring, int64_t most_room, wm_stream stream) { return -1; }
/* NOLINTEND(misc-unused-parameters) */
