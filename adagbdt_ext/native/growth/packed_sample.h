// The drawn rows and features, laid out so that growth costs what the sample costs.
#pragma once

#include "growth/distinct_rows.h"
#include "sampling/row_sample.h"

namespace adagbdt {

struct Panel : PanelData {
  int first;  // its first column in PackedSample::columns()
};

// Histograms read bins by row, from panels. Partitioning reads one column at a time. A PackedSample serves
// one table, whose panels it may keep from tree to tree.
class PackedSample {
 public:
  enum class Layout {
    // Rows keep their numbers in the table, and partitioning reads the table's own columns. The panels hold
    // all rows, and are filled again only when the columns change. Sparse columns are never copied, so a
    // table with any has this layout.
    kInPlace,
    // The drawn rows are numbered afresh and copied twice: into panels, and column by column.
    kPanelsAndColumns,
    // The drawn rows are numbered afresh and copied into panels, which partitioning reads too. If the tree
    // has
    // all columns, they are picked from panels of the table.
    kPanelsOnly,
  };

  struct UsedColumn {
    int index;  // in the table
    int values;
    std::vector<int> features;
    int panel = 0;
  };

  // False if 32-bit sums cannot represent these gradients well; the tree must then be grown otherwise.
  // Unless it is `weighed`, each row stands for itself alone.
  bool pack(const BinTable& table, const RowSample& sample, const std::vector<int>& features, int threads,
            bool weighed = true);
  // The same for an exact sample, with one row here for each distinct row. Its table is the one served.
  bool merge(const DistinctRows& distinct, const RowSample& sample, const std::vector<int>& features,
             int threads);

  bool merged() const { return merged_; }
  int drawn() const { return drawn_; }  // more than size() if rows were merged
  int size() const { return size_; }
  Layout layout() const { return layout_; }
  // The numbers of the drawn rows, ascending. They index the pairs, the panels and the columns.
  const uint32_t* rows() const { return rows_.data(); }
  const Pair* pairs() const { return pairs_.data(); }
  const std::vector<Panel>& panels() const { return panels_; }
  const std::vector<UsedColumn>& columns() const { return used_; }
  StridedColumn column(int index_in_table) const { return data_[place_[index_in_table]]; }
  // The variance of a sampled sum of hessians, per unit of that sum.
  double hessian_noise() const { return hessian_noise_; }
  Pair total() const { return total_; }
  double gradient_scale() const { return gradient_scale_; }
  double hessian_scale() const { return hessian_scale_; }
  // How many of the table's rows these sampled rows stand for, in units of 1 / kWeightUnit.
  int64_t weight_of(const uint32_t* rows, int n) const;
  int64_t weight() const { return weight_; }

 private:
  bool choose_scales(const RowSample& sample);
  void choose_columns(const BinTable& table, const std::vector<int>& features);
  void add_panel(int first, int end, bool wide);
  Layout choose_layout(double share, bool whole);
  void fill_table_panels(const BinTable& table, int threads);
  void lay_out(const BinTable& table, bool picked);
  QuantisedTotals store_gradients(const RowSample& sample, Block block, const DrawnBlock& drawn, int place);
  void copy_bins(const BinTable& table, Block block, const uint64_t* kept, const DrawnBlock& drawn,
                 int place);
  bool add_up(const std::vector<QuantisedTotals>& blocks);

  int size_ = 0, drawn_ = 0;
  bool complete_ = false, weighed_ = true, merged_ = false;
  std::vector<double> zero_shares_;  // by column of the table
  std::vector<int> order_;  // of those columns, by that share, so that the sparse ones fill panels together
  std::vector<UsedColumn> used_;
  std::vector<int> place_;
  std::vector<StridedColumn> data_;  // where partitioning reads each used column
  int numbered_ = 0;                 // rows_ begins 0, 1, 2 and so on for this long
  Layout layout_ = Layout::kInPlace;
  std::vector<Panel> panels_, table_panels_;
  // Copies overwrite the table's panels unless they are picked from them, so both are never held in full.
  Buffer<uint64_t> bins_;
  bool has_table_panels_ = false;  // of the columns in use
  int small_samples_ = 0;          // in a row, up to this one
  Buffer<uint32_t> rows_, weights_;
  Buffer<Pair> pairs_;
  int64_t weight_ = 0;
  Pair total_ = 0;
  double hessian_noise_ = 0, gradient_scale_ = 1, hessian_scale_ = 1;
};

}  // namespace adagbdt
