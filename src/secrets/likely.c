/*
 * Passwords that are given to programs which no table names, or typed in a sentence. Neither a word's look
 * nor its surroundings would be enough, so each is weighed and the two are added up.
 */
#include "secrets/scan.h"

#define CONTEXT_BYTES 120
#define AFTERWORD_BYTES 32

static bool is_quote(char c)
{
    return c == '"' || c == '\'';
}

static bool is_in_word(char c)
{
    return !is_space(c) && !is_quote(c) && c != '`';
}

static bool is_in_label(char c)
{
    return is_name_char(c) || c == '.' || c == '/';
}

static bool is_flag_separator(char c)
{
    return c == ' ' || c == '=';
}

static bool mentions_any(const char *text, const char *const *parts)
{
    return str_contains_any(str_of(text), parts);
}

/* Copies the end of the text, as far as it fits. */
static void copy_in_lower_case(char copy[static CONTEXT_BYTES + 1], struct str text)
{
    text = str_from(text, text.len - MIN(text.len, CONTEXT_BYTES));
    for (size_t i = 0; i < text.len; i++)
        copy[i] = to_lower(text.ptr[i]);
    copy[text.len] = '\0';
}

static bool speaks_of_secret(const char *text)
{
    return mentions_any(text, LIST("secret", "token", "apikey", " key ", " key:", " key,", "-key ",
                                   "api_key ", ".key ", "-pin ", "pwd ", "pass ", "pw ", "pw(", "psk",
                                   "creds", "credential", "login", "log in", "sign in", "auth ", "authent",
                                   "crypt", "unlock", "unseal", "hmac", "totp"));
}

static enum weight weigh_subject(const char *command)
{
    if (mentions_any(command, LIST("passw", "passphrase", "securestring", "send \"")))
        return STRONG_SIGN;
    bool signs_in =
        speaks_of_secret(command) ||
        mentions_any(command, LIST("user add", "user create", "adduser", "add-user", "create-user", "setuser",
                                   "runner register", "variable set", "wifi"));
    return signs_in ? SOME_SIGN : NO_SIGN;
}

/* The operands of these are files, names and patterns, which the record needs. A sentence may start alike. */
static bool takes_no_password(const char *command)
{
    struct str rest = str_of(command), word = { 0 };
    while (str_next_word(&rest, &word) && str_eq(word, STR("sudo")))
        if (str_skip(&rest, STR(" -u ")) || str_skip(&rest, STR("-u ")))
            str_next_word(&rest, &word);
    bool starts_another = mentions_any(command, LIST(" exec ", " run ")) ||
                          (str_starts_any(word, LIST("ssh", "tmux")) && strpbrk(command, "'\""));
    if (starts_another || strstr(command, " the "))
        return false;
    char program[16];
    snprintf(program, sizeof program, "%.*s", STR_ARG(word));
    return among(program, "cat cd chmod cp dropdb find git grep ln ls make mkdir mv pytest rg rm rmdir rsync "
                          "scp ssh tar tmux touch") ||
           mentions_any(command, LIST("npm test ", "cargo test ", "go test ", "compose ", "docker build ",
                                      "get secret", "delete secret", "describe secret"));
}

/* `-a me:` or `--login=me:`, after which a password would come. */
static bool gives_login_to_flag(struct str lead)
{
    if (!str_ends(lead, STR(":")))
        return false;
    lead.len = span_back(lead, lead.len - 1, is_in_label);
    lead.len = span_back(lead, span_back(lead, lead.len, is_quote), is_flag_separator);
    return char_at(lead, span_back(lead, lead.len, is_name_char)) == '-';
}

/* `-p`, `--token` or "the api key is", which stand right before their value. */
static enum weight weigh_lead(const char *command, bool is_random)
{
    struct str lead = str_of(command);
    if (gives_login_to_flag(lead))
        return SOME_SIGN;
    while (lead.len && is_one_of(lead.ptr[lead.len - 1], " \\\"'=:>`\n"))
        lead.len--;
    lead.len -= str_ends(lead, STR(" is")) ? strlen(" is") : 0;
    char last[CONTEXT_BYTES + 3];
    snprintf(last, sizeof last, " %.*s ", STR_ARG(str_from(lead, str_after_last(lead, ' '))));
    if (speaks_of_secret(last) || (equal(last, " / ") && speaks_of_secret(command)))
        return SOME_SIGN;
    if (equal(last, " -p ") || equal(last, " /p "))
        return STRONG_SIGN;
    /* These letters stand for token, key and auth, and for much else. */
    bool may_take_key = list_index(LIST(" -w ", " -t ", " -k ", " -a "), last) >= 0;
    return may_take_key && (is_random || weigh_subject(command)) ? SOME_SIGN : NO_SIGN;
}

/* What `echo` prints is for the commands after its pipe. */
static enum weight weigh_receivers(const char *command, struct str rest)
{
    char receivers[CONTEXT_BYTES + 1];
    rest = str_slice(rest, 0, CONTEXT_BYTES);
    rest = str_slice(rest, span_until(rest, 0, "|\n"), span_until(rest, 0, "\n"));
    if (!str_starts(rest, STR("|")) ||
        !(mentions_any(command, LIST("echo ", "printf ", "yes ")) || !command[strspn(command, " \"'")]))
        return NO_SIGN;
    copy_in_lower_case(receivers, rest);
    bool takes_secret = weigh_subject(receivers) || mentions_any(receivers, LIST("base64", " su "));
    return takes_secret ? STRONG_SIGN : NO_SIGN;
}

/* In code a bare word is a name. */
static bool is_code(const char *command)
{
    command += strspn(command, " \t(");
    const char *bracket = strchr(command, '(');
    return (bracket && bracket[-1] != '<') || strchr(command, '{') || strstr(command, "= ") ||
           str_starts_any(str_of(command), LIST("from ", "import ", "return ", "if "));
}

/* "Use X as the password", or "X is my key". */
static enum weight weigh_afterword(struct str rest)
{
    char words[CONTEXT_BYTES + 1];
    rest = str_from(rest, span(rest, 0, is_quote));
    if (!str_starts_any(rest, LIST(" as ", " is ", " for ", " to ")))
        return NO_SIGN;
    rest = str_slice(rest, 0, AFTERWORD_BYTES);
    snprintf(words, sizeof words, "%.*s ", (int)span_until(rest, 0, ".,;\n"), rest.ptr);
    copy_in_lower_case(words, str_of(words));
    return strstr(words, "assw") ? STRONG_SIGN : (enum weight)speaks_of_secret(words);
}

/* A value that stands alone on its line, or as a default, is spoken of in the line before. */
static struct str context_of(struct str text, size_t start)
{
    struct str command = command_before(text, start);
    size_t from = start - command.len;
    struct str lead = str_trim(str_slice(command, 0, span_back(command, command.len, is_quote)));
    if (!from || text.ptr[from - 1] != '\n' || (lead.len && !str_eq(lead, STR("default ="))))
        return command;
    while (from && start - from < CONTEXT_BYTES && !is_in_word(text.ptr[from - 1]))
        from--;
    return str_slice(text, from - command_before(text, from).len, start);
}

static bool is_password(struct str text, struct str value, bool is_quoted)
{
    enum weight look = weigh_look(value);
    if (look == NO_SIGN)
        return false;
    size_t start = (size_t)(value.ptr - text.ptr);
    char command[CONTEXT_BYTES + 1];
    struct str rest = str_from(text, start + value.len);
    bool ends_line = is_one_of(char_at(rest, span(rest, 0, is_quote)), "\r\n") || !rest.len;
    copy_in_lower_case(command, ends_line ? context_of(text, start) : command_before(text, start));
    bool is_user_name = str_ends_any(str_of(command), LIST("-u ", "user ", "user=", "user:", "-name ",
                                                           "username ", "name=", "-id ", "id="));
    /* Some services take their key in the place of the user. */
    if (look == STRONG_SIGN && looks_random(value) && str_ends_any(str_of(command), LIST("-u ", "--user ")))
        return span(value, 0, is_name_char) == value.len;
    if (is_user_name || takes_no_password(command) || (!is_quoted && is_code(command)))
        return false;
    enum weight subject = MAX(weigh_subject(command), weigh_receivers(command, rest));
    subject = MAX(subject, weigh_afterword(rest));
    return look + subject + weigh_lead(command, looks_random(value)) >= ENOUGH_SIGNS;
}

/* A word without the punctuation after it, and without a label such as `name=`, `user:` or `/p:`. */
static struct str value_of_word(struct str word, bool is_quoted)
{
    LIST_EACH (sign, LIST("=", ":")) {
        size_t label_end = span(word, 0, is_in_label);
        if (char_at(word, label_end) == *sign && is_alnum(char_at(word, label_end + 1)))
            word = str_from(word, label_end + 1);
    }
    /* Redis writes a user's password as '>password'. */
    if (is_quoted)
        str_skip(&word, STR(">"));
    LIST_EACH (ending, LIST("\\r", "\\n", "\\"))
        word.len -= str_ends(word, str_of(ending)) ? strlen(ending) : 0;
    while (!is_quoted && word.len && is_one_of(word.ptr[word.len - 1], ".,:;)"))
        word.len--;
    return word;
}

struct secret_spans secrets_likely(struct arena *arena, struct str text)
{
    struct secret_spans spans = { 0 };
    for (size_t at = 0; at < text.len; at++) {
        if (!is_digit(text.ptr[at]))
            continue;
        size_t start = span_back(text, at, is_in_word);
        at = span(text, at, is_in_word);
        bool is_quoted = start && is_quote(text.ptr[start - 1]) && is_quote(char_at(text, at));
        struct str value = value_of_word(str_slice(text, start, at), is_quoted);
        if (is_password(text, value, is_quoted) && !is_placeholder(value))
            VEC_PUSH(arena, &spans, value);
    }
    return spans;
}
