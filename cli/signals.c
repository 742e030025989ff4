#include "signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <unistd.h>

static const int ENDING[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};

/* The handler may run on any thread. */
static atomic_int noted;
static const wm_output *_Atomic watched;

static void set_handler(int number, void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

/* Whoever takes the output out of `watched` has it: this handler, or signals_unwatch. */
static void note(int number) {
    const wm_output *output = atomic_exchange(&noted, number) ? atomic_exchange(&watched, NULL) : NULL;
    if (!output) return;
    wm_output_abandon(output);
    set_handler(number, SIG_DFL);
    raise(number);
}

/* A signal that the parent chose to ignore, as nohup does, matches neither handler and stays ignored. */
static void replace_handler(void (*from)(int), void (*to)(int)) {
    for (size_t i = 0; i < sizeof ENDING / sizeof *ENDING; i++) {
        struct sigaction current;
        if (sigaction(ENDING[i], NULL, &current) == 0 && current.sa_handler == from)
            set_handler(ENDING[i], to);
    }
}

void signals_prepare(void) {
    set_handler(SIGPIPE, SIG_DFL);
    set_handler(SIGXFSZ, SIG_IGN);
}

void signals_hold_interrupt(bool held) {
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    pthread_sigmask(held ? SIG_BLOCK : SIG_UNBLOCK, &interrupt, NULL);
}

void signals_defer(void) { replace_handler(SIG_DFL, note); }

bool signals_pending(void) { return noted != 0; }

void signals_watch(const wm_output *output) { watched = output; }

void signals_unwatch(const wm_output *output) {
    while (atomic_exchange(&watched, NULL) != output) pause(); /* another thread is ending the process */
}

void signals_resume(void) {
    replace_handler(note, SIG_DFL);
    if (noted) raise(noted);
}
