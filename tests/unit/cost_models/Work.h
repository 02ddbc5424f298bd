// Ops and latency models for the cost models' tests, made without IR.
#pragma once

#include "TestSupport.h"
#include "tac/cost_models/CountWork.h"
#include "tac/cost_models/LatencyModel.h"

namespace tac::test {

inline OpWork workOf(const OpFacts &facts) {
  OpWork work = countWork(facts);
  work.name = workNameOf(tfl::infoOf(facts.kind));
  return work;
}

inline OpWork unary(tfl::OpKind kind, const Shape &shape) {
  return workOf({kind, {{shape}}, {{shape}}});
}

inline OpWork add(const Shape &shape) {
  return workOf({tfl::OpKind::Add, {{shape}, {shape}}, {{shape}}});
}

/// With a bias, a stride of 1 and the same size out as in.
inline OpWork conv(int64_t side, int64_t in, int64_t out, int64_t kernel) {
  return workOf({tfl::OpKind::Conv2D,
                 {{{1, side, side, in}}, {{out, kernel, kernel, in}}, {{out}}},
                 {{{1, side, side, out}}}});
}

inline OpWork fullyConnected(int64_t rows, int64_t in, int64_t out) {
  return workOf({tfl::OpKind::FullyConnected,
                 {{{rows, in}}, {{out, in}}, {{out}}},
                 {{{rows, out}}}});
}

inline Expected<std::unique_ptr<LatencyModel>> modelOf(const Json &latency) {
  JsonReader reader(latency);
  std::unique_ptr<LatencyModel> model = readLatencyModel(reader.root());
  TAC_TRY(reader.takeError());
  return model;
}

} // namespace tac::test
