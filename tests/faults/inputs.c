#include <glob.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "faults/tour.h"
#include "support/reals.h"

double noise[2 * LONG_RUN];
char genome[GENOME + 1];
int16_t squiggle[SQUIGGLE];

static char directory[] = "/tmp/warpmatch-tours-XXXXXX";

static void put(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    CHECK(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

static void put_text(const char *path, const char *text) { put(path, text, strlen(text)); }

static void put_gzip(const char *path, const void *bytes, size_t size) {
    gzFile file = gzopen(path, "wb0");
    CHECK(file && gzwrite(file, bytes, (unsigned)size) == (int)size && gzclose(file) == Z_OK);
}

static void put_sequences(void) {
    enum { LONG_LETTERS = 8 * LONG_RUN };
    char text[2048], packed[2048];
    const size_t size = (size_t)snprintf(text, sizeof text, ">a x\n%.60s\n>b\n%.50s\n>empty\n>c\n%.90s\n",
                                         genome, genome + 20, genome + 5);
    put("small.fa", text, size);
    put_gzip("small.fa.gz", text, size);
    put("small.fa.zst", packed, ZSTD_compress(packed, sizeof packed, text, size, 1));
    put_text("small.fq", "@a\nACGT\n+\nIIII\n@b\nGGA\n+\n!!5\n@c\nT\n+\nI\n");
    FILE *file = fopen("long.fa", "w");
    CHECK(file);
    for (int i = 0; i < LONG_LETTERS / GENOME; i++) fprintf(file, ">%d\n%s\n", i, genome);
    CHECK(fclose(file) == 0);
}

static void put_model_and_squiggle(void) {
    enum { DWELL = 10 };
    FILE *file = fopen("model", "w");
    CHECK(file);
    for (int i = 0; i < 64; i++)
        fprintf(file, "%c%c%c\t%.2f\t1.5\n", "ACGT"[i / 16], "ACGT"[i / 4 % 4], "ACGT"[i % 4], noise[i]);
    CHECK(fclose(file) == 0);
    for (int i = 0; i < SQUIGGLE; i++) {
        size_t kmer = 0;
        for (int k = 0; k < 3; k++) kmer = 4 * kmer + strcspn("ACGT", (char[]){genome[i / DWELL + k], 0});
        squiggle[i] = (int16_t)(10 * noise[kmer] + noise[i] / 20);
    }
}

static void put_arrays(void) {
    enum { HEADER = 128, ITEM_BYTES = 8 * LONG_RUN };
    static char npy[HEADER + ITEM_BYTES] = "\x93NUMPY\1\0\x76";
    snprintf(npy + 10, HEADER - 10 + 1, "%-117s\n",
             "{'descr': '<f8', 'fortran_order': False, 'shape': (150000,)}");
    memcpy(npy + HEADER, noise, ITEM_BYTES);
    put_gzip("long.npy.gz", npy, sizeof npy);
}

void make_inputs(void) {
    CHECK(mkdtemp(directory) && chdir(directory) == 0 && setenv("TMPDIR", directory, 1) == 0);
    uint64_t random = 1;
    for (int i = 0; i < COUNT_OF(noise); i++) noise[i] = random_real(&random, 0, 100);
    for (int i = 0; i < GENOME; i++) genome[i] = "ACGT"[random_between(&random, 0, 3)];
    put_sequences();
    put_model_and_squiggle();
    put_arrays();
    put_text("matrix", "  A  C  G  T\nA  2 -3 -1 -3\nC -3  2 -3 -1\nG -1 -3  2 -3\nT -3 -1 -3  2\n");
    put_text("pairs", "0 1\n3 3\n2 0\n");
    put_text("regions.bed", "0\t0\t220\n");
    put_text("series.csv", "x,y\n1,2\n3,4.5\n5,6\n");
    put_text("series.ts", "@classLabel true a b\n@data\n1,2,3:a\n4,5:b\n");
    put_text("out", "");
    put_text("shard.0", "");
    put_text("shard.1", "");
}

void remove_inputs(void) {
    glob_t found;
    CHECK(glob("*", 0, NULL, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++) CHECK(unlink(found.gl_pathv[i]) == 0);
    globfree(&found);
    CHECK(rmdir(directory) == 0);
}
