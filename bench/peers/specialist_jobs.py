"""The jobs of OpenCV and bottleneck."""

import bottleneck
import cv2
from program_inputs import Spelling, report

SPELLINGS = [
    Spelling("OpenCV", "median_3_u8", lambda x: cv2.medianBlur(x, 3)),
    Spelling("OpenCV", "median_5_u8", lambda x: cv2.medianBlur(x, 5)),
    Spelling("OpenCV", "median_3_float", lambda x: cv2.medianBlur(x, 3)),
    Spelling("OpenCV", "median_5_float", lambda x: cv2.medianBlur(x, 5)),
    Spelling("OpenCV", "look_up", cv2.LUT),
    Spelling("OpenCV", "histogram", lambda x: cv2.calcHist([x], [0], None, [256], [0, 256])),
    *(
        Spelling("OpenCV", f"shrink_{kind}", lambda x: cv2.resize(x, (1280, 720)))
        for kind in ("u8", "float", "rgb")
    ),
    *(
        Spelling("OpenCV", f"enlarge_{kind}", lambda x: cv2.resize(x, (2560, 1440)))
        for kind in ("u8", "float")
    ),
    *(
        Spelling("OpenCV", f"warp_{kind}", lambda *inputs: cv2.remap(*inputs, cv2.INTER_LINEAR))
        for kind in ("u8", "float", "rgb")
    ),
    Spelling(
        "OpenCV",
        "warp_affine",
        lambda x, turn: cv2.warpAffine(
            x, turn, (1920, 1080), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        ),
    ),
    Spelling("bottleneck", "rolling_median", lambda x: bottleneck.move_median(x, 200)[:, 199:]),
    *(
        Spelling("bottleneck", name, lambda x: bottleneck.move_mean(x, 200, min_count=1)[:, 199:])
        for name in ("rolling_nanmean", "rolling_nanmean_double")
    ),
]

if __name__ == "__main__":
    cv2.setNumThreads(1)
    report(SPELLINGS)
