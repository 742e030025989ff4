/* What a crew's cards have room for. */
#ifndef WM_ALIGN_LONG_CARDS_H
#define WM_ALIGN_LONG_CARDS_H

#include "align/rules.h"
#include "runtime/scheduler.h"

/* The least scratch allowance among them, or 0 if the crew has none. */
int64_t wm_card_allowance(wm_crew crew);

/* Whether a small pair of these lengths can be aligned within that allowance. The shortest pairs always
 * count as fitting, since no other way takes less. */
bool wm_cards_have_room(int64_t allowance, wm_rules rules, int64_t query_length, int64_t target_length);

#endif
