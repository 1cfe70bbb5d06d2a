#include "seam/layout/dataset_fill.h"

#include "io/sparse_bin.hpp"
#include "seam/layout/bin_mapper.h"
#include "seam/release.h"
#include "support/parallel.h"

namespace adagbdt {
namespace {

// Sparse storage holds the gap before each entry in a byte, and bridges longer gaps with entries of zero.
template <typename Bin>
void load_runs(const std::vector<BinStore::Run>& runs, lgb::Bin* storage) {
  constexpr int kLongestGap = 255;
  // Calls place(index, gap, stored) for each entry, and returns their count with the bridges.
  const auto lay_out = [&](const auto& place) {
    int size = 0, last_row = 0;
    for (const auto& [first, end] : runs) {
      for (const BinStore::Entry* entry = first; entry != end; ++entry) {
        const int gap = entry->first - std::exchange(last_row, entry->first),
                  bridges = (gap - 1) / kLongestGap;
        place(size + bridges, gap - bridges * kLongestGap, entry->second);
        size += bridges + 1;
      }
    }
    return size;
  };
  auto& sparse = *static_cast<lgb::SparseBin<Bin>*>(storage);
  sparse.num_vals_ = lay_out([](int, int, int) {});
  sparse.deltas_.assign(sparse.num_vals_ + 1, kLongestGap);
  sparse.deltas_.back() = 0;
  sparse.vals_.assign(sparse.num_vals_, 0);
  lay_out([gaps = sparse.deltas_.data(), values = sparse.vals_.data()](int index, int gap, int stored) {
    gaps[index] = gap, values[index] = stored;
  });
  sparse.GetFastIndex();
}

// Takes one column of a dense table to its storage.
class Destination {
 public:
  Destination(const Table& table, const lgb::Dataset& data, int column, int threads)
      : table_(table),
        column_(column),
        storage_(data, data.InnerFeatureIndex(column)),
        binner_(binner_like(*storage_.mapper, table.fits_floats(column))),
        entries_(storage_.sparse ? threads : 0) {}

  // Blocks start at even rows, and each thread's blocks ascend and precede those of the next thread.
  void fill(Block block, int thread) {
    alignas(64) uint16_t codes[kBlockRows];
    binner_.bin(table_, column_, block.begin, block.size, codes);
    if (!storage_.sparse) {
      char* out =
          static_cast<char*>(storage_.bin->get_data()) + static_cast<size_t>(block.begin) * storage_.bits / 8;
      return binning_kernels().store(codes, block.size, storage_.common, storage_.offset, storage_.bits, out);
    }
    int32_t rows[kBlockRows + 16];
    const int count = binning_kernels().find_others(codes, block.size, storage_.common, rows);
    std::vector<BinStore::Entry>& entries = entries_[thread].list;
    const size_t first = entries.size();
    entries.resize(first + count);
    for (int i = 0; i < count; ++i)
      entries[first + i] = {block.begin + rows[i], codes[rows[i]] + storage_.offset};
  }

  void finish() {
    if (!storage_.sparse) return;
    std::vector<BinStore::Run> runs;
    for (const auto& [list] : entries_) runs.emplace_back(list.data(), list.data() + list.size());
    storage_.load_sparse(runs);
    entries_.clear();
  }

 private:
  struct alignas(64) ThreadEntries {
    std::vector<BinStore::Entry> list;
  };
  const Table& table_;
  int column_;
  BinStore storage_;
  Binner binner_;
  std::vector<ThreadEntries> entries_;
};

// Finishing first spares the second buffer that LightGBM keeps for four-bit bins, and its sort of sparse
// ones.
void make_room(int rows, int threads, lgb::Dataset* data) {
  data->FinishLoad();
  data->num_data_ = rows;
  std::vector<lgb::Bin*> storages;
  for (const auto& group : data->feature_groups_) {
    if (group->bin_data_) storages.push_back(group->bin_data_.get());
    for (const auto& storage : group->multi_bin_data_) storages.push_back(storage.get());
  }
  for_tasks(threads, storages.size(), [&](int index, int) { storages[index]->ReSize(rows); });
}

void fill_dense(const Table& table, int threads, lgb::Dataset* dataset) {
  // In the order of the columns: where two of a bundle collide, the later one wins.
  std::vector<Destination> destinations;
  for (const int column : dataset->ValidFeatureIndices())
    destinations.emplace_back(table, *dataset, column, threads);
  const auto fill = [&](Block block, int thread) {
    for (Destination& destination : destinations) destination.fill(block, thread);
  };
  for_blocks(threads, table.rows(), fill, table.by_rows() ? Table::kRowsInCache : kBlockRows);
  for_tasks(threads, destinations.size(), [&](int index, int) { destinations[index].finish(); });
}

}  // namespace

BinStore::BinStore(const lgb::Dataset& data, int feature) : mapper(data.FeatureBinMapper(feature)) {
  const lgb::FeatureGroup& group = *data.feature_groups_[data.Feature2Group(feature)];
  const int part = place_in_group(data, feature);
  bin = group.is_multi_val_ ? group.multi_bin_data_[part].get() : group.bin_data_.get();
  common = mapper->GetMostFreqBin();
  offset = (group.is_multi_val_ ? 1 : group.bin_offsets_[part]) - (common == 0);
  lgb::BinIterator* iterator = nullptr;
  bin->GetColWiseData(&bits, &sparse, &iterator);
  delete iterator;
}

void BinStore::load_sparse(const std::vector<Run>& runs) const {
  bits == 8 ? load_runs<uint8_t>(runs, bin) : load_runs<uint16_t>(runs, bin);
}

bool fill_dataset(const AnyTable& table, int threads, lgb::Dataset* dataset) {
  for (int feature = 0; feature < dataset->num_features(); ++feature) {
    if (dataset->FeatureNumBin(feature) >= kTied) return false;
  }
  make_room(table.rows, threads, dataset);
  table.dense ? fill_dense(*table.dense, threads, dataset) : fill_sparse(*table.sparse, threads, dataset);
  return true;
}

}  // namespace adagbdt
