/* Making a chosen call of the system fail.
 *
 * The linker sends the calls that a test's program makes through injection.c, so this works under sanitizers
 * too. Calls within the C library are not seen.
 *
 * A whole process takes inject_fault's arguments from its environment, as in WM_FAULT="file 12" or
 * WM_FAULT="thread 0 3", and then prints "fault: NAME" on standard error at the first call that fails. */
#ifndef WM_TESTS_SUPPORT_INJECTION_H
#define WM_TESTS_SUPPORT_INJECTION_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum fault_kind {
    FAULT_MEMORY, /* malloc and its kin, and mappings of no file */
    FAULT_THREAD, /* pthread_create */
    FAULT_FILE,   /* opening, reading, writing, growing, mapping, syncing, closing, linking and renaming */
    FAULT_DEVICE, /* a call or launch of the emulated CUDA runtime */
    /* faults.h adds these, which belong to one context. */
    FAULT_ALLOCATION,
    FAULT_CANCEL
} fault_kind;

const char *fault_kind_name(fault_kind kind);

/* Fails the call of a kind that follows `step` more, and every `period`-th from there on unless that is 0. A
 * negative step turns it off. Python's tests reach these two through ctypes. */
__attribute__((visibility("default"))) void inject_fault(fault_kind kind, int64_t step, int64_t period);

/* For a test that cannot do without the threads that a harness refuses. */
static inline void allow_threads(void) { inject_fault(FAULT_THREAD, -1, 0); }

/* The name of the first call that has failed since then, or NULL. */
__attribute__((visibility("default"))) const char *injected_call(void);

/* The calls of that kind since then. */
int64_t counted_calls(void);

/* Counts a call, and gives whether it must fail. */
bool fault_is_due(fault_kind kind, const char *call);

#ifdef __cplusplus
}
#endif
#endif
