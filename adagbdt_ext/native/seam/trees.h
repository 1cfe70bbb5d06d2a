// Between our shapes and LightGBM's trees.
#pragma once

#include "engine/tree_builder.h"
#include "seam/training_data.h"

namespace adagbdt {

Shape shape_of(const lgb::Tree& tree, const TrainingData& data);

std::vector<double> leaf_values(const lgb::Tree& tree);

std::unique_ptr<lgb::Tree> make_tree(const ValuedTree& valued, const TrainingData& data);

template <typename T>
std::vector<uint32_t> bitset_of(const std::vector<T>& members) {
  return lgb::Common::ConstructBitset(members.data(), static_cast<int>(members.size()));
}

}  // namespace adagbdt
