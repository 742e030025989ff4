/* What the harnesses ask of emulated cards. */
#ifndef WM_TESTS_CARDS_H
#define WM_TESTS_CARDS_H

#include <stdint.h>

/* Fails if memory, a stream or an event is still alive. With real cards it does nothing. */
void check_cards_are_released(void);

/* Cards of each generation that is supported, with their own shared memory, and little memory. Only the
 * emulated build has it. */
void emulate_other_cards(uint64_t number);

#endif
