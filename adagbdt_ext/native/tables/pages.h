// A table's columns, binned by a model's own thresholds and categories into one-byte pages, and for each
// threshold the mask of the rows that go right.
// A column with more thresholds or categories than a byte tells apart has several pages.
#pragma once

#include <array>
#include <optional>

#include "kernels/prediction.h"
#include "tables/any_table.h"
#include "tables/binner.h"
#include "tables/questions.h"
#include "tables/tally.h"

namespace adagbdt {

class Pages {
 public:
  // The bytes of a page that go left, one bit each, and the mask that loses their rows.
  struct Set {
    int page, mask;
    std::array<uint8_t, 32> bits;
  };

  // `flush`: values within kNearZero count as 0, as they do for LightGBM in all but Arrow tables and CSR
  // matrices.
  Pages(const AnyTable& table, const std::vector<TreeView>& trees, bool flush, int threads);

  // False if a column has too many thresholds or categories for a Binner, or a threshold of 0 or NaN.
  bool usable() const;
  int count() const { return count_; }
  int masks() const { return masks_; }

  // Returns the mask of each split, once for each tree. A categorical split's is the tree's own, numbered
  // from masks() on, and its parts are appended to `sets`.
  const int* assign_masks(int tree, std::vector<Set>* sets, int* own_masks);

  // Page p starts at pages + p * kMaskRows.
  void fill(int first_row, int n, uint8_t* pages, RowMask* masks) const;

 private:
  struct Place {
    int reading, edge;
  };
  // The trees that one thread has read.
  struct alignas(64) Share {
    Questions questions;
    std::vector<Place> places;  // by question
  };
  struct Asked {
    int share;
    int* numbers;  // by split: of that share's questions, and later of masks
  };
  struct Use {
    double threshold;
    const Questions* questions;
    Place* place;
  };
  // The questions that read one column in one way: as categories, or with one kind of missing value.
  struct Reading {
    int column, kind;
    int missing = kTied, first_page = 0, pages = 0, first_mask = 0, edges = 0;
    std::vector<Use> uses;
    std::optional<Binner> binner;
    std::vector<int> code_of;  // by category; empty if each has its own number plus one

    int first_code(int page) const;
    int masks_per_edge() const { return 1 + (missing != kTied); }
    int mask(int edge, bool missing_left) const {
      return first_mask + edge * masks_per_edge() + (missing_left & (missing != kTied));
    }
  };

  // Most columns of a sparse table have one edge, or are not read. A branch could not foresee which, so the
  // latter share a switch whose page is never looked at.
  struct Switch {
    double edge;
    size_t offset;  // of its page
  };

  void ask(int threads);
  void list_readings();
  void find_edges(Tally* tally, Reading* reading);
  void find_categories(Reading* reading) const;
  void list_switches();
  static void copy_sets(const Reading& reading, CategoryBits lefts, int mask, std::vector<Set>* sets);
  static void add_sets(const Reading& reading, CategoryBits lefts, int mask, std::vector<Set>* sets);
  void fill_dense(int first_row, int n, uint8_t* out) const;
  void fill_sparse(int first_row, int n, uint8_t* out) const;

  const std::vector<TreeView>& trees_;
  AnyTable table_;
  bool flush_;
  std::vector<int> first_reading_;  // by column, and one more
  std::vector<Reading> readings_;
  std::vector<Share> shares_;
  std::vector<Asked> asked_;  // by tree
  Buffer<int> numbers_;
  std::vector<Switch> switches_;
  std::vector<int> switch_of_;  // by column, or -1
  int count_ = 0, masks_ = 0;
};

}  // namespace adagbdt
