/* Which public functions have met which kinds of fault. */
#include <glob.h>

#include "faults/tour.h"

static const fault_kind KINDS[] = {FAULT_MEMORY, FAULT_THREAD, FAULT_FILE, FAULT_DEVICE, FAULT_CANCEL};

typedef struct row {
    char name[64];
    int64_t met[FAULT_CANCEL + 1];
} row;

static row rows[256];
static int row_count;

/* The text is that of a call or a declaration, from the function's name on. */
static row *find_row(const char *text) {
    const size_t length = strcspn(text, "(");
    for (row *r = rows; r < rows + row_count; r++)
        if (strncmp(r->name, text, length) == 0 && !r->name[length]) return r;
    return NULL;
}

void tabulate(const char *text, fault_kind kind, bool met) {
    if (strncmp(text, "wm_", 3) != 0) return;
    row *r = find_row(text);
    if (!r) {
        CHECK(row_count < COUNT_OF(rows));
        r = &rows[row_count++];
        snprintf(r->name, sizeof r->name, "%.*s", (int)strcspn(text, "("), text);
    }
    r->met[kind] += met;
}

static int by_name(const void *a, const void *b) { return strcmp(a, b); }

void print_table(void) {
    qsort(rows, (size_t)row_count, sizeof *rows, by_name);
    printf("%-28s", "faults met by");
    for (int k = 0; k < COUNT_OF(KINDS); k++) printf("%8s", fault_kind_name(KINDS[k]));
    for (const row *r = rows; r < rows + row_count; r++) {
        printf("\n%-28s", r->name);
        for (int k = 0; k < COUNT_OF(KINDS); k++) printf("%8" PRId64, r->met[KINDS[k]]);
    }
    putchar('\n');
}

static void check_header(const char *path) {
    static const char MARK[] = "WM_MUST_CHECK wm_status ";
    FILE *file = fopen(path, "r");
    CHECK(file);
    for (char line[256]; fgets(line, sizeof line, file);) {
        const char *mark = strstr(line, MARK);
        if (mark && !find_row(mark + strlen(MARK))) FAIL("no tour calls %s", mark + strlen(MARK));
    }
    CHECK(fclose(file) == 0);
}

void check_table(const char *directory) {
    char pattern[4096];
    glob_t found;
    snprintf(pattern, sizeof pattern, "%s/*.h", directory);
    CHECK(glob(pattern, 0, NULL, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++) check_header(found.gl_pathv[i]);
    globfree(&found);
}
