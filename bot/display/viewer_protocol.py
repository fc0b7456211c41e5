"""What the preview sends to its viewer."""

import struct

# Before each picture's BGR bytes: whether it has a place; that place; and its size, or 0 to hide.
HEADER = struct.Struct("=?4i")
