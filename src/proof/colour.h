/* Colour science over sRGB (IEC 61966-2-1), with the D65 white point. */
#pragma once

/* Encoded, each from 0 to 255. */
struct srgb {
    double red, green, blue;
};

struct lab {
    double lightness, a, b;
};

/* Between one encoded channel and linear light from 0 to 1. */
double srgb_to_linear(double encoded);
double srgb_from_linear(double light);

double relative_luminance(struct srgb colour);
/* WCAG 2: from 1 to 21, in either order. */
double contrast_ratio(struct srgb first, struct srgb second);

struct lab lab_from_srgb(struct srgb colour);
double delta_e_cie76(struct lab first, struct lab second);
/* With all three weighting factors 1. */
double delta_e_ciede2000(struct lab first, struct lab second);
