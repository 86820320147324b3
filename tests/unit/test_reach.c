#include "formats/html/dom.h"
#include "formats/url.h"
#include "tools/reach/net/address.h"
#include "tools/reach/web/robots.h"

#include "unit.h"

static void expect_kind(const char *kind, const char *const *addresses)
{
    LIST_EACH (address, addresses)
        if (!equal(address_text_kind(address) ? address_text_kind(address) : "public", kind))
            fail_msg("%s is not %s", address, kind);
}

TEST(only_public_addresses_pass_the_guard)
{
    expect_kind("loopback", LIST("127.0.0.1", "127.255.0.9", "::1", "::ffff:127.0.0.1", "64:ff9b::7f00:1"));
    expect_kind("private", LIST("10.0.0.1", "172.16.0.0", "172.31.255.255", "192.168.1.1", "100.64.0.1",
                                "fd00::1", "2002:a00:1::1"));
    expect_kind("link-local", LIST("169.254.169.254", "fe80::1", "::ffff:169.254.0.1"));
    expect_kind("unspecified", LIST("0.0.0.0", "::"));
    expect_kind("multicast", LIST("224.0.0.1", "ff02::1"));
    expect_kind("reserved", LIST("255.255.255.255", "198.19.0.1", "::127.0.0.1", "fec0::1", "2001::1"));
    expect_kind("public", LIST("1.1.1.1", "172.15.255.255", "172.32.0.0", "100.128.0.0", "2606:4700::1",
                               "::ffff:8.8.8.8"));
    assert_true(host_named(arena, LIST("*.Corp.test"), "wiki.corp.test", "80"));
    assert_true(host_named(arena, LIST("::1"), "[::1]", "80"));
    assert_false(host_named(arena, LIST("corp.test", "wiki.corp.test:81"), "wiki.corp.test", "80"));
}

/* From RFC 3986, section 5.4. */
TEST(references_resolve)
{
    static const char *const cases[][2] = {
        { "g", "http://a/b/c/g" },
        { "//g", "http://g" },
        { "?y", "http://a/b/c/d;p?y" },
        { "#s", "http://a/b/c/d;p?q#s" },
        { "", "http://a/b/c/d;p?q" },
        { "..", "http://a/b/" },
        { "../../../g", "http://a/g" },
        { "./g/.", "http://a/b/c/g/" },
        { "g?y/../x", "http://a/b/c/g?y/../x" },
        { "..g", "http://a/b/c/..g" },
        { "g:h", "g:h" },
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
        assert_string_equal(url_resolve(arena, "http://a/b/c/d;p?q", str_of(cases[i][0])), cases[i][1]);
}

static bool allowed(struct arena *arena, const char *text, const char *path)
{
    struct robots robots = robots_parse(arena, str_of(text), "telos");
    return !robots_forbids(arena, &robots, path);
}

TEST(robots_follow_the_rfc)
{
    assert_true(allowed(arena, "Disallow: /\nUser-agent: *\nDisallow:", "/a"));
    assert_true(allowed(arena, "User-agent: *\nDisallow: /", "/robots.txt"));
    assert_true(allowed(arena, "User-agent: *\nDisallow: /\nUser-agent: telos", "/a"));
    assert_true(allowed(arena, "User-agent: telosbot\nDisallow: /", "/a"));
    assert_true(allowed(arena, "User-agent: *\nDisallow: /a\nAllow: /a", "/a"));
    assert_true(allowed(arena, "User-agent: *\nDisallow: /a%2fb", "/a/b"));
    assert_false(
        allowed(arena, "\xef\xbb\xbfUSER-AGENT: Telos/1\rSitemap: /s\rUser-agent: b\rDisallow: /%61", "/a"));
    assert_false(allowed(arena, "User-agent: *\nDisallow: /a-%2A.html", "/a-*.html"));
}

TEST(the_tree_has_lines_and_attributes)
{
    struct document document;
    assert_true(html_parse(arena, STR("<!doctype html>\r\n<p>a\n <X-Card ID='a&amp;b'><svg><a xlink:href=u>"),
                           0, &document, NULL));
    const struct node *card = node_find(document.body, TAG_OTHER), *link = node_find(card, TAG_A);
    assert_string_equal(card->name, "x-card");
    assert_int_equal(card->line, 3);
    assert_string_equal(node_attribute(card, "id"), "a&b");
    assert_string_equal(node_attribute(link, "xlink:href"), "u");
    assert_true(card->column == 2 && link->space == SPACE_SVG);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_public_addresses_pass_the_guard),
        cmocka_unit_test(references_resolve),
        cmocka_unit_test(robots_follow_the_rfc),
        cmocka_unit_test(the_tree_has_lines_and_attributes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
