/* A shard's file, as docs/formats.md specifies it:
 *
 *     header | pieces | the facts | the end
 *
 * Its size is not known until the job is done, so unlike the other sealed files it carries its checksums
 * along the way. Each covers all that came before, which also shows pieces that were lost or moved. */
#ifndef WM_SHARDS_LAYOUT_H
#define WM_SHARDS_LAYOUT_H

#include <stddef.h>

#include <warpmatch/shards.h>

#include "formats/sealed.h"

#define WM_SHARD_MAGIC "\x89WMS\r\n\x1a\n"
#define WM_SHARD_FORMAT                                                                                      \
    { "shard", WM_SHARD_MAGIC, 1 }

enum { WM_PIECE_FACTS = 254, WM_PIECE_END = 255 };
enum { WM_MOST_PIECE_BYTES = UINT16_MAX, WM_MOST_FACT_BYTES = 4096 };

typedef struct wm_shard_header {
    char magic[WM_MAGIC_SIZE];
    uint32_t version;
    char command[12];
    int64_t number, count, max_hits;
    double max_rate;
    uint32_t zero, checksum;
} wm_shard_header;

/* `size` bytes follow. */
typedef struct wm_piece_head {
    int64_t key, rank;
    uint16_t role, size;
    uint32_t checksum; /* of all the file before this field, except for the earlier checksums */
} wm_piece_head;

_Static_assert(sizeof(wm_shard_header) == WM_SEALED_HEADER_SIZE && sizeof(wm_piece_head) == 24, "no padding");

/* The head that is taken to come before a shard's first. */
#define WM_BEFORE_PIECES                                                                                     \
    { INT64_MIN, INT64_MIN, WM_PIECE_END, 0, 0 }

static inline uint32_t wm_checksum_head(uint32_t checksum, const wm_piece_head *head) {
    return wm_checksum(checksum, head, offsetof(wm_piece_head, checksum));
}

static inline int wm_compare_places(const wm_piece_head *a, const wm_piece_head *b) {
    if (a->key != b->key) return a->key < b->key ? -1 : 1;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

/* Whether a piece of the output may follow `last` in a shard. */
static inline bool wm_piece_may_follow(const wm_piece_head *head, const wm_piece_head *last) {
    if (head->role == WM_PIECE_MORE) return last->role != WM_PIECE_END && wm_compare_places(last, head) == 0;
    if (head->role == WM_PIECE_P_VALUE && head->size != sizeof(double)) return false;
    return head->role <= WM_PIECE_RATE && wm_compare_places(last, head) <= 0;
}

static inline bool wm_shard_header_is_possible(const wm_shard_header *h) {
    if (h->command[sizeof h->command - 1]) return false;
    const size_t letters = strspn(h->command, "abcdefghijklmnopqrstuvwxyz");
    return letters > 0 && !h->command[letters] && h->number >= 1 && h->number <= h->count &&
           h->count <= WM_MAX_SHARDS && h->max_hits >= 0 && h->max_rate >= 0 && h->zero == 0;
}

static inline size_t wm_printable_length(const char *text) {
    size_t length = 0;
    while (text[length] >= ' ' && text[length] <= '~') length++;
    return length;
}

#endif
