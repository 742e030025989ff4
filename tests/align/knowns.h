/* Pairs of kinds that trip aligners up. The scores are those of parasail and Biopython, so they check the
 * reference too. */
#ifndef WM_TESTS_ALIGN_KNOWNS_H
#define WM_TESTS_ALIGN_KNOWNS_H

#include "scoring/samples.h"

enum { KNOWN_CASES = 25 };
enum { MOST_REFERENCE_CELLS = 1 << 20 }; /* its traceback takes 24 bytes for each */

typedef struct known_pair {
    const char *name;
    const char *query, *target; /* patterns to expand */
    wm_align_mode mode;
    int32_t match, mismatch; /* 0 and 0 for BLOSUM62 */
    int32_t gap_open, gap_extend, score;
} known_pair;

static const known_pair known_pairs[KNOWN_CASES] = {
    {"score above int16", "W*3000", "W*3000", WM_LOCAL, 0, 0, 11, 1, 33000},
    {"score above uint16", "WC*3400", "WC*3400", WM_LOCAL, 0, 0, 11, 1, 68000},
    {"long protein hit", "WCHY*500 GGG YHCW*500", "WCHY*500 YHCW*500", WM_LOCAL, 0, 0, 11, 1, 34987},
    {"global below int16", "MKW", "M A*33000 KW", WM_GLOBAL, 0, 0, 11, 1, -32989},
    {"semiglobal border underflow", "CG*20000", "TTACGCGCGATT", WM_FIT, 2, -1, 10, 1, -39991},
    {"gap after first match protein", "WDEKLMFY", "WPDEKLMFY", WM_LOCAL, 0, 0, 3, 1, 46},
    {"gap after first match dna", "CATTGACCTGA", "CGATTGACCTGA", WM_LOCAL, 3, -2, 2, 1, 31},
    {"linear gaps cigar", "GATCCGTTAGCAGGT", "GACCGTATAGAGCGT", WM_LOCAL, 2, -1, 1, 1, 22},
    {"zero gap extend", "ACGTACGGTCATGCAT", "ACGTACGGAAAAAAAAAAAAAAAAAAAATCATGCAT", WM_LOCAL, 2, -3, 4, 0,
     28},
    {"gap convention", "WWCCHHYYFF", "WWCCHAAAHYYFF", WM_LOCAL, 0, 0, 11, 1, 69},
    {"gap options take effect", "WWCCHHYYFF", "WWCCHAAAHYYFF", WM_LOCAL, 0, 0, 5, 2, 73},
    {"local begin position", "GTCAGTCCTTTT", "AAAAAAAAAAAAGTCAGTCC", WM_LOCAL, 3, -4, 4, 4, 24},
    {"fit negative score", "AAAA", "CCCCCCCC", WM_FIT, 1, -1, 3, 1, -4},
    {"fit gap in first column", "CGA", "GGGGGGGG", WM_FIT, 2, -3, 1, 1, 0},
    {"lower case", "acgtTGCAacgt", "ACGTtgcaACGT", WM_LOCAL, 2, -3, 5, 2, 24},
    {"rna against dna", "ACGUUGCAUU", "ACGTTGCATT", WM_LOCAL, 2, -3, 5, 2, 20},
    {"stop codon", "MKWV*CHWY", "MKWV*CHWY", WM_LOCAL, 0, 0, 11, 1, 61},
    {"both empty", "", "", WM_GLOBAL, 1, -1, 2, 1, 0},
    {"empty target", "ACGT", "", WM_GLOBAL, 1, -1, 3, 1, -6},
    {"gap across split", "ACGGTCAT*200 T*301 GACCATGC*200", "ACGGTCAT*200 GACCATGC*200", WM_GLOBAL, 1, -3, 5,
     2, 2595},
    {"tied ends", "GATC", "GATCAAGATCAAGATC", WM_LOCAL, 2, -3, 5, 2, 8},
    {"adjacent insertion deletion", "GATTACAGCGTCCATGA", "GATTACAGAGTCCATGA", WM_LOCAL, 2, -9, 2, 1, 28},
    {"overlap mismatch over gap", "GGGGGGG", "AGAAAAA", WM_OVERLAP, 10, -4, 8, 2, 6},
    /* These two follow from the definition. */
    {"global near the least int32", "G", "G A*63000", WM_GLOBAL, 5, -4, 32767, 32767, 5 - 63000 * 32767},
    {"score past a float's integers", "ACG*201", "ACG*201", WM_LOCAL, 32767, -1, 7, 2, 603 * 32767},
};

static inline wm_scoring *known_scoring(wm_context *ctx, const known_pair *k) {
    return k->match ? match_scoring(ctx, k->match, k->mismatch, k->gap_open, k->gap_extend)
                    : matrix_scoring(ctx, "BLOSUM62", k->gap_open, k->gap_extend);
}

#endif
