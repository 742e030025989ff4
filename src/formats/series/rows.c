/* Splitting text into rows and cells. Quotes are RFC 4180's, and where they do not pair up they are plain
 * characters. */
#include "formats/series/table.h"
#include "runtime/memory.h"

static bool is_space(char c) { return c == ' ' || c == '\t'; }

static bool ends_cell(char c, char delimiter) {
    return c == delimiter || wm_ends_line(c) || (delimiter == ' ' && c == '\t');
}

/* Passes spaces, and tabs unless they delimit. */
static const char *skip_padding(const char *at, const char *end, char delimiter) {
    while (at < end && is_space(*at) && (*at == ' ' || delimiter != '\t')) at++;
    return at;
}

/* Takes a cell that starts with a quote, if one that ends it follows. */
static bool take_quoted(wm_span *text, char delimiter, wm_cell *out) {
    const char *at = text->at + 1;
    while ((at = memchr(at, '"', (size_t)(text->end - at))) != NULL && at + 1 < text->end && at[1] == '"')
        at += 2;
    if (!at) return false;
    const char *after = delimiter == ' ' ? at + 1 : skip_padding(at + 1, text->end, delimiter);
    if (after < text->end && !ends_cell(*after, delimiter)) return false;
    *out = (wm_cell){wm_span_trim((wm_span){text->at + 1, at}), true};
    text->at = after;
    return true;
}

static wm_cell take_cell(wm_span *text, char delimiter) {
    wm_cell cell = {{text->at, text->at}, false};
    if (text->at < text->end && *text->at == '"' && take_quoted(text, delimiter, &cell)) return cell;
    const char *at = text->at;
    while (at < text->end && !ends_cell(*at, delimiter)) at++;
    cell.text.end = text->at = at;
    if (at == cell.text.at || *cell.text.at < '-' || *cell.text.at > '9' || !wm_is_digit(at[-1]))
        cell.text = wm_span_trim(cell.text);
    return cell;
}

static bool at_line_end(wm_span text) { return text.at == text.end || wm_ends_line(*text.at); }

/* Among spaces, a comment may follow the cells. */
static bool at_row_end(wm_span text, char delimiter) {
    return at_line_end(text) || (delimiter == ' ' && *text.at == '#' && wm_is_comment(text));
}

bool wm_next_cell(const wm_table *t, wm_span *text, wm_cell *out) {
    text->at = skip_padding(text->at, text->end, t->delimiter);
    if (at_row_end(*text, t->delimiter)) return false;
    *out = take_cell(text, t->delimiter);
    text->at += !at_line_end(*text);
    return true;
}

static void pass_further_cells(const wm_table *t, wm_span *text, wm_row *row) {
    row->further = (wm_span){text->at, text->at};
    for (wm_cell cell; wm_next_cell(t, text, &cell);) {
        if (cell.text.at == cell.text.end) continue;
        row->further.end = text->at;
        row->width = row->count;
    }
}

static void split_row(wm_table *t, wm_span *text, wm_row *row) {
    row->whole.at = row->further.at = row->further.end = text->at;
    for (;; text->at++) {
        text->at = skip_padding(text->at, text->end, t->delimiter);
        if (t->delimiter == ' ' && at_row_end(*text, ' ')) break;
        if (row->count == WM_MOST_COLUMNS) {
            pass_further_cells(t, text, row);
            break;
        }
        if (row->count == row->capacity)
            t->status =
                wm_reserve(t->r->ctx, row->count + 1, sizeof *row->cells, &row->cells, &row->capacity);
        if (t->status != WM_OK) return;
        const wm_cell cell = row->cells[row->count++] = take_cell(text, t->delimiter);
        if (cell.text.at < cell.text.end) row->width = row->count;
        if (at_line_end(*text)) break;
    }
    row->whole.end = text->at;
}

bool wm_next_row(wm_table *t, wm_span *text, wm_row *row) {
    while (t->status == WM_OK && text->at < text->end) {
        row->count = row->width = 0;
        if (!wm_is_comment((wm_span){skip_padding(text->at, text->end, t->delimiter), text->end}))
            split_row(t, text, row);
        wm_take_line(text);

        /* A lone "" is how pandas writes a missing value in a table of one column. */
        if (t->status == WM_OK && (row->width > 0 || (row->count == 1 && row->cells[0].quoted))) return true;
    }
    row->count = row->width = 0;
    return false;
}

bool wm_next_sample(wm_table *t, wm_sampler *s) {
    const bool enough =
        s->rows == WM_SAMPLE_ROWS || (s->rows > 1 && s->rest.at - t->body.at > WM_SAMPLE_BYTES);
    if (enough || !wm_next_row(t, &s->rest, &t->row)) return false;
    s->rows++;
    return true;
}
