# Nanopore mapping
