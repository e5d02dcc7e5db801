#pragma once

#include <pleat/pleat.hpp>
#include <string>

/// `(channels, rows, columns)`, from 0 to 255.
using Picture = pleat::Tensor<float, 3>;

/// Reads a PNG or JPEG as grey or as red, green and blue. Throws `std::runtime_error`.
Picture read_picture(const std::string& path);

/// Writes a PNG. On failure it throws, and an existing file is left as it was.
void write_picture(const std::string& path, const Picture& picture);

/// Shapes on a gradient.
Picture drawn_picture(pleat::Index rows, pleat::Index columns);

Picture with_noise(const Picture& picture, float sigma);

/// The peak signal-to-noise ratio, in decibels.
double psnr(const Picture& a, const Picture& b);
