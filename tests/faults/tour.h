/* A tour makes some public calls, as a program would if nothing could fail. It is taken again and again, each
 * time with a fault at another step. The call that fails is made again, and the tour must see the same
 * results as without the fault. */
#ifndef WM_TESTS_FAULTS_TOUR_H
#define WM_TESTS_FAULTS_TOUR_H

#include <warpmatch/warpmatch.h>

#include "support/faults.h"

#define HOST ((wm_device){WM_CPU, 0})
#define INT8 ((wm_type){WM_INT, 8, 1})
#define INT32 ((wm_type){WM_INT, 32, 1})
#define INT64 ((wm_type){WM_INT, 64, 1})
#define FLOAT32 ((wm_type){WM_FLOAT, 32, 1})
#define FLOAT64 ((wm_type){WM_FLOAT, 64, 1})

typedef struct setting {
    const char *devices;
    wm_device home; /* of the arrays */
} setting;

typedef struct tour {
    setting setting;
    wm_context *ctx;
    fault fault;
    bool armed, met;
    uint32_t seen; /* a checksum of the results */
    int entries;   /* of the directory */
    wm_array *arrays[32];
    int array_count;
} tour;

typedef void (*route)(tour *t);

/* Gives the checksum, and sets f->step to the number of steps if the tour has passed. */
uint32_t take_tour(route walk, setting s, fault *f);

/* ---- Calls ---- */

/* Gives a call's status, and enters the function in the table. */
#define CALL(t, call) (note_strike(t), enter_call(t, #call, call))
bool note_strike(tour *t);
wm_status enter_call(tour *t, const char *text, wm_status status);

/* Repeats a call that fails, or a function that makes several of which only freeing may follow a failure. */
#define TRY(t, call)                                                                                         \
    while (must_repeat(t, #call, CALL(t, call))) continue
bool must_repeat(tour *t, const char *text, wm_status status);

/* Likewise for one that must set `out` to NULL when it fails. */
#define MAKE(t, out, call)                                                                                   \
    while ((out) = (void *)(t), must_repeat(t, #call, CALL(t, call))) CHECK(!(out))

/* Likewise for one that replaces the file "out", and must leave the old one when it fails. */
#define SAVE(t, call)                                                                                        \
    for (put_old_file(); must_repeat(t, #call, CALL(t, call));) check_old_file()
void put_old_file(void);
void check_old_file(void);

/* ---- Data ---- */

/* Copies items, or leaves them unset for NULL, into an array at the tour's home that lasts as long as the
 * tour. Without `columns` it has one axis. */
wm_array *place(tour *t, wm_type type, int64_t rows, int64_t columns, const void *items);

/* These add to the checksum. */
void see(tour *t, wm_device device, const void *bytes, int64_t size);
void see_array(tour *t, const wm_array *array);
void see_file(tour *t, const char *path);
#define SEE(t, items, count) see(t, HOST, items, (int64_t)(count) * (int64_t)sizeof *(items))

/* ---- inputs.c ---- */

enum { LONG_RUN = 150000 }; /* items that outgrow SMALL_BUDGET as float64, or as letters in "long.fa" */
enum { SMALL_BUDGET = 1 << 20, GENOME = 400, SQUIGGLE = 1200 };

/* Seeded numbers from 0 to 100. */
extern double noise[2 * LONG_RUN];
extern char genome[GENOME + 1];
extern int16_t squiggle[SQUIGGLE]; /* of its start, under "model" */

/* Makes and enters a directory of small files, which is TMPDIR too. */
void make_inputs(void);
void remove_inputs(void);

/* ---- table.c ---- */

void tabulate(const char *text, fault_kind kind, bool met);
void print_table(void);

/* Fails unless every function of the public headers that gives a status has been called. */
void check_table(const char *directory);

/* ---- Routes ---- */

void array_route(tour *t), listing_route(tour *t), sort_route(tour *t), align_route(tour *t),
    search_route(tour *t);
void dtw_route(tour *t), signal_route(tour *t), nanopore_route(tour *t), spatial_route(tour *t);
void file_route(tour *t), shard_route(tour *t), long_file_route(tour *t), long_subject_route(tour *t);

#endif
