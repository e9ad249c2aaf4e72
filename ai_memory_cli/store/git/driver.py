"""Users' git settings run this module by name, so it must stay here. The driver is in `features/merge`."""

import sys

from ...features.merge.driver import main

if __name__ == "__main__":
    sys.exit(main(sys.argv[1:4], sys.argv[4]))
