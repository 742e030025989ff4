/* The part of block_kernel.inc that moves a tile's edges into lanes and out. A shift may wrap around, but a
 * live score that is shifted does not. */

static void OWN(read_edge)(const OWN(work) * w, const wm_edge_cell *cells, int32_t count,
                           OWN(edge) *restrict edge) {
    const int32_t dead = w->tile->dead, base = w->fitting.base, nothing = w->fitting.nothing;
    const int32_t open = w->tile->scoring->gap_open, extend = w->tile->scoring->gap_extend;
    for (int32_t k = 1; k <= count; k++) {
        const wm_edge_cell cell = cells[k - 1];
        const uint32_t shift = (uint32_t)(k * extend) - (uint32_t)base;
        edge->h[k] = (LANE)(cell.h > dead ? (uint32_t)cell.h + shift : (uint32_t)nothing);
        edge->gap[k] = (LANE)(cell.gap > dead ? (uint32_t)(cell.gap + open) + shift : (uint32_t)nothing);
    }
}

/* The edge lies `distance` rows or columns from the corner. */
static void OWN(write_edge)(const OWN(work) * w, const OWN(edge) * edge, int32_t distance, int32_t count,
                            wm_edge_cell *restrict cells) {
    const int32_t floor = w->tile->floor, least_h = w->tile->local ? 0 : floor;
    const int32_t open = w->tile->scoring->gap_open, extend = w->tile->scoring->gap_extend;
    const int32_t base = w->fitting.base, cutoff = w->fitting.cutoff;
    for (int32_t k = 1; k <= count; k++) {
        const uint32_t shift = (uint32_t)base - (uint32_t)((distance + k) * extend);
        const int32_t h = (int32_t)((uint32_t)edge->h[k] + shift);
        const int32_t gap = (int32_t)((uint32_t)edge->gap[k] + shift - (uint32_t)open);
        cells[k - 1].h = ((edge->h[k] > cutoff) & (h > least_h)) ? h : least_h;
        cells[k - 1].gap = ((edge->gap[k] > cutoff) & (gap > floor)) ? gap : floor;
    }
}

WM_INLINE VECTOR OWN(label_of)(int64_t source) { return OWN(all)(2 * source + 1); }

static void OWN(read_edges)(OWN(work) * w) {
    const wm_tile *t = w->tile;
    OWN(read_edge)(w, t->row, t->columns, &w->top);
    w->top.h[0] = (LANE)(t->corner > t->dead ? t->corner - w->fitting.base : w->fitting.nothing);
    OWN(edge) left;
    OWN(read_edge)(w, t->column, t->rows, &left);
    for (int32_t i = t->rows + 1; i <= w->vectors * LANES; i++)
        left.h[i] = left.gap[i] = (LANE)w->fitting.nothing;
    wm_stripe(w->h.scores, left.h + 1, sizeof(LANE), w->vectors);
    wm_stripe(w->e.scores, left.gap + 1, sizeof(LANE), w->vectors);
    for (int k = 0; k < w->vectors && t->row_labels; k++) {
        w->h.labels[k] = V(add)(OWN(label_of)(LEFT + 2 * (k - 1)), w->first_rows * 4);
        w->e.labels[k] = V(add)(w->h.labels[k], OWN(all)(2));
    }
}

static void OWN(write_labels)(const OWN(work) * w) {
    const wm_tile *t = w->tile;
    int32_t sources[SOURCES];
    sources[CORNER] = t->corner_label;
    memcpy(sources + TOP, t->row_labels, (size_t)t->columns * sizeof *t->row_labels);
    memcpy(sources + LEFT, t->column_labels, (size_t)t->rows * sizeof *t->column_labels);
    memset(sources + LEFT + 2 * t->rows, 0, (size_t)(WM_STRIPE - t->rows) * sizeof *t->column_labels);
    const OWN(edge) *bottom = &w->bottom_labels;
    for (int32_t j = 1; j <= t->columns; j++)
        t->row_labels[j - 1] = (wm_edge_labels){sources[bottom->h[j] >> 1], sources[bottom->gap[j] >> 1]};
    const LANE *h = (const LANE *)w->h.labels, *e = (const LANE *)w->e.labels;
    for (int lane = 0, i = 0; i < t->rows; lane++)
        for (int k = 0; k < w->vectors && i < t->rows; k++, i++)
            t->column_labels[i] =
                (wm_edge_labels){sources[h[k * LANES + lane] >> 1], sources[e[k * LANES + lane] >> 1]};
}

static void OWN(write_edges)(const OWN(work) * w) {
    const wm_tile *t = w->tile;
    OWN(write_edge)(w, &w->bottom, t->rows, t->columns, t->row);
    OWN(edge) right;
    wm_unstripe(right.h + 1, w->h.scores, sizeof(LANE), w->vectors);
    wm_unstripe(right.gap + 1, w->e.scores, sizeof(LANE), w->vectors);
    OWN(write_edge)(w, &right, t->columns, t->rows, t->column);
    if (t->row_labels) OWN(write_labels)(w);
}
