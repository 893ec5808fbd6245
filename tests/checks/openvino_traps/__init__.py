"""The graphs of openvino_cases.py."""
