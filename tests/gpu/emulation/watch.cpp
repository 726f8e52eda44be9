// Check each memory access of a kernel. g++ -fsanitize=thread makes the kernel report them, and
// these functions stand in for that sanitizer's library.
//
// Two threads race on a word if one writes it, not both atomically, and no barrier of their block
// comes between. That depends on no timing, so one run shows every race on the paths that it took.
#include <cstring>
#include <vector>

#include "cuda.h"

extern char __start_shared_memory[] __attribute__((weak));
extern char __stop_shared_memory[] __attribute__((weak));

namespace emulation {
namespace {
constexpr int SEVERAL = -1;

// An epoch is the time between two barriers. They are counted on through all blocks, from 1.
struct Stamp {
    unsigned epoch;
    int thread;
};

struct Word {
    Stamp last[3];  // by `Access`
};

struct Region {
    const char* start;
    std::vector<Word> words;
};

std::vector<Region> regions;  // shared memory, then the kernel's arrays; none if not watching
unsigned epoch, block_start;

bool concurrent(Stamp stamp, int thread) {
    return stamp.epoch == epoch ? stamp.thread != thread : stamp.epoch && stamp.epoch <= block_start;
}

void touch(Word& word, Access access, bool shared) {
    const int thread = thread_index().x;
    if (shared && access != WRITE && !word.last[WRITE].epoch) fail("unwritten shared memory is read");
    for (const Access other : {READ, WRITE, ATOMIC})
        if ((other != access || access == WRITE) && concurrent(word.last[other], thread))
            fail(shared ? "a race on shared memory" : "a race on device memory");
    Stamp& stamp = word.last[access];
    if (concurrent(stamp, thread)) stamp.thread = SEVERAL;
    else stamp = {epoch, thread};
}
}  // namespace

void watch(const void* address, size_t bytes, Access access) {
    if (regions.empty() || on_own_stack(address)) return;
    for (Region& region : regions) {
        const size_t offset = static_cast<const char*>(address) - region.start;
        if (offset < 4 * region.words.size() && offset + bytes <= 4 * region.words.size()) {
            for (size_t word = offset / 4; 4 * word < offset + bytes; ++word)
                touch(region.words[word], access, &region == &regions[0]);
            return;
        }
    }
    fail("an access out of bounds");
}

void watch_barrier() { ++epoch; }

void watch_block() {
    block_start = epoch;
    std::fill(__start_shared_memory, __stop_shared_memory, char(0xff));
    if (!regions.empty()) regions[0].words.assign(regions[0].words.size(), {});
}

// Watch the next launch, which may use these arrays.
extern "C" void watch_arrays(int count, const char** starts, const size_t* bytes) {
    const size_t shared_bytes = __stop_shared_memory - __start_shared_memory;
    regions = {{__start_shared_memory, std::vector<Word>(shared_bytes / 4)}};
    for (int i = 0; i < count; ++i) regions.push_back({starts[i], std::vector<Word>(bytes[i] / 4)});
}

extern "C" void stop_watching() { regions.clear(); }

#define HOOKS(bytes)                                                                   \
    extern "C" void __tsan_read##bytes(void* at) { watch(at, bytes, READ); }           \
    extern "C" void __tsan_write##bytes(void* at) { watch(at, bytes, WRITE); }
HOOKS(1) HOOKS(2) HOOKS(4) HOOKS(8) HOOKS(16)
extern "C" void __tsan_read_range(void* at, size_t bytes) { watch(at, bytes, READ); }
extern "C" void __tsan_write_range(void* at, size_t bytes) { watch(at, bytes, WRITE); }
extern "C" void __tsan_func_entry(void*) {}
extern "C" void __tsan_func_exit() {}
extern "C" void __tsan_init() {}
}  // namespace emulation
