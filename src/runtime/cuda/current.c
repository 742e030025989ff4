/* Which card is current on a thread.
 *
 * cudaSetDevice cannot be undone. A thread without a context is said to be on card 0, and going back there
 * would start a context that holds hundreds of megabytes. So this switches the driver's contexts, which the
 * runtime follows, and gives a thread back exactly what it had. */
#include "runtime/cuda/current.h"

#include <string.h>

enum { DRIVER_VERSION = 12000, MOST_CARDS = 256 };

/* The driver is not linked, since it may be absent. It numbers its errors as the runtime does. */
typedef struct driver_calls {
    cudaError_t (*get_device)(int *device, int index);
    cudaError_t (*retain_primary)(void **context, int device);
    cudaError_t (*get_current)(void **context);
    cudaError_t (*set_current)(void *context);
} driver_calls;

/* These belong to the process. Threads that race to fill them find the same. */
static _Atomic(void *) entry_points[sizeof(driver_calls) / sizeof(void *)], primary_contexts[MOST_CARDS];

static cudaError_t look_up(const char *name, void **address) {
#if CUDART_VERSION >= 13000
    const cudaError_t error =
        cudaGetDriverEntryPointByVersion(name, address, DRIVER_VERSION, cudaEnableDefault, NULL);
#else
    const cudaError_t error = cudaGetDriverEntryPoint(name, address, cudaEnableDefault, NULL);
#endif
    return error == cudaSuccess && !*address ? cudaErrorInsufficientDriver : error;
}

static cudaError_t find_driver(driver_calls *driver) {
    static const char *const names[] = {"cuDeviceGet", "cuDevicePrimaryCtxRetain", "cuCtxGetCurrent",
                                        "cuCtxSetCurrent"};
    void *found[sizeof names / sizeof *names];
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        found[i] = entry_points[i];
        if (found[i]) continue;
        const cudaError_t error = look_up(names[i], &found[i]);
        if (error != cudaSuccess) return error;
        entry_points[i] = found[i];
    }
    memcpy(driver, (const void *)found, sizeof *driver);
    return cudaSuccess;
}

/* It is the context that the runtime and the frameworks use, and like them we hold it until the end. */
static cudaError_t find_primary(const driver_calls *driver, int card, void **context) {
    if (card < 0 || card >= MOST_CARDS) return cudaErrorInvalidDevice;
    *context = primary_contexts[card];
    if (*context) return cudaSuccess;
    int device = 0;
    cudaError_t error = driver->get_device(&device, card);
    if (error == cudaSuccess) error = driver->retain_primary(context, device);
    if (error == cudaSuccess) primary_contexts[card] = *context;
    return error;
}

static int exchange_capture_mode(int wanted) {
    enum cudaStreamCaptureMode mode = (enum cudaStreamCaptureMode)wanted;
    wm_gpu_forget(cudaThreadExchangeStreamCaptureMode(&mode));
    return (int)mode;
}

cudaError_t wm_gpu_enter(int card, wm_gpu_state *previous) {
    *previous = (wm_gpu_state){0};
    driver_calls driver;
    void *context = NULL;
    cudaError_t error = find_driver(&driver);
    if (error == cudaSuccess) error = find_primary(&driver, card, &context);
    if (error == cudaSuccess) error = driver.get_current(&previous->context);
    if (error == cudaSuccess) error = driver.set_current(context);
    (void)cudaGetLastError(); /* a program that links us statically may have left one of its own */
    if (error != cudaSuccess) return error;
    previous->capture_mode = exchange_capture_mode(cudaStreamCaptureModeRelaxed);
    previous->saved = true;
    return cudaSuccess;
}

wm_gpu_state wm_gpu_visit(int card) {
    wm_gpu_state previous = {0};
    if (!wm_gpu_lost_to_fork()) (void)wm_gpu_enter(card, &previous);
    return previous;
}

void wm_gpu_restore(wm_gpu_state previous) {
    driver_calls driver;
    if (!previous.saved || find_driver(&driver) != cudaSuccess) return;
    exchange_capture_mode(previous.capture_mode);
    (void)driver.set_current(previous.context);
}
