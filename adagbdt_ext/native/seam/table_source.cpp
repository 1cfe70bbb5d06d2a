#include "seam/table_source.h"

#include <stdexcept>
#include <string>
#include <string_view>

#include "seam/release.h"

namespace adagbdt {
namespace {

// Arrow's letter and the bytes of each CellType.
constexpr std::string_view kArrowFormats = "fgcsilCSILb";
constexpr int kCellBytes[] = {4, 8, 1, 2, 4, 8, 1, 2, 4, 8, 0};

template <typename T>
std::shared_ptr<T> arrow_struct() {
  return std::shared_ptr<T>(new T{}, [](T* owned) {
    if (owned->release) owned->release(owned);
    delete owned;
  });
}

std::optional<Table> open_arrow(const TableSource& source) {
  ArrowArrayStream* stream = source.stream;
  const auto schema = arrow_struct<ArrowSchema>();
  if (stream->get_schema(stream, schema.get()) != 0 || schema->n_children != source.columns) return {};
  std::vector<size_t> types;
  for (int column = 0; column < source.columns; ++column) {
    const ArrowSchema& field = *schema->children[column];
    types.push_back(kArrowFormats.find(field.format[0]));
    if (types.back() == std::string_view::npos || field.format[1] || field.dictionary) {
      // LightGBM refuses it too, but in a way that ends the process.
      throw std::runtime_error(std::string("Unsupported Arrow type in column '") +
                               (field.name ? field.name : "") +
                               "': only integers, float32, float64 and booleans can be read.");
    }
  }
  Table table(source.columns, false);
  for (;;) {
    const auto batch = arrow_struct<ArrowArray>();
    if (stream->get_next(stream, batch.get()) != 0) return {};
    if (!batch->release) break;
    if (batch->length == 0) continue;
    table.hold(batch);
    Cells* cells = table.add_chunk(batch->length);
    for (int column = 0; column < source.columns; ++column) {
      const ArrowArray& array = *batch->children[column];
      if (batch->offset != 0 || array.length != batch->length) return {};
      const int bytes = kCellBytes[types[column]];
      const auto* valid = static_cast<const uint8_t*>(array.buffers[0]);
      cells[column] = {static_cast<const char*>(array.buffers[1]) + array.offset * bytes,
                       bytes,
                       static_cast<CellType>(types[column]),
                       valid && array.null_count != 0 ? Nulls::clear_bits : Nulls::none,
                       valid,
                       array.offset};
    }
  }
  if (table.rows() != source.rows) return {};
  return table;
}

}  // namespace

std::optional<Table> open_table(const TableSource& source) {
  if (source.stream) return open_arrow(source);
  Table table(source.columns, source.rounded);
  Cells* cells = table.add_chunk(source.rows);
  for (const TablePart* part = source.parts; part != source.parts + source.part_count; ++part) {
    for (int64_t i = 0; i < part->columns; ++i) {
      cells[part->places ? part->places[i] : i] = {part->data + i * part->column_stride, part->row_stride,
                                                   part->type, part->nulls, part->mask};
    }
  }
  return table;
}

Table open_turned(const TableSource& array) {
  TablePart part = *array.parts;
  std::swap(part.row_stride, part.column_stride);
  part.columns = array.rows;
  return *open_table({array.columns, array.rows, array.rounded, 1, &part, nullptr, nullptr});
}

}  // namespace adagbdt
