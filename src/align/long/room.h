/* What a crew's devices have room for. */
#ifndef WM_ALIGN_LONG_ROOM_H
#define WM_ALIGN_LONG_ROOM_H

#include "align/rules.h"
#include "runtime/scheduler.h"

/* The least scratch allowance among the crew's cards, or 0 if it has none. */
int64_t wm_card_allowance(wm_crew crew);

/* The allowances of a whole crew. Each is 0 if it has no such device. */
typedef struct wm_room {
    int64_t cpu_allowance, card_allowance;
} wm_room;

#define WM_ANY_ROOM ((wm_room){0, 0})

wm_room wm_room_of(wm_crew crew);

/* Whether a small pair can be aligned there. The shortest always can, since no other way takes less. */
bool wm_room_holds(wm_room room, wm_rules rules, int64_t query_length, int64_t target_length);

#endif
