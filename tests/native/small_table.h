// A table of independent one-byte columns with gradients, and a backend that has nothing else to offer.
#pragma once

#include <numeric>

#include "engine/request.h"
#include "kernel_cases.h"

namespace adagbdt {

inline const AllReduce kAlone = [](std::vector<double>&) {};

struct SmallTable final : Backend {
  // Only the bins, the missing bin and the kind of each feature are read.
  SmallTable(int rows, std::vector<Feature> features, Dice& dice)
      : data{rows, {}, {}, {}}, g(rows), h(rows, 1) {
    for (Feature feature : features) {
      TestColumn& column = bins.emplace_back(rows, feature.bins > 256);
      for (int row = 0; row < rows; ++row) column.set(row, dice.below(feature.bins));
      feature.column = static_cast<int>(data.columns.size());
      data.features.push_back(feature);
      data.columns.push_back({column.data(), feature.bins});
      all.push_back(feature.column);
    }
  }

  const BinTable* table() override { return &data; }
  GrownTree grow(const RowSample&, double, const std::vector<int>&) override {
    throw std::logic_error("grow");
  }
  std::vector<LeafSums> route(const Shape&, const Gradients&, RowLeaves*) override {
    throw std::logic_error("route");
  }
  Gradients gradients() const { return {g.data(), h.data(), data.rows}; }

  BinTable data;
  std::vector<TestColumn> bins;
  std::vector<float> g, h;
  std::vector<int> all;
};

inline Feature numeric(int bins, int missing_bin = -1) { return {0, 0, bins, 0, missing_bin, false}; }
inline Feature categorical(int bins) { return {0, 0, bins, 0, -1, true}; }

}  // namespace adagbdt
