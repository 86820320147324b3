/* Functions that give the same bits everywhere, unlike the math library's. */
#pragma once

double exact_sine(double radians);
/* e to the power of minus the exponent, which is not negative. */
double exact_decay(double exponent);
