#include "secrets/scan.h"

/* A value is judged by so much of it, or a long line of near misses would take quadratic time. */
#define LOOK_AHEAD_BYTES 128

bool is_placeholder(struct str value)
{
    static const char *const starts[] = { "$",        "<",        "{",      "%",       "`",
                                          "***",      "...",      REDACTED, "example", "placeholder",
                                          "redacted", "changeme", "your",   "xxx",     NULL };
    LIST_EACH (start, starts)
        if (str_starts_nocase(value, str_of(start)))
            return true;
    LIST_EACH (word, LIST("", "true", "false", "null", "none", "nil", "undefined"))
        if (str_eq_nocase(value, str_of(word)))
            return true;
    return false;
}

/* Tools shorten long lines, and "user:passw..." has lost its @. A port is no password. */
static struct str shortened_password(struct str authority)
{
    size_t colon = str_find(authority, STR(":"));
    if (colon == STR_NOT_FOUND || *authority.ptr == '[' || !str_ends(authority, STR("...")))
        return (struct str){ 0 };
    struct str password = str_slice(authority, colon + 1, authority.len - strlen("..."));
    return span(password, 0, is_digit) < password.len ? password : (struct str){ 0 };
}

struct str url_secret(struct str text)
{
    size_t end = span_until(text, 0, "/?# \t\r\n\"'<>");
    LIST_EACH (hook, LIST("hooks.slack.com/services/", "discord.com/api/webhooks/", "api.telegram.org/bot"))
        if (str_starts(text, str_of(hook)))
            return str_slice(text, strlen(hook), span_until(text, 0, " \t\r\n\"'<>"));
    size_t at = str_after_last(str_slice(text, 0, end), '@');
    if (!at)
        return shortened_password(str_slice(text, 0, end));
    struct str user = str_slice(text, 0, at - 1);
    size_t colon = str_find(user, STR(":"));
    if (colon != STR_NOT_FOUND)
        return str_from(user, colon + 1);
    return user.len >= 24 || looks_random(user) ? user : (struct str){ 0 };
}

static bool ends_nocase(struct str name, const char *ending)
{
    return str_eq_nocase(str_from(name, name.len - MIN(name.len, strlen(ending))), str_of(ending));
}

bool is_public_name(struct str name)
{
    LIST_EACH (word, LIST("PUBLI", "publi", "ANON", "GPG_", "CACHE", "cache", "dempotency", "VITE_"))
        if (str_contains(name, str_of(word)))
            return true;
    LIST_EACH (ending, LIST("_id", "_sha", "_hash", "_commit", "_version", "_host", "_bucket", "_name"))
        if (ends_nocase(name, ending))
            return true;
    return false;
}

bool is_secret_name(struct str name)
{
    static const char *const endings[] = {
        "password",   "passwd",          "passphrase", "secret",      "token",         "apikey",
        "accesskey",  "secretkey",       "privatekey", "signingkey",  "encryptionkey", "masterkey",
        "accountkey", "subscriptionkey", "keybase",    "credentials", "authorization", "cookie",
        NULL,
    };
    char tail[20];
    size_t start = sizeof tail;
    if (!name.len || !is_one_of(to_lower(name.ptr[name.len - 1]), "detnysh"))
        return false;
    for (size_t i = name.len; i && start; i--)
        if (is_alnum(name.ptr[i - 1]))
            tail[--start] = to_lower(name.ptr[i - 1]);
    LIST_EACH (ending, endings)
        if (str_ends((struct str){ tail + start, sizeof tail - start }, str_of(ending)))
            return true;
    LIST_EACH (ending, LIST("_pass", "_pwd", "_auth", "x-auth"))
        if (ends_nocase(name, ending))
            return true;
    return false;
}

struct str value_at(struct str text, size_t at, bool *quoted)
{
    at += char_at(text, at) == '\\' && is_one_of(char_at(text, at + 1), "\"'");
    char quote = char_at(text, at);
    *quoted = quote == '"' || quote == '\'';
    size_t end = *quoted ? span_until(text, ++at, (char[]){ quote, '\r', '\n', '\0' })
                         : span_until(text, at, " \t\r\n\"'`,;&|<>");
    return str_slice(text, at, end - (end > at && text.ptr[end - 1] == '\\'));
}

/* A variable's name without what tells it from its like: DB_PASSWORD_PROD, API_KEY_2, API_KEYS. */
static struct str without_qualifier(struct str name)
{
    struct str stem = str_slice(name, 0, span_back(name, name.len, is_digit));
    if (!name.len || !is_upper(*name.ptr) || is_lower(name.ptr[name.len - 1]))
        return name;
    LIST_EACH (ending, LIST("_", "_V", "_B", "_BASE", "_PROD", "_PRODUCTION", "_LIVE", "_STAGING", "_DEV",
                            "_TEST", "_OLD", "_NEW", "_RO", "_RW", "_VALUE"))
        if (str_ends(stem, str_of(ending)))
            return str_slice(stem, 0, stem.len - strlen(ending));
    stem.len -= str_ends(stem, STR("S")) && !str_ends(stem, STR("SS")) && !str_ends(stem, STR("CREDS"));
    return stem;
}

/* Names that are a secret's as often as not: STRIPE_KEY and CACHE_KEY. */
static bool may_be_secret_name(struct str full_name)
{
    struct str name = without_qualifier(full_name);
    if (name.len < full_name.len && is_secret_name(name))
        return !is_public_name(name);
    if (name.len < 3 || !is_one_of(to_lower(name.ptr[name.len - 1]), "ytwsd"))
        return false;
    LIST_EACH (ending,
               LIST("_key", "-key", "authkey", "_pat", "_pw", "_salt", "pass", "pwd", "_creds", "_seed"))
        if (ends_nocase(name, ending))
            return !is_public_name(name);
    return false;
}

/* A setting's value that is no word, number, path or call. */
static bool is_opaque(struct str value)
{
    bool is_word = true;
    for (size_t i = 1; i < value.len; i++)
        is_word =
            is_word && !is_digit(value.ptr[i]) && !(is_lower(value.ptr[i - 1]) && is_upper(value.ptr[i]));
    return value.len >= 6 && !is_word && !is_one_of(*value.ptr, "/~.") &&
           span(value, 0, is_digit) < value.len && span_until(value, 0, " ([{") == value.len;
}

/* A variable, a flag or a header, and not a name in code. */
static bool is_set_by_name(struct str name)
{
    return !is_lower(name.ptr[name.len - 1]) || str_starts(name, STR("--")) ||
           str_starts_nocase(name, STR("x-"));
}

/* In code such names hold all sorts of things, so there only a random value counts. */
static bool fits_doubtful_name(struct str name, struct str value)
{
    return is_opaque(value) && (is_set_by_name(name) || looks_random(value));
}

bool is_secret_pair(struct str name, struct str value)
{
    return !is_placeholder(value) &&
           (is_secret_name(name) || (may_be_secret_name(name) && fits_doubtful_name(name, value)));
}

/* Unquoted after a spaced `=` or a `:`, only what could not be code or prose counts. */
static bool looks_like_literal(struct str value)
{
    bool digit = false;
    for (size_t i = 0; i < value.len; i++) {
        if (is_one_of(value.ptr[i], "([{"))
            return false;
        digit = digit || is_digit(value.ptr[i]);
    }
    return digit && value.len >= 6;
}

/* One dash will do, as in PowerShell, unless it starts a line of a diff. */
static bool is_flag(struct str text, struct str name)
{
    return str_starts(name, STR("--")) || (*name.ptr == '-' && name.ptr > text.ptr && is_blank(name.ptr[-1]));
}

/* The value that the name before `at` is given: NAME=value, "name": "value", Header: value, --flag value. */
static struct str named_value(struct str text, struct str name, size_t at)
{
    size_t name_end = at;
    while (at < name_end + 3 && is_one_of(char_at(text, at), "\\\"']"))
        at++;
    at = span(text, at, is_blank);
    struct str sign = str_slice(text, at, at + 2);
    size_t sign_len =
        str_eq(sign, STR(":=")) || str_eq(sign, STR("=>")) ? 2 : is_one_of(char_at(text, at), ":=");
    bool flag = is_flag(text, name) && !sign_len && at > name_end && char_at(text, at) != '-';
    if ((!sign_len && !flag) || str_eq(sign, STR("==")) || str_eq(sign, STR("::")))
        return (struct str){ 0 };

    size_t start = span(text, at + sign_len, is_blank);
    bool quoted = false, tight = flag || (start == name_end + 1 && text.ptr[at] == '=');
    struct str value = value_at(text, start, &quoted);
    if (str_eq_nocase(name, STR("cookie")) || str_eq_nocase(name, STR("set-cookie"))) {
        struct str line = quoted ? value : str_slice(text, start, span_until(text, start, "\"'\r\n"));
        return text.ptr[at] == ':' && str_contains(value, STR("=")) ? line : (struct str){ 0 };
    }
    LIST_EACH (scheme, LIST("bearer ", "basic ", "token ", "bot ", "apikey ", "api-key ", "ssws "))
        if (str_starts_nocase(str_from(text, (size_t)(value.ptr - text.ptr)), str_of(scheme)))
            return value_at(text, (size_t)(value.ptr - text.ptr) + strlen(scheme), &quoted);
    /* `f(token=token)` passes a variable on. */
    bool code = span_until(value, 0, "([{") < value.len ||
                (is_secret_name(str_slice(value, 0, span_until(value, 0, ")"))) && is_lower(*name.ptr));
    bool literal = false;
    if (quoted)
        literal = value.len >= 4;
    else if (tight)
        literal = !code;
    else
        literal = looks_like_literal(value);
    return literal ? value : (struct str){ 0 };
}

/* `?sig=` signs an address, and `;Pwd=` is in a connection string. */
static struct str parameter_value(struct str text, size_t start, size_t end)
{
    struct str name = str_slice(text, start, end);
    bool quoted = false;
    struct str value = value_at(text, end + 1, &quoted);
    LIST_EACH (secret,
               LIST("sig", "signature", "x-amz-signature", "x-goog-signature", "jwt", "pw", "pwd", "pass"))
        if (str_eq_nocase(name, str_of(secret)))
            return value;
    LIST_EACH (doubtful, LIST("key", "appid", "auth", "code", "hmac", "sid", "session", "sessionid"))
        if (str_eq_nocase(name, str_of(doubtful)) && is_opaque(value))
            return value;
    return (struct str){ 0 };
}

/* Where a name and its value are separate words: `aws configure set`, SQL, .netrc and XML. */
static struct str following_value(struct str text, size_t start, size_t end)
{
    bool quoted = false;
    struct str value = value_at(text, end + 1, &quoted);
    if (char_at(text, end) == '>')
        return start && text.ptr[start - 1] == '<' &&
                       str_starts(str_from(text, end + 1 + value.len), STR("</"))
                   ? value
                   : (struct str){ 0 };
    bool is_setting =
        is_blank(char_at(text, end)) && (quoted || !is_one_of(char_at(text, end + 1), "-=")) &&
        command_mentions(text, start,
                         LIST("configure set ", "config set ", "git config ", "config add-", "ngrok ",
                              "setx ", "setenv ", "set -x ", "set -gx ", "machine ", "nmcli ", "secrets set ",
                              "ENV ", "env:set ", "variable set ", "config create ", "mysqladmin "));
    bool is_sql =
        char_at(text, end + 1) == '\'' && (str_eq(str_slice(text, start, end), STR("PASSWORD")) ||
                                           command_mentions(text, start, LIST(" user ", " role ", " with ")));
    return is_setting || is_sql ? value : (struct str){ 0 };
}

/* Kubernetes, and its like, give a variable as "name: DB_PASSWORD" and then "value: …". */
static struct str value_in_next_line(struct str text, size_t end)
{
    bool quoted = false;
    size_t at = span(text, end + is_one_of(char_at(text, end), "\"'"), is_space);
    return str_starts(str_from(text, at), STR("value: ")) ? value_at(text, at + strlen("value: "), &quoted)
                                                          : (struct str){ 0 };
}

static struct str value_by_name(struct str text, size_t start, size_t end)
{
    struct str name = str_slice(text, start, end), found = { 0 };
    bool is_assigned = char_at(text, end) == '=', quoted = false;
    if (name.len >= 5 && is_secret_name(name)) {
        found = named_value(text, name, end);
        found = found.len ? found : value_in_next_line(text, end);
        return found.len ? found : following_value(text, start, end);
    }
    if (is_assigned && start && is_one_of(text.ptr[start - 1], "?&;,"))
        found = parameter_value(text, start, end);
    if (!found.len && may_be_secret_name(name)) {
        found = named_value(text, name, end);
        found = found.len ? found : following_value(text, start, end);
        found = found.len && fits_doubtful_name(name, found) ? found : (struct str){ 0 };
    }
    if (!found.len && is_assigned && *name.ptr != '-' && start && is_one_of(text.ptr[start - 1], " \t'\"") &&
        command_mentions(text, start, LIST("secrets set ", "kv put ", "config:set ")))
        found = value_at(text, end + 1, &quoted);
    return found;
}

static struct str value_at_word(struct str text, size_t start, size_t end)
{
    struct str found = argument_secret(text, start, end);
    bool quoted = false;
    if (!found.len)
        found = operand_secret(text, start, end);
    if (!found.len && may_be_token(text, start, end))
        found = issued_token(str_from(text, start));
    if (!found.len)
        found = value_by_name(text, start, end);
    if (!found.len && char_at(text, end) == ' ' && str_eq(str_slice(text, start, end), STR("Bearer"))) {
        struct str value = value_at(text, end + 1, &quoted);
        found = looks_like_literal(value) ? value : found;
    }
    return found;
}

static struct str secret_at_word(struct str text, size_t start, size_t end)
{
    struct str rest = str_from(text, start);
    if (str_starts(rest, STR("-----")))
        return private_key(rest);
    struct str near = str_slice(text, 0, end + LOOK_AHEAD_BYTES), found = value_at_word(near, start, end);
    if (!found.len && char_at(text, end) == ':' && str_starts(str_from(text, end), STR("://")))
        return url_secret(str_from(text, end + 3));
    /* One byte short, since a value gives up a last backslash. */
    if (!found.len || is_placeholder(found) || found.ptr + found.len + 1 < near.ptr + near.len)
        return found;
    struct str whole = value_at_word(text, start, end);
    size_t at = (size_t)(found.ptr - text.ptr);
    return whole.len ? whole : str_slice(text, at, span_until(text, at, " \t\r\n"));
}

bool secret_find(struct str text, size_t *offset, struct str *secret)
{
    for (size_t start = *offset, end; start < text.len; start = MAX(end, start + 1)) {
        /* In escaped text, the n of a \n is not part of the word after it. */
        start += text.ptr[start] == '\\' && is_one_of(char_at(text, start + 1), "nrt") ? 2 : 0;
        end = span(text, start, is_name_char);
        if (end == start)
            continue;
        *secret = secret_at_word(text, start, end);
        if (text.ptr[start] == '-' && ends_private_key(str_from(text, start)))
            *secret = headless_key(str_slice(text, *offset, start));
        if (secret->len && !is_placeholder(*secret)) {
            *offset = (size_t)(secret->ptr - text.ptr) + secret->len;
            return true;
        }
    }
    return false;
}
