// Tags for OpenVINO's operations. See ops/tag.hpp for how to add one.
#pragma once

#include "regraft/dialects/openvino/elements.hpp"
#include "regraft/dialects/openvino/ops/control_flow.hpp"
#include "regraft/dialects/openvino/ops/layers.hpp"
#include "regraft/dialects/openvino/ops/math.hpp"
#include "regraft/dialects/openvino/ops/movement.hpp"
