#include "formats/support.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <pthread.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "formats/sequences.h"
#include "runtime/memory.h"

/* ---- Blobs ---- */

typedef struct allocation {
    struct allocation *next;
    char data[];
} allocation;

static allocation *allocations;

static blob new_blob(size_t size) {
    allocation *fresh = calloc(1, sizeof *fresh + size + 1);
    CHECK(fresh);
    fresh->next = allocations;
    allocations = fresh;
    return (blob){fresh->data, size};
}

blob blob_of(const void *bytes, size_t size) {
    const blob copy = new_blob(size);
    memcpy(copy.data, bytes, size);
    return copy;
}

blob repeated(char byte, size_t count) {
    const blob result = new_blob(count);
    memset(result.data, byte, count);
    return result;
}

blob joined(blob first, blob second) {
    const blob both = new_blob(first.size + second.size);
    memcpy(both.data, first.data, first.size);
    memcpy(both.data + first.size, second.data, second.size);
    return both;
}

bool same_bytes(blob a, blob b) { return a.size == b.size && memcmp(a.data, b.data, a.size) == 0; }

blob gzipped(blob plain) {
    z_stream stream = {.next_in = (Bytef *)plain.data, .avail_in = (uInt)plain.size};
    CHECK_EQUAL(deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY), Z_OK);
    blob packed = new_blob(deflateBound(&stream, plain.size));
    stream.next_out = (Bytef *)packed.data;
    stream.avail_out = (uInt)packed.size;
    CHECK_EQUAL(deflate(&stream, Z_FINISH), Z_STREAM_END);
    packed.size = stream.total_out;
    deflateEnd(&stream);
    return packed;
}

blob zstd_frame(blob plain) {
    ZSTD_CCtx *encoder = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(encoder, ZSTD_c_checksumFlag, 1); /* as the zstd command does */
    blob packed = new_blob(ZSTD_compressBound(plain.size));
    packed.size = ZSTD_compress2(encoder, packed.data, packed.size, plain.data, plain.size);
    CHECK(!ZSTD_isError(packed.size));
    ZSTD_freeCCtx(encoder);
    return packed;
}

blob random_fasta(uint64_t seed, int count, int longest) {
    blob text = new_blob((size_t)count * (size_t)(longest + 40));
    char *at = text.data;
    for (int i = 0; i < count; i++) {
        at += snprintf(at, 39, ">s%d number %d\n", i, i);
        for (int64_t left = random_between(&seed, 0, longest); left > 0; left--)
            *at++ = "ACDEFGHIKLMNPQRSTVWY"[random_between(&seed, 0, 19)];
        *at++ = '\n';
    }
    text.size = (size_t)(at - text.data);
    return text;
}

/* ---- Files ---- */

static char folder[PATH_MAX];
static int descriptors_at_start;

static int open_descriptors(void) {
    int count = 0;
    for (int descriptor = 0; descriptor < 256; descriptor++) count += fcntl(descriptor, F_GETFD) >= 0;
    return count;
}

wm_context *enter_test(void) {
    const char *parent = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/warpmatch-test-XXXXXX", parent && *parent == '/' ? parent : "/tmp");
    CHECK(mkdtemp(folder) && chdir(folder) == 0);
    descriptors_at_start = open_descriptors();
    return test_context();
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk) {
    (void)about, (void)kind, (void)walk;
    return remove(path);
}

void leave_test(wm_context *ctx) {
    CHECK_EQUAL(wm_memory_used(ctx), 0);
    wm_context_free(ctx);
    CHECK_EQUAL(open_descriptors(), descriptors_at_start);
    CHECK(chdir("/") == 0 && nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
    while (allocations) {
        allocation *next = allocations->next;
        free(allocations);
        allocations = next;
    }
}

void put_file(const char *path, blob content) {
    unlink(path); /* ext4 waits for the disk when a file is truncated and rewritten */
    FILE *file = fopen(path, "wb");
    CHECK(file && fwrite(content.data, 1, content.size, file) == content.size && fclose(file) == 0);
}

blob get_file(const char *path) {
    struct stat about;
    FILE *file = fopen(path, "rb");
    CHECK(file && fstat(fileno(file), &about) == 0);
    const blob content = new_blob((size_t)about.st_size);
    CHECK(fread(content.data, 1, content.size, file) == content.size && fclose(file) == 0);
    return content;
}

wm_status read_blob(wm_context *ctx, blob content, wm_sequences **out) {
    put_file("in", content);
    const wm_status status = wm_sequences_read(ctx, "in", out);
    CHECK((status == WM_OK) == (*out != NULL));
    return status;
}

typedef struct feeder {
    int socket;
    blob content;
    size_t piece;
} feeder;

static void *feed(void *user) {
    const feeder *job = user;
    for (size_t at = 0; at < job->content.size; at += job->piece) {
        const size_t size = job->content.size - at < job->piece ? job->content.size - at : job->piece;
        if (send(job->socket, job->content.data + at, size, MSG_NOSIGNAL) < 0) break; /* the reader gave up */
    }
    close(job->socket);
    return NULL;
}

/* Unlike a pipe, a pair of packet sockets never merges two writes into one read. */
wm_status read_piecewise(wm_context *ctx, blob content, size_t piece, wm_sequences **out) {
    int ends[2];
    CHECK(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0);
    const int saved = dup(STDIN_FILENO);
    CHECK(saved >= 0 && dup2(ends[0], STDIN_FILENO) >= 0 && close(ends[0]) == 0);
    pthread_t thread;
    feeder job = {ends[1], content, piece};
    CHECK(pthread_create(&thread, NULL, feed, &job) == 0);
    const wm_status status = wm_sequences_read(ctx, "-", out);
    CHECK(dup2(saved, STDIN_FILENO) >= 0 && close(saved) == 0 && pthread_join(thread, NULL) == 0);
    return status;
}

/* ---- Sets ---- */

blob listing(const wm_sequences *set) {
    size_t size = (size_t)wm_sequences_total_length(set);
    for (int64_t i = 0; i < wm_sequences_count(set); i++)
        size += strlen(wm_sequences_name(set, i)) + strlen(wm_sequences_description(set, i)) + 3;
    const blob text = new_blob(size);
    char *at = text.data;
    int64_t longest = 0;
    uint32_t seen = 0;
    for (int64_t i = 0; i < wm_sequences_count(set); i++) {
        const int64_t length = wm_sequences_length(set, i);
        at += sprintf(at, "%s|%s|", wm_sequences_name(set, i), wm_sequences_description(set, i));
        wm_sequences_letters(set, i, 0, length, at);
        at += length;
        *at++ = '\n';
        longest = length > longest ? length : longest;
        for (int64_t k = 0; k < length; k++) seen |= 1U << wm_sequences_at(set, i).codes[k];
    }
    CHECK(at == text.data + size);
    CHECK_EQUAL(set->longest, longest);
    CHECK_EQUAL(set->storage.kind == WM_BORROWED ? set->letters_seen & seen : set->letters_seen, seen);
    return text;
}

void check_listing(int line, wm_sequences **set, blob expected) {
    const blob actual = listing(*set);
    if (!same_bytes(actual, expected))
        FAIL("the read on line %d gave\n%.400s\nand not\n%.400s", line, actual.data, expected.data);
    wm_sequences_free(*set);
}
