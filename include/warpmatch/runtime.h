/* Contexts, errors and devices.
 *
 * Conventions of the whole interface:
 * - Arguments come in the order: context, inputs, k, options, outputs.
 * - A call that can fail returns a status and leaves a message in its context. Its `out` argument is then
 *   NULL, and the context stays usable. The library never prints or exits.
 * - A context serves one call at a time. Separate contexts work side by side.
 * - `_create` makes a thing from memory, `_read` loads it from a file and `_save` stores it in one. `_open`
 *   keeps a file open, `_describe` gives a struct of facts, and `_export` copies into the caller's arrays.
 * - Free whatever was made with a context before the context. Every `_free` accepts NULL.
 * - A struct that leads with its `size`, as all options do, starts from its macro and grows only at the end.
 *   NULL stands for the default options. Other structs that the caller fills in never change, and those that
 *   the library owns may grow at the end.
 * - In a struct, a flag or an enum's value is an int32_t. Numbers count from 0, ranges are half-open, a
 *   strand is +1 or -1, and an upper limit is named `max_`. */
#ifndef WARPMATCH_RUNTIME_H
#define WARPMATCH_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WM_VERSION "0.1.0"

#define WM_API __attribute__((visibility("default")))
#define WM_MUST_CHECK __attribute__((warn_unused_result))

#ifdef __cplusplus
extern "C" {
#endif

typedef enum wm_status {
    WM_OK = 0,
    WM_EINVAL = 1,   /* an argument is wrong */
    WM_ENOMEM = 2,   /* memory, or the memory budget, ran out */
    WM_EIO = 3,      /* a file could not be read or written */
    WM_EFORMAT = 4,  /* input is damaged, or of another kind */
    WM_EDEVICE = 5,  /* a device is missing or failed */
    WM_ELIMIT = 6,   /* the job passes a stated limit, such as 32-bit scores */
    WM_ECANCELED = 7 /* the progress hook asked to stop */
} wm_status;

/* For calls that take a number of best matches, or a largest distance. */
#define WM_ALL_MATCHES INT64_MAX
#define WM_ANY_DISTANCE (-1.0)

/* The version of the library in use, which may be later than the WM_VERSION compiled against. */
WM_API const char *wm_version(void);

/* A few words for a status. wm_context_error has the particulars. */
WM_API const char *wm_status_text(wm_status status);

/* ---- Contexts ---- */

typedef struct wm_context wm_context;

/* Makes a context with automatic devices, every available core and no memory budget. CUDA is not started. */
WM_API WM_MUST_CHECK wm_status wm_context_create(wm_context **out);
WM_API void wm_context_free(wm_context *ctx);

/* The message of the latest failure, or "". It is valid until the next call with this context. */
WM_API const char *wm_context_error(const wm_context *ctx);

/* Sets how many threads compute on the CPU, up to WM_MAX_THREADS. 0 means every core available. */
WM_API WM_MUST_CHECK wm_status wm_context_set_threads(wm_context *ctx, int32_t threads);
enum { WM_MAX_THREADS = 1024 };

/* Caps the bytes allocated on the host, and on each GPU separately. 0 means no cap. Mapped files and CUDA's
 * own memory are not counted. */
WM_API WM_MUST_CHECK wm_status wm_context_set_memory(wm_context *ctx, int64_t bytes);

/* Forces "portable", "avx2", "avx512" or "neon", and fails if this CPU or build lacks it. NULL restores the
 * default: what the environment variable WARPMATCH_ISA names, or else the best there is. */
WM_API WM_MUST_CHECK wm_status wm_context_set_isa(wm_context *ctx, const char *isa);

/* A long call reports what it is doing and the fraction done, which is negative when unknown. The hook runs
 * on the calling thread, at the start and end of a stage and about twenty times a second between them. It
 * returns false to cancel the call. */
typedef bool (*wm_progress_hook)(void *user, const char *stage, double fraction);
WM_API void wm_context_set_progress(wm_context *ctx, wm_progress_hook hook, void *user);

/* Receives what is worth saying but is no failure, such as why "auto" passed over a GPU. */
typedef void (*wm_warning_hook)(void *user, const char *message);
WM_API void wm_context_set_warning(wm_context *ctx, wm_warning_hook hook, void *user);

/* ---- Devices ---- */

/* The values, and the layout of wm_device, are DLPack's. */
typedef enum wm_device_kind { WM_CPU = 1, WM_CUDA = 2 } wm_device_kind;

typedef struct wm_device {
    int32_t kind;  /* a wm_device_kind */
    int32_t index; /* CUDA's number for the card; 0 for the CPU */
} wm_device;

/* The library owns these, and later versions may add fields at the end. */
typedef struct wm_device_info {
    wm_device device;
    const char *id;       /* as in a device list: "cpu", "cuda:0" */
    const char *model;    /* "NVIDIA H100 80GB HBM3" */
    const char *isa;      /* "avx2", "sm_90" */
    const char *unusable; /* why jobs cannot run here, or NULL when they can */
    int64_t memory;       /* bytes installed */
    int64_t units;        /* cores or multiprocessors */
} wm_device_info;

/* Lists the CPU and then each GPU; this starts CUDA. The list lasts as long as the context. Finding no GPU is
 * no failure: *why_no_gpu, if asked for, is then the reason, and otherwise NULL. */
WM_API WM_MUST_CHECK wm_status wm_devices_list(wm_context *ctx, const wm_device_info *const **devices,
                                               int64_t *count, const char **why_no_gpu);

/* Checks a device list and makes it the context's. It is "auto", or up to WM_MAX_DEVICES of "cpu", "cuda:N"
 * and "cuda" (every usable card) between commas. A malformed list is WM_EINVAL and an absent or unusable card
 * WM_EDEVICE; the earlier list then stays. "auto" takes the GPUs for a job, or a run of jobs, that repays
 * starting them, and the CPU otherwise. A device that is named either runs or fails. */
WM_API WM_MUST_CHECK wm_status wm_context_set_devices(wm_context *ctx, const char *list);
enum { WM_MAX_DEVICES = 64 };

/* Where the latest job ran and why, as a line for people; "" before the first job. */
WM_API const char *wm_context_placement(const wm_context *ctx);

/* Deals the items 0 to count-1 to the context's devices, each taking the next item when it is free. Every
 * entry of the device list has its own thread, on which its card is CUDA's current device; "auto" means every
 * usable card, or the CPU without one. The first failure stops the dealing and is returned. A task must not
 * use `ctx`. */
typedef wm_status (*wm_device_task)(void *user, wm_device device, int64_t item);
WM_API WM_MUST_CHECK wm_status wm_devices_deal(wm_context *ctx, int64_t count, wm_device_task task,
                                               void *user);

#ifdef __cplusplus
}
#endif
#endif
