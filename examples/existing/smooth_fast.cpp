// The same moving average in C++, from sums over blocks of one window each, so that its cost does not grow
// with the window.
#include <vector>

extern "C" void moving_average_fast(double *out, const double *samples, int count, int window)
{
    std::vector<double> to_block_end(count);
    for (int i = count - 1; i >= 0; i--)
        to_block_end[i] = samples[i] + ((i + 1) % window && i + 1 < count ? to_block_end[i + 1] : 0);
    double from_block_start = 0;
    for (int i = 0; i < count; i++) {
        from_block_start = samples[i] + (i % window ? from_block_start : 0);
        bool spans_two = i >= window && (i + 1) % window;
        out[i] = (from_block_start + (spans_two ? to_block_end[i - window + 1] : 0)) /
                 (i < window ? i + 1 : window);
    }
}
