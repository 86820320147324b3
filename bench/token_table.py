"""Writes src/tools/context/o200k.bin, which tokens.c describes, from tiktoken's o200k_base.tiktoken."""

import base64
import struct
import sys
from pathlib import Path

from harness import ROOT

RANK_BITS = 18
EMPTY = (1 << RANK_BITS) - 1

slots = [EMPTY] * (1 << RANK_BITS)
for line in Path(sys.argv[1]).read_text().splitlines():
    token, rank = line.split()
    digest = 0xCBF29CE484222325
    for byte in base64.b64decode(token):
        digest = (digest ^ byte) * 0x100000001B3 % 2**64
    digest = (digest ^ digest >> 32) * 0x9E3779B97F4A7C15 % 2**64 >> 32
    at = digest & EMPTY
    while slots[at] != EMPTY:
        at = (at + 1) & EMPTY
    slots[at] = digest & ~EMPTY | int(rank)
(ROOT / "src/tools/context/o200k.bin").write_bytes(struct.pack(f"<{len(slots)}I", *slots))
