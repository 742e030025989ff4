#include "support/cards.h"

#ifdef WM_EMULATOR
#include "emulator/control.h"
#include "support/check.h"

void check_cards_are_released(void) {
    const emulator_counts alive = emulator_count();
    CHECK_EQUAL(alive.allocations, 0);
    CHECK_EQUAL(alive.streams, 0);
    CHECK_EQUAL(alive.events, 0);
}

void emulate_other_cards(uint64_t number) {
    static const emulator_card models[] = {{.shared_per_block = 64 << 10, .major = 7, .minor = 5},
                                           {.shared_per_block = 163 << 10, .major = 8, .minor = 0},
                                           {.shared_per_block = 99 << 10, .major = 8, .minor = 9},
                                           {.shared_per_block = 227 << 10, .major = 9, .minor = 0},
                                           {.shared_per_block = 99 << 10, .major = 12, .minor = 0}};
    uint64_t random = number;
    emulator_machine machine = emulator_default_machine();
    for (int i = 0; i < machine.cards; i++) {
        machine.card[i] = models[(number / 3 + (uint64_t)i) % COUNT_OF(models)];
        machine.card[i].memory = random_between(&random, 16 << 20, 64 << 20);
        machine.card[i].multiprocessors = (int)random_between(&random, 1, 5);
    }
    emulator_reset(&machine);
}
#else
void check_cards_are_released(void) {}
#endif
