#include "tac/dialect/OpInfo.h"

namespace tac::tfl {
namespace {

constexpr StringLiteral paddingWords[] = {"SAME", "VALID"};
constexpr StringLiteral activationWords[] = {"NONE",  "RELU", "RELU_N1_TO_1",
                                             "RELU6", "TANH", "SIGN_BIT"};
constexpr StringLiteral weightsFormatWords[] = {"DEFAULT", "SHUFFLED4x16INT8"};
constexpr StringLiteral projectionWords[] = {"UNKNOWN", "SPARSE", "DENSE"};
constexpr StringLiteral combinerWords[] = {"SUM", "MEAN", "SQRTN"};
constexpr StringLiteral rngWords[] = {"DEFAULT", "PHILOX", "THREEFRY"};
constexpr StringLiteral lstmKernelWords[] = {"FULL", "BASIC"};
constexpr StringLiteral mirrorPadWords[] = {"REFLECT", "SYMMETRIC"};

#define FIELD(name, type, use, ...)                                            \
  OptionField {                                                                \
    #name, OptionField::type, OptionField::use __VA_OPT__(, ) __VA_ARGS__      \
  }

using Fields = std::initializer_list<OptionField>;

constexpr OptionsTable optionsNo{0, 0, {}};
#define TFL_OPTIONS(name, unionNumber, tag, ...)                               \
  constexpr Fields fields##name = {__VA_ARGS__};                               \
  constexpr OptionsTable options##name{unionNumber, tag, fields##name};
#include "tac/dialect/Options.def"

constexpr Fields noAttributes = {};
constexpr Fields qtypeAttributes = {FIELD(qtype, Any, Optional)};
constexpr Fields whileAttributes = {FIELD(is_stateless, Bool, Optional)};
constexpr Fields customAttributes = {FIELD(custom_code, String, Required),
                                     FIELD(custom_option, Bytes, Optional)};
constexpr Fields intermediateAttributes = {
    FIELD(input_to_input_intermediate, Any, Optional),
    FIELD(input_to_forget_intermediate, Any, Optional),
    FIELD(input_to_cell_intermediate, Any, Optional),
    FIELD(input_to_output_intermediate, Any, Optional),
    FIELD(effective_hidden_scale_intermediate, Any, Optional)};
constexpr Fields constAttributes = {FIELD(qtype, Any, Optional),
                                    FIELD(value, Any, Required)};
constexpr Fields sparseAttributes = {
    FIELD(compressed_data, Any, Required), FIELD(qtype, Any, Optional),
    FIELD(s_param, Any, Required), FIELD(value, Any, Optional)};
constexpr Fields externalAttributes = {FIELD(buffer_index, Int32, Optional),
                                       FIELD(external_buffer, Any, Optional)};
constexpr Fields noValueAttributes = {FIELD(value, Any, Optional)};
constexpr Fields verifyAttributes = {FIELD(tolerance, Float, Optional),
                                     FIELD(log_if_failed, Bool, Optional)};
constexpr Fields unknownAttributes = {FIELD(builtin_code, Int32, Required)};

constexpr uint32_t many = UINT32_MAX;
constexpr uint64_t anyOperand = UINT64_MAX;
using enum OpInfo::Flags;

#define RANGE(min, max) {min, max}
// NOLINTBEGIN(bugprone-macro-parentheses)
constexpr OpInfo ops[] = {
#define TFL_OP(kind, code, builtin, name, table, operands, results, omittable, \
               flags, attributes)                                              \
  {OpKind::kind,  #builtin,  "tfl." #name, &options##table, RANGE operands,    \
   RANGE results, omittable, flags,        attributes},
#include "tac/dialect/Ops.def"
};
// NOLINTEND(bugprone-macro-parentheses)

const OpInfo *findKind(int64_t code) {
  const OpInfo *found = llvm::partition_point(ops, [&](const OpInfo &op) {
    return static_cast<int64_t>(op.kind) < code;
  });
  bool matches =
      found != std::end(ops) && static_cast<int64_t>(found->kind) == code;
  return matches ? found : nullptr;
}

} // namespace

const OptionField *OpInfo::findField(StringRef field) const {
  for (ArrayRef<OptionField> list : {options->fields, attributes})
    for (const OptionField &candidate : list)
      if (candidate.name == field)
        return &candidate;
  return nullptr;
}

ArrayRef<OpInfo> allOps() { return ops; }

const OpInfo &infoOf(OpKind kind) {
  return *findKind(static_cast<int64_t>(kind));
}

const OpInfo *findBuiltin(int64_t code) {
  const OpInfo *info = findKind(code);
  return info && !info->builtinName.empty() ? info : nullptr;
}

const OpInfo *findOp(StringRef name) {
  auto matches = [&](StringRef candidate) {
    return candidate.size() == name.size() &&
           candidate.equals_insensitive(name);
  };
  for (const OpInfo &op : ops)
    if (matches(op.name) || (!name.empty() && matches(op.builtinName)))
      return &op;
  return nullptr;
}

} // namespace tac::tfl
