"""Until the fuzzer imports it from header.py."""

from .header import read_flat as read_flat
