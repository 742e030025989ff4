/* Reporting failures, and the checks that every public call makes. */
#ifndef WM_RUNTIME_ERROR_H
#define WM_RUNTIME_ERROR_H

#include <warpmatch/runtime.h>

#define WM_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* Leaves a message in the context and gives `status`. Any thread may call it; among threads that work
 * together, the first failure is the one kept. A message starts in lower case and has no full stop. */
#define wm_fail(ctx, status, ...) (wm_record_failure(ctx, status, __VA_ARGS__), (status))
WM_PRINTF(3) void wm_record_failure(wm_context *ctx, wm_status status, const char *format, ...);

/* Fails with "<path>: cannot <action>: <the system's words for error_number>". */
WM_MUST_CHECK wm_status wm_fail_errno(wm_context *ctx, int error_number, const char *action,
                                      const char *path);

/* Passes a message to the warning hook. For the calling thread only. */
WM_PRINTF(2) void wm_warn(wm_context *ctx, const char *format, ...);

/* Copies the caller's options, which may be NULL or from an earlier version, over the `size` bytes of
 * defaults in `options`. `first_size` is the size that the struct had when it was introduced. */
WM_MUST_CHECK wm_status wm_read_options(wm_context *ctx, const void *given, void *options, size_t size,
                                        size_t first_size);

/* The same for a pointer to a struct whose last field was `last` when it was introduced. */
#define WM_READ_OPTIONS(ctx, given, options, last)                                                           \
    wm_read_options(ctx, given, options, sizeof *(options),                                                  \
                    (size_t)((char *)(&(options)->last + 1) - (char *)(options)))

#endif
