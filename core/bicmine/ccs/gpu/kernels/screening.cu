// The float32 test of genes against members, and the screen, which is that test against the pair.
//
// A member's unit is centred, so a gene needs no centring of its own: one pass over the samples
// gives its sum, its sum of squares and its covariance with each member, all in registers.

constexpr unsigned WHOLE_WARP = 0xffffffffu;
constexpr int WARPS = BLOCK / WARP;

// `columns` is [sample, gene], padded to `width`, a whole number of tiles, with genes of zeros.
struct Matrix {
    const double* values;
    const float* columns;
    int n_samples, width;

    __device__ const double* row(int gene) const { return values + (Offset)gene * n_samples; }
};

// A bit for each member: those that a gene is surely correlated with, and those that it may be.
struct Links {
    unsigned sure, possible;
};

// docs/gpu.md derives the margin. A NaN anywhere leaves a link possible and not sure.
template <int GENES, int MEMBERS>
__device__ __forceinline__ void estimate_links(
    Matrix matrix, Samples samples, const Units<MEMBERS>* units, float cutoff,
    const int (&genes)[GENES], Links (&links)[GENES]
) {
    float total[GENES] = {}, squares[GENES] = {}, covariance[GENES][MEMBERS] = {};
#pragma unroll 4
    for (int s = 0; s < samples.n; ++s) {
        const float* column = matrix.columns + (Offset)samples.list[s] * matrix.width;
        const Units<MEMBERS> unit = units[s];
#pragma unroll
        for (int g = 0; g < GENES; ++g) {
            const float y = __ldg(column + genes[g]);
            total[g] += y;
            squares[g] = fmaf(y, y, squares[g]);
#pragma unroll
            for (int m = 0; m < MEMBERS; ++m)
                covariance[g][m] = fmaf(y, unit.of[m], covariance[g][m]);
        }
    }
    // Infinite from 2^19 samples on, where the derivation ends: float64 then decides everything.
    const float n = samples.n, margin = 0x1.4p-24f * (n + 8) / fmaxf(1 - n * 0x1p-19f, 0.0f);
#pragma unroll
    for (int g = 0; g < GENES; ++g) {
        const float spread = squares[g] - total[g] * total[g] / n;
        const float spread_slack = 3 * margin * squares[g], slack = margin * sqrtf(squares[g]);
        const float low = cutoff * sqrtf(fmaxf(spread - spread_slack, 0.0f)) - slack;
        const float high = cutoff * sqrtf(spread + spread_slack) + slack;
        links[g] = {0, 0};
        if (squares[g] == 0) continue;  // the gene is constant here, or is padding
#pragma unroll
        for (int m = 0; m < MEMBERS; ++m) {
            if (fabsf(covariance[g][m]) > high) links[g].sure |= 1u << m;
            if (!(fabsf(covariance[g][m]) <= low)) links[g].possible |= 1u << m;
        }
    }
}

// A warp screens a tile of genes. Row g of a tile is its genes from g * WARP on, one to a lane.
constexpr int TILE_ROWS = TILE / WARP;

__device__ __forceinline__ void screen_tile(
    Matrix matrix, Samples samples, const Units<2>* pair, float cutoff, int first,
    int (&genes)[TILE_ROWS], bool (&passed)[TILE_ROWS]
) {
    Links links[TILE_ROWS];
#pragma unroll
    for (int g = 0; g < TILE_ROWS; ++g) genes[g] = first + g * WARP + threadIdx.x % WARP;
    estimate_links(matrix, samples, pair, cutoff, genes, links);
#pragma unroll
    for (int g = 0; g < TILE_ROWS; ++g) passed[g] = links[g].possible == 3;
}

// Add to `bounds` how many genes may be correlated with both genes of each seed. Blocks that run
// together have the same tile and different seeds, so the tile stays in the L1 cache.
extern "C" __global__ void __launch_bounds__(BLOCK) screen_seeds(
    const float* __restrict__ columns, int n_samples, int width, int n_seeds,
    const int* __restrict__ lists, const int* __restrict__ counts,
    const float* __restrict__ pairs, double cutoff, int* bounds
) {
    const Offset seed = (Offset)blockIdx.x * WARPS + threadIdx.x / WARP;
    if (seed >= n_seeds) return;
    const Matrix matrix = {nullptr, columns, n_samples, width};
    const Samples samples = {lists + seed * n_samples, counts[seed]};
    const Units<2>* pair = (const Units<2>*)pairs + seed * n_samples;
    int genes[TILE_ROWS], count = 0;
    bool passed[TILE_ROWS];
    screen_tile(matrix, samples, pair, (float)cutoff, blockIdx.y * TILE, genes, passed);
#pragma unroll
    for (int g = 0; g < TILE_ROWS; ++g) count += __popc(__ballot_sync(WHOLE_WARP, passed[g]));
    if (count && threadIdx.x % WARP == 0) atomicAdd(bounds + seed, count);
}
