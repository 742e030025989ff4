#include "scoring.h"

#include "files.h"
#include "hash.h"
#include "sharding.h"

#define FIELD(name) offsetof(wm_scoring_options, name)

enum { ENOUGH_TO_JUDGE = 30 }; /* letters: a shorter peptide may be all A, C, G, T and N by chance */

static const option OPTIONS[] = {
    {"matrix", "NAME|FILE", read_text, FIELD(matrix),
     .help = "BLOSUM45, BLOSUM50, BLOSUM62 (the default for proteins), BLOSUM80, BLOSUM90, PAM30, PAM70, "
             "PAM250, NUC.4.4, or a file in NCBI's format."},
    {"match", "N", read_integer, FIELD(match), .least = 1, .most = WM_MAX_SCORING_VALUE,
     .help = "The score of equal letters, in place of a matrix (2 for nucleotides)."},
    {"mismatch", "N", read_integer, FIELD(mismatch), .least = -WM_MAX_SCORING_VALUE, .most = 0,
     .help = "The score of different letters (-3)."},
    {"gap-open", "N", read_integer, FIELD(gap_open), .least = 0, .most = WM_MAX_SCORING_VALUE,
     .help = "The cost of a gap's first letter (12 for proteins, 7 for nucleotides, or BLAST's for a "
             "built-in matrix). BLAST adds an extension to this, so BLAST's 11/1 is 12/1 here."},
    {"gap-extend", "N", read_integer, FIELD(gap_extend), .least = 0, .most = WM_MAX_SCORING_VALUE,
     .help = "The cost of each further letter (1 for proteins, 2 for nucleotides, or BLAST's for a built-in "
             "matrix)."},
    {"alphabet", "auto|protein|nucleotide", read_choice, FIELD(alphabet), .least = WM_ALPHABET_AUTO,
     .help = "auto follows --matrix or --match, or else judges by the targets' first letters."},
    {0},
};

option_group scoring_options(wm_scoring_options *settings) {
    return (option_group){"Scoring", OPTIONS, settings, NULL};
}

bool all_pairs_seem_many(const char *const *paths) {
    const double cells = 1e12; /* seconds of work for a large CPU; a byte is about a letter */
    return (double)input_size(paths[QUERIES]) * (double)input_size(paths[TARGETS]) >= cells;
}

/* Whether the options leave it to the sequences to tell the alphabet. */
static bool alphabet_is_open(const wm_scoring_options *settings) {
    return settings->alphabet == WM_ALPHABET_AUTO && !settings->matrix &&
           settings->match == WM_DEFAULT_SCORE && settings->mismatch == WM_DEFAULT_SCORE;
}

static const char *advice_on_guess(wm_alphabet guess) {
    return guess == WM_PROTEIN ? "the targets look like proteins; give --alphabet nucleotide if they are not"
                               : "the targets look like nucleotides; give --alphabet protein if they are not";
}

static wm_alphabet alphabet_of(const scoring_choice *c) {
    return (wm_alphabet)wm_scoring_describe(c->scoring)->alphabet;
}

const char *scoring_advice(const scoring_choice *c) {
    return alphabet_is_open(&c->options) ? advice_on_guess(alphabet_of(c)) : NULL;
}

static wm_status make_scoring(wm_context *ctx, scoring_choice *c, int32_t alphabet) {
    wm_scoring_options options = c->options;
    options.alphabet = alphabet;
    wm_scoring_free(c->scoring);
    wm_status status = wm_scoring_create(ctx, &options, &c->scoring);
    return status == WM_OK ? c->suits(ctx, c->scoring, c->user) : status;
}

/* While the alphabet is open, options can be refused only if they suit neither. */
exit_code scoring_try(job *j, scoring_choice *c) {
    if (!alphabet_is_open(&c->options)) return job_check(j, make_scoring(j->ctx, c, c->options.alphabet));
    wm_status status = make_scoring(j->ctx, c, WM_NUCLEOTIDE);
    if (status != WM_OK && !c->wants_nucleotides) status = make_scoring(j->ctx, c, WM_PROTEIN);
    return job_check(j, status);
}

/* Whether the queries look like the other kind, and the user has not said what they are. */
static bool seem_mixed(const wm_sequences *queries, const wm_sequences *targets,
                       const wm_scoring_options *settings) {
    return settings->alphabet == WM_ALPHABET_AUTO && wm_sequences_total_length(queries) >= ENOUGH_TO_JUDGE &&
           wm_sequences_whole_length(targets) > 0 &&
           wm_sequences_guess_alphabet(queries) != wm_sequences_guess_alphabet(targets);
}

static exit_code check_first_letters(job *j, const scoring_choice *c, const wm_sequences *queries,
                                     const wm_sequences *targets) {
    const wm_scoring_options *settings = &c->options;
    wm_alphabet alphabet = alphabet_of(c);
    wm_status status = wm_sequences_check(j->ctx, queries, alphabet);
    if (status == WM_OK) status = wm_sequences_check(j->ctx, targets, alphabet);

    if (seem_mixed(queries, targets, settings)) {
        const char *kinds = wm_sequences_guess_alphabet(queries) == WM_PROTEIN
                                ? "the queries look like proteins and the targets like nucleotides"
                                : "the queries look like nucleotides and the targets like proteins";
        /* Nucleotides are all protein letters too, so this mix-up would pass in silence. */
        if (alphabet == WM_PROTEIN)
            job_warn(j,
                     "%s; warpmatch does not translate, and scores both as proteins; --alphabet protein "
                     "silences this",
                     kinds);
        else if (status == WM_EFORMAT && alphabet_is_open(settings))
            return job_fail(
                j, "the queries look like proteins and the targets like nucleotides, and warpmatch does not "
                   "translate; give --alphabet protein if both are proteins");
    }
    return job_check_advising(j, status, scoring_advice(c));
}

static wm_alphabet guess_alphabet(const scoring_choice *c, const wm_sequences *queries,
                                  const wm_sequences *targets) {
    const wm_sequences *sample = wm_sequences_whole_count(targets) > 0 ? targets : queries;
    if (wm_sequences_whole_length(sample) == 0 && c->wants_nucleotides) return WM_NUCLEOTIDE;
    return wm_sequences_guess_alphabet(sample);
}

exit_code scoring_settle(job *j, scoring_choice *c, const wm_sequences *queries,
                         const wm_sequences *targets) {
    if (alphabet_is_open(&c->options)) {
        wm_alphabet guess = guess_alphabet(c, queries, targets);
        exit_code code =
            job_check_advising(j, make_scoring(j->ctx, c, (int32_t)guess), advice_on_guess(guess));
        if (code != EXIT_OK) return code;
    }
    return check_first_letters(j, c, queries, targets);
}

exit_code scoring_check_letters(job *j, const scoring_choice *c, const wm_sequences *set) {
    return job_check_advising(j, wm_sequences_check(j->ctx, set, alphabet_of(c)), scoring_advice(c));
}

void scoring_note(job *j, const scoring_choice *c, bool both_strands, wm_detail detail) {
    job_note(j, "scoring: %s%s; %s", alphabet_of(c) == WM_PROTEIN ? "protein" : "nucleotide",
             both_strands ? ", both strands" : "", wm_scoring_describe(c->scoring)->description);
    job_note(j, "detail: %s", detail_name(detail));
}

void scoring_state(job *j, const wm_scoring *scoring) {
    const wm_scoring_info *info = wm_scoring_describe(scoring);
    state_fact(j, "--alphabet", info->alphabet == WM_PROTEIN ? "protein" : "nucleotide");
    state_fingerprint(j, "the scores of --matrix, --match and --mismatch", hash_substitutions(1, scoring));
    state_fact(j, "--gap-open", "%d", info->gap_open);
    state_fact(j, "--gap-extend", "%d", info->gap_extend);
    state_fact(j, "the scoring's E-values", info->has_statistics ? "known" : "unknown");
}

const char *detail_name(wm_detail detail) {
    static const char *const names[] = {"score", "end", "span", "cigar"};
    return names[detail];
}
