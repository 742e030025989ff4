"""Aligns three reads with one reference, straight from strings in memory."""

import warpmatch as wm

reads = ["GATTACAGGCTTAACG", "GGCTTAACTCCATGAGT", "ACTCATGGACGTAAAG"]
reference = "TTGATTACAGGCTTAACGTCCATGAGTCC"

# The scoring is the default for the reference's alphabet.
hits = wm.align(reads, [reference], mode="fit", strand="both", detail="cigar")
for i, cigar in enumerate(hits.cigar):
    strand = "+" if hits.strand[i] > 0 else "-"
    print(f"read {i}\t{strand}\t{hits.target_begin[i]}-{hits.target_end[i]}\t{hits.score[i]}\t{cigar}")
