#include "align/pairs/job.h"

#include "align/pairs/input.h"
#include "align/pairs/letters.h"
#include "align/scoring.h"

wm_status wm_pairs_fetch(const wm_pair_job *job) {
    return job->source->integers_on_card ? wm_input_fetch(job->input) : WM_OK;
}

static wm_status check_letters(wm_pair_job *job) {
    job->letters_checked = true;
    const wm_status status = wm_pairs_fetch(job);
    return status == WM_OK ? wm_check_text(job->crew, job->source, job->rules.scoring->alphabet) : status;
}

/* Back ends notice strange letters as they read them, so text is seldom scanned. But they never see long
 * pairs as text, and need not read the letters opposite an empty sequence. */
wm_status wm_pairs_fill(wm_pair_job *job, wm_table *table) {
    bool suspect = false;
    wm_status status = job->long_count > 0 || job->whole.lopsided > 0 ? check_letters(job) : WM_OK;
    if (status == WM_OK) status = wm_pairs_align_small(job, table, &suspect);
    if (status == WM_OK && suspect) {
        status = check_letters(job);
        if (status == WM_OK) status = wm_pairs_align_small(job, table, &suspect);
    }
    if (status == WM_OK) status = wm_pairs_align_long(job, &table->columns);
    if (status == WM_OK && job->rules.detail == WM_DETAIL_CIGAR) status = wm_pairs_join_cigars(job, table);
    return status;
}

void wm_pairs_release(wm_pair_job *job) {
    for (int64_t i = 0; i < job->slice_count; i++) {
        const wm_slice *slice = &job->slices[i];
        for (int64_t k = 0; k < slice->batch_count; k++) wm_store_free(&slice->batches[k].runs);
        wm_free(slice->batches);
    }
    for (int64_t i = 0; i < job->long_count; i++) wm_free(job->long_rows[i].cigar);
    wm_store_free(&job->spare_runs);
    wm_free(job->long_rows);
    wm_free(job->slices);
    wm_free(job->chunks);
}

int64_t wm_first_long_from(const wm_pair_job *job, int64_t row) {
    int64_t low = 0, high = job->long_count;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (job->long_rows[middle].row < row)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
