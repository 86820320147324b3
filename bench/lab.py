"""The lab on a 24-megapixel image and an hour of sound, beside the same jobs in NumPy, and on a large graph."""

import random
import sys

from harness import TELOS, Case, print_table, scratch

MAKE = """
import numpy as np; from PIL import Image; from scipy.io import wavfile
chance = np.random.default_rng(1)
shade = 128 + 90 * np.sin(np.arange(6000) / 300) * np.cos(np.arange(4000) / 200)[:, None]
Image.fromarray((shade[..., None] + chance.integers(-4, 5, (4000, 6000, 3))).astype('uint8')).save('a.png', compress_level=1)
wavfile.write('a.wav', 44100, chance.integers(-9000, 9000, 44100 * 3600, dtype='int16'))
"""
GREY = "import numpy as np; from PIL import Image; g = np.asarray(Image.open('a.png').convert('L'))\n"
JOBS = {
    "measure histogram a.png": GREY + "np.bincount(g.ravel(), minlength=256)",
    "measure flicker a.png a.png": GREY * 2
    + "d = abs(g.astype('int16') - g); d.mean(), d.max(), (d > 8).sum()",
    "measure dither a.png": GREY + "np.bincount(g.ravel()); (abs(np.diff(g.astype('int16'))) >= 16).sum()\n"
    "(abs(np.fft.rfft(g[:, :5888].reshape(-1, 256) * np.hanning(256).astype('f'))) ** 2).mean(0)",
    "render dither a.png": GREY
    + "m = np.float32([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]])\n"
    "(np.floor(np.clip(g + np.tile(((m + .5) / 16 - .5) * 85, (1000, 1500)), 0, 255) / 85 + .5) * 85).astype('uint8')",
    "measure audio a.wav": "import numpy as np; x = np.memmap('a.wav', 'int16', 'r', 44); w = np.hanning(4096).astype('f')\n"
    "f = np.lib.stride_tricks.sliding_window_view(x, 4096)[::2048]\n"
    "sum((abs(np.fft.rfft(f[i:i + 256] * w)) ** 2).sum(0) for i in range(0, len(f), 256))",
}

if __name__ == "__main__":
    with scratch() as bench:
        bench.run([sys.executable, "-c", MAKE])
        rows = []
        for job, script in JOBS.items():
            cases = [
                Case("Telos", [TELOS, "lab", *job.split()], status=None, expect="checks"),
                Case("NumPy", [sys.executable, "-c", script]),
            ]
            ours, theirs = (timing.best_ms for timing in bench.compare(cases, 2, warm_up=False).values())
            rows.append([f"`{job}`", f"{ours:.0f}", f"{theirs:.0f}", f"{theirs / ours:.1f}"])
        chance = random.Random(1)
        edges = (f"n{chance.randrange(node)} -> n{node}\n" for node in range(1, 1000) for _ in range(4))
        (bench.project / "g.dag").write_text("".join(edges))
        causal = Case(
            "causal",
            [TELOS, "lab", "causal", "g.dag", "--exposure=n900", "--outcome=n999", "--max-sets=1"],
            status=None,
        )
        rows.append(
            ["`causal`, 1,000 nodes, one set", f"{bench.compare([causal], 3)['causal'].best_ms:.0f}", "", ""]
        )
        print_table(["Best ms", "Telos", "NumPy", "Ratio"], rows)
