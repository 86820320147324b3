#include "proof/colour.h"

#include <math.h>

#define DEGREE (M_PI / 180)

double srgb_to_linear(double encoded)
{
    double share = encoded / 255;
    return share <= 0.04045 ? share / 12.92 : pow((share + 0.055) / 1.055, 2.4);
}

double srgb_from_linear(double light)
{
    return 255 * (light <= 0.04045 / 12.92 ? light * 12.92 : 1.055 * pow(light, 1 / 2.4) - 0.055);
}

static double weigh(struct srgb colour, double red, double green, double blue)
{
    return red * srgb_to_linear(colour.red) + green * srgb_to_linear(colour.green) +
           blue * srgb_to_linear(colour.blue);
}

double relative_luminance(struct srgb colour)
{
    return weigh(colour, 0.2126, 0.7152, 0.0722);
}

double contrast_ratio(struct srgb first, struct srgb second)
{
    double a = relative_luminance(first), b = relative_luminance(second);
    return (fmax(a, b) + 0.05) / (fmin(a, b) + 0.05);
}

static double compress(double share_of_white)
{
    return share_of_white > 0.008856 ? cbrt(share_of_white) : 7.787 * share_of_white + 16.0 / 116;
}

struct lab lab_from_srgb(struct srgb colour)
{
    double x = compress(weigh(colour, 0.4124564, 0.3575761, 0.1804375) / 0.95047);
    double y = compress(weigh(colour, 0.2126729, 0.7151522, 0.072175));
    double z = compress(weigh(colour, 0.0193339, 0.119192, 0.9503041) / 1.08883);
    return (struct lab){ 116 * y - 16, 500 * (x - y), 200 * (y - z) };
}

static double square(double x)
{
    return x * x;
}

double delta_e_cie76(struct lab first, struct lab second)
{
    return sqrt(square(first.lightness - second.lightness) + square(first.a - second.a) +
                square(first.b - second.b));
}

struct polar {
    double chroma, hue; /* in degrees, from 0 to 360 */
};

static struct polar to_polar(struct lab colour, double stretch)
{
    double hue = atan2(colour.b, colour.a * stretch) / DEGREE;
    return (struct polar){ hypot(colour.a * stretch, colour.b), hue < 0 ? hue + 360 : hue };
}

static double chroma_share(double chroma)
{
    return sqrt(pow(chroma, 7) / (pow(chroma, 7) + pow(25, 7)));
}

/* Where a colour is grey its hue is arbitrary, and the hue term is zero whatever the mean. */
double delta_e_ciede2000(struct lab first, struct lab second)
{
    double stretch = 1.5 - chroma_share((hypot(first.a, first.b) + hypot(second.a, second.b)) / 2) / 2;
    struct polar from = to_polar(first, stretch), to = to_polar(second, stretch);
    double turn = to.hue - from.hue, hue = (from.hue + to.hue) / 2, chroma = (from.chroma + to.chroma) / 2;
    if (fabs(turn) > 180) {
        turn -= copysign(360, turn);
        hue += hue < 180 ? 180 : -180;
    }
    double hue_weight = 1 - 0.17 * cos((hue - 30) * DEGREE) + 0.24 * cos(2 * hue * DEGREE) +
                        0.32 * cos((3 * hue + 6) * DEGREE) - 0.20 * cos((4 * hue - 63) * DEGREE);
    double off_middle = square((first.lightness + second.lightness) / 2 - 50);
    double lightness_term =
        (second.lightness - first.lightness) / (1 + 0.015 * off_middle / sqrt(20 + off_middle));
    double chroma_term = (to.chroma - from.chroma) / (1 + 0.045 * chroma);
    double hue_term =
        2 * sqrt(from.chroma * to.chroma) * sin(turn / 2 * DEGREE) / (1 + 0.015 * chroma * hue_weight);
    double rotation = -2 * chroma_share(chroma) * sin(60 * exp(-square((hue - 275) / 25)) * DEGREE);
    return sqrt(square(lightness_term) + square(chroma_term) + square(hue_term) +
                rotation * chroma_term * hue_term);
}
