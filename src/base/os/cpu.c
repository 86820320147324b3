#include "base/os/cpu.h"

#include "base/str.h"

const char *const cpu_path_names[] = { "portable", "neon", "avx2", "avx512-vnni", NULL };

static const int8_t *block_at(const struct int8_matrix *matrix, size_t column, size_t k)
{
    return matrix->weights + column * matrix->depth + k * INT8_BLOCK_COLUMNS;
}

static void multiply_portable(const int8_t *in, size_t rows, const struct int8_matrix *matrix, int32_t *out)
{
    for (size_t column = 0; column < matrix->columns; column += INT8_BLOCK_COLUMNS)
        for (size_t row = 0; row < rows; row++) {
            int32_t sums[INT8_BLOCK_COLUMNS] = { 0 };
            for (size_t k = 0; k < matrix->depth; k += INT8_BLOCK_DEPTH) {
                const int8_t *w = block_at(matrix, column, k), *a = in + row * matrix->depth + k;
                for (size_t c = 0; c < INT8_BLOCK_COLUMNS; c++, w += INT8_BLOCK_DEPTH)
                    sums[c] += a[0] * w[0] + a[1] * w[1] + a[2] * w[2] + a[3] * w[3];
            }
            memcpy(out + row * matrix->columns + column, sums, sizeof sums);
        }
}

#if defined(__x86_64__) || defined(__aarch64__)
static int32_t four_at(const int8_t *bytes)
{
    int32_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return word;
}
#endif

#ifdef __x86_64__

#include <immintrin.h>

static enum cpu_path best_path(void)
{
    if (__builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq"))
        return CPU_AVX512_VNNI;
    return __builtin_cpu_supports("avx2") ? CPU_AVX2 : CPU_PORTABLE;
}

/* The instruction wants one unsigned side. Moving the sign over, and not adding 128, keeps pairs from
 * saturating. */
FOR_AVX2 static void multiply_avx2(const int8_t *in, size_t rows, const struct int8_matrix *matrix,
                                   int32_t *out)
{
    const __m256i ones = _mm256_set1_epi16(1);
    for (size_t column = 0; column < matrix->columns; column += INT8_BLOCK_COLUMNS)
        for (size_t row = 0; row < rows; row += INT8_ROW_GROUP) {
            __m256i sums[INT8_ROW_GROUP][2] = { 0 };
            for (size_t k = 0; k < matrix->depth; k += INT8_BLOCK_DEPTH)
                EACH (r, INT8_ROW_GROUP) {
                    __m256i a = _mm256_set1_epi32(four_at(in + (row + r) * matrix->depth + k)),
                            size = _mm256_abs_epi8(a);
                    EACH (half, 2) {
                        __m256i w = _mm256_sign_epi8(
                            _mm256_loadu_si256((const __m256i *)block_at(matrix, column, k) + half), a);
                        sums[r][half] = _mm256_add_epi32(
                            sums[r][half], _mm256_madd_epi16(_mm256_maddubs_epi16(size, w), ones));
                    }
                }
            EACH (r, INT8_ROW_GROUP)
                EACH (half, 2)
                    _mm256_storeu_si256((__m256i *)(out + (row + r) * matrix->columns + column) + half,
                                        sums[r][half]);
        }
}

/* Adds 128 to the input, and takes 128 times each column's sum off again. */
FOR_AVX512_VNNI static void multiply_vnni(int8_t *in, size_t rows, const struct int8_matrix *matrix,
                                          int32_t *out)
{
    const size_t depth = matrix->depth;
    for (size_t i = 0; i < rows * depth; i++)
        in[i] = (int8_t)(in[i] ^ -128);
    for (size_t column = 0; column < matrix->columns; column += 4 * INT8_BLOCK_COLUMNS)
        for (size_t row = 0; row < rows; row += INT8_ROW_GROUP) {
            __m512i sums[INT8_ROW_GROUP][4], w[4];
            EACH (b, 4)
                EACH (r, INT8_ROW_GROUP)
                    sums[r][b] = _mm512_mullo_epi32(
                        _mm512_loadu_si512(matrix->column_sums + column + b * INT8_BLOCK_COLUMNS),
                        _mm512_set1_epi32(-128));
            for (size_t k = 0; k < depth; k += INT8_BLOCK_DEPTH) {
                EACH (b, 4)
                    w[b] = _mm512_loadu_si512(block_at(matrix, column + b * INT8_BLOCK_COLUMNS, k));
                EACH (r, INT8_ROW_GROUP) {
                    __m512i a = _mm512_set1_epi32(four_at(in + (row + r) * depth + k));
                    EACH (b, 4)
                        sums[r][b] = _mm512_dpbusd_epi32(sums[r][b], a, w[b]);
                }
            }
            EACH (r, INT8_ROW_GROUP)
                EACH (b, 4)
                    _mm512_storeu_si512(out + (row + r) * matrix->columns + column + b * INT8_BLOCK_COLUMNS,
                                        sums[r][b]);
        }
}

static void multiply_vector(enum cpu_path path, int8_t *in, size_t rows, const struct int8_matrix *matrix,
                            int32_t *out)
{
    path == CPU_AVX512_VNNI ? multiply_vnni(in, rows, matrix, out) : multiply_avx2(in, rows, matrix, out);
}

#elif defined(__aarch64__)

#include <arm_neon.h>

static enum cpu_path best_path(void)
{
    return CPU_NEON;
}

static void multiply_vector(enum cpu_path path, int8_t *in, size_t rows, const struct int8_matrix *matrix,
                            int32_t *out)
{
    (void)path;
    for (size_t column = 0; column < matrix->columns; column += INT8_BLOCK_COLUMNS)
        for (size_t row = 0; row < rows; row += 2) {
            int32x4_t pairs[2][8] = { 0 }; /* two columns each, as two half sums */
            for (size_t k = 0; k < matrix->depth; k += INT8_BLOCK_DEPTH)
                EACH (r, 2) {
                    int8x8_t a = vreinterpret_s8_s32(vdup_n_s32(four_at(in + (row + r) * matrix->depth + k)));
                    EACH (p, 8)
                        pairs[r][p] = vpadalq_s16(pairs[r][p],
                                                  vmull_s8(vld1_s8(block_at(matrix, column, k) + 8 * p), a));
                }
            EACH (r, 2)
                EACH (q, 4)
                    vst1q_s32(out + (row + r) * matrix->columns + column + 4 * q,
                              vpaddq_s32(pairs[r][2 * q], pairs[r][2 * q + 1]));
        }
}

#else

static enum cpu_path best_path(void)
{
    return CPU_PORTABLE;
}

static void multiply_vector(enum cpu_path path, int8_t *in, size_t rows, const struct int8_matrix *matrix,
                            int32_t *out)
{
    (void)path;
    multiply_portable(in, rows, matrix, out);
}

#endif

enum cpu_path cpu_path(void)
{
    enum cpu_path best = best_path();
    int named = list_index(cpu_path_names, getenv("TELOS_CPU"));
    return named == CPU_PORTABLE || (named == CPU_AVX2 && best == CPU_AVX512_VNNI) ? (enum cpu_path)named
                                                                                   : best;
}

void int8_multiply(enum cpu_path path, int8_t *in, size_t rows, const struct int8_matrix *matrix,
                   int32_t *out)
{
    path == CPU_PORTABLE ? multiply_portable(in, rows, matrix, out)
                         : multiply_vector(path, in, rows, matrix, out);
}
