/* The difficulty of an Ethereum block under the Byzantium rules (EIP-100 and EIP-649).
 * Usage: difficulty PARENT_TIME PARENT_DIFFICULTY PARENT_UNCLES_HASH TIME NUMBER */

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NO_UNCLES "0x1dcc4de8dec75d7aab85b567b6ccd41ad312451b948a7413f0a142fd40d49347"

enum {
    LEAST_DIFFICULTY = 131072,
    BOUND_DIVISOR = 2048,
    DURATION = 9,
    LARGEST_DROP = -99,
    BOMB_DELAY = 3000000,
    BOMB_PERIOD = 100000,
};

struct header {
    uint64_t time;
    uint64_t number;
    uint64_t difficulty;
    bool has_uncles;
};

static int64_t larger(int64_t a, int64_t b) { return a > b ? a : b; }

static int64_t slots_between(uint64_t earlier, uint64_t later) {
    return (int64_t)((later - earlier) / DURATION);
}

static int64_t periods_of(uint64_t number) {
    return larger((int64_t)number - BOMB_DELAY, 0) / BOMB_PERIOD;
}

static uint64_t bomb(uint64_t number) {
    int64_t periods = periods_of(number);
    return periods >= 2 ? UINT64_C(1) << (periods - 2) : 0;
}

static __int128 next_difficulty(const struct header *parent, const struct header *block) {
    int64_t aim = parent->has_uncles ? 2 : 1;
    int64_t steps = larger(aim - slots_between(parent->time, block->time), LARGEST_DROP);
    __int128 target = parent->difficulty + (__int128)(parent->difficulty / BOUND_DIVISOR) * steps;
    target += bomb(block->number);
    return target < LEAST_DIFFICULTY ? LEAST_DIFFICULTY : target;
}

int main(int count, char **words) {
    if (count != 6) {
        return 2;
    }
    struct header parent = {
        .time = strtoull(words[1], NULL, 16),
        .difficulty = strtoull(words[2], NULL, 16),
        .has_uncles = strcmp(words[3], NO_UNCLES),
    };
    struct header block = {
        .time = strtoull(words[4], NULL, 16),
        .number = strtoull(words[5], NULL, 16),
    };
    __int128 difficulty = next_difficulty(&parent, &block);
    uint64_t halves[2];
    memcpy(halves, &difficulty, sizeof halves);
    printf("%" PRIx64 "%016" PRIx64 "\n", halves[1], halves[0]);
    return 0;
}
