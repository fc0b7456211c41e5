"""Shows the pictures that it is sent, in a window that never takes the focus."""

import struct

# Before each picture's BGR bytes: whether it has a place; that place; and its size, or 0 to hide.
HEADER = struct.Struct("=?4i")
