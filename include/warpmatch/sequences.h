/* Sets of named protein or nucleotide sequences, and the files that hold them. */
#ifndef WARPMATCH_SEQUENCES_H
#define WARPMATCH_SEQUENCES_H

#include <warpmatch/array.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The most sequences in a set, letters in a sequence, and bytes in a header. More is WM_ELIMIT. */
enum { WM_MAX_SEQUENCES = 2000000000, WM_MAX_SEQUENCE_LENGTH = 2000000000, WM_MAX_HEADER_LENGTH = 1 << 24 };

typedef enum wm_alphabet {
    WM_ALPHABET_AUTO = 0,
    WM_PROTEIN = 1,   /* A to Z and '*' */
    WM_NUCLEOTIDE = 2 /* A, C, G, T, U, the IUPAC ambiguity codes, and X as a masked base */
} wm_alphabet;

/* A set never changes once made, so several contexts may read one at the same time. Case is not kept.
 * Sequences may be empty, and names may repeat. */
typedef struct wm_sequences wm_sequences;

/* Copies `count` sequences: number i is letters[offsets[i]] to letters[offsets[i + 1] - 1]. Anything but
 * a letter or '*' is WM_EFORMAT. Each of `names` is read as a header: one line, with the name as its first
 * word. Without `names` the sequences are named "0", "1" and so on. */
WM_API WM_MUST_CHECK wm_status wm_sequences_create(wm_context *ctx, const char *letters,
                                                   const int64_t *offsets, const char *const *names,
                                                   int64_t count, wm_sequences **out);

/* Reads FASTA or FASTQ, plain, gzip or zstd, or maps a file written by wm_sequences_save. The content tells
 * which. "-" is standard input. A mapped file may be replaced or removed, but not changed in place, while
 * the set lives.
 *
 * A set that would take over half of the budget or of the host's memory is kept in nameless files in TMPDIR,
 * which are mapped. Failure to write those is WM_EIO. */
WM_API WM_MUST_CHECK wm_status wm_sequences_read(wm_context *ctx, const char *path, wm_sequences **out);

/* Writes a versioned, checksummed index file, whole or not at all. "-" is standard output. An index has no
 * room for qualities, so a set that holds any is WM_EINVAL. */
WM_API WM_MUST_CHECK wm_status wm_sequences_save(wm_context *ctx, const wm_sequences *set, const char *path);

/* Makes a view of the sequences from `begin` to `end`, numbered from 0. `set` must outlive it. */
WM_API WM_MUST_CHECK wm_status wm_sequences_slice(wm_context *ctx, const wm_sequences *set, int64_t begin,
                                                  int64_t end, wm_sequences **out);

WM_API void wm_sequences_free(wm_sequences *set);

WM_API int64_t wm_sequences_count(const wm_sequences *set);
WM_API int64_t wm_sequences_total_length(const wm_sequences *set);

/* These describe sequence i, which must exist. The name is the first word of the header, and the description
 * is the rest of it, or "". */
WM_API int64_t wm_sequences_length(const wm_sequences *set, int64_t i);
WM_API const char *wm_sequences_name(const wm_sequences *set, int64_t i);
WM_API const char *wm_sequences_description(const wm_sequences *set, int64_t i);

/* One character for each letter, as in the file and with no terminator. NULL unless a reader was asked to
 * keep qualities, and the record is FASTQ and has letters. */
WM_API const char *wm_sequences_qualities(const wm_sequences *set, int64_t i);

/* Writes the letters from `begin` to `end` of sequence i in upper case, with no terminator. */
WM_API void wm_sequences_letters(const wm_sequences *set, int64_t i, int64_t begin, int64_t end, char *out);

/* The same stretch as the minus strand reads it: reversed and complemented. */
WM_API void wm_sequences_reverse_complement(const wm_sequences *set, int64_t i, int64_t begin, int64_t end,
                                            char *out);

/* WM_NUCLEOTIDE when at least 90% of the first 10,000 letters are among ACGTUN. WM_PROTEIN otherwise, and
 * when there are no letters. */
WM_API wm_alphabet wm_sequences_guess_alphabet(const wm_sequences *set);

/* Fails with WM_EFORMAT, naming the file, record and position, at the first letter outside `alphabet`.
 * WM_ALPHABET_AUTO stands for the guess. */
WM_API WM_MUST_CHECK wm_status wm_sequences_check(wm_context *ctx, const wm_sequences *set,
                                                  wm_alphabet alphabet);

/* ---- Parts of a set ---- */

/* The `parts` parts of a set are runs of consecutive sequences, about equal in letters, and are numbered from
 * 0. They depend only on the sequences' lengths, so a FASTA file and its index have the same. Some may be
 * empty.
 *
 * A part is a set like any other, numbered from 0, except that it remembers the whole: its alphabet is
 * guessed as the whole's is, and wm_database_search reports its hits as the whole's. */
enum { WM_MAX_PARTS = 1 << 20 };

/* As wm_sequences_read, but keeps one part. Of an index it reads little else. FASTA or FASTQ in a regular
 * file is read twice, and a pipe is held whole. */
WM_API WM_MUST_CHECK wm_status wm_sequences_read_part(wm_context *ctx, const char *path, int64_t part,
                                                      int64_t parts, wm_sequences **out);

/* Makes a view of one part. `set` must outlive it. */
WM_API WM_MUST_CHECK wm_status wm_sequences_part(wm_context *ctx, const wm_sequences *set, int64_t part,
                                                 int64_t parts, wm_sequences **out);

/* Sequence i of a part is number wm_sequences_first + i of the whole. Any other set is its own whole. */
WM_API int64_t wm_sequences_first(const wm_sequences *set);
WM_API int64_t wm_sequences_whole_count(const wm_sequences *set);
WM_API int64_t wm_sequences_whole_length(const wm_sequences *set);

/* ---- Reading a file in batches ---- */

/* It takes the same files as wm_sequences_read, gives the same records and finds the same faults, in memory
 * that does not grow with the file. A reader is used only with the context that made it. */
typedef struct wm_sequence_reader wm_sequence_reader;

typedef struct wm_sequence_reader_options {
    uint32_t size;     /* set by WM_SEQUENCE_READER_OPTIONS */
    int32_t qualities; /* not 0 keeps those of FASTQ */

    /* Not 0 lets the first batch pass its limits until wm_sequences_guess_alphabet says of it what it would
     * say of the whole file. */
    int32_t sample;

    const char *name; /* what messages call the file; NULL means its path */
} wm_sequence_reader_options;
#define WM_SEQUENCE_READER_OPTIONS                                                                           \
    { sizeof(wm_sequence_reader_options), 0, 0, NULL }

/* Opens the file and waits for its first bytes. "-" is standard input. */
WM_API WM_MUST_CHECK wm_status wm_sequence_reader_open(wm_context *ctx, const char *path,
                                                       const wm_sequence_reader_options *options,
                                                       wm_sequence_reader **out);

/* Reads whole records until the batch has `records` of them or holds `letters` letters, or the file ends.
 * Both limits are 1 or more. Headers and kept qualities count as letters, so that the second bounds the
 * memory. Batches do not depend on threads or compression, and the one after the last is empty.
 *
 * The caller frees *out with wm_sequences_free before freeing the reader, and may do so while another thread
 * reads on. After a failure only freeing may follow. */
WM_API WM_MUST_CHECK wm_status wm_sequence_reader_next(wm_context *ctx, wm_sequence_reader *reader,
                                                       int64_t records, int64_t letters, wm_sequences **out);

/* Whether the latest batch was the last. */
WM_API bool wm_sequence_reader_ended(const wm_sequence_reader *reader);

/* About how much of the file lies behind: 1 once it has ended, and before that negative for a pipe. */
WM_API double wm_sequence_reader_fraction(const wm_sequence_reader *reader);

/* Closes the file. */
WM_API void wm_sequence_reader_free(wm_sequence_reader *reader);

/* ---- Lists of pairs ---- */

/* Reads a text file with two numbers on each line: those of a query below `queries` and of a target below
 * `targets`, counted from 0. It may be compressed, and "-" is standard input. *out is int32 of shape
 * (count, 2) on the host, and the caller frees it with wm_array_free. */
WM_API WM_MUST_CHECK wm_status wm_pair_list_read(wm_context *ctx, const char *path, int64_t queries,
                                                 int64_t targets, wm_array **out);

#ifdef __cplusplus
}
#endif
#endif
