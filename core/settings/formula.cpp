#include "core/settings/formula.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <muParser.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numbers>

#include "core/input/refusal.hpp"
#include "core/util/text.hpp"

namespace selvage {
namespace {

constexpr std::size_t longest_formula = 10000;

// The library's own functions differ between its versions. Some lose digits, and one is random.
using OfOne = std::pair<const char*, double (*)(double)>;
using OfTwo = std::pair<const char*, double (*)(double, double)>;

constexpr std::array functions_of_one{
    OfOne{"sin", [](double x) { return std::sin(x); }},
    OfOne{"cos", [](double x) { return std::cos(x); }},
    OfOne{"tan", [](double x) { return std::tan(x); }},
    OfOne{"asin", [](double x) { return std::asin(x); }},
    OfOne{"acos", [](double x) { return std::acos(x); }},
    OfOne{"atan", [](double x) { return std::atan(x); }},
    OfOne{"sinh", [](double x) { return std::sinh(x); }},
    OfOne{"cosh", [](double x) { return std::cosh(x); }},
    OfOne{"tanh", [](double x) { return std::tanh(x); }},
    OfOne{"asinh", [](double x) { return std::asinh(x); }},
    OfOne{"acosh", [](double x) { return std::acosh(x); }},
    OfOne{"atanh", [](double x) { return std::atanh(x); }},
    OfOne{"exp", [](double x) { return std::exp(x); }},
    OfOne{"log", [](double x) { return std::log(x); }},
    OfOne{"ln", [](double x) { return std::log(x); }},
    OfOne{"log2", [](double x) { return std::log2(x); }},
    OfOne{"log10", [](double x) { return std::log10(x); }},
    OfOne{"sqrt", [](double x) { return std::sqrt(x); }},
    OfOne{"erf", [](double x) { return std::erf(x); }},
    OfOne{"erfc", [](double x) { return std::erfc(x); }},
    OfOne{"abs", [](double x) { return std::abs(x); }},
    OfOne{"sign", [](double x) { return std::abs(x) > 0 ? std::copysign(1.0, x) : x; }},
    OfOne{"floor", [](double x) { return std::floor(x); }},
    OfOne{"ceil", [](double x) { return std::ceil(x); }},
    OfOne{"round", [](double x) { return std::round(x); }}};

constexpr std::array functions_of_two{
    OfTwo{"atan2", [](double y, double x) { return std::atan2(y, x); }},
    OfTwo{"pow", [](double x, double y) { return std::pow(x, y); }},
    OfTwo{"hypot", [](double x, double y) { return std::hypot(x, y); }},
    OfTwo{"mod", [](double x, double y) { return x - y * std::floor(x / y); }}};

/// A NaN among the arguments is kept, so that it gets reported.
template <class Wins>
double extreme_of(const double* arguments, int count) {
  double best = arguments[0];
  for (const double argument : std::span(arguments, count)) {
    if (Wins{}(argument, best) || std::isnan(argument)) best = argument;
  }
  return best;
}

std::vector<std::string> names_in_formulas() {
  std::vector<std::string> names{"x", "y", "z", "t", "pi", "min", "max"};
  for (const OfOne& function : functions_of_one) names.emplace_back(function.first);
  for (const OfTwo& function : functions_of_two) names.emplace_back(function.first);
  return names;
}

[[noreturn]] void refuse_formula(const Input& input, std::string_view fault,
                                 std::string_view remedy) {
  refuse_value(input,
               fmt::format("the formula '{}' {}", abridged(input.value<std::string>()), fault),
               remedy);
}

bool is_in_word(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

void check_formula_letters(const Input& input, std::string_view text) {
  const auto is_known = [](char letter) {
    return is_in_word(letter) ||
           std::string_view(" +-*/^().,<>=!&|?:").find(letter) != std::string_view::npos;
  };
  if (const auto* stray = std::ranges::find_if_not(text, is_known); stray != text.end()) {
    const std::string_view letter(stray, std::find_if(stray, text.end(), is_known));
    refuse_formula(input, fmt::format("cannot hold '{}'", abridged(letter)),
                   "Use + - * / ^ and round brackets, and [f, g, h] for a vector");
  }
  if (text.find("**") != std::string_view::npos)
    refuse_formula(input, "has '**'", "Write a power as x^2");
}

/// The library would assign in "x = 1", and in "0 < x < 1" compare a truth value with 1.
void check_comparisons(const Input& input, std::string_view text) {
  std::vector<int> comparisons{0};  // by depth of brackets, since the last operator that binds less
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto is_one_of = [&](std::string_view letters) {
      return letters.find(text[at]) != std::string_view::npos;
    };
    if (text[at] == '(') comparisons.push_back(0);
    if (text[at] == ')' && comparisons.size() > 1) comparisons.pop_back();
    if (is_one_of("&|?:,")) comparisons.back() = 0;
    if (!is_one_of("<>=!")) continue;
    if (text.substr(at + 1).starts_with('=')) {
      ++at;
    } else if (text[at] == '=') {
      refuse_formula(input, "has a single '='",
                     "Give only the right-hand side, or compare with ==");
    }
    if (++comparisons.back() > 1)
      refuse_formula(input, "has a chain of comparisons", "Write 0 < x && x < 1");
  }
}

/// Plain numbers may be written as anywhere in the input. A function's bracket must follow at once.
std::string as_expression(std::string_view text, bool is_list) {
  std::vector<double> numbers;
  const auto items = split_list(text).value_or(std::vector<std::string_view>{});
  for (const std::string_view item : items) {
    if (const std::optional<double> number = parse_real(item)) numbers.push_back(*number);
  }
  if (!items.empty() && numbers.size() == items.size() && (is_list || items.size() == 1))
    return fmt::format("{}", fmt::join(numbers, ","));
  std::string expression;
  for (const char letter : text) {
    if (letter == '(' && expression.ends_with(' ')) expression.pop_back();
    expression += letter;
  }
  return expression;
}

[[noreturn]] void refuse_syntax(const Input& input, const mu::ParserError& error) {
  const std::string& token = error.GetToken();
  const std::string word(token.begin(), std::ranges::find_if_not(token, is_in_word));
  const std::vector<std::string> names = names_in_formulas();
  if (error.GetCode() == mu::ecUNASSIGNABLE_TOKEN && !word.empty() &&
      std::isdigit(static_cast<unsigned char>(word[0])) == 0) {
    if (std::ranges::count(names, word) > 0) {
      refuse_formula(input, fmt::format("gives '{}' no argument in brackets", word),
                     fmt::format("Write {}(x)", word));
    }
    refuse_formula(
        input, fmt::format("has the unknown name '{}'", abridged(word)),
        fmt::format("{}Use one of: {}", suggestion(word, names), fmt::join(names, ", ")));
  }
  std::string cause = abridged(squeeze_blanks(error.GetMsg()));
  if (cause.ends_with('.')) cause.pop_back();
  refuse_formula(input, fmt::format("is malformed ({})", cause),
                 "Write, for example, 3 * sin(2 * pi * x), with a * in each product");
}

}  // namespace

struct Formula::Evaluator::Parser {
  mu::Parser library;
  Vec3 position{};
  double time = 0;
};

Formula::Evaluator::Evaluator(const Formula& formula) : parser_(std::make_unique<Parser>()) {
  mu::Parser& library = parser_->library;
  library.EnableOptimizer(false);  // It rearranges sums and products, which changes their bits.
  library.ClearConst();            // Its _pi has only 13 digits.
  library.DefineConst("pi", std::numbers::pi);
  library.ClearFun();
  for (const auto& [name, function] : functions_of_one) library.DefineFun(name, function);
  for (const auto& [name, function] : functions_of_two) library.DefineFun(name, function);
  library.DefineFun("min", &extreme_of<std::less<>>);
  library.DefineFun("max", &extreme_of<std::greater<>>);
  for (int axis = 0; axis < 3; ++axis)
    library.DefineVar(std::string(1, "xyz"[axis]), &parser_->position[axis]);
  library.DefineVar("t", &parser_->time);
  library.SetExpr(formula.expression_);
}

Formula::Evaluator::~Evaluator() = default;

std::span<const double> Formula::Evaluator::operator()(Vec3 position, double time) {
  parser_->position = position;
  parser_->time = time;
  int count = 0;
  const double* values = parser_->library.Eval(count);
  return {values, static_cast<std::size_t>(count)};
}

Formula::Formula(const Input& input) {
  const auto whole = input.value<std::string>();
  if (whole.size() > longest_formula) {
    refuse_formula(input, fmt::format("is longer than {} characters", longest_formula),
                   "Shorten it, or give the values in a file");
  }
  const bool is_list = whole.starts_with('[') && whole.ends_with(']');
  const std::string text = squeeze_blanks(is_list ? whole.substr(1, whole.size() - 2) : whole);
  check_formula_letters(input, text);
  check_comparisons(input, text);
  expression_ = as_expression(text, is_list);
  try {
    components_ = static_cast<int>(Evaluator(*this)({}, 0).size());
  } catch (const mu::ParserError& error) {
    refuse_syntax(input, error);
  }
  if (components_ > 1 && !is_list) {
    refuse_formula(input, "has a comma outside all brackets",
                   "Write numbers with a decimal point, and a vector as [f, g, h]");
  }
}

}  // namespace selvage
