/* Secrets that no flag or name announces, and that only their place in a command shows. */
#include "secrets/scan.h"

static bool starts_with_any(struct str text, const char *const *starts)
{
    LIST_EACH (start, starts)
        if (str_starts(text, str_of(start)))
            return true;
    return false;
}

/* Commands that take a secret as an operand, after so many others. */
static const struct {
    const char *program, *words;
    size_t earlier;
} operand_places[] = {
    { "mc", " alias set ", 3 },     { "mc", " config host add ", 3 }, { "mc", " admin user add ", 2 },
    { "user-secrets", " set ", 1 }, { "bundle", " config set ", 1 },  { "bundle", " config ", 1 },
    { "rclone", " obscure ", 0 },   { "wpa_passphrase", " ", 1 },
};

/* Passes over flags, of which these take a value. */
static size_t next_operand(struct str text, size_t at)
{
    for (at = span(text, at, is_blank); char_at(text, at) == '-' || char_at(text, at) == '\\';) {
        if (str_starts(str_from(text, at), STR("\\\n")))
            at = span(text, at + 2, is_blank);
        else if (text.ptr[at] == '\\')
            break;
        else if (starts_with_any(str_from(text, at), LIST("-p ", "--project ", "--id ", "--api ", "--path ")))
            at = after_argument(text, after_argument(text, at));
        else
            at = after_argument(text, at);
    }
    return at;
}

/* Bundler keeps a login under the name of its host. Its other settings with a dot are for one gem or tool. */
static bool names_gem_host(struct str key)
{
    return str_contains(key, STR(".")) && !starts_with_any(key, LIST("build.", "local.", "mirror.", "gem."));
}

static struct str counted_operand(struct str text, struct str program, size_t end)
{
    bool quoted = false;
    for (size_t i = 0; i < ARRAY_SIZE(operand_places); i++) {
        if (*program.ptr != *operand_places[i].program ||
            !str_eq(program, str_of(operand_places[i].program)) ||
            !str_starts(str_from(text, end), str_of(operand_places[i].words)))
            continue;
        size_t at = next_operand(text, end + strlen(operand_places[i].words));
        if (str_eq(program, STR("bundle")) && !names_gem_host(value_at(text, at, &quoted)))
            break;
        for (size_t count = 0; count < operand_places[i].earlier; count++)
            at = next_operand(text, after_argument(text, at));
        return value_at(text, at, &quoted);
    }
    return (struct str){ 0 };
}

/* Oracle's tools take user/password@database. A script is @file, and a setting is name=value. */
static struct str oracle_password(struct str text, struct str program, size_t end)
{
    bool quoted = false, is_tool = false;
    LIST_EACH (name, LIST("sqlplus", "sqlldr", "expdp", "impdp", "rman"))
        is_tool = is_tool || (*name == *program.ptr && str_eq(program, str_of(name)));
    for (size_t at = span(text, end, is_blank), next; is_tool && (next = after_argument(text, at)) > at;
         at = next) {
        struct str login = value_at(text, at, &quoted);
        str_skip(&login, STR("userid="));
        size_t slash = span(login, 0, is_name_char);
        if (!slash || char_at(login, slash) != '/')
            continue;
        struct str password = value_at(text, (size_t)(login.ptr - text.ptr) + slash + 1, &quoted);
        size_t host = quoted ? 0 : str_after_last(password, '@');
        return host ? str_slice(password, 0, host - 1) : password;
    }
    return (struct str){ 0 };
}

/* MySQL's SET PASSWORD FOR user = 'X', or = PASSWORD('X'). */
static struct str sql_password(struct str text, struct str word, size_t end)
{
    bool quoted = false;
    if (!str_eq_nocase(word, STR("set")) || !str_starts_nocase(str_from(text, end), STR(" password for ")))
        return (struct str){ 0 };
    size_t sign = span_until(text, end, "=;\n");
    struct str value = value_at(text, span_until(text, sign, "'\"\\;\n"), &quoted);
    return quoted && char_at(text, sign) == '=' ? value : (struct str){ 0 };
}

struct str operand_secret(struct str text, size_t start, size_t end)
{
    struct str word = str_slice(text, start, end);
    if (char_at(text, end) != ' ' || !is_one_of(*word.ptr, "Sbeimrsuw"))
        return (struct str){ 0 };
    struct str found = counted_operand(text, word, end);
    found = found.len ? found : oracle_password(text, word, end);
    return found.len ? found : sql_password(text, word, end);
}
