#include "service/reduce/decimal.h"

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>

#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"

namespace pagewarden::reduce {
namespace {

using BigInt = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                             boost::multiprecision::et_off>;

// sign * digits * 10^exponent. The digits have no zero at either end; zero has none at all.
struct Decimal {
  int sign = 0;
  std::string digits;
  int64_t exponent = 0;

  int64_t magnitude() const { return exponent + std::ssize(digits); }
};

Decimal Read(string_view text) {
  Decimal number{.sign = absl::ConsumePrefix(&text, "-") ? -1 : 1};
  // find_first_of would build a table of 256 for each number.
  if (const size_t mark = std::min(text.find('e'), text.find('E')); mark != string_view::npos) {
    constexpr int64_t kHuge = int64_t{1} << 60;
    const string_view power = text.substr(mark + 1);
    if (!absl::SimpleAtoi(power, &number.exponent)) {
      number.exponent = power[0] == '-' ? -kHuge : kHuge;
    }
    number.exponent = std::clamp(number.exponent, -kHuge, kHuge);
    text = text.substr(0, mark);
  }
  number.digits = std::string(text);
  if (const size_t point = text.find('.'); point != string_view::npos) {
    number.exponent -= static_cast<int64_t>(text.size() - point - 1);
    number.digits.erase(point, 1);
  }
  const size_t last = number.digits.find_last_not_of('0');
  if (last == std::string::npos) return {};
  number.exponent += static_cast<int64_t>(number.digits.size() - last - 1);
  number.digits.erase(last + 1).erase(0, number.digits.find_first_not_of('0'));
  return number;
}

// The number in units of 10^-places.
BigInt Scaled(const Decimal& number, int64_t places) {
  if (number.sign == 0) return 0;
  return number.sign * BigInt(number.digits + std::string(number.exponent + places, '0'));
}

std::string Write(const BigInt& scaled, size_t places) {
  std::string text = abs(scaled).str();
  if (text.size() <= places) text.insert(0, places + 1 - text.size(), '0');
  text.insert(text.size() - places, ".");
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return scaled < 0 ? "-" + text : text;
}

}  // namespace

std::strong_ordering CompareNumbers(string_view left, string_view right) {
  const Decimal a = Read(left);
  const Decimal b = Read(right);
  if (a.sign != b.sign) return a.sign <=> b.sign;
  const auto by_size =
      a.magnitude() != b.magnitude() ? a.magnitude() <=> b.magnitude() : a.digits <=> b.digits;
  return a.sign < 0 ? 0 <=> by_size : by_size;
}

std::string NumberKey(string_view number) {
  const Decimal decimal = Read(number);
  return StrCat(decimal.sign, ":", decimal.digits, "e", decimal.exponent);
}

bool IsSummable(string_view number) {
  constexpr int kMaxDigits = 400;
  const Decimal decimal = Read(number);
  return decimal.exponent >= -kMaxDigits && decimal.magnitude() <= kMaxDigits;
}

std::string AddNumbers(string_view left, string_view right) {
  const Decimal a = Read(left);
  const Decimal b = Read(right);
  const int64_t places = std::max({int64_t{0}, -a.exponent, -b.exponent});
  return Write(Scaled(a, places) + Scaled(b, places), places);
}

std::string DivideNumber(string_view sum, int64_t count) {
  const Decimal number = Read(sum);
  const int64_t places = std::max(int64_t{0}, -number.exponent) + 12;
  const BigInt half_away_from_zero = number.sign * BigInt(count);
  return Write((2 * Scaled(number, places) + half_away_from_zero) / (2 * count), places);
}

}  // namespace pagewarden::reduce
