#include "tables/sample.h"

#include <cmath>
#include <utility>

#include "support/parallel.h"

namespace adagbdt {
namespace {

struct Scratch {
  Buffer<double> kept;
  Tally tally;
};

// Columns that share cache lines are read together, some rows at a time.
template <typename T>
void sample_panel(const Table& table, const std::vector<int>& rows, int first, int width, Scratch* scratch,
                  const std::function<void(ColumnSample&)>& body) {
  const int n = rows.size(), run = width > 1 ? Table::kRowsInCache : kBlockRows;
  T* const memory =
      reinterpret_cast<T*>(scratch->kept.reserve(size_t{1} * width * n * sizeof(T) / sizeof(double) + 1));
  const auto kept = [&](size_t k) { return memory + k * n; };
  std::vector<RowSet> nonzero(width, {std::vector<uint64_t>(ceil_div(n, 64)), 0});
  alignas(64) T buffer[kBlockRows];
  for (int done = 0; done < n; done += run) {
    const int size = std::min(run, n - done);
    for (int k = 0; k < width; ++k) {
      const T* values = table.gather(first + k, &rows[done], size, buffer);
      RowSet& set = nonzero[k];
      set.size += value_kernels<T>().sift(values, size, kNearZero, &set.bits[done / 64], kept(k) + set.size);
    }
  }
  for (int k = 0; k < width; ++k) {
    const T *begin = kept(k), *end = begin + nonzero[k].size;
    scratch->tally.count(begin, nonzero[k].size);
    ColumnSample sample{first + k, n, std::move(nonzero[k]), scratch->tally,
                        [=] { return std::vector<double>(begin, end); }};
    body(sample);
  }
}

void sample_dense(const Table& table, const std::vector<int>& rows, int threads,
                  const std::function<void(ColumnSample&)>& body) {
  // Fresh memory for a wider panel costs more than reading the rows again.
  constexpr int kWidestPanel = 16, kPanelBytes = 7 << 19;
  const size_t column_bytes = rows.size() * (table.fits_floats(0) ? sizeof(float) : sizeof(double));
  const int widest = table.by_rows() ? std::clamp<size_t>(kPanelBytes / column_bytes, 1, kWidestPanel) : 1;
  // As many panels as give each thread the same number.
  const int width = ceil_div(table.columns(), threads * ceil_div(table.columns(), threads * widest));
  std::vector<int> starts{0};
  for (int column = 1; column < table.columns(); ++column) {
    if (column - starts.back() == width || table.fits_floats(column) != table.fits_floats(column - 1))
      starts.push_back(column);
  }
  starts.push_back(table.columns());
  std::vector<Scratch> scratch(threads);
  for_tasks(threads, starts.size() - 1, [&](int panel, int thread) {
    const auto sample = table.fits_floats(starts[panel]) ? sample_panel<float> : sample_panel<double>;
    sample(table, rows, starts[panel], starts[panel + 1] - starts[panel], &scratch[thread], body);
  });
}

// The sampled rows are turned into columns: each thread counts a stretch of them, and then places it.
void sample_sparse(const SparseTable& table, const std::vector<int>& rows, int threads,
                   const std::function<void(ColumnSample&)>& body) {
  const int n = rows.size(), parts = std::min(threads, 8);  // each has a counter for every column
  const auto for_nonzeros = [&](const auto& visit) {
    for_tasks(threads, parts, [&](int64_t part, int) {
      for (int i = n * part / parts, end = n * (part + 1) / parts; i < end; ++i) {
        table.for_entries(rows[i], [&](int column, double value) {
          if (!(std::abs(value) <= kNearZero)) visit(part, column, i, value);
        });
      }
    });
  };
  std::vector<std::vector<size_t>> next(parts, std::vector<size_t>(table.columns));
  for_nonzeros([&](int part, int column, int, double) { ++next[part][column]; });
  size_t total = 0;
  for (int column = 0; column < table.columns; ++column) {
    for (std::vector<size_t>& places : next) places[column] = std::exchange(total, total + places[column]);
  }
  Buffer<int> row_memory;
  Buffer<double> value_memory;
  int* const all_rows = row_memory.reserve(total);
  double* const all_values = value_memory.reserve(total);
  for_nonzeros([&](int part, int column, int row, double value) {
    const size_t place = next[part][column]++;
    all_rows[place] = row, all_values[place] = value;
  });

  const std::vector<size_t>& ends = next.back();
  std::vector<Tally> tallies(threads);
  const int per_task = 1 + table.columns / (64 * threads);
  for_tasks(threads, ceil_div(table.columns, per_task), [&](int64_t task, int thread) {
    for (int column = task * per_task; column < std::min<int64_t>(table.columns, (task + 1) * per_task);
         ++column) {
      const size_t first = column ? ends[column - 1] : 0, end = ends[column];
      RowSet nonzero{{}, static_cast<int>(end - first), {all_rows + first, all_rows + end}};
      if (nonzero.size > n / 32) nonzero = nonzero.as_bits(n);
      tallies[thread].count(all_values + first, nonzero.size);
      ColumnSample sample{column, n, std::move(nonzero), tallies[thread],
                          [&] { return std::vector<double>(all_values + first, all_values + end); }};
      body(sample);
    }
  });
}

}  // namespace

void for_column_samples(const AnyTable& table, const std::vector<int>& rows, int threads,
                        const std::function<void(ColumnSample&)>& body) {
  table.dense ? sample_dense(*table.dense, rows, threads, body)
              : sample_sparse(*table.sparse, rows, threads, body);
}

}  // namespace adagbdt
