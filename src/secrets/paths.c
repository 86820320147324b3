#include "secrets/paths.h"

#include <limits.h>

#include "base/system/dirs.h"
#include "base/system/path.h"
#include "hosts/hosts.h"
#include "secrets/find.h"

const char *const home_secrets[] = {
    ".ssh",
    ".gnupg",
    ".password-store",
    ".aws/credentials",
    ".aws/sso/cache",
    ".azure",
    ".config/gcloud",
    ".kube/config",
    ".docker/config.json",
    ".config/gh/hosts.yml",
    ".config/hub",
    ".config/glab-cli/config.yml",
    ".config/rclone/rclone.conf",
    ".config/sops/age",
    ".cargo/credentials",
    ".cargo/credentials.toml",
    ".gem/credentials",
    ".m2/settings.xml",
    ".terraform.d/credentials.tfrc.json",
    ".cache/huggingface/token",
    ".local/share/keyrings",
    "Library/Keychains",
    "Library/Cookies",
    "Library/Application Support/sops/age",
    "Library/Application Support/pypoetry/auth.toml",
    ".netrc",
    ".npmrc",
    ".pypirc",
    ".pgpass",
    ".my.cnf",
    ".git-credentials",
    ".vault-token",
    ".s3cfg",
    NULL,
};

/* The part of path from `segments` on, if they occur in it as whole segments. */
static const char *find_segments(const char *path, const char *segments)
{
    size_t len = strlen(segments);
    for (const char *at = path; (at = strcasestr(at, segments)); at++)
        if ((at == path || at[-1] == '/') && (!at[len] || at[len] == '/'))
            return at;
    return NULL;
}

bool is_secret_template(const char *name)
{
    LIST_EACH (word, LIST("example", "sample", "template", ".dist", ".defaults", ".tpl", ".tmpl", ".schema"))
        if (strcasestr(name, word))
            return true;
    return false;
}

static bool is_public(const char *name)
{
    LIST_EACH (word, LIST("pub", "cert", "chain", "bundle", "crt", "csr"))
        if (strcasestr(name, word))
            return true;
    return starts_with(name, "known_hosts") || starts_with(name, "ca.") || starts_with(name, "ca-");
}

static bool is_secret_file_name(const char *name)
{
    const char *extension = path_extension(name);
    bool source = among(extension, ".c .h .py .js .ts .go .rs .rb .java .md .sh");
    if (is_secret_template(name) || source)
        return false;
    if ((starts_with(name, ".env") && !is_alpha(name[strlen(".env")])) || equal(extension, ".env"))
        return true;
    if (among(name, ".envrc .dev.vars .htpasswd _netrc credentials.json") || equal(extension, ".tfstate") ||
        ends_with(name, ".tfstate.backup"))
        return true;
    if (starts_with(name, "secrets.") || starts_with(name, "secret.") || starts_with(name, "credentials."))
        return among(extension, ".json .yml .yaml .toml .ini .txt .properties .csv");
    if (starts_with(name, "service-account") || starts_with(name, "service_account") ||
        starts_with(name, "client_secret"))
        return equal(extension, ".json");
    LIST_EACH (start, LIST("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "ssh_host_"))
        if (starts_with(name, start))
            return !is_public(name);
    return among(extension, ".key .pem .p12 .pfx .jks .keystore .ppk .kdbx .p8 .keychain .keychain-db") &&
           !is_public(name);
}

bool is_secret_path(const char *path)
{
    /* SERVER.KEY is as secret as server.key, and on some volumes it is that file. */
    char name[NAME_MAX + 1];
    snprintf(name, sizeof name, "%s", path_name(path));
    for (char *c = name; *c; c++)
        *c = to_lower(*c);
    if (starts_with(path, "/private/etc/") || starts_with(path, "/private/var/"))
        path += strlen("/private"); /* where macOS keeps them */
    if (starts_with(path, "/etc/ssl/certs/") || starts_with(path, "/usr/"))
        return false;
    if (is_secret_file_name(name) ||
        among(path, "/etc/shadow /etc/gshadow /etc/master.passwd /etc/kcpassword") ||
        path_within(path, "/var/db/dslocal") || starts_with(path, "/run/secrets/"))
        return true;
    if (find_segments(path, ".ssh"))
        return !is_public(name) && !among(name, ".ssh config authorized_keys allowed_signers") &&
               !find_segments(path, "config.d");
    LIST_EACH (place, home_secrets)
        if (find_segments(path, place))
            return true;
    HOST_EACH (host)
        LIST_EACH (login, host->logins)
            if (find_segments(path, login))
                return true;
    return false;
}

bool is_secret_settings_name(const char *name)
{
    bool may_be = str_eq_nocase(str_of(path_extension(name)), STR(".env"));
    LIST_EACH (start, LIST(".env", ".dev.", ".npmrc", ".pypirc", "secret", "credentials", "client_secret"))
        may_be = may_be || (to_lower(*name) == *start && str_starts_nocase(str_of(name), str_of(start)));
    return may_be && is_secret_path(name);
}

bool is_sample_path(const char *path)
{
    LIST_EACH (folder,
               LIST("test", "tests", "testing", "__tests__", "spec", "testdata", "test-data", "test_data",
                    "fixtures", "__fixtures__", "e2e", "example", "examples", "samples", "doc", "docs"))
        if (find_segments(path, folder))
            return true;
    LIST_EACH (mark,
               LIST("test_", "_test.", ".test", ".spec.", "_spec.", "Test.", "Tests.", "debug.keystore"))
        if (strstr(path_name(path), mark))
            return true;
    return is_secret_template(path_name(path));
}

bool is_secret_folder(const char *path)
{
    LIST_EACH (place, LIST(".ssh", ".gnupg", ".aws", ".azure", ".kube", ".password-store", ".config/gcloud",
                           "Library/Keychains"))
        if (find_segments(path, place) && !find_segments(path, place)[strlen(place)])
            return true;
    return false;
}

static bool is_same_folder(const char *path, const char *folder, bool or_above)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    const char *real = folder ? path_resolve(&scratch, NULL, folder) : NULL;
    return or_above ? path_within(real, path) : equal(real, path);
}

bool is_vital_folder(const char *path)
{
    return among(path, "/ /bin /boot /dev /etc /home /lib /lib32 /lib64 /opt /proc /root /run /sbin /srv "
                       "/sys /usr /var /var/lib "
                       "/usr/bin /usr/sbin /usr/lib /usr/lib64 /usr/include /usr/local /usr/share "
                       "/Applications /Library /System /System/Volumes /System/Volumes/Data /Users /Volumes "
                       "/private /private/etc /private/var /private/var/db /private/var/root") ||
           equal(path_below(path, home_dir()), "Library") || is_same_folder(path, home_dir(), true);
}

bool is_temp_folder(const char *path)
{
    return among(path, "/tmp /var/tmp /dev/shm /private/tmp /private/var/tmp") ||
           is_same_folder(path, temp_dir(), false);
}

bool is_lone_secret(const char *path, struct str content)
{
    struct str name = str_of(path_name(path));
    name.len -= str_ends(name, STR(".txt")) ? strlen(".txt") : 0;
    struct str word;
    return is_secret_name(name) && str_next_word(&content, &word) && !str_next_word(&content, &word);
}
