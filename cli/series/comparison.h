/* The four jobs of the dtw command. Each computes its results and writes them to the job's open output. */
#ifndef WM_CLI_SERIES_COMPARISON_H
#define WM_CLI_SERIES_COMPARISON_H

#include "series/input.h"

typedef enum distance_format { FORMAT_UNSTATED, FORMAT_TSV, FORMAT_MATRIX, FORMAT_NPY } distance_format;

typedef struct comparison {
    job *job;
    const wm_series_file *a, *b; /* the same if there is one file */
    wm_dtw_options options;
    distance_format format;
    int64_t top;
} comparison;

exit_code write_matrix(comparison *c);
exit_code write_nearest(comparison *c);
exit_code write_paired(comparison *c);
exit_code write_paths(comparison *c);

#endif
