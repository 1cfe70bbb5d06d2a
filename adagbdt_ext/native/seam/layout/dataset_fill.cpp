#include "seam/layout/dataset_fill.h"

#include "io/sparse_bin.hpp"
#include "seam/layout/bin_mapper.h"
#include "support/parallel.h"

namespace adagbdt {
namespace {

// Where one column's bins go. A bin is stored as bin + offset, and the commonest is not stored at all.
class Destination {
 public:
  Destination(const Table& table, const lgb::Dataset& data, int column, int threads) {
    const int feature = data.InnerFeatureIndex(column), part = data.Feature2SubFeature(feature);
    const lgb::FeatureGroup& group = *data.feature_groups_[data.Feature2Group(feature)];
    const lgb::BinMapper& mapper = *group.bin_mappers_[part];
    binner_ = binner_like(mapper, table, column);
    common_ = mapper.GetMostFreqBin();
    offset_ = (group.is_multi_val_ ? 1 : group.bin_offsets_[part]) - (common_ == 0);
    storage_ = group.is_multi_val_ ? group.multi_bin_data_[part].get() : group.bin_data_.get();
    bool sparse = false;
    lgb::BinIterator* iterator = nullptr;
    storage_->GetColWiseData(&bits_, &sparse, &iterator);
    delete iterator;
    if (sparse) entries_.resize(threads);
  }

  // Blocks start at even rows, and each thread's blocks ascend and precede those of the next thread.
  void fill(Block block, int thread) {
    alignas(64) uint16_t codes[kBlockRows];
    binner_->bin(block.begin, block.size, codes);
    if (entries_.empty()) {
      char* out = static_cast<char*>(storage_->get_data()) + static_cast<size_t>(block.begin) * bits_ / 8;
      return binning_kernels().store(codes, block.size, common_, offset_, bits_, out);
    }
    int32_t rows[kBlockRows + 16];
    const int count = binning_kernels().find_others(codes, block.size, common_, rows);
    Entries<uint16_t>& entries = entries_[thread].list;
    const size_t first = entries.size();
    entries.resize(first + count);
    for (int i = 0; i < count; ++i) entries[first + i] = {block.begin + rows[i], codes[rows[i]] + offset_};
  }

  void finish() {
    if (!entries_.empty()) bits_ == 8 ? load_sparse<uint8_t>() : load_sparse<uint16_t>();
  }

 private:
  template <typename Bin>
  using Entries = std::vector<std::pair<int, Bin>>;
  struct alignas(64) ThreadEntries {
    Entries<uint16_t> list;
  };

  template <typename Bin>
  void load_sparse() {
    Entries<Bin> all;
    for (const ThreadEntries& part : std::exchange(entries_, {}))
      all.insert(all.end(), part.list.begin(), part.list.end());
    static_cast<lgb::SparseBin<Bin>*>(storage_)->LoadFromPair(all);
  }

  std::optional<Binner> binner_;
  lgb::Bin* storage_;
  int common_, offset_;
  uint8_t bits_ = 0;
  std::vector<ThreadEntries> entries_;  // empty if the storage is dense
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

}  // namespace

bool fill_dataset(const Table& table, int threads, lgb::Dataset* dataset) {
  for (int feature = 0; feature < dataset->num_features(); ++feature) {
    if (dataset->FeatureNumBin(feature) >= kTied) return false;
  }
  make_room(table.rows(), threads, dataset);
  // In the order of the columns: where two of a bundle collide, the later one wins.
  std::vector<Destination> destinations;
  for (const int column : dataset->ValidFeatureIndices())
    destinations.emplace_back(table, *dataset, column, threads);
  const auto fill = [&](Block block, int thread) {
    for (Destination& destination : destinations) destination.fill(block, thread);
  };
  for_blocks(threads, table.rows(), fill, table.by_rows() ? Table::kRowsInCache : kBlockRows);
  for_tasks(threads, destinations.size(), [&](int index, int) { destinations[index].finish(); });
  return true;
}

}  // namespace adagbdt
