#include "regions.hpp"

namespace selvage::components::sedov {
namespace {

int count_up_to(int most, const Input& block, const std::string& name, int fallback) {
  const int count = block.non_negative<int>(name, fallback);
  if (count > most) {
    block.child(name).fail("<" + name + "> cannot be " + std::to_string(count),
                           "Use at most " + std::to_string(most));
  }
  return count;
}

}  // namespace

RegionMap::RegionMap(const Input& block)
    : costs_{count_up_to(most_regions, block, "regions", 0),
             count_up_to(100'000, block, "cost", 1)} {
  const int balance = count_up_to(16, block, "balance", 1);
  for (int region = 0; region < costs_.regions; ++region) {
    double weight = 1;
    for (int power = 0; power < balance; ++power) weight *= region + 1;
    weight_below_[region + 1] = weight_below_[region] + weight;
  }
  if (costs_.regions > 0) return;
  for (const char* name : {"cost", "balance"}) block.ignore(name, "there are no <regions>");
}

}  // namespace selvage::components::sedov
