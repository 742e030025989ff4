"""Prints each query's three best targets, with their alignments."""

import warpmatch as wm

database = wm.Database("data/database.fasta")  # it can be searched again
hits = database.search("data/queries.fasta", top=3, detail="cigar")
for row in zip(hits.query_name, hits.target_name, hits.score, hits.cigar, strict=True):
    print(*row, sep="\t")
