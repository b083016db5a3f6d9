#pragma once

#include <string>
#include <vector>

namespace selvage::inspect {

/// Maps values onto an axis or a colour bar.
class Scale {
 public:
  struct Tick {
    double value;
    std::string label;
  };

  /// The ends are finite, and positive if it is logarithmic. Ends that are too close for
  /// ticks between them are moved apart, so a constant lies in the middle.
  Scale(double low, double high, bool logarithmic = false);

  /// With room of this share of its length beyond each end.
  Scale padded(double share) const;
  /// Its ticks are those of these ascending values that it spans, or some of them.
  Scale with_ticks_at(const std::vector<double>& values) const;
  /// 0 at the low end and 1 at the high end.
  double fraction(double value) const;
  /// Round values, about `most` or fewer, with the digits that tell them apart.
  std::vector<Tick> ticks(int most) const;

 private:
  std::vector<Tick> even_ticks(int most) const;
  std::vector<Tick> given_ticks(int most) const;
  long double transformed(double value) const;

  double low_;
  double high_;
  bool logarithmic_;
  std::vector<double> given_;
};

}  // namespace selvage::inspect
