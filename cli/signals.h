/* Ctrl-C and its kin end the process at once, except while an unfinished file would stay behind. */
#ifndef WM_CLI_SIGNALS_H
#define WM_CLI_SIGNALS_H

#include <stdbool.h>

#include <warpmatch/output.h>

/* Makes a closed pipe end the process quietly, and a file size limit an error like any full disk. */
void signals_prepare(void);

/* Holds back Ctrl-C, also in the program that this process becomes, until that is ready for it. */
void signals_hold_interrupt(bool held);

/* From here on a signal is only noted. The caller polls signals_pending, and waits on no pipe or terminal. */
void signals_defer(void);
bool signals_pending(void);

/* While an output is watched, a second signal removes its file and ends the process, for work that cannot
 * poll. Stop watching before the output is committed or freed. */
void signals_watch(const wm_output *output);
void signals_unwatch(const wm_output *output);

/* Ends deferring. A signal that was noted now ends the process, so that a shell sees why it stopped. */
void signals_resume(void);

#endif
