#include "growth/router.h"

#include <cstring>
#include <map>

#include "kernels/route_plan.h"

namespace adagbdt {
namespace {

void look_up(const uint8_t* table, const uint16_t* values, int n, uint8_t* out) {
#pragma GCC unroll 8
  for (int i = 0; i < n; ++i) out[i] = table[values[i]];
}

}  // namespace

Router::Router(const BinTable& table, const CategoryClasses& classes, const std::vector<Step>& steps)
    : steps_(plan_route(steps)) {
  std::map<int, size_t> places;
  for (size_t i = 0; i < steps_.size(); ++i) {
    const auto [place, is_new] = places.emplace(steps_[i].source->rule.column, sources_.size());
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
    next += source.column->width() * kRouteRows;
    for (const int step : source.readers) steps_[step].values = source.page, steps_[step].per_row = 0;
  }
  plan_prefetches();
}

// Spreads over the steps the fetching of what the next run of rows will read. There are too many streams for
// the hardware to follow. A run need not begin a cache line: its first is then here, but it ends in one more.
void Router::plan_prefetches() {
  // A step that asks for much has to wait, but memory is slower in small pieces.
  for (int pieces = 4; pieces > 0; pieces /= 2) {
    const size_t count = pieces * sources_.size();
    if (count > steps_.size()) continue;
    for (size_t i = 0; i < count; ++i) {
      const Column& column = *sources_[i / pieces].column;
      if (column.entries) continue;
      PlannedStep& step = steps_[i * steps_.size() / count];
      step.ahead_per_row = column.width();
      step.ahead_bytes = column.width() * kRouteRows / pieces;
      step.ahead = reinterpret_cast<uintptr_t>(column.data) + (pieces + i % pieces) * step.ahead_bytes + 64;
    }
    return;
  }
}

void Router::route(int first_row, int size, void* leaves, bool wide) {
  for (Source& source : sources_) {
    const Column& column = *source.column;
    if (column.entries) {
      const ColumnData window = source.window.open(column, first_row, first_row + size);
      for (const int step : source.readers) steps_[step].values = static_cast<const uint8_t*>(window.data);
    } else if (source.class_of) {
      look_up(source.class_of, static_cast<const uint16_t*>(column.data) + first_row, size, source.page);
    } else if (source.page) {
      std::memcpy(source.page, column.from(first_row).data, size * column.width());
    }
  }
  kernels().route(steps_.data(), static_cast<int>(steps_.size()), first_row, size, leaves, wide);
}

}  // namespace adagbdt
