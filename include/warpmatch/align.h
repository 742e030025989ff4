/* Exact sequence alignment with affine gaps. Results are the same bytes on every device. */
#ifndef WARPMATCH_ALIGN_H
#define WARPMATCH_ALIGN_H

#include <warpmatch/array.h>
#include <warpmatch/sequences.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Scoring ---- */

/* No substitution score or gap cost may be further from zero. */
enum { WM_MAX_SCORING_VALUE = 32767 };

/* Leaves a score or a gap cost to its default. */
enum { WM_DEFAULT_SCORE = INT32_MIN };

/* Give a matrix, or match and mismatch, or neither; then the alphabet chooses BLOSUM62 or +2/-3.
 *
 * A gap of length k costs gap_open + (k - 1) * gap_extend, so BLAST's 11/1 is 12/1 here. The costs default to
 * BLAST's for a built-in matrix, and otherwise to 12/1 for proteins and 7/2 for nucleotides.
 * gap_open >= gap_extend >= 0.
 *
 * Protein U and O score as X. Nucleotide U is T, and without a matrix an ambiguity code mismatches
 * everything, itself included. */
typedef struct wm_scoring_options {
    uint32_t size; /* set by WM_SCORING_OPTIONS */

    /* A wm_alphabet. WM_ALPHABET_AUTO is that of the matrix, nucleotide with `match`, and else protein. */
    int32_t alphabet;

    /* BLOSUM45/50/62/80/90, PAM30/70/250, NUC.4.4, or the path of a file in NCBI's format. */
    const char *matrix;

    int32_t match;    /* above zero */
    int32_t mismatch; /* zero or below */
    int32_t gap_open;
    int32_t gap_extend;
} wm_scoring_options;
#define WM_SCORING_OPTIONS                                                                                   \
    {                                                                                                        \
        sizeof(wm_scoring_options), WM_ALPHABET_AUTO, NULL, WM_DEFAULT_SCORE, WM_DEFAULT_SCORE,              \
            WM_DEFAULT_SCORE, WM_DEFAULT_SCORE                                                               \
    }

/* A scoring never changes once made, so several contexts may read one at the same time. */
typedef struct wm_scoring wm_scoring;

WM_API WM_MUST_CHECK wm_status wm_scoring_create(wm_context *ctx, const wm_scoring_options *options,
                                                 wm_scoring **out);
WM_API void wm_scoring_free(wm_scoring *scoring);

/* The scoring owns this, and later versions may add fields at the end. */
typedef struct wm_scoring_info {
    int32_t alphabet; /* WM_PROTEIN or WM_NUCLEOTIDE */
    int32_t gap_open, gap_extend;
    int32_t has_statistics;  /* not 0 if its Karlin-Altschul constants are known, which E-values need */
    const char *description; /* a line for people, such as "BLOSUM62, gaps 12/1" */

    /* For people: the gap costs with which its substitution scores have constants, such as "16/6, 14/6". It
     * is "" if there are none. */
    const char *gaps_with_statistics;
} wm_scoring_info;

WM_API const wm_scoring_info *wm_scoring_describe(const wm_scoring *scoring);

/* The score of two letters in either case, or WM_NO_SCORE when one is outside the alphabet. */
enum { WM_NO_SCORE = INT32_MIN };
WM_API int32_t wm_scoring_substitution(const wm_scoring *scoring, char query, char target);

/* ---- Alignments ---- */

typedef enum wm_align_mode {
    WM_LOCAL = 0,  /* the best pair of stretches (Smith-Waterman) */
    WM_GLOBAL = 1, /* both sequences whole (Needleman-Wunsch) */
    WM_FIT = 2,    /* the whole query; the target's ends are free */
    WM_OVERLAP = 3 /* all four ends are free; the empty overlap scores 0 */
} wm_align_mode;

/* How much of an alignment to work out. Each level includes those before it. */
typedef enum wm_detail {
    WM_DETAIL_SCORE = 0,
    WM_DETAIL_END = 1,
    WM_DETAIL_SPAN = 2,
    WM_DETAIL_CIGAR = 3
} wm_detail;

typedef enum wm_strands {
    WM_STRANDS_AUTO = 0, /* both in a search of nucleotides, and otherwise plus */
    WM_STRANDS_PLUS = 1,
    WM_STRANDS_BOTH = 2
} wm_strands;

/* A CIGAR is a list of runs packed as in BAM: length << 4 | operation. */
typedef enum wm_cigar_op {
    WM_CIGAR_INSERTION = 1, /* I: query letters against a gap */
    WM_CIGAR_DELETION = 2,  /* D: target letters against a gap */
    WM_CIGAR_MATCH = 7,     /* = */
    WM_CIGAR_MISMATCH = 8   /* X */
} wm_cigar_op;
#define WM_CIGAR_OP(run) ((run) % 16U)
#define WM_CIGAR_LENGTH(run) ((run) / 16U)

/* A table with `count` rows, stored by column. Columns past the detail asked for are NULL. The library owns
 * it, and later versions may add columns at the end.
 *
 * Among alignments of equal score the choice is: the plus strand, the smallest target end, the smallest query
 * end, the largest target begin, the largest query begin. Between those points the traceback prefers the
 * diagonal, then D, then I, and closes a gap as soon as it can.
 *
 * On the minus strand these rules and the CIGAR apply to the reverse complement of the query against the
 * target as given. Query coordinates are then turned back to refer to the query as given, so WM_DETAIL_END
 * works out the span of such a hit in order to report its query_end. */
typedef struct wm_hits {
    int64_t count;
    wm_device device; /* where the columns are: with the letters that were aligned */

    const int64_t *query, *target; /* numbers of the sequences in their sets */
    const int32_t *score;
    const int8_t *strand;             /* +1 or -1 */
    const double *evalue, *bit_score; /* NULL for pairs; NaN without Karlin-Altschul constants */

    const int64_t *query_end, *target_end;     /* from WM_DETAIL_END */
    const int64_t *query_begin, *target_begin; /* from WM_DETAIL_SPAN */

    const int64_t *matches, *mismatches; /* from WM_DETAIL_CIGAR, as are the rest */
    const int64_t *gap_opens, *gap_letters;
    const int64_t *cigar_offsets; /* row i has the runs from cigar_offsets[i] to cigar_offsets[i + 1] */
    const uint32_t *cigar;
    int64_t cigar_runs; /* of all the rows */
} wm_hits;

WM_API void wm_hits_free(wm_hits *hits);

/* ---- Pairs ---- */

/* The queries or the targets of a call: a set, or else letters and offsets as Arrow keeps strings. Nothing is
 * copied ahead of its use. Both sides' letters are on the same device, which for a set is the host. */
typedef struct wm_strings {
    const wm_sequences *set;
    const wm_array *letters; /* contiguous 8-bit characters, in either case */
    /* Contiguous int32 or int64, on the host or with the letters. They never fall, and sequence i runs from
     * offsets[i] to offsets[i + 1]. */
    const wm_array *offsets;
} wm_strings;

typedef enum wm_pairing {
    WM_PAIR_IN_ORDER = 0, /* query i with target i, or with the only target */
    WM_PAIR_ALL = 1,      /* each query in turn with every target */
    WM_PAIR_LISTED = 2    /* the rows of `pairs` */
} wm_pairing;

#define WM_NO_BAND INT64_MAX

typedef struct wm_align_options {
    uint32_t size;   /* set by WM_ALIGN_OPTIONS */
    int32_t mode;    /* a wm_align_mode */
    int32_t detail;  /* a wm_detail */
    int32_t strands; /* a wm_strands; with both, the better one is reported */
    int32_t pairing; /* a wm_pairing */

    /* How far a path may stray outside the diagonals of the matrix's two corners. For lengths m <= n, with i
     * letters of the shorter taken and j of the longer, -band <= j - i <= band + n - m. Every band of 0 or
     * more admits an alignment. */
    int64_t band;

    /* For WM_PAIR_LISTED: int32 or int64 of shape (count, 2), on the host or with the letters. A row has the
     * numbers of a query and a target. */
    const wm_array *pairs;

    /* NULL, or a directory in which the work on long pairs is saved as it goes. The same call then resumes
     * from there, on any devices. A checkpoint of other sequences or options is WM_EINVAL. */
    const char *checkpoint;
    double checkpoint_seconds; /* the least time between two checkpoints */

    void *stream; /* a cudaStream_t whose work so far comes before arrays on a card are read */
} wm_align_options;
#define WM_ALIGN_OPTIONS                                                                                     \
    {                                                                                                        \
        sizeof(wm_align_options), WM_LOCAL, WM_DETAIL_SCORE, WM_STRANDS_AUTO, WM_PAIR_IN_ORDER, WM_NO_BAND,  \
            NULL, NULL, 10, NULL                                                                             \
    }

/* Fails as wm_align would if the options or WARPMATCH_ISA are wrong, or the options do not suit the scoring,
 * which may not be NULL. */
WM_API WM_MUST_CHECK wm_status wm_align_check(wm_context *ctx, const wm_scoring *scoring,
                                              const wm_align_options *options);

/* Aligns pairs of any lengths, and gives a row for each, in order. The work is complete on return.
 *
 * A local score of 0 is an empty alignment. A NULL `scoring` is the default for the targets' alphabet. A pair
 * whose scores could pass 32 bits is WM_ELIMIT. The caller frees *out with wm_hits_free. */
WM_API WM_MUST_CHECK wm_status wm_align(wm_context *ctx, const wm_strings *queries, const wm_strings *targets,
                                        const wm_scoring *scoring, const wm_align_options *options,
                                        wm_hits **out);

/* A call of wm_align that runs on a thread of its own, as do the context's hooks. Until it is collected, the
 * context serves nothing else, and the sequences, arrays and scoring must stay as they are. */
typedef struct wm_align_job wm_align_job;

WM_API WM_MUST_CHECK wm_status wm_align_submit(wm_context *ctx, const wm_strings *queries,
                                               const wm_strings *targets, const wm_scoring *scoring,
                                               const wm_align_options *options, wm_align_job **out);

/* Whether collecting would return at once. */
WM_API bool wm_align_poll(const wm_align_job *job);

/* Asks the job to stop. It must still be collected, and is then WM_ECANCELED unless it had finished. */
WM_API void wm_align_cancel(wm_align_job *job);

/* Waits for the job, frees it, and gives what wm_align would have. */
WM_API WM_MUST_CHECK wm_status wm_align_collect(wm_align_job *job, wm_hits **out);

/* ---- Database search ---- */

/* Targets kept ready for searching. What a search loads onto a device stays there for the next, as far as
 * memory allows. A database is used only with the context that made it. */
typedef struct wm_database wm_database;

/* `targets` is not copied, and must outlive the database. */
WM_API WM_MUST_CHECK wm_status wm_database_create(wm_context *ctx, const wm_sequences *targets,
                                                  wm_database **out);
WM_API void wm_database_free(wm_database *database);

#define WM_DEFAULT_EVALUE (-1.0)

typedef struct wm_search_options {
    uint32_t size;   /* set by WM_SEARCH_OPTIONS */
    int32_t mode;    /* a wm_align_mode */
    int32_t detail;  /* a wm_detail */
    int32_t strands; /* a wm_strands */
    int64_t top;     /* the most hits for a query: 1 or more, or WM_ALL_MATCHES */
    /* The largest E-value to report, or INFINITY. The default is 10. Constants exist only for local mode and
     * the usual scorings; without them the default filters nothing and a finite value is WM_EINVAL. */
    double evalue;
} wm_search_options;
#define WM_SEARCH_OPTIONS                                                                                    \
    { sizeof(wm_search_options), WM_LOCAL, WM_DETAIL_SCORE, WM_STRANDS_AUTO, 25, WM_DEFAULT_EVALUE }

/* Fails as a search would if the options or WARPMATCH_ISA are wrong, or the options do not suit the scoring,
 * which may not be NULL. */
WM_API WM_MUST_CHECK wm_status wm_search_check(wm_context *ctx, const wm_scoring *scoring,
                                               const wm_search_options *options);

/* Finds each query's best targets: exactly those that aligning it with every target would give.
 *
 * There is at most one hit for a query and a target, and a local score of 0 is none. Rows are ordered by
 * query, then by falling score, then by target. A NULL `scoring` is the default for the targets' alphabet. A
 * job whose scores could pass 32 bits is WM_ELIMIT. The caller frees *out with wm_hits_free.
 *
 * If the targets are a part (wm_sequences_read_part), then target numbers, E-values and their limit are those
 * of the whole: hit `target` is sequence target - wm_sequences_first(part). To get the whole's hits, search
 * every part with the same options, order all the rows as above, and keep each query's first `top`. */
WM_API WM_MUST_CHECK wm_status wm_database_search(wm_context *ctx, wm_database *database,
                                                  const wm_sequences *queries, const wm_scoring *scoring,
                                                  const wm_search_options *options, wm_hits **out);

#ifdef __cplusplus
}
#endif
#endif
