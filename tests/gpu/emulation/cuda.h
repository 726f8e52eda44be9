// What a kernel needs to compile as plain C++. threads.cpp runs it, and watch.cpp checks it.
#pragma once
#include <algorithm>
#include <math.h>
#include <string>
#include <type_traits>
#include <utility>

namespace emulation {
struct Index {
    unsigned x, y;
};
enum Access { READ, WRITE, ATOMIC };

Index thread_index();
Index block_index();
void barrier(int line);
unsigned ballot(unsigned mask, bool vote, int line);
[[noreturn]] void fail(const std::string& why);

void watch(const void* address, size_t bytes, Access access);
void watch_block();
void watch_barrier();
bool on_own_stack(const void* address);

// A parameter's type, as numpy names it, with a star for an address.
template <class T>
std::string type_name() {
    if constexpr (std::is_pointer_v<T>) return type_name<std::remove_pointer_t<T>>() + "*";
    else return (std::is_integral_v<T> ? "int" : "float") + std::to_string(8 * sizeof(T));
}

template <class... Parameters>
std::string signature(void (*)(Parameters...)) {
    return ((type_name<Parameters>() + " ") + ...);
}

template <class... Parameters, size_t... I>
__attribute__((no_sanitize("thread"))) void call(
    void (*kernel)(Parameters...), void** arguments, std::index_sequence<I...>
) {
    kernel(*static_cast<Parameters*>(arguments[I])...);
}

template <class... Parameters>
void call(void (*kernel)(Parameters...), void** arguments) {
    call(kernel, arguments, std::index_sequence_for<Parameters...>());
}
}  // namespace emulation

#define EXPORT(kernel)                                                                          \
    extern "C" void call_##kernel(void** arguments) { emulation::call(kernel, arguments); }     \
    static const std::string text_##kernel = emulation::signature(kernel);                      \
    extern "C" const char* signature_##kernel() { return text_##kernel.c_str(); }

#define __global__
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __shared__ static __attribute__((section("shared_memory")))
#define threadIdx emulation::thread_index()
#define blockIdx emulation::block_index()
#define __syncthreads() emulation::barrier(__LINE__)
#define __ballot_sync(mask, vote) emulation::ballot(mask, vote, __LINE__)
#define __ldg(address) (*(address))
#define __popc __builtin_popcount
#define __ffs __builtin_ffs

inline int min(int a, int b) { return a < b ? a : b; }

template <class T>
__attribute__((no_sanitize("thread"), noinline)) T atomicAdd(T* address, T amount) {
    emulation::watch(address, sizeof(T), emulation::ATOMIC);
    return (*address += amount) - amount;
}
