/* Finding out which devices the machine has. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/context.h"
#include "runtime/error.h"
#include "runtime/threads.h"

static const char *const LOST_TO_FORK =
    "CUDA does not work in a process forked after it started; spawn the process, or fork earlier";

static void free_pool(const wm_card *card) {
    if (!card->pool) return;
    const wm_gpu_state previous = wm_gpu_visit(card->index);
    wm_pool_free(card->pool);
    wm_gpu_restore(previous);
}

void wm_survey_free(wm_survey *survey) {
    for (int i = 0; survey->cards && i < survey->census.count; i++) {
        free_pool(&survey->cards[i]);
        sem_destroy(&survey->cards[i].turns);
    }
    free(survey->cards);
    free(survey->infos);
    free(survey->listing);
    *survey = (wm_survey){0};
}

static wm_status take_survey(wm_context *ctx) {
    wm_survey *survey = &ctx->survey;
    if (survey->taken) return WM_OK;
    if (wm_gpu_lost_to_fork())
        survey->census.present = true;
    else
        wm_gpu_take_census(&survey->census);
    const size_t devices = (size_t)survey->census.count + 1;
    survey->cards = calloc(devices, sizeof(wm_card));
    survey->infos = calloc(devices, sizeof(wm_device_info));
    survey->listing = calloc(devices, sizeof(wm_device_info *));
    for (int i = 0; survey->cards && i < survey->census.count; i++)
        sem_init(&survey->cards[i].turns, 0, WM_CARD_TURNS);
    if (!survey->cards || !survey->infos || !survey->listing) {
        wm_survey_free(survey);
        return wm_fail(ctx, WM_ENOMEM, "out of memory while listing devices");
    }
    survey->taken = true;
    return WM_OK;
}

/* The cards that this process can reach. A fork may have taken them away since the survey. */
static int card_count(const wm_survey *survey) { return wm_gpu_lost_to_fork() ? 0 : survey->census.count; }

static const char *why_no_card(const wm_survey *survey) {
    return wm_gpu_lost_to_fork() ? LOST_TO_FORK : survey->census.why_none;
}

/* Trying a card takes a good part of a second, so it waits for a need. One that failed is tried again. */
static wm_card *examine(wm_survey *survey, int index) {
    wm_card *card = &survey->cards[index];
    if (card->id[0] && !card->properties.unusable[0]) return card;
    card->index = index;
    wm_gpu_describe(index, &card->properties);
    snprintf(card->id, sizeof card->id, "cuda:%d", index);
    snprintf(card->isa, sizeof card->isa, "sm_%d%d", card->properties.major, card->properties.minor);
    return card;
}

wm_status wm_card_find(wm_context *ctx, int index, wm_card **out) {
    *out = NULL;
    const wm_status status = take_survey(ctx);
    if (status != WM_OK) return status;
    const int count = card_count(&ctx->survey);
    if (count == 0)
        return wm_fail(ctx, WM_EDEVICE, "cannot use cuda:%d: %s", index, why_no_card(&ctx->survey));
    if (index < 0 || index >= count)
        return wm_fail(ctx, WM_EDEVICE, "there is no cuda:%d; this machine has %d GPU%s, numbered from 0",
                       index, count, count == 1 ? "" : "s");
    wm_card *card = examine(&ctx->survey, index);
    if (card->properties.unusable[0])
        return wm_fail(ctx, WM_EDEVICE, "cannot use %s: %s", card->id, card->properties.unusable);
    *out = card;
    return WM_OK;
}

wm_status wm_survey_usable(wm_context *ctx, wm_device_list *list, const char **why_none) {
    list->count = 0;
    const wm_status status = take_survey(ctx);
    if (status != WM_OK) return status;
    *why_none = why_no_card(&ctx->survey);
    for (int index = 0; index < card_count(&ctx->survey) && list->count < WM_MAX_DEVICES; index++) {
        const wm_card *card = examine(&ctx->survey, index);
        if (card->properties.unusable[0])
            *why_none = card->properties.unusable;
        else
            list->devices[list->count++] = (wm_device){WM_CUDA, index};
    }
    return WM_OK;
}

static void read_cpu_model(char model[WM_TEXT_SIZE]) {
    static const char key[] = "model name";
    snprintf(model, WM_TEXT_SIZE, "CPU"); /* Arm kernels give no name */
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file) return;
    char line[WM_TEXT_SIZE];
    while (fgets(line, sizeof line, file)) {
        const char *value = strstr(line, ": ");
        if (!value || strncmp(line, key, sizeof key - 1) != 0) continue;
        snprintf(model, WM_TEXT_SIZE, "%.*s", (int)strcspn(value + 2, "\n"), value + 2);
        break;
    }
    fclose(file);
}

static wm_device_info describe_cpu(wm_survey *survey, wm_isa isa) {
    read_cpu_model(survey->cpu_model);
    return (wm_device_info){.device = {WM_CPU, 0},
                            .id = "cpu",
                            .model = survey->cpu_model,
                            .isa = wm_isa_name(isa),
                            .memory = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
                            .units = wm_available_cores()};
}

static wm_device_info describe_card(const wm_card *card) {
    const wm_gpu_properties *properties = &card->properties;
    return (wm_device_info){.device = {WM_CUDA, card->index},
                            .id = card->id,
                            .model = properties->model,
                            .isa = card->isa,
                            .unusable = properties->unusable[0] ? properties->unusable : NULL,
                            .memory = properties->memory,
                            .units = properties->multiprocessors};
}

wm_status wm_devices_list(wm_context *ctx, const wm_device_info *const **devices, int64_t *count,
                          const char **why_no_gpu) {
    *devices = NULL;
    *count = 0;
    wm_isa isa = WM_ISA_PORTABLE;
    wm_status status = wm_isa_choose(ctx, &isa);
    if (status == WM_OK) status = take_survey(ctx);
    if (status != WM_OK) return status;

    wm_survey *survey = &ctx->survey;
    const int cards = card_count(survey);
    survey->infos[0] = describe_cpu(survey, isa);
    for (int index = 0; index < cards; index++)
        survey->infos[index + 1] = describe_card(examine(survey, index));
    for (int i = 0; i <= cards; i++) survey->listing[i] = &survey->infos[i];
    *devices = survey->listing;
    *count = cards + 1;
    if (why_no_gpu) *why_no_gpu = cards ? NULL : why_no_card(survey);
    return WM_OK;
}
