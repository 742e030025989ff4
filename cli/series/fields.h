/* The fields of the tables that dtw and scan write. Each comes with the tab before it. */
#ifndef WM_CLI_SERIES_FIELDS_H
#define WM_CLI_SERIES_FIELDS_H

#include <warpmatch/series_file.h>

#include "writer.h"

typedef struct real_text {
    char text[40];
    size_t length;
} real_text;

/* A tab, and then the fewest digits that read back as `value`. */
real_text real_field(double value);

void put_real_field(writer *w, double value);
void put_integer_field(writer *w, int64_t value);

/* These two write nothing for a file without labels. */
void put_label_field(writer *w, const wm_series_file *file, int64_t series);
void put_label_heading(writer *w, const wm_series_file *file, const char *heading);

#endif
