#include "tools/reach/net/address.h"

#include <arpa/inet.h>
#include <netinet/in.h>

#include "base/text/glob.h"

struct range {
    unsigned char prefix[16];
    unsigned bits;
    const char *kind;
    unsigned ipv4_at; /* if not 0, an IPv4 address at this byte decides */
};

/* From IANA's special-purpose address registries. The first match decides, and no kind is public. */
static const struct range ipv4_ranges[] = {
    { { 0 }, 8, "unspecified" },
    { { 10 }, 8, "private" },
    { { 100, 64 }, 10, "private" },
    { { 127 }, 8, "loopback" },
    { { 169, 254 }, 16, "link-local" },
    { { 172, 16 }, 12, "private" },
    { { 192, 0, 0 }, 24, "reserved" },
    { { 192, 0, 2 }, 24, "reserved" },
    { { 192, 168 }, 16, "private" },
    { { 198, 18 }, 15, "reserved" },
    { { 198, 51, 100 }, 24, "reserved" },
    { { 203, 0, 113 }, 24, "reserved" },
    { { 224 }, 4, "multicast" },
    { { 240 }, 4, "reserved" },
    { .bits = 0 },
};

static const struct range ipv6_ranges[] = {
    { { 0 }, 128, "unspecified" },
    { { [15] = 1 }, 128, "loopback" },
    { { [10] = 0xff, 0xff }, 96, .ipv4_at = 12 },   /* mapped */
    { { 0, 0x64, 0xff, 0x9b }, 96, .ipv4_at = 12 }, /* NAT64 */
    { { 0x20, 0x02 }, 16, .ipv4_at = 2 },           /* 6to4 */
    { { 0x20, 0x01, 0, 0 }, 32, "reserved" },       /* Teredo */
    { { 0x20, 0x01, 0x0d, 0xb8 }, 32, "reserved" },
    { { 0x20 }, 3, NULL },
    { { 0xfc }, 7, "private" },
    { { 0xfe, 0x80 }, 10, "link-local" },
    { { 0xff }, 8, "multicast" },
    { .bits = 0, .kind = "reserved" },
};

static bool in_range(const unsigned char *bytes, const struct range *range)
{
    unsigned whole = range->bits / 8, rest = range->bits % 8;
    return memcmp(bytes, range->prefix, whole) == 0 &&
           (!rest || (bytes[whole] ^ range->prefix[whole]) >> (8 - rest) == 0);
}

static const char *kind_in(const unsigned char *bytes, const struct range *range)
{
    while (!in_range(bytes, range))
        range++;
    return range->ipv4_at ? kind_in(bytes + range->ipv4_at, ipv4_ranges) : range->kind;
}

const char *address_kind(const struct sockaddr *address)
{
    if (address->sa_family == AF_INET)
        return kind_in((const unsigned char *)&((const struct sockaddr_in *)address)->sin_addr, ipv4_ranges);
    if (address->sa_family == AF_INET6)
        return kind_in(((const struct sockaddr_in6 *)address)->sin6_addr.s6_addr, ipv6_ranges);
    return "unknown";
}

const char *address_text_kind(const char *text)
{
    unsigned char bytes[16] = { 0 };
    if (inet_pton(AF_INET, text, bytes) == 1)
        return kind_in(bytes, ipv4_ranges);
    return inet_pton(AF_INET6, text, bytes) == 1 ? kind_in(bytes, ipv6_ranges) : "unknown";
}

bool host_named(struct arena *arena, const char *const *patterns, const char *host, const char *port)
{
    LIST_EACH (written, patterns) {
        struct str pattern = str_of(str_lower(arena, str_trim(str_of(written))));
        if (wildcard_match(pattern, str_of(host)) || equal(format(arena, "[%s]", pattern.ptr), host) ||
            wildcard_match(pattern, str_of(format(arena, "%s:%s", host, port))))
            return true;
    }
    return false;
}
