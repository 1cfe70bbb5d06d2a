#include "growth/column_window.h"

namespace adagbdt {

ColumnData ColumnWindow::open(const Column& column, int begin, int end) {
  for (; first_ != last_; ++first_) Entry{first_->row, 0}.store(memory_.data(), column_->wide, begin_);
  const size_t width = column.wide ? 2 : 1, bytes = (end - begin) * width;
  if (bytes > zeroed_) {
    zeroed_ = 0;  // in case memory runs out
    std::fill_n(memory_.reserve(bytes), bytes, 0);
    zeroed_ = bytes;
  }
  auto entry = first_ = &column == column_ && begin == end_ ? last_ : first_from(*column.entries, begin);
  uint8_t* const out = memory_.data();
  const bool wide = column.wide;
  for (const auto stop = column.entries->end(); entry != stop && entry->row < end; ++entry)
    entry->store(out, wide, begin);
  column_ = &column, begin_ = begin, end_ = end, last_ = entry;
  return {reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(out) - begin * width), wide};
}

}  // namespace adagbdt
