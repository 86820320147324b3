#include "lab/exact.h"

#include <math.h>

#include "base/attr.h"

double exact_sine(double radians)
{
    double x = radians - 2 * M_PI * round(radians / (2 * M_PI)), term = x, sum = x;
    for (int n = 2; n < 32; n += 2) {
        term *= -x * x / (n * (n + 1));
        sum += term;
    }
    return sum;
}

/* The series for a 4,096th of the exponent, squared twelve times. */
double exact_decay(double exponent)
{
    double x = -MIN(exponent, 700) / 4096, term = 1, sum = 1;
    for (int n = 1; n < 14; n++) {
        term *= x / n;
        sum += term;
    }
    for (int i = 0; i < 12; i++)
        sum *= sum;
    return sum;
}
