// Marks a twin that touches only its arguments. Sanitized kernels are not optimised, and would otherwise
// spend most of their time in guarding those.
#ifndef WM_EMULATOR_UNWATCHED_H
#define WM_EMULATOR_UNWATCHED_H

#define WM_UNWATCHED __attribute__((no_sanitize("address", "undefined")))

#endif
