"""The pipelines for which OpenCV or bottleneck has a function."""

import bottleneck
import cv2
import numpy as np
from program_inputs import Spelling, report

EDGE = cv2.BORDER_REPLICATE
SPELLINGS = [
    Spelling("OpenCV", "blur_u8", lambda x: cv2.GaussianBlur(x, (5, 5), 0, borderType=EDGE)),
    Spelling(
        "OpenCV", "dilate_u8", lambda x: cv2.dilate(x, np.ones((7, 7), np.uint8), borderType=EDGE)
    ),
    # OpenCV divides each derivative by 12, and the response is of the fourth degree in them.
    Spelling("OpenCV", "harris", lambda x: cv2.cornerHarris(x, 3, 3, 0.04)[2:-2, 2:-2], 12**-4),
    Spelling("bottleneck", "rolling_std", lambda x: bottleneck.move_std(x, 100, ddof=1)[:, 99:]),
]

if __name__ == "__main__":
    cv2.setNumThreads(1)
    report(SPELLINGS)
