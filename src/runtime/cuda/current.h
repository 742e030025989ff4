#ifndef WM_RUNTIME_CUDA_CURRENT_H
#define WM_RUNTIME_CUDA_CURRENT_H

#include <cuda_runtime_api.h>

#include "runtime/gpu.h"

/* CUDA also keeps each error for the next cudaGetLastError, which would blame an innocent launch. */
static inline void wm_gpu_forget(cudaError_t error) {
    if (error != cudaSuccess) (void)cudaGetLastError();
}

/* wm_gpu_select without a message. A failure changes nothing. */
cudaError_t wm_gpu_enter(int card, wm_gpu_state *previous);

#endif
