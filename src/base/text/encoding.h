/* Bytes as hex, base64 and percent escapes. */
#pragma once

#include "base/str.h"

/* A byte array as a slice. */
#define BYTES(array) ((struct str){ (const char *)(array), sizeof(array) })

/* Lowercase, into 2 * len + 1 bytes. */
void hex_write(char *out, struct str bytes);
char *hex_encode(struct arena *arena, struct str bytes);
bool hex_decode(struct arena *arena, struct str text, struct str *out);

enum base64_form {
    BASE64,     /* standard alphabet, padded */
    BASE64_URL, /* URL alphabet, unpadded */
};

char *base64_encode(struct arena *arena, struct str bytes, enum base64_form form);
/* Takes only the one spelling that base64_encode gives. */
bool base64_decode(struct arena *arena, struct str text, enum base64_form form, struct str *out);

/* RFC 3986: all but letters, digits and "-._~" is escaped. */
char *percent_encode(struct arena *arena, struct str bytes);
/* NUL-terminated. A '%' without two hex digits stays as it is. */
struct str percent_decode(struct arena *arena, struct str text);
