"""The generator, judges and shrinker behind random_graphs.py."""

import os
import sys

# Both runtimes report their use to their makers by default.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
