#include "hash.h"

#include <string.h>

uint64_t hash_bytes(uint64_t hash, const void *bytes, int64_t size) {
    const char *at = bytes;
    uint64_t word = 0;
    for (; size >= (int64_t)sizeof word; size -= (int64_t)sizeof word, at += sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = hash_word(hash, word);
    }
    if (size == 0) return hash;
    word = 0;
    memcpy(&word, at, (size_t)size);
    return hash_word(hash, word);
}

uint64_t hash_sequence(uint64_t hash, const wm_sequences *set, int64_t index) {
    enum { CHUNK = 1024 };
    char letters[CHUNK];
    const int64_t length = wm_sequences_length(set, index);
    hash = hash_word(hash, (uint64_t)length);
    for (int64_t at = 0; at < length; at += CHUNK) {
        const int64_t size = length - at < CHUNK ? length - at : CHUNK;
        wm_sequences_letters(set, index, at, at + size, letters);
        hash = hash_bytes(hash, letters, size);
    }
    return hash;
}
