// A table's columns, binned by a model's own thresholds and categories into one-byte pages.
// A column with more of them than a byte tells apart has several pages, so that every split stays a test of
// bytes, which is what routing does fastest.
#pragma once

#include <array>
#include <optional>

#include "kernels/kernels.h"
#include "tables/any_table.h"
#include "tables/binner.h"
#include "tables/tally.h"
#include "tables/tree_view.h"

namespace adagbdt {

class Pages {
 public:
  // The bytes of a page that go left, one bit each.
  struct Set {
    int page;
    std::array<uint8_t, 32> bits;
  };

  // `flush`: values within kNearZero count as 0, as they do for LightGBM in all but Arrow tables and CSR
  // matrices.
  Pages(const AnyTable& table, const std::vector<TreeView>& trees, bool flush, int threads);

  // False if a column has too many thresholds or categories for a Binner, or a threshold of 0 or NaN.
  bool usable() const;
  int count() const { return count_; }

  // Of a numeric split. Its `column` is a page.
  Rule rule(int tree, int split) const;
  // Appends the parts of a categorical split.
  void add_sets(int tree, int split, std::vector<Set>* sets) const;

  // Page p starts at out + p * kRouteRows.
  void fill(int first_row, int n, uint8_t* out) const;

 private:
  struct Use {
    double threshold;
    int tree, split;
  };
  // The splits that read one column in one way: as categories, or with one kind of missing value.
  struct Reading {
    int column, kind;
    std::vector<Use> uses;
    std::optional<Binner> binner;
    int missing = kTied, first_page = 0, pages = 0;
    std::vector<int> code_of;  // by category

    int first_code(int page) const;
  };
  struct Place {
    int reading, edge;
  };

  void find_edges(Tally* tally, Reading* reading);
  void find_categories(Reading* reading) const;
  void fill_dense(int first_row, int n, uint8_t* out) const;
  void fill_sparse(int first_row, int n, uint8_t* out) const;

  const std::vector<TreeView>& trees_;
  AnyTable table_;
  bool flush_;
  std::vector<int> first_reading_;  // by column, and one more
  std::vector<Reading> readings_;
  std::vector<std::vector<Place>> places_;  // by tree and split
  int count_ = 0;
};

}  // namespace adagbdt
