"""The jobs of OpenCV and bottleneck."""

import bottleneck
import cv2
from program_inputs import Spelling, report

SPELLINGS = [
    Spelling("OpenCV", "median_3_u8", lambda x: cv2.medianBlur(x, 3)),
    Spelling("OpenCV", "median_5_u8", lambda x: cv2.medianBlur(x, 5)),
    Spelling("OpenCV", "median_3_float", lambda x: cv2.medianBlur(x, 3)),
    Spelling("OpenCV", "median_5_float", lambda x: cv2.medianBlur(x, 5)),
    Spelling("bottleneck", "rolling_median", lambda x: bottleneck.move_median(x, 200)[:, 199:]),
    *(
        Spelling("bottleneck", name, lambda x: bottleneck.move_mean(x, 200, min_count=1)[:, 199:])
        for name in ("rolling_nanmean", "rolling_nanmean_double")
    ),
]

if __name__ == "__main__":
    cv2.setNumThreads(1)
    report(SPELLINGS)
