#include "growth/router.h"

#include <cstring>
#include <map>

namespace adagbdt {
namespace {

int width_of(const ColumnData& column) { return column.wide ? 2 : 1; }

void look_up(const uint8_t* table, const uint16_t* values, int n, uint8_t* out) {
#pragma GCC unroll 8
  for (int i = 0; i < n; ++i) out[i] = table[values[i]];
}

}  // namespace

Router::Router(const BinTable& table, const CategoryClasses& classes, std::vector<Step> steps)
    : steps_(std::move(steps)) {
  std::map<int, size_t> places;
  for (size_t i = 0; i < steps_.size(); ++i) {
    const auto [place, is_new] = places.emplace(steps_[i].rule.column, sources_.size());
    const int grouping = place->first - static_cast<int>(table.columns.size());
    if (is_new && grouping >= 0) {
      const auto& [column, class_of] = classes.groupings()[grouping];
      sources_.push_back({&table.columns[column], class_of.data()});
    } else if (is_new) {
      sources_.push_back({&table.columns[place->first]});
    }
    sources_[place->second].readers.push_back(static_cast<int>(i));
  }
  // LightGBM's columns all begin at the same place in a page, and in the middle of a cache line. So they
  // evict each other from the first-level cache, and every load spans two lines. Copies do neither.
  constexpr size_t kReadersWorthACopy = 3;
  uint8_t* next = pages_.reserve(2 * kRouteRows * sources_.size());
  for (Source& source : sources_) {
    if (!source.class_of && (source.column->entries || source.readers.size() < kReadersWorthACopy)) continue;
    source.page = next;
    next += width_of(*source.column) * kRouteRows;
  }
  plan_prefetches();
}

// Spreads over the steps the fetching of what the next run of rows will read. There are too many streams for
// the hardware to follow. A run need not begin a cache line: its first is then here, but it ends in one more.
void Router::plan_prefetches() {
  std::vector<std::pair<uintptr_t, int>> parts;
  for (const Source& source : sources_) {
    const int width = width_of(*source.column);
    for (int part = 0; part < width && source.column->data; ++part)
      parts.emplace_back(reinterpret_cast<uintptr_t>(source.column->data) + (width + part) * kRouteRows + 64,
                         width);
  }
  const size_t count = std::min(parts.size(), steps_.size());
  for (size_t i = 0; i < count; ++i) {
    Step& step = steps_[i * steps_.size() / count];
    std::tie(step.ahead, step.ahead_per_row) = parts[i];
  }
}

void Router::route(int first_row, int size, void* leaves, bool wide) {
  for (Source& source : sources_) {
    const Column& column = *source.column;
    ColumnData copy = column;
    if (column.entries) {
      copy = source.window.open(column, first_row, first_row + size);
    } else if (source.page) {
      const void* values = column.from(first_row).data;
      if (source.class_of) {
        look_up(source.class_of, static_cast<const uint16_t*>(values), size, source.page);
        copy.wide = false;
      } else {
        std::memcpy(source.page, values, size * width_of(column));
      }
      copy.data = reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(source.page) -
                                                size_t(first_row) * width_of(copy));
    }
    for (const int step : source.readers) steps_[step].column = copy;
  }
  kernels().route(steps_.data(), static_cast<int>(steps_.size()), first_row, size, leaves, wide);
}

}  // namespace adagbdt
