"""The jobs of NumPy and SciPy."""

import numpy as np
from program_inputs import Spelling, report
from scipy import fft, signal

BIQUAD = np.array([[0.2, 0.4, 0.2], [1, -0.4, 0.2]], np.float32)


def topk(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    places = np.argpartition(x, -10)[:, -10:]
    places = np.take_along_axis(places, np.argsort(-np.take_along_axis(x, places, 1)), 1)
    return np.take_along_axis(x, places, 1), places


def log_mel(x: np.ndarray, hann: np.ndarray, bands: np.ndarray) -> np.ndarray:
    frames = np.lib.stride_tricks.sliding_window_view(x, 2048)[::512]
    return np.log(np.square(np.abs(fft.rfft(frames * hann))) @ bands + np.float32(1e-6))


SPELLINGS = [
    Spelling("NumPy", "sort_rows", np.sort),
    Spelling("NumPy", "topk_rows", topk),
    Spelling("NumPy", "cumsum_rows", lambda x: x.cumsum(1)),
    Spelling("SciPy", "log_mel", log_mel),
    Spelling("SciPy", "biquad_1", lambda x: signal.lfilter(*BIQUAD, x)),
    Spelling("SciPy", "biquad_32", lambda x: signal.lfilter(*BIQUAD, x)),
]

if __name__ == "__main__":
    report(SPELLINGS)
