// A user's table, read where it lies.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "kernels/binning.h"

namespace adagbdt {

// LightGBM takes values this close to 0 for 0.
constexpr float kNearZero = 1e-35f;

class Table {
 public:
  // `rounded`: LightGBM would copy this table into floats, and so round its large integers.
  Table(int columns, bool rounded) : columns_(columns), rounded_(rounded) {}

  // Appends rows, and returns their Cells, one for each column, for the caller to fill in.
  Cells* add_chunk(int rows) {
    starts_.push_back(starts_.back() + rows);
    cells_.resize(cells_.size() + columns_);
    return &cells_[cells_.size() - columns_];
  }

  // For memory that must live as long as the table.
  void hold(std::shared_ptr<void> owner) { owners_.push_back(std::move(owner)); }

  int rows() const { return starts_.back(); }
  int columns() const { return columns_; }

  // Whether floats hold the column's values as LightGBM sees them.
  bool fits_floats(int column) const {
    const CellType type = cells_[column].type;
    return rounded_ || !(type == CellType::float64 || type == CellType::int32 || type == CellType::int64 ||
                         type == CellType::uint32 || type == CellType::uint64);
  }

  // Whether a column shares its cache lines with its neighbours. If so, the lines of kRowsInCache rows stay
  // at hand from one column to the next.
  static constexpr int kRowsInCache = 256;
  bool by_rows() const { return cells_[0].stride > static_cast<int64_t>(sizeof(double)); }

  // Returns `buffer`, or the table's own memory if that needs no conversion.
  template <typename T>
  const T* read(int column, int first, int n, T* buffer) const {
    constexpr CellType kType = sizeof(T) == sizeof(float) ? CellType::float32 : CellType::float64;
    for (int done = 0, chunk = chunk_of(first); done < n; ++chunk) {
      const Cells& cells = at(chunk, column);
      const int row = first + done - starts_[chunk], size = std::min(n, starts_[chunk + 1] - first) - done;
      if (size == n && cells.type == kType && cells.stride == sizeof(T) && cells.nulls == Nulls::none)
        return reinterpret_cast<const T*>(cells.data) + row;
      value_kernels<T>().load(cells, row, nullptr, size, buffer + done);
      done += size;
    }
    return buffer;
  }

  // The same for any rows, which ascend.
  template <typename T>
  const T* gather(int column, const int* rows, int n, T* buffer) const {
    if (rows[n - 1] - rows[0] == n - 1) return read(column, rows[0], n, buffer);
    for (int done = 0, size; done < n; done += size) {
      const int chunk = chunk_of(rows[done]);
      size = std::lower_bound(rows + done, rows + n, starts_[chunk + 1]) - (rows + done);
      value_kernels<T>().load(at(chunk, column), -starts_[chunk], rows + done, size, buffer + done);
    }
    return buffer;
  }

 private:
  int chunk_of(int row) const {
    return std::upper_bound(starts_.begin(), starts_.end(), row) - starts_.begin() - 1;
  }
  const Cells& at(size_t chunk, int column) const { return cells_[chunk * columns_ + column]; }

  int columns_;
  bool rounded_;
  std::vector<int> starts_{0};
  std::vector<Cells> cells_;
  std::vector<std::shared_ptr<void>> owners_;
};

}  // namespace adagbdt
