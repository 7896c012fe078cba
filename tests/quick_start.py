"""Import this before nbformat, to save each test process over a second.

jsonschema imports rfc3987_syntax if it can, and that builds a grammar for checking IRIs. No
schema of ours or of nbformat's has one.
"""

import sys

sys.modules["rfc3987_syntax"] = None
