/* The inside of a tree: what it is made of, and its replicas on the devices. */
#ifndef WM_SPATIAL_TREE_TREE_H
#define WM_SPATIAL_TREE_TREE_H

#include <pthread.h>

#include "spatial/layer/layer.h"
#include "spatial/pack.h"

/* The numbers that settle how a tree's blocks are laid out. */
typedef struct wm_tree_plan {
    wm_shape_kind kind;
    bool has_ids;
    int64_t rows, entries;
    wm_outline_counts outlines;
} wm_tree_plan;

enum { WM_PACK_BLOCK, WM_OUTLINE_BLOCK, WM_ID_BLOCK, WM_TREE_BLOCKS };

/* A tree on one device. Its blocks hold no pointers, so copying their bytes copies it. The gaps between their
 * arrays are unset. */
typedef struct wm_replica {
    struct wm_replica *next;
    wm_card *card; /* NULL on the host */
    wm_loan blocks[WM_TREE_BLOCKS];
    wm_pack pack;
    wm_outlines outlines;
    int64_t *ids; /* by row, or NULL */
} wm_replica;

struct wm_rtree {
    wm_context *ctx;
    wm_tree_plan plan;
    wm_rtree_info info;
    int64_t counts[WM_TREE_LEVELS];
    uint64_t id_magnitude; /* the most that an id, or -1 less a negative one, comes to */
    char name[WM_TEXT_SIZE];
    pthread_mutex_t lock; /* over the rest */
    wm_replica *replicas;
    wm_loaded by_row; /* on the host, once a card streams the tree, or a self-join has small batches */
};

/* Refuses NULL, and a tree of another context. */
WM_MUST_CHECK wm_status wm_tree_check(wm_context *ctx, const wm_rtree *tree);

/* Points a replica's arrays into its blocks, which may be empty, and gives the bytes that each block needs.
 */
void wm_replica_lay_out(const wm_tree_plan *plan, wm_replica *replica, int64_t bytes[WM_TREE_BLOCKS]);

/* Makes a tree of a replica that the worker has filled, all but the levels above the entries. The tree takes
 * its blocks, and a failure releases them. */
WM_MUST_CHECK wm_status wm_tree_adopt(wm_worker *worker, const wm_tree_plan *plan, wm_replica *replica,
                                      wm_device device, const char *name, wm_rtree **out);

/* Gives the replica on the worker's device, which is first copied there if need be. A card with too little
 * room gets the host's. Any thread may call it. */
WM_MUST_CHECK wm_status wm_tree_replica(wm_rtree *tree, wm_worker *worker, const wm_replica **out);

/* Whether a tree is on the worker's device, or has room there. */
bool wm_tree_can_stay(void *subject, const wm_worker *worker);

/* Gives back `count` rows from `first` on of a replica on the worker's device. Outlines are not copied. */
WM_MUST_CHECK wm_status wm_tree_rows(wm_rtree *tree, wm_worker *worker, const wm_replica *replica,
                                     int64_t first, int64_t count, wm_loaded *out);

/* Describes the tree's layer as a caller would, given its replica on the host. Any thread may call it. */
WM_MUST_CHECK wm_status wm_tree_layer(wm_rtree *tree, const wm_replica *on_host, wm_input *out);

#endif
