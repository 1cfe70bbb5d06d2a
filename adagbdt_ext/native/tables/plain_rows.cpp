#include "tables/plain_rows.h"

#include <cmath>

namespace adagbdt {
namespace {

template <typename T>
void copy_as(const PlainRows& source, int column, int first, int n, double* out, size_t stride) {
  T buffer[kBlockRows];
  const T zero = source.flush ? kNearZero : 0;
  for (int done = 0; done < n; done += kBlockRows) {
    const int size = std::min(kBlockRows, n - done);
    const T* values = source.table.read(column, first + done, size, buffer);
    for (int i = 0; i < size; ++i) out[(done + i) * stride] = std::abs(values[i]) <= zero ? 0 : values[i];
  }
}

void copy(const PlainRows& source, int column, int first, int n, double* out, size_t stride) {
  (source.table.fits_floats(column) ? copy_as<float> : copy_as<double>)(source, column, first, n, out,
                                                                        stride);
}

}  // namespace

void PlainRows::for_each_block(int threads, const std::function<void(Block, const double*)>& body) const {
  const int rows = turned ? table.columns() : table.rows();
  const size_t width = turned ? table.rows() : table.columns();
  const auto read = [&](Block block, int) {
    const std::unique_ptr<double[]> values(new double[block.size * width]);
    if (turned) {
      for (int i = 0; i < block.size; ++i) copy(*this, block.begin + i, 0, width, &values[i * width], 1);
    } else {
      for (size_t column = 0; column < width; ++column)
        copy(*this, column, block.begin, block.size, &values[column], width);
    }
    body(block, values.get());
  };
  for_blocks(threads, rows, read, std::min(kMostRows, ceil_div(rows, threads)));
}

}  // namespace adagbdt
