"""The jobs of PyTorch."""

import torch
from program_inputs import Spelling, report


def log_mel(x: torch.Tensor, hann: torch.Tensor, bands: torch.Tensor) -> torch.Tensor:
    spectrum = torch.stft(x, 2048, 512, window=hann, center=False, return_complex=True).T
    return (spectrum.abs().square() @ bands + 1e-6).log()


def log_mel_by_parts(x: torch.Tensor, hann: torch.Tensor, bands: torch.Tensor) -> torch.Tensor:
    spectrum = torch.fft.rfft(x.unfold(0, 2048, 512) * hann)
    return ((spectrum.real.square() + spectrum.imag.square()) @ bands + 1e-6).log()


SPELLINGS = [
    Spelling("PyTorch", "sort_rows", lambda x: x.sort().values),
    Spelling("PyTorch", "topk_rows", lambda x: tuple(x.topk(10))),
    Spelling("PyTorch", "cumsum_rows", lambda x: x.cumsum(1)),
    Spelling("PyTorch", "log_mel", log_mel),
    Spelling("PyTorch", "log_mel", log_mel_by_parts),
]

if __name__ == "__main__":
    report(SPELLINGS, torch.from_numpy)
