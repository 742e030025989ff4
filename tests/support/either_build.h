/* Comes before the files of a wm_add_test_library. They serve both builds, so they may not ask which it is.
 */
#pragma GCC poison WM_EMULATOR WM_HAVE_CUDA
