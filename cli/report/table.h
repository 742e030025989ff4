/* Hits as tab-separated columns with BLAST's names and conventions. */
#ifndef WM_CLI_REPORT_TABLE_H
#define WM_CLI_REPORT_TABLE_H

#include "options.h"
#include "report/hit.h"

enum { MAX_COLUMNS = 128 };

typedef struct table {
    int count;
    uint8_t columns[MAX_COLUMNS];
} table;

/* Fills a table from names between commas or spaces. "std" stands for BLAST's twelve. */
exit_code table_choose(table *t, const char *names);

/* The least detail from which the columns can be printed. */
wm_detail table_detail(const table *t, wm_align_mode mode, bool both_strands);

/* The names of the columns, between commas. */
typedef struct column_names {
    char text[MAX_COLUMNS * sizeof "mismatch"];
} column_names;
column_names table_names(const table *t);

void table_write_header(const table *t, writer *w);
void table_write(const table *t, writer *w, const results *r);
void table_write_row(const table *t, writer *w, const results *r, int64_t row);

#endif
