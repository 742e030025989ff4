/* Looking at text, on the host or a card. The crew is that of the card, if the letters are on one. */
#ifndef WM_ALIGN_PAIRS_LETTERS_H
#define WM_ALIGN_PAIRS_LETTERS_H

#include "align/pairs/source.h"
#include "runtime/scheduler.h"

/* As wm_sequences_guess_alphabet, for targets that are text. */
WM_MUST_CHECK wm_status wm_guess_text_alphabet(wm_crew crew, const wm_source *source, wm_alphabet *out);

/* Fails with WM_EFORMAT at the first character outside the alphabet in a sequence that some pair uses, the
 * queries coming first. The integers must be on the host. */
WM_MUST_CHECK wm_status wm_check_text(wm_crew crew, const wm_source *source, wm_alphabet alphabet);

#endif
