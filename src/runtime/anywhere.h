/* Marks a small function that both C and kernels call, so that all back ends share one piece of code. */
#ifndef WM_RUNTIME_ANYWHERE_H
#define WM_RUNTIME_ANYWHERE_H

#ifdef __CUDACC__
#define WM_ANYWHERE static inline __host__ __device__
#else
#define WM_ANYWHERE static inline
#endif

#endif
