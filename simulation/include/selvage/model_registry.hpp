/// @file
/// Interchangeable models, such as equations of state, from which the input chooses by name.
#pragma once

#include <selvage/input.hpp>

#include <algorithm>
#include <cctype>
#include <concepts>
#include <functional>
#include <memory>

namespace selvage {

/// The models that implement `Interface`, by name. A model's constructor takes its element of the
/// input, from which it reads its settings, and then the `Arguments`.
template <class Interface, class... Arguments>
class ModelRegistry {
 public:
  /// Constructs a model from its element of the input.
  using Factory = std::function<std::unique_ptr<Interface>(const Input&, Arguments...)>;

  /// `key` is the attribute or the child of a model's element that names the model. Without a
  /// `fallback` name, the input must give it.
  explicit ModelRegistry(std::string key = "@type",
                         std::optional<std::string> fallback = std::nullopt)
      : key_(std::move(key)), fallback_(std::move(fallback)) {}

  /// Registers the class `Model`. Names must differ in more than their letter case.
  template <std::derived_from<Interface> Model>
  ModelRegistry& add(std::string name) {
    return add(std::move(name), [](const Input& input, Arguments... arguments) {
      return std::make_unique<Model>(input, std::forward<Arguments>(arguments)...);
    });
  }
  /// Registers a model by a function that constructs it, so that its class can stay in its file.
  ModelRegistry& add(std::string name, Factory factory) {
    if (index_of_name(name) < names_.size()) {
      throw DeclarationError("two models are called '" + name + "'. Rename one.");
    }
    names_.push_back(std::move(name));
    factories_.push_back(std::move(factory));
    return *this;
  }

  /// The names, in the order in which they were added.
  const std::vector<std::string>& names() const { return names_; }

  /// Constructs the model that `element` names, in any letter case. An unknown name is an error in
  /// the input, which lists the known ones.
  std::unique_ptr<Interface> make(const Input& element, Arguments... arguments) const {
    if (fallback_ && index_of_name(*fallback_) == names_.size()) {
      throw DeclarationError("the default model '" + *fallback_ + "' is not registered. Add it.");
    }
    const Factory& factory = factories_[index_of_name(element.choice(key_, names_, fallback_))];
    return factory(element, std::forward<Arguments>(arguments)...);
  }

 private:
  std::size_t index_of_name(const std::string& name) const {
    const auto is_same_letter = [](unsigned char a, unsigned char b) {
      return std::tolower(a) == std::tolower(b);
    };
    const auto is_it = [&](const std::string& known) {
      return std::equal(known.begin(), known.end(), name.begin(), name.end(), is_same_letter);
    };
    return std::find_if(names_.begin(), names_.end(), is_it) - names_.begin();
  }

  std::string key_;
  std::optional<std::string> fallback_;
  std::vector<std::string> names_;
  std::vector<Factory> factories_;
};

}  // namespace selvage
