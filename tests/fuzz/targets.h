/* libFuzzer's entry point. TELOS_FUZZ names the reader that gets the bytes. */
#pragma once

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
