"""Makes up the raw signal of a read of the minus strand, and finds where it came from."""

import numpy as np

from warpmatch import nanopore

reference = nanopore.Reference("data/genome.fasta", "data/pore.model")

# Each k-mer stays in the pore for nine samples. nanopore.read gives real reads, from POD5, BLOW5 or FAST5.
levels = reference.levels("plasmid", 300, 700, strand=-1)[::-1]
samples = (500 + 75 * levels).astype(np.int16).repeat(9)

found = reference.map([samples], skip=0)  # there is no adapter to skip
strand = "+" if found.strand[0] > 0 else "-"
print(
    f"{found.target_name[0]} {strand} {found.target_begin[0]}-{found.target_end[0]}, quality {found.mapq[0]}"
)
