target_sources(wm_core PRIVATE backend.c by_entry.c by_rank.c count.c gang.c line.c run.c select.c sequence.c
                               split.c tile.c)
wm_simd_sources(wm_sort_kernels kernels_32.c kernels_64.c)
