#include "timing.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void fail(const char *message) {
    fprintf(stderr, "%s\n", message);
    exit(EXIT_FAILURE);
}

void must(const wm_context *ctx, wm_status status) {
    if (status != WM_OK) fail(wm_context_error(ctx));
}

void show_usage(const char *usage) {
    fputs(usage, stderr);
    exit(EXIT_USAGE);
}

int64_t read_count(const char *word, const char *usage) {
    char *end = NULL;
    const int64_t value = strtoll(word, &end, 10);
    if (end == word || *end || value < 0) show_usage(usage);
    return value;
}

int read_choice(const char *word, const char *const *names, const char *usage) {
    for (int i = 0; names[i]; i++)
        if (strcmp(word, names[i]) == 0) return i;
    show_usage(usage);
}

wm_device first_card(const char *devices) {
    const char *name = strstr(devices, "cuda");
    if (!name) return HOST;
    return (wm_device){WM_CUDA, name[4] == ':' ? (int32_t)strtol(name + 5, NULL, 10) : 0};
}

static void choose_devices(wm_context *ctx, const char *devices) {
    const wm_status status = wm_context_set_devices(ctx, devices);
    if (status != WM_EDEVICE) {
        must(ctx, status);
        return;
    }
    fprintf(stderr, "%s\n", wm_context_error(ctx));
    exit(EXIT_SKIPPED);
}

setup set_up(int argc, char **argv, const char *usage) {
    static const struct option options[] = {{"device", required_argument, NULL, 'd'},
                                            {"threads", required_argument, NULL, 't'},
                                            {"passes", required_argument, NULL, 'p'},
                                            {0}};
    const char *devices = "cpu";
    int64_t threads = 0, passes = 4;
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        switch (option) {
        case 'd': devices = optarg; break;
        case 't': threads = read_count(optarg, usage); break;
        case 'p': passes = read_count(optarg, usage); break;
        default: show_usage(usage);
        }
    }
    if (argc == 1 || passes < 1 || passes > MOST_PASSES || threads > WM_MAX_THREADS) show_usage(usage);

    setup s = {.card = first_card(devices), .passes = (int)passes, .first_job = optind};
    const wm_status status = wm_context_create(&s.ctx);
    if (status != WM_OK) fail(wm_status_text(status));
    choose_devices(s.ctx, devices);
    must(s.ctx, wm_context_set_threads(s.ctx, (int32_t)threads));
    return s;
}

wm_array *copy_to(wm_context *ctx, wm_device device, const wm_array *from) {
    wm_array *to = NULL;
    must(ctx, wm_array_create(ctx, device, from->type, from->axes, from->shape, &to));
    must(ctx, wm_array_copy(ctx, from, to));
    return to;
}

double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int rising(const void *left, const void *right) {
    const double x = *(const double *)left, y = *(const double *)right;
    return (x > y) - (x < y);
}

double warm_median(double *seconds, int passes) {
    qsort(seconds + 1, (size_t)passes - 1, sizeof *seconds, rising);
    return seconds[passes / 2];
}
