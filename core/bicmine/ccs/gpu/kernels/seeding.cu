// Step 2. A pair's r on a sample set needs only six sums, and matrix products give them all.

enum Side { ABOVE, BELOW };
enum Rule { BOTH_ABOVE, BOTH_BELOW, OPPOSITE };

// A factor of those products: a power (0 to 2) of the deviations on one side of the mean, else 0.
extern "C" __global__ void write_factor(
    const float* deviations, int n_genes, int n_samples, int side, int power, double* factor
) {
    const Offset cell = (Offset)blockIdx.x * BLOCK + threadIdx.x;
    if (cell >= (Offset)n_genes * n_samples) return;
    const double x = deviations[cell];
    const bool inside = side == ABOVE ? x > 0 : x < 0;
    factor[cell] = !inside ? 0.0 : power == 0 ? 1.0 : power == 1 ? x : x * x;
}

// A ceiling on |r| for each [base, partner, rule], or 0 where there can be no seed.
// `sums` is [partner's side, sum, base's side, base, partner], and the sums are those of 1, x, x^2,
// y, xy and y^2. The first partner is the first base gene. docs/gpu.md derives the margin.
extern "C" __global__ void bound_pairs(
    const double* sums, int n_bases, int n_partners, int min_samples, double* ceilings
) {
    const int base = blockIdx.y, partner = blockIdx.x * BLOCK + threadIdx.x;
    if (partner >= n_partners) return;
    const Offset pairs = (Offset)n_bases * n_partners, pair = (Offset)base * n_partners + partner;
    for (int rule = BOTH_ABOVE; rule <= OPPOSITE; ++rule) {
        const auto part = [&](int own, int other, int which) {
            return sums[((other * 6 + which) * 2 + own) * pairs + pair];
        };
        const auto sum = [&](int which) {
            if (rule == OPPOSITE) return part(ABOVE, BELOW, which) + part(BELOW, ABOVE, which);
            return rule == BOTH_ABOVE ? part(ABOVE, ABOVE, which) : part(BELOW, BELOW, which);
        };
        const double n = sum(0);
        double high = 0;
        if (partner > base && n > min_samples - 0.5) {
            const double x = sum(1), xx = sum(2), y = sum(3), xy = sum(4), yy = sum(5);
            const double margin = 0x1p-22 + n * 0x1p-50;
            const double covariance = fabs(xy - x * y / n), slack = margin * sqrt(xx * yy);
            const double x_spread = xx - x * x / n, y_spread = yy - y * y / n;
            const double x_least = x_spread - margin * xx, y_least = y_spread - margin * yy;
            high = x_least > 0 && y_least > 0 ? (covariance + slack) / sqrt(x_least * y_least) : 1;
        }
        ceilings[pair * 3 + rule] = high;
    }
}

// For each seed (base, partner, rule): its samples followed by all the others, how many are its
// own, the pair's r on those, and the pair's two units.
extern "C" __global__ void describe_seeds(
    const double* __restrict__ values, const float* __restrict__ deviations, int n_samples,
    const int* __restrict__ seeds, int n_seeds, int* lists, int* counts, double* r, float* pairs
) {
    const Offset seed = (Offset)blockIdx.x * BLOCK + threadIdx.x;
    if (seed >= n_seeds) return;
    const Offset base = (Offset)seeds[3 * seed] * n_samples;
    const Offset partner = (Offset)seeds[3 * seed + 1] * n_samples;
    const int rule = seeds[3 * seed + 2];
    int* list = lists + seed * n_samples;
    int n = 0;
    for (int sample = 0, last = n_samples - 1; sample < n_samples; ++sample) {
        const float x = deviations[base + sample], y = deviations[partner + sample];
        const bool inside = rule == BOTH_ABOVE   ? x > 0 && y > 0
                            : rule == BOTH_BELOW ? x < 0 && y < 0
                                                 : (x > 0 && y < 0) || (x < 0 && y > 0);
        list[inside ? n++ : last--] = sample;
    }
    // The other samples were written from the end. Sums must take them rising, as the CPU does.
    for (int front = n, back = n_samples - 1; front < back; ++front, --back) {
        const int sample = list[front];
        list[front] = list[back];
        list[back] = sample;
    }
    const Samples samples = {list, n};
    Units<2>* pair = (Units<2>*)pairs + seed * n_samples;
    counts[seed] = n;
    r[seed] = correlation(values + base, values + partner, samples);
    write_unit(values + base, samples, pair, 0);
    write_unit(values + partner, samples, pair, 1);
}
