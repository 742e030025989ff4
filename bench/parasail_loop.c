/* Loops over parasail's calls, for cpu_peers.py and parasail_pairs.py. Written in Python, they would charge
 * parasail for the interpreter and its lock. parasail's functions come as arguments, so the build does not
 * need it. */
#include <stdint.h>

typedef struct parasail_calls {
    void *(*align)(const void *profile, const char *target, int length, int gap_open, int gap_extend);
    int (*get_score)(const void *result);
    int (*is_saturated)(const void *result);
    void (*free)(void *result);
} parasail_calls;

__attribute__((visibility("default"))) void score_unknown(const parasail_calls *parasail, const void *profile,
                                                          int gap_open, int gap_extend, const char *letters,
                                                          const int64_t *offsets, int64_t count,
                                                          int32_t *scores);

/* Scores the targets whose score is still negative. Those that saturate the profile's lanes stay so. */
void score_unknown(const parasail_calls *parasail, const void *profile, int gap_open, int gap_extend,
                   const char *letters, const int64_t *offsets, int64_t count, int32_t *scores) {
    for (int64_t i = 0; i < count; i++) {
        if (scores[i] >= 0) continue;
        const int length = (int)(offsets[i + 1] - offsets[i]);
        void *result = parasail->align(profile, letters + offsets[i], length, gap_open, gap_extend);
        if (!parasail->is_saturated(result)) scores[i] = parasail->get_score(result);
        parasail->free(result);
    }
}

typedef struct pair_calls {
    void *(*align)(const char *query, int query_length, const char *target, int target_length, int gap_open,
                   int gap_extend, const void *matrix);
    int (*get_score)(const void *result);
    int (*is_saturated)(const void *result);
    void (*free)(void *result);
    void *(*get_cigar)(void *result, const char *query, int query_length, const char *target,
                       int target_length, const void *matrix); /* NULL if none is wanted */
    void (*free_cigar)(void *cigar);
} pair_calls;

__attribute__((visibility("default"))) void align_pairs(const pair_calls *parasail, const void *matrix,
                                                        int gap_open, int gap_extend, const char *queries,
                                                        const int64_t *query_offsets, const char *targets,
                                                        const int64_t *target_offsets, int64_t count,
                                                        int32_t *scores);

/* Aligns query i with target i. A pair that saturates the lanes scores -1. */
void align_pairs(const pair_calls *parasail, const void *matrix, int gap_open, int gap_extend,
                 const char *queries, const int64_t *query_offsets, const char *targets,
                 const int64_t *target_offsets, int64_t count, int32_t *scores) {
    for (int64_t i = 0; i < count; i++) {
        const char *query = queries + query_offsets[i], *target = targets + target_offsets[i];
        const int rows = (int)(query_offsets[i + 1] - query_offsets[i]);
        const int columns = (int)(target_offsets[i + 1] - target_offsets[i]);
        void *result = parasail->align(query, rows, target, columns, gap_open, gap_extend, matrix);
        scores[i] = parasail->is_saturated(result) ? -1 : parasail->get_score(result);
        if (parasail->get_cigar && scores[i] >= 0)
            parasail->free_cigar(parasail->get_cigar(result, query, rows, target, columns, matrix));
        parasail->free(result);
    }
}
