// The records of the trees so far. The rows and features of later ones follow from it alone, so undoing a
// tree is just forgetting its entry.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "engine/record.h"
#include "sampling/size_rules.h"

namespace adagbdt {

class History {
 public:
  using Mask = std::vector<uint8_t>;  // one bit per column, lowest first
  // What a split says for its feature: see evidence_of.
  struct Lead {
    int feature;
    float likely, certain;
  };
  using Evidence = std::vector<Lead>;
  struct Entry {
    Record record;
    int tree;
    Outlook outlook;
    std::shared_ptr<const Mask> columns;  // shared by consecutive trees that were offered the same
    Evidence evidence;

    bool was_offered(int column) const { return (*columns)[column / 8] >> (column % 8) & 1; }
  };

  void keep_first(int trees) {
    for (; !entries_.empty() && entries_.back().tree >= trees; entries_.pop_back()) {
      ++forgotten_;
      fruitless_ += entries_.back().record.gain == 0;
    }
  }
  void add(const Record& record, int tree, const Outlook& outlook, Mask columns, Evidence evidence) {
    const bool same = !entries_.empty() && *entries_.back().columns == columns;
    entries_.push_back({record, tree, outlook,
                        same ? entries_.back().columns : std::make_shared<Mask>(std::move(columns)),
                        std::move(evidence)});
  }
  const std::vector<Entry>& entries() const { return entries_; }
  uint64_t forgotten() const { return forgotten_; }
  // Keys the next tree's draws of features. It counts the trees without a split that LightGBM discarded,
  // since their number comes up again and needs other features.
  uint64_t turn() const { return entries_.size() + fruitless_; }
  Record* latest() { return entries_.empty() ? nullptr : &entries_.back().record; }

  // Null before the class's first tree.
  const Outlook* outlook(int class_index) const {
    for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry) {
      if (entry->record.class_index == class_index) return &entry->outlook;
    }
    return nullptr;
  }
  // Of the latest tree of each class, where there is one.
  double mean_loss(int classes) const {
    const int trees = std::min<int>(classes, entries_.size());
    double sum = 0;
    for (int i = 1; i <= trees; ++i) sum += entries_[entries_.size() - i].outlook.loss();
    return sum / std::max(1, trees);
  }

 private:
  std::vector<Entry> entries_;
  uint64_t forgotten_ = 0, fruitless_ = 0;
};

}  // namespace adagbdt
