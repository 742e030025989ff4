/* Stand-ins for a build without CUDA, where no letters are on a card. */
#include "align/pairs/kernels.h"

/* NOLINTBEGIN(misc-unused-parameters): the header sets the signatures */
#pragma GCC diagnostic ignored "-Wunused-parameter"

int wm_bounds_check_launch(const wm_bounds_check *check, wm_stream stream) { return -1; }
int wm_measuring_launch(const wm_measuring *measuring, wm_stream stream) { return -1; }
int wm_numbering_launch(const wm_numbering *numbering, wm_stream stream) { return -1; }
int wm_splice_launch(const wm_splice *splice, wm_stream stream) { return -1; }
int wm_text_scan_launch(const wm_text_scan *scan, wm_stream stream) { return -1; }
/* NOLINTEND(misc-unused-parameters) */
