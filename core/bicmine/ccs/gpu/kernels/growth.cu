// Steps 3 and 4, with a block for each seed.
//
// The seed has one list of genes: its members, then the candidates that are correlated with them
// all. The first WINDOW candidates are tested against every candidate in one pass. That settles
// which of them join, as if one at a time, and strikes out the later ones that they disagree with.
// The list's length bounds the final size, so a hopeless growth ends after a few passes.
//
// Every function here but `decide` is called by the whole block, with the same arguments unless
// they are about the thread's own genes, so that all threads meet the same barriers.

static_assert(WINDOW == WARP, "the first warp holds the window, one gene to a lane");

constexpr int ROWS = 2;              // genes that a thread tests at once
constexpr int SHARED_SAMPLES = 128;  // a window's units on more samples go to device memory

struct Shared {
    Units<WINDOW> units[SHARED_SAMPLES];
    int window[WINDOW];
    unsigned linked[WINDOW];
    int kept[WARPS];
    unsigned long long pairs;
};

struct Growth {
    Matrix matrix;
    double cutoff;
    int* list;
    Units<WINDOW>* spare_units;
    Shared& shared;
};

__device__ unsigned first_bits(int count) { return count >= 32 ? ~0u : (1u << count) - 1; }

// Write the kept genes to the list from `end` on, by warp, row and lane. Returns the new end.
// Nothing is written until every thread has come here, so the list may be packed in place.
template <int N>
__device__ __forceinline__ int append(
    const Growth& growth, int end, const int (&genes)[N], const bool (&keep)[N]
) {
    const int lane = threadIdx.x % WARP, warp = threadIdx.x / WARP;
    int places[N], count = 0;
#pragma unroll
    for (int g = 0; g < N; ++g) {
        const unsigned votes = __ballot_sync(WHOLE_WARP, keep[g]);
        places[g] = count + __popc(votes & first_bits(lane));
        count += __popc(votes);
    }
    if (lane == 0) growth.shared.kept[warp] = count;
    __syncthreads();
    int start = end;
    for (int other = 0; other < WARPS; ++other) {
        if (other < warp) start += growth.shared.kept[other];
        end += growth.shared.kept[other];
    }
#pragma unroll
    for (int g = 0; g < N; ++g)
        if (keep[g]) growth.list[start + places[g]] = genes[g];
    __syncthreads();
    return end;
}

// List the pair, then the genes that pass the screen. Screening again costs less than one pass of
// the growth, and nothing has to be stored for the many seeds that are never grown.
__device__ __forceinline__ int list_candidates(
    const Growth& growth, Samples samples, const Units<2>* pair, int base, int partner
) {
    if (threadIdx.x == 0) growth.list[0] = base, growth.list[1] = partner;
    int end = 2;
    for (int first = 0; first < growth.matrix.width; first += WARPS * TILE) {
        const int tile = first + threadIdx.x / WARP * TILE;
        int genes[TILE_ROWS] = {};
        bool keep[TILE_ROWS] = {};
        if (tile < growth.matrix.width)
            screen_tile(growth.matrix, samples, pair, (float)growth.cutoff, tile, genes, keep);
#pragma unroll
        for (int g = 0; g < TILE_ROWS; ++g) keep[g] &= genes[g] != base && genes[g] != partner;
        end = append(growth, end, genes, keep);
    }
    return end;
}

// Make the listed genes from `first` on the window, repeating the last if too few are left.
// The caller must have passed a barrier since the last window was used.
__device__ __forceinline__ const Units<WINDOW>* open_window(
    const Growth& growth, Samples samples, int first, int end
) {
    Units<WINDOW>* units = samples.n <= SHARED_SAMPLES ? growth.shared.units : growth.spare_units;
    const int member = threadIdx.x;
    if (member < WINDOW) {
        const int gene = growth.list[min(first + member, end - 1)];
        growth.shared.window[member] = gene;
        write_unit(growth.matrix.row(gene), samples, units, member);
    }
    __syncthreads();
    return units;
}

// This thread's share of the ROWS * BLOCK places of the list from some place on.
struct Tested {
    int places[ROWS], genes[ROWS];
    Links links[ROWS];
};

__device__ __forceinline__ Tested test_against_window(
    const Growth& growth, Samples samples, const Units<WINDOW>* units, int first, int end
) {
    Tested own = {};
    const int start = first + threadIdx.x / WARP * ROWS * WARP;
#pragma unroll
    for (int g = 0; g < ROWS; ++g) {
        own.places[g] = start + g * WARP + threadIdx.x % WARP;
        if (own.places[g] < end) own.genes[g] = growth.list[own.places[g]];
    }
    if (start < end)
        estimate_links(growth.matrix, samples, units, (float)growth.cutoff, own.genes, own.links);
    return own;
}

// Which of the `wanted` genes of the window this gene is correlated with, exactly.
__device__ __forceinline__ unsigned decide(
    const Growth& growth, Samples samples, int gene, Links links, unsigned wanted
) {
    unsigned linked = links.sure & wanted;
    for (unsigned doubt = links.possible & ~links.sure & wanted; doubt; doubt &= doubt - 1) {
        const int member = __ffs(doubt) - 1;
        const double* other = growth.matrix.row(growth.shared.window[member]);
        if (fabs(correlation(other, growth.matrix.row(gene), samples)) > growth.cutoff)
            linked |= 1u << member;
    }
    return linked;
}

// Which of the window's `count` genes join: each in turn, if it agrees with those that did.
__device__ __forceinline__ unsigned settle_window(
    const Growth& growth, Samples samples, const Tested& own, int count
) {
    const int member = threadIdx.x;
    if (member < count)
        growth.shared.linked[member] =
            decide(growth, samples, own.genes[0], own.links[0], first_bits(member));
    __syncthreads();
    unsigned joined = 0;
    for (int m = 0; m < count; ++m)
        if (!(joined & ~growth.shared.linked[m])) joined |= 1u << m;
    return joined;
}

// Step 3. Returns the number of members. Stops short at `enough`, or once `need` is out of reach.
__device__ __forceinline__ int grow(
    const Growth& growth, Samples samples, int end, int need, int enough
) {
    int size = 0;
    while (size < end && size < enough && end >= need) {
        const Units<WINDOW>* units = open_window(growth, samples, size, end);
        const int count = min(WINDOW, end - size);
        unsigned joined = 0;
        int kept = size;
        for (int first = size; first < end; first += ROWS * BLOCK) {
            const Tested own = test_against_window(growth, samples, units, first, end);
            if (first == size) joined = settle_window(growth, samples, own, count);
            bool keep[ROWS];
#pragma unroll
            for (int g = 0; g < ROWS; ++g) {
                if (own.places[g] < size + count)
                    keep[g] = joined >> (own.places[g] - size) & 1;
                else
                    keep[g] = own.places[g] < end && !(joined & ~own.links[g].possible) &&
                              decide(growth, samples, own.genes[g], own.links[g], joined) == joined;
            }
            kept = append(growth, kept, own.genes, keep);
        }
        size += __popc(joined);
        end = kept;
    }
    return size;
}

// Step 4: the members' pairs that are correlated on the other samples, or -1 past the limit.
__device__ __forceinline__ long long count_pairs(
    const Growth& growth, Samples others, int size, double limit
) {
    const double all_pairs = (double)((long long)size * (size - 1) / 2);
    long long pairs = 0;
    if (threadIdx.x == 0) growth.shared.pairs = 0;
    for (int window = 0; window < size - 1; window += WINDOW) {
        const Units<WINDOW>* units = open_window(growth, others, window, size);
        unsigned long long count = 0;
        for (int first = window; first < size; first += ROWS * BLOCK) {
            const Tested own = test_against_window(growth, others, units, first, size);
#pragma unroll
            for (int g = 0; g < ROWS; ++g) {
                const unsigned earlier = own.places[g] < size ? first_bits(own.places[g] - window) : 0;
                count += __popc(decide(growth, others, own.genes[g], own.links[g], earlier));
            }
        }
        if (count) atomicAdd(&growth.shared.pairs, count);
        __syncthreads();
        // The barrier that opens the next window keeps its additions from these reads.
        pairs = growth.shared.pairs;
        if (pairs / all_pairs > limit) return -1;
    }
    return pairs;
}

// `Screened.grow`. `outcomes` is [seed, (size, pairs)], and each row of `members`, `width` long,
// begins with the seed's members. `spare_units` has a window's units on all samples for each seed.
extern "C" __global__ void __launch_bounds__(BLOCK, 3) grow_seeds(
    const double* __restrict__ values, const float* __restrict__ columns, int n_samples, int width,
    const int* __restrict__ seeds, const int* __restrict__ lists, const int* __restrict__ counts,
    const float* __restrict__ pairs, double cutoff, const int* __restrict__ needs,
    const double* __restrict__ limits, float* spare_units, int* members, long long* outcomes
) {
    __shared__ Shared shared;
    const Offset seed = blockIdx.x;
    const Growth growth = {
        {values, columns, n_samples, width},
        cutoff,
        members + seed * width,
        (Units<WINDOW>*)spare_units + seed * n_samples,
        shared,
    };
    const Samples samples = {lists + seed * n_samples, counts[seed]};
    const Samples others = {samples.list + samples.n, n_samples - samples.n};
    const Units<2>* pair = (const Units<2>*)pairs + seed * n_samples;
    const int need = needs[seed];
    const double limit = limits[seed];

    const int end = list_candidates(growth, samples, pair, seeds[3 * seed], seeds[3 * seed + 1]);
    const int size = grow(growth, samples, end, need, limit < 0 ? need : end);
    const bool scored = size >= need && limit >= 0;
    const long long correlated = scored ? count_pairs(growth, others, size, limit) : -1;
    if (threadIdx.x == 0) outcomes[2 * seed] = size, outcomes[2 * seed + 1] = correlated;
}
