// A host converter in C++14, without RTTI or exceptions. It optimizes a net, and runs it before and after.
#include <algorithm>
#include <array>
#include <cstdio>
#include <map>
#include <numeric>

#include "net.hpp"

namespace {

using values = std::vector<float>;

std::vector<values> run_layer(const host::layer& layer, values x) {
  if (layer.type == "Halve") {
    const auto middle = x.begin() + static_cast<std::ptrdiff_t>(x.size() / 2);
    return {values(x.begin(), middle), values(middle, x.end())};
  }
  if (layer.type == "Dense") {
    values product(layer.rows);
    for (std::size_t row = 0; row < layer.rows; ++row)
      product[row] = std::inner_product(x.begin(), x.end(), layer.weights + (row * layer.columns), 0.0F);
    x = product;
  }
  const float factor = layer.type == "Negate" ? -1 : layer.factor;
  for (float& value : x)
    value = layer.type == "Relu" || layer.rectified ? std::max(value, 0.0F) : value * factor;
  return {x};
}

values run(const host::net& model, const values& input) {
  std::map<std::string, values> held{{model.input, input}};
  for (const host::layer& layer : model.layers) {
    values joined;
    for (const std::string& name : layer.inputs)
      joined.insert(joined.end(), held[name].begin(), held[name].end());
    const std::vector<values> results = run_layer(layer, joined);
    for (std::size_t index = 0; index < results.size(); ++index) held[layer.outputs[index]] = results[index];
  }
  return held[model.output];
}

void print(const char* title, const host::net& model) {
  std::printf("%s:", title);
  for (const host::layer& layer : model.layers) std::printf(" %s@%d", layer.type.c_str(), layer.device);
  std::printf("\n");
}

}  // namespace

int main() {
  const std::array<float, 4> weights{{1, -2, 3, 4}};
  const host::net source{"x",
                         2,
                         "y",
                         {{"Dense", "dense", {"x"}, {"d"}, weights.data(), 2, 2, false, 1, 1},
                          {"Copy", "copy", {"d"}, {"c"}},
                          {"Relu", "relu", {"c"}, {"r"}},
                          {"Scale", "double", {"x"}, {"s"}, nullptr, 0, 0, false, 2, 2},
                          {"Join", "join", {"r", "s"}, {"j"}},
                          {"Halve", "halve", {"j"}, {"a", "b"}},
                          {"Scale", "quadruple", {"b"}, {"t"}, nullptr, 0, 0, false, 4, 2},
                          {"Relu", "unread", {"t"}, {"u"}},
                          {"Negate", "minus", {"t"}, {"n"}, nullptr, 0, 0, false, 1, 2},
                          {"Join", "result", {"n", "a"}, {"y"}}}};
  const host::net optimized = host::optimize(source);
  print("before", source);
  print("after", optimized);

  const bool same = run(source, {1, 2}) == run(optimized, {1, 2});
  const bool borrowed =
      std::any_of(optimized.layers.begin(), optimized.layers.end(),
                  [&](const host::layer& layer) { return layer.weights == weights.data(); });
  std::printf("results %s, weights %s\n", same ? "equal" : "differ", borrowed ? "borrowed" : "copied");
  return same && borrowed ? 0 : 1;
}
