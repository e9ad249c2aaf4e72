"""Moved to `create` and `keys`."""

from .create import project_key as project_key
from .keys import unmarked as unmarked
