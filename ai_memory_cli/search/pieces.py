from .packing import LATEST_WORKING as LATEST_WORKING
from .packing import newest_first as newest_first
from .packing import redacted as redacted
from .packing import without_query as without_query
