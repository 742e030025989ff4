#include "progress.h"

#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#define SECONDS_BEFORE_DRAWING 0.5
#define SECONDS_BETWEEN_DRAWINGS 0.1
#define SECONDS_TO_JUDGE_BY 1.0 /* the time left, when next to nothing is done */

static const char FULL[] = "==============================";
enum { BAR_WIDTH = sizeof FULL - 1, LINE_WIDTH = 80 };

double seconds_now(void) {
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void progress_start(progress *p, bool wanted) {
    *p = (progress){.enabled = wanted && isatty(STDERR_FILENO),
                    .next_draw = seconds_now() + SECONDS_BEFORE_DRAWING,
                    .stage = "",
                    .to = 1};
}

/* A line that wrapped could not be overwritten. */
static int usable_columns(void) {
    struct winsize size = {0};
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return LINE_WIDTH - 1;
    return size.ws_col - 1;
}

/* Spaces rub out the line before, so the terminal need know no escape codes. */
static void replace_line(progress *p, const char *line) {
    int columns = usable_columns();
    int length = (int)strnlen(line, (size_t)columns);
    (void)fprintf(stderr, "\r%-*.*s\r", p->drawn < columns ? p->drawn : columns, length, line);
    p->drawn = length;
}

typedef struct duration {
    char text[32];
} duration;

static duration format_duration(double seconds) {
    duration d = {""};
    long s = (long)(seconds + 0.5);
    if (s < 3600)
        (void)snprintf(d.text, sizeof d.text, "%ld:%02ld", s / 60, s % 60);
    else
        (void)snprintf(d.text, sizeof d.text, "%ld:%02ld:%02ld", s / 3600, s / 60 % 60, s % 60);
    return d;
}

static void draw(progress *p, const char *label, double now) {
    char line[LINE_WIDTH * 2];
    double done = p->fraction;
    double gained = done - p->first_fraction, elapsed = now - p->first_time;
    if (gained <= 0 || (gained < 0.001 && elapsed < SECONDS_TO_JUDGE_BY))
        (void)snprintf(line, sizeof line, "%-10s %s so far", label,
                       format_duration(now - p->stage_start).text);
    else
        (void)snprintf(line, sizeof line, "%-10s %3d%% [%-*.*s] %s left", label, (int)(done * 100), BAR_WIDTH,
                       (int)(done * BAR_WIDTH), FULL, format_duration(elapsed * (1 - done) / gained).text);
    replace_line(p, line);
}

static void begin_stage(progress *p, const char *stage) {
    p->stage = stage;
    p->stage_start = seconds_now();
    p->fraction = p->first_fraction = 0;
}

void progress_update(progress *p, const char *stage, double fraction) {
    if (!p->enabled) return;
    /* A stage that starts from nothing again, as reading does for a second file, is a new one. */
    if (!p->in_parts && (fraction == 0 || strcmp(stage, p->stage) != 0)) begin_stage(p, stage);
    if (fraction >= 0 && strcmp(stage, p->stage) == 0) {
        double reached = p->from + (p->to - p->from) * fraction;
        if (reached > p->fraction) p->fraction = reached;
    } else if (!p->in_parts) {
        p->fraction = 0;
    }
    double now = seconds_now();
    if (p->first_fraction == 0) {
        p->first_fraction = p->fraction;
        p->first_time = now;
    }
    if (now < p->next_draw) return;
    p->next_draw = now + SECONDS_BETWEEN_DRAWINGS;
    draw(p, stage, now);
}

void progress_set_part(progress *p, const char *stage, double from, double to) {
    if (!p->in_parts || strcmp(stage, p->stage) != 0) begin_stage(p, stage);
    p->in_parts = true;
    p->from = from;
    p->to = to;
}

void progress_clear(progress *p) {
    if (p->drawn > 0) replace_line(p, "");
}
