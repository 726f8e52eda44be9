// Run a grid one block at a time, with a fibre for each thread.
//
// A thread runs until it must wait, and a warp until its next barrier, so threads get as far apart
// as CUDA allows. Blocks, warps and lanes take their turns forwards, backwards or shuffled.
#include <csetjmp>
#include <numeric>
#include <random>
#include <ucontext.h>
#include <vector>

#include "cuda.h"

namespace emulation {
namespace {
constexpr int WARP = 32, MOST_THREADS = 256, STACK_BYTES = (1 << 16) + 320;
enum Order { FORWARDS, BACKWARDS, SHUFFLED };
enum Wait { BALLOT, BARRIER, END };

// swapcontext makes a system call, so it only starts a fibre. After that, fibres jump.
struct Fibre {
    jmp_buf place;
    bool started;
    std::pair<Wait, int> waits;  // for what, and on which line
    bool vote;
    alignas(64) char stack[STACK_BYTES];
} fibres[MOST_THREADS];

jmp_buf scheduler;
void (*kernel)(void**);
void** kernel_arguments;
Index block;
unsigned current, votes;
std::string failure;

void wait_for(Wait what, int line) {
    fibres[current].waits = {what, line};
    if (!_setjmp(fibres[current].place)) _longjmp(scheduler, 1);
}

void run_blocks() {
    for (;;) kernel(kernel_arguments), wait_for(END, 0);
}

void start(Fibre& fibre) {
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack = {fibre.stack, 0, STACK_BYTES};
    makecontext(&context, run_blocks, 0);
    fibre.started = true;
    setcontext(&context);
}

__attribute__((noinline)) void resume(unsigned thread) {
    current = thread;
    if (!_setjmp(scheduler)) {
        if (fibres[current].started) _longjmp(fibres[current].place, 1);
        start(fibres[current]);
    }
    if (!failure.empty()) throw failure;
}

std::vector<unsigned> turns(unsigned count, Order order, std::minstd_rand& random) {
    std::vector<unsigned> listed(count);
    std::iota(listed.begin(), listed.end(), 0);
    if (order == BACKWARDS) std::reverse(listed.begin(), listed.end());
    if (order == SHUFFLED) std::shuffle(listed.begin(), listed.end(), random);
    return listed;
}

// What these threads all wait for.
Wait together(unsigned first, unsigned count) {
    for (unsigned thread = first; thread < first + count; ++thread)
        if (fibres[thread].waits != fibres[first].waits)
            throw "threads diverge: one waits at line " + std::to_string(fibres[first].waits.second) +
                ", another at " + std::to_string(fibres[thread].waits.second);
    return fibres[first].waits.first;
}

void run_block(unsigned threads, Order order, std::minstd_rand& random) {
    watch_block();
    do {
        watch_barrier();
        const std::vector<unsigned> lanes = turns(WARP, order, random);
        for (const unsigned warp : turns(threads / WARP, order, random)) {
            do {
                for (const unsigned lane : lanes) resume(warp * WARP + lane);
                votes = 0;
                for (const unsigned lane : lanes) votes |= fibres[warp * WARP + lane].vote << lane;
            } while (together(warp * WARP, WARP) == BALLOT);
        }
    } while (together(0, threads) == BARRIER);
}
}  // namespace

Index thread_index() { return {current, 0}; }
Index block_index() { return block; }
void barrier(int line) { wait_for(BARRIER, line); }

unsigned ballot(unsigned mask, bool vote, int line) {
    if (mask != ~0u) fail("only ballots of a whole warp are emulated");
    fibres[current].vote = vote;
    wait_for(BALLOT, line);
    return votes;
}

void fail(const std::string& why) {
    failure = why + " in thread " + std::to_string(current);
    _longjmp(scheduler, 1);
}

bool on_own_stack(const void* address) {
    return size_t(static_cast<const char*>(address) - fibres[current].stack) < STACK_BYTES;
}

// Returns what went wrong, or null.
extern "C" const char* launch(
    void (*entry)(void**), void** arguments, unsigned across, unsigned down, unsigned threads,
    Order order
) {
    kernel = entry, kernel_arguments = arguments;
    failure.clear();
    std::minstd_rand random(across);
    try {
        if (threads % WARP || threads > MOST_THREADS) throw std::string("block size not emulated");
        for (const unsigned index : turns(across * down, order, random)) {
            block = {index % across, index / across};
            run_block(threads, order, random);
        }
    } catch (const std::string& why) {
        for (Fibre& fibre : fibres) fibre.started = false;
        return (failure = why).c_str();
    }
    return nullptr;
}
}  // namespace emulation
