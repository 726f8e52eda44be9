// The float64 arithmetic that decides. It has the operations of cpu/exact.py in the same order, and
// is compiled without fused multiply-adds, so both back ends get the same bits.

typedef long long Offset;

struct Samples {
    const int* list;
    int n;
};

// (x - origin - mean) * scale is centred and about 1. The scale is 0 for a constant gene.
struct Centring {
    double origin, mean, scale;

    __device__ double operator()(double x) const { return (x - origin - mean) * scale; }
};

__device__ Centring centre(const double* row, Samples samples) {
    const double origin = row[samples.list[0]];
    double total = 0, largest = 0;
    for (int s = 0; s < samples.n; ++s) {
        const double x = row[samples.list[s]] - origin;
        total += x;
        largest = fmax(largest, fabs(x));
    }
    return {origin, total / samples.n, largest > 0 ? 1 / fmax(largest, 1e-300) : 0.0};
}

// Pearson's r on the samples, or 0 if either gene is constant on them.
__device__ double correlation(const double* x, const double* y, Samples samples) {
    const Centring x_centred = centre(x, samples), y_centred = centre(y, samples);
    if (x_centred.scale == 0 || y_centred.scale == 0) return 0;
    double xx = 0, yy = 0, xy = 0;
    for (int s = 0; s < samples.n; ++s) {
        const double dx = x_centred(x[samples.list[s]]), dy = y_centred(y[samples.list[s]]);
        xx += dx * dx;
        yy += dy * dy;
        xy += dx * dy;
    }
    return xy / sqrt(xx * yy);
}

// One sample of several genes, each centred and of length 1. It is read with wide loads.
template <int MEMBERS>
struct alignas(MEMBERS < 4 ? 4 * MEMBERS : 16) Units {
    float of[MEMBERS];
};

// Write a gene as one member of `units`; zeros if it is constant on the samples.
template <int MEMBERS>
__device__ void write_unit(const double* row, Samples samples, Units<MEMBERS>* units, int member) {
    const Centring centred = centre(row, samples);
    double squares = 0;
    for (int s = 0; s < samples.n; ++s) {
        const double x = centred(row[samples.list[s]]);
        squares += x * x;
    }
    const double shrink = centred.scale > 0 ? 1 / sqrt(squares) : 0.0;
    for (int s = 0; s < samples.n; ++s)
        units[s].of[member] = (float)(centred(row[samples.list[s]]) * shrink);
}
