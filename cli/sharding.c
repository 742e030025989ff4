#include "sharding.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "text.h"

static const option OPTIONS[] = {
    {"shard", "I/N", read_shard, offsetof(common_settings, shard),
     .help = "Do only part I of N, from 1/4 to 4/4, and write a shard for 'warpmatch merge'. search divides "
             "the database, and the other commands their first file."},
    {0},
};

option_group shard_options(common_settings *settings) {
    return (option_group){"On a cluster", OPTIONS, settings, NULL};
}

/* An item goes to the shard in which its middle lies. Every shard adds the same numbers in the same order, so
 * they all round alike. */
range share_of(const job *j, int64_t count, item_cost *cost, const void *user) {
    const shard s = j->settings.shard;
    if (s.count <= 1) return (range){0, count};
    double total = 0, before = 0;
    for (int64_t i = 0; i < count; i++) total += cost(user, i);
    const double from = total * (double)(s.number - 1) / (double)s.count;
    const double to = total * (double)s.number / (double)s.count;
    range mine = {0, 0};
    for (; mine.end < count; mine.end++) {
        const double own = cost(user, mine.end), middle = before + own / 2;
        if (middle >= to && s.number < s.count) break;
        if (middle < from) mine.begin++;
        before += own;
    }
    return mine;
}

/* ---- Facts ---- */

void state_fact(job *j, const char *name, const char *format, ...) {
    writer *w = &j->writer;
    if (!w->shard || w->status != WM_OK) return;
    char value[2048];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    w->status = wm_shard_add_fact(w->ctx, w->shard, name, value);
}

void state_fingerprint(job *j, const char *name, uint64_t hash) { state_fact(j, name, "%016" PRIx64, hash); }

static void state_choice(job *j, const char *name, const option *o, int32_t choice) {
    const char *rest = o->value;
    word chosen = whole_word("the default");
    for (int32_t i = o->least; i <= choice; i++) next_word(&rest, "|", &chosen);
    state_fact(j, name, "%.*s", WORD_ARGUMENTS(chosen));
}

static void state_count(job *j, const char *name, int64_t count, bool is_given) {
    if (!is_given)
        state_fact(j, name, "the default");
    else if (count == INT64_MAX)
        state_fact(j, name, "no limit");
    else
        state_fact(j, name, "%" PRId64, count);
}

/* With the fewest digits that tell it from every other. */
static void state_limit(job *j, const char *name, double limit) {
    char text[32] = "the default";
    for (int digits = 15; limit >= 0 && digits <= 17; digits++) {
        (void)snprintf(text, sizeof text, "%.*g", digits, limit);
        if (strtod(text, NULL) == limit) break;
    }
    state_fact(j, name, "%s", text);
}

void state_options(job *j, const option *options, const void *settings, const char *except) {
    for (const option *o = options; o->name; o++) {
        if (except && strcmp(o->name, except) == 0) continue;
        const void *field = (const char *)settings + o->offset;
        char name[64];
        (void)snprintf(name, sizeof name, "--%s", o->name);
        if (o->read == read_switch) state_fact(j, name, *(const bool *)field ? "given" : "not given");
        if (o->read == read_choice) state_choice(j, name, o, *(const int32_t *)field);
        if (o->read == read_integer) state_count(j, name, *(const int32_t *)field, true);
        if (o->read == read_long) state_count(j, name, *(const int64_t *)field, true);
        if (o->read == read_count) state_count(j, name, *(const int64_t *)field, *(const int64_t *)field > 0);
        if (o->read == read_limit) state_limit(j, name, *(const double *)field);
    }
}
