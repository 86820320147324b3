/* Vector instructions, chosen at run time. Every path gives the same bits. */
#pragma once

#include "base/attr.h"

enum cpu_path { CPU_PORTABLE, CPU_NEON, CPU_AVX2, CPU_AVX512_VNNI };
extern const char *const cpu_path_names[]; /* ends with NULL */

/* The best that this CPU has, or a lesser one that TELOS_CPU names. */
enum cpu_path cpu_path(void);

/* A short loop that is unrolled, so that its arrays can live in registers. */
#define EACH(i, count) _Pragma("GCC unroll 16") for (size_t i = 0; i < (count); i++)

/* Compiles a function, and all that it calls in its file, for one path. */
#ifdef __x86_64__
#define FOR_AVX2 __attribute__((target("avx2"), flatten))
#define FOR_AVX512_VNNI __attribute__((target("avx512f,avx512bw,avx512vl,avx512dq,avx512vnni"), flatten))
#else
#define FOR_AVX2
#define FOR_AVX512_VNNI
#endif

#define INT8_ROW_GROUP 4
#define INT8_BLOCK_COLUMNS 16
#define INT8_BLOCK_DEPTH 4

/* Values are in [-127, 127]. `depth` is a multiple of 4, and `columns` of 64. */
struct int8_matrix {
    const int8_t *weights; /* [columns / 16][depth / 4][16][4] */
    const int32_t *column_sums;
    size_t depth, columns;
};

/* out[rows][columns] = in[rows][depth] times the matrix. `rows` is a multiple of 4. `in` is scratch
 * afterwards. */
void int8_multiply(enum cpu_path path, int8_t *in, size_t rows, const struct int8_matrix *matrix,
                   int32_t *out);
