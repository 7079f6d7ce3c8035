#include "service/base/proto_json.h"

#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/util/json_util.h>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "pagewarden/v1/scan_service.pb.h"
#include "service/base/json_object.h"
#include "service/base/times.h"
#include "service/base/units.h"

namespace pagewarden {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::EnumDescriptor;
using google::protobuf::FieldDescriptor;

std::string Spelled(string_view name) {
  return absl::StrReplaceAll(absl::AsciiStrToLower(name), {{"_", "-"}});
}

std::string ShortName(const EnumDescriptor& type, int index) {
  const size_t prefix = absl::StripSuffix(type.value(0)->name(), "UNSPECIFIED").size();
  return Spelled(type.value(index)->name().substr(prefix));
}

// Each of these rewrites loose JSON as strict proto JSON, which protobuf then reads.
absl::StatusOr<std::string> StrictMember(const Descriptor& type, string_view name,
                                         json::Value value, const std::string& parent);

absl::StatusOr<std::string> StrictObject(const Descriptor& type, json::Value object,
                                         const std::string& where) {
  if (!object.is(json::Type::kObject))
    return Invalid(where.empty() ? "the request" : where, "must be a JSON object");
  std::vector<std::string> members;
  for (const json::Value member : object) {
    ASSIGN_OR_RETURN(members.emplace_back(), StrictMember(type, member.key(), member, where));
  }
  return StrCat("{", absl::StrJoin(members, ","), "}");
}

absl::StatusOr<std::string> StrictNumber(const FieldDescriptor& field, json::Value value,
                                         const std::string& where) {
  const string_view text = absl::StripSuffix(value.text(), ".0");
  int32_t small = 0;
  int64_t large = 0;
  if (field.cpp_type() == FieldDescriptor::CPPTYPE_DOUBLE) {
    if (json::IsNumber(text)) return std::string(text);
    return Invalid(where, "must be a number");
  }
  if (field.cpp_type() == FieldDescriptor::CPPTYPE_INT32) {
    if (absl::SimpleAtoi(text, &small)) return StrCat(small);
    return Invalid(where, "must be a whole number below 2,147,483,648");
  }
  if (absl::SimpleAtoi(text, &large)) return json::Quote(StrCat(large));
  return Invalid(where, "must be a whole number");
}

absl::StatusOr<std::string> StrictValue(const FieldDescriptor& field, json::Value value,
                                        const std::string& where) {
  if (field.message_type() == google::protobuf::Duration::descriptor()) {
    const auto span = ParseSpan(StrCat(value.text(), value.is(json::Type::kNumber) ? "s" : ""));
    if (!span) return Invalid(where, R"(must be a positive duration such as "30s" or "5m")");
    const google::protobuf::Duration exact = ToProto(*span);
    return StrCat("\"", exact.seconds(), ".", absl::Dec(exact.nanos(), absl::kZeroPad9), "s\"");
  }
  if (field.message_type() == google::protobuf::Timestamp::descriptor()) {
    const auto time = ParseInstant(value.text());
    if (!time) return Invalid(where, R"(must be a time such as "2024-01-31T09:30:00Z")");
    return absl::FormatTime(R"("%E4Y-%m-%dT%H:%M:%E9SZ")", *time, absl::UTCTimeZone());
  }
  // A map cannot hold a list without a message around it, which a caller may leave out.
  if (field.message_type() == v1::Values::descriptor() && value.is(json::Type::kArray)) {
    ASSIGN_OR_RETURN(const std::string member,
                     StrictMember(*field.message_type(), "values", value, where));
    return StrCat("{", member, "}");
  }
  // So may the word before a table's scan id or query.
  if (field.message_type() == v1::Table::descriptor() &&
      (value.is_text_or_number() || value["source"].exists())) {
    ASSIGN_OR_RETURN(const std::string member,
                     StrictMember(*field.message_type(), value.is_container() ? "query" : "scan_id",
                                  value, where));
    return StrCat("{", member, "}");
  }
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return StrictObject(*field.message_type(), value, where);
    case FieldDescriptor::CPPTYPE_STRING:
      // A parameter's value may be a list, which is then its JSON text.
      if (!value.exists() || value.is(json::Type::kObject) ||
          (value.is(json::Type::kArray) && !field.containing_type()->options().map_entry())) {
        return Invalid(where, "must be text");
      }
      return json::Quote(value.text());
    case FieldDescriptor::CPPTYPE_BOOL:
      if (value.text() == "true" || value.text() == "false") return std::string(value.text());
      return Invalid(where, "must be true or false");
    case FieldDescriptor::CPPTYPE_ENUM:
      if (value.is(json::Type::kNumber)) return std::string(value.raw());
      if (const auto* found = FindEnumValue(*field.enum_type(), value.text()))
        return StrCat(found->number());
      return Invalid(where, "must be one of " + EnumChoices(*field.enum_type()));
    default:
      return StrictNumber(field, value, where);
  }
}

absl::StatusOr<std::string> StrictField(const FieldDescriptor& field, json::Value value,
                                        const std::string& where) {
  if (!value.exists()) return "null";
  if (!field.is_repeated()) return StrictValue(field, value, where);
  std::vector<std::string> parts;
  if (field.is_map()) {
    if (!value.is(json::Type::kObject)) return Invalid(where, "must be a JSON object");
    for (const json::Value entry : value) {
      ASSIGN_OR_RETURN(const std::string strict,
                       StrictValue(*field.message_type()->map_value(), entry,
                                   StrCat(where, "[", Printable(entry.key()), "]")));
      parts.push_back(StrCat(json::Quote(entry.key()), ":", strict));
    }
    return StrCat("{", absl::StrJoin(parts, ","), "}");
  }
  if (!value.is(json::Type::kArray)) {
    ASSIGN_OR_RETURN(parts.emplace_back(), StrictValue(field, value, where));
  } else {
    for (const json::Value element : value) {
      ASSIGN_OR_RETURN(parts.emplace_back(),
                       StrictValue(field, element, StrCat(where, "[", parts.size(), "]")));
    }
  }
  return StrCat("[", absl::StrJoin(parts, ","), "]");
}

// A further member for `list_params`, since a map of texts cannot show which were lists.
std::string ListsAmong(const FieldDescriptor& field, json::Value map) {
  if (!field.is_map() ||
      field.containing_type()->FindFieldByName("list_" + field.name()) == nullptr)
    return "";
  std::vector<string_view> names;
  for (const json::Value entry : map) {
    if (entry.is(json::Type::kArray)) names.push_back(entry.key());
  }
  return names.empty() ? "" : StrCat(",\"list_", field.name(), "\":", json::ArrayOfTexts(names));
}

absl::StatusOr<std::string> StrictMember(const Descriptor& type, string_view name,
                                         json::Value value, const std::string& parent) {
  const std::string where = StrCat(parent, parent.empty() ? "" : ".", Printable(name, 80));
  const FieldDescriptor* field = type.FindFieldByName(std::string(name));
  if (field == nullptr) field = type.FindFieldByCamelcaseName(std::string(name));
  if (field == nullptr) {
    std::vector<std::string> names;
    names.reserve(type.field_count());
    for (int i = 0; i < type.field_count(); ++i) names.push_back(type.field(i)->name());
    return Invalid(where, "is not a field; did you mean " + Quoted(Nearest(name, names)) + "?");
  }
  ASSIGN_OR_RETURN(const std::string strict, StrictField(*field, value, where));
  return StrCat("\"", field->name(), "\":", strict, ListsAmong(*field, value));
}

absl::Status MergeStrict(const std::string& strict, google::protobuf::Message& message) {
  const std::unique_ptr<google::protobuf::Message> parsed(message.New());
  const auto status = google::protobuf::util::JsonStringToMessage(strict, parsed.get());
  if (!status.ok())
    return Invalid("the request", "is not valid: " + Printable(status.message().ToString()));
  message.MergeFrom(*parsed);
  return absl::OkStatus();
}

}  // namespace

std::string ProtoJson(const google::protobuf::Message& message, bool on_one_line) {
  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = !on_one_line;
  options.preserve_proto_field_names = true;
  options.always_print_primitive_fields = true;
  std::string text;
  std::ignore = google::protobuf::util::MessageToJsonString(message, &text, options);
  return on_one_line ? text + "\n" : text;
}

absl::Status MergeJson(json::Value object, google::protobuf::Message& message) {
  ASSIGN_OR_RETURN(const std::string strict, StrictObject(*message.GetDescriptor(), object, ""));
  return MergeStrict(strict, message);
}

absl::Status MergeJsonField(string_view name, json::Value value, google::protobuf::Message& message,
                            const std::string& parent) {
  ASSIGN_OR_RETURN(const std::string member,
                   StrictMember(*message.GetDescriptor(), name, value, parent));
  return MergeStrict("{" + member + "}", message);
}

const google::protobuf::EnumValueDescriptor* FindEnumValue(const EnumDescriptor& type,
                                                           string_view name) {
  const std::string wanted = Spelled(name);
  for (int i = 0; i < type.value_count(); ++i) {
    if (wanted == ShortName(type, i) || wanted == Spelled(type.value(i)->name()))
      return type.value(i);
  }
  return nullptr;
}

std::string EnumChoices(const EnumDescriptor& type) {
  std::vector<std::string> names;
  for (int i = 1; i < type.value_count(); ++i) names.push_back(ShortName(type, i));
  return absl::StrJoin(names, ", ");
}

}  // namespace pagewarden
