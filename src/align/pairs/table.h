/* A wm_hits that is still being written. */
#ifndef WM_ALIGN_PAIRS_TABLE_H
#define WM_ALIGN_PAIRS_TABLE_H

#include "align/small.h"
#include "runtime/scheduler.h"

/* Memory on the host or on a card. */
typedef struct wm_store {
    void *on_host;
    wm_card_block on_card;
} wm_store;

/* `card` is NULL for the host, and need not be current. */
WM_MUST_CHECK wm_status wm_store_create(wm_context *ctx, wm_card *card, int64_t bytes, wm_store *out);
void wm_store_free(wm_store *store);

static inline void *wm_store_data(const wm_store *store) {
    return store->on_host ? store->on_host : store->on_card.data;
}

/* Columns that are not wanted are NULL. */
typedef struct wm_table {
    wm_hits hits; /* the view for the caller; first, so that wm_hits_free finds the rest */
    wm_card *card;
    int64_t *query, *target;
    double *evalue, *bit_score;
    wm_columns columns;
    int64_t *cigar_offsets; /* one place before columns.cigar_ends */

    wm_store block; /* of all those */
    int64_t block_bytes;
    wm_store cigar;
} wm_table;

/* Makes a table of unset columns on `card`, or on the host for NULL. */
WM_MUST_CHECK wm_status wm_table_create(wm_context *ctx, wm_card *card, int64_t count, wm_detail detail,
                                        bool statistics, wm_table **out);

static inline void wm_table_free(wm_table *table) { wm_hits_free(table ? &table->hits : NULL); }

/* Takes over the runs of all the rows, which are where the columns are. */
void wm_table_adopt_cigar(wm_table *table, wm_store *cigar, int64_t runs);

/* Copies a table on the host to one like it on the crew's card. */
WM_MUST_CHECK wm_status wm_table_upload(wm_crew crew, wm_table *to, const wm_table *from);

/* The same columns, from a later row on. */
wm_columns wm_columns_from(wm_columns columns, int64_t row);

#endif
