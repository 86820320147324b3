#include "tools/control/secret.h"

#include "base/text/regex.h"

bool names_secret_field(struct arena *arena, const char *label)
{
    char *words = str_lower(arena, str_of(label));
    for (char *at = words; *at; at++)
        *at = (char)(is_alnum(*at) ? *at : ' ');
    return regex_find(regex_literal(arena, SECRET_FIELD_PATTERN), str_trim(str_of(words)), 0);
}
