target_sources(wm_core PRIVATE
    long.c group.c range.c room.c               # a job
    anchors.c bound.c ends.c path.c pieces.c    # its phases
    round.c pass.c tiers.c cuts.c               # passes over a matrix
    checkpoint.c archive.c)
