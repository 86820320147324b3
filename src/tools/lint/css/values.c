#include <math.h>

#include "tools/lint/css/css.h"

size_t css_scan(struct str text, const char *stops)
{
    size_t depth = 0;
    char quote = 0;
    for (size_t at = 0; at < text.len; at++) {
        char c = text.ptr[at];
        if (is_alnum(c) || c == '-')
            continue;
        if (c == '\\')
            at++;
        else if (quote)
            quote = (char)(c == quote || c == '\n' ? 0 : quote);
        else if (!depth && is_one_of(c, stops))
            return at;
        else if (c == '"' || c == '\'')
            quote = c;
        else if (c == '(' || c == '[' || c == '{')
            depth++;
        else if (depth && (c == ')' || c == ']' || c == '}'))
            depth--;
    }
    return text.len;
}

bool css_next(struct str *rest, const char *separators, struct str *part)
{
    while (rest->len) {
        size_t end = css_scan(*rest, separators);
        *part = str_trim(str_slice(*rest, 0, end));
        *rest = str_from(*rest, end + 1);
        if (part->len)
            return true;
    }
    return false;
}

struct str css_unquote(struct str text)
{
    text = str_trim(text);
    return text.len > 1 && is_one_of(*text.ptr, "\"'") ? str_slice(text, 1, text.len - 1) : text;
}

struct str css_arguments(struct str call)
{
    size_t open = str_find(call, STR("("));
    struct str rest = open == STR_NOT_FOUND ? STR("") : str_from(call, open + 1);
    return str_slice(rest, 0, css_scan(rest, ")"));
}

bool css_next_url(struct str *rest, struct str *url)
{
    size_t start = str_find(*rest, STR("url("));
    if (start == STR_NOT_FOUND)
        return false;
    struct str inside = css_arguments(str_from(*rest, start));
    *url = css_unquote(inside);
    *rest = str_from(*rest, start + sizeof "url(" + inside.len);
    return true;
}

bool css_number(struct str text, double *number, struct str *unit)
{
    char digits[32] = { 0 };
    size_t count = 0;
    text = str_trim(text);
    for (; count < MIN(text.len, sizeof digits - 1) && is_one_of(text.ptr[count], "0123456789+-."); count++)
        digits[count] = text.ptr[count];
    char *end = NULL;
    *number = strtod(digits, &end);
    *unit = str_from(text, (size_t)(end - digits));
    return end != digits;
}

bool css_length(struct str text, double em, double *pixels)
{
    const struct {
        const char *name;
        double pixels;
    } units[] = { { "px", 1 },   { "", 1 },         { "em", em },   { "%", em / 100 },
                  { "rem", 16 }, { "pt", 4.0 / 3 }, { "vw", 12.8 }, { "vh", 8 } };
    double number = 0;
    struct str unit;
    if (!css_number(text, &number, &unit))
        return false;
    for (size_t i = 0; i < ARRAY_SIZE(units); i++)
        if (str_eq_nocase(unit, str_of(units[i].name))) {
            *pixels = number * units[i].pixels;
            return true;
        }
    return false;
}

/* Each name is followed by its six hex digits. */
static const char colour_names[] =
    " aliceblue#f0f8ff antiquewhite#faebd7 aqua#00ffff aquamarine#7fffd4 azure#f0ffff beige#f5f5dc"
    " bisque#ffe4c4 black#000000 blanchedalmond#ffebcd blue#0000ff blueviolet#8a2be2 brown#a52a2a"
    " burlywood#deb887 cadetblue#5f9ea0 chartreuse#7fff00 chocolate#d2691e coral#ff7f50"
    " cornflowerblue#6495ed cornsilk#fff8dc crimson#dc143c cyan#00ffff darkblue#00008b darkcyan#008b8b"
    " darkgoldenrod#b8860b darkgray#a9a9a9 darkgreen#006400 darkgrey#a9a9a9 darkkhaki#bdb76b"
    " darkmagenta#8b008b darkolivegreen#556b2f darkorange#ff8c00 darkorchid#9932cc darkred#8b0000"
    " darksalmon#e9967a darkseagreen#8fbc8f darkslateblue#483d8b darkslategray#2f4f4f darkslategrey#2f4f4f"
    " darkturquoise#00ced1 darkviolet#9400d3 deeppink#ff1493 deepskyblue#00bfff dimgray#696969"
    " dimgrey#696969 dodgerblue#1e90ff firebrick#b22222 floralwhite#fffaf0 forestgreen#228b22"
    " fuchsia#ff00ff gainsboro#dcdcdc ghostwhite#f8f8ff gold#ffd700 goldenrod#daa520 gray#808080"
    " green#008000 greenyellow#adff2f grey#808080 honeydew#f0fff0 hotpink#ff69b4 indianred#cd5c5c"
    " indigo#4b0082 ivory#fffff0 khaki#f0e68c lavender#e6e6fa lavenderblush#fff0f5 lawngreen#7cfc00"
    " lemonchiffon#fffacd lightblue#add8e6 lightcoral#f08080 lightcyan#e0ffff lightgoldenrodyellow#fafad2"
    " lightgray#d3d3d3 lightgreen#90ee90 lightgrey#d3d3d3 lightpink#ffb6c1 lightsalmon#ffa07a"
    " lightseagreen#20b2aa lightskyblue#87cefa lightslategray#778899 lightslategrey#778899"
    " lightsteelblue#b0c4de lightyellow#ffffe0 lime#00ff00 limegreen#32cd32 linen#faf0e6 magenta#ff00ff"
    " maroon#800000 mediumaquamarine#66cdaa mediumblue#0000cd mediumorchid#ba55d3 mediumpurple#9370db"
    " mediumseagreen#3cb371 mediumslateblue#7b68ee mediumspringgreen#00fa9a mediumturquoise#48d1cc"
    " mediumvioletred#c71585 midnightblue#191970 mintcream#f5fffa mistyrose#ffe4e1 moccasin#ffe4b5"
    " navajowhite#ffdead navy#000080 oldlace#fdf5e6 olive#808000 olivedrab#6b8e23 orange#ffa500"
    " orangered#ff4500 orchid#da70d6 palegoldenrod#eee8aa palegreen#98fb98 paleturquoise#afeeee"
    " palevioletred#db7093 papayawhip#ffefd5 peachpuff#ffdab9 peru#cd853f pink#ffc0cb plum#dda0dd"
    " powderblue#b0e0e6 purple#800080 rebeccapurple#663399 red#ff0000 rosybrown#bc8f8f royalblue#4169e1"
    " saddlebrown#8b4513 salmon#fa8072 sandybrown#f4a460 seagreen#2e8b57 seashell#fff5ee sienna#a0522d"
    " silver#c0c0c0 skyblue#87ceeb slateblue#6a5acd slategray#708090 slategrey#708090 snow#fffafa"
    " springgreen#00ff7f steelblue#4682b4 tan#d2b48c teal#008080 thistle#d8bfd8 tomato#ff6347"
    " turquoise#40e0d0 violet#ee82ee wheat#f5deb3 white#ffffff whitesmoke#f5f5f5 yellow#ffff00"
    " yellowgreen#9acd32";

static bool hex_colour(struct str hex, struct rgba *colour)
{
    char digits[9] = "ffffffff";
    if (hex.len != 3 && hex.len != 4 && hex.len != 6 && hex.len != 8)
        return false;
    for (size_t i = 0; i < (hex.len < 6 ? 2 * hex.len : hex.len); i++)
        digits[i] = hex.ptr[hex.len < 6 ? i / 2 : i];
    char *end = NULL;
    unsigned long bits = strtoul(digits, &end, 16);
    *colour = (struct rgba){ .red = (double)(bits >> 24 & 255),
                             .green = (double)(bits >> 16 & 255),
                             .blue = (double)(bits >> 8 & 255),
                             .alpha = (double)(bits & 255) / 255 };
    return !*end;
}

static bool named_colour(struct str name, struct rgba *colour)
{
    char key[32] = " ";
    if (name.len > sizeof key - 3)
        return false;
    for (size_t i = 0; i < name.len; i++)
        key[i + 1] = to_lower(name.ptr[i]);
    key[name.len + 1] = '#';
    const char *found = strstr(colour_names, key);
    return found && hex_colour((struct str){ found + name.len + 2, 6 }, colour);
}

static double hsl_channel(double offset, const double hsl[3])
{
    double turn = fmod(offset + fmod(hsl[0], 360) / 30 + 12, 12), light = hsl[2] / 100;
    return 255 *
           (light - hsl[1] / 100 * fmin(light, 1 - light) * fmax(-1, fmin(fmin(turn - 3, 9 - turn), 1)));
}

static bool function_colour(struct str text, bool is_hsl, struct rgba *colour)
{
    double parts[4] = { 0, 0, 0, 1 };
    size_t count = 0;
    struct str rest = css_arguments(text), part, unit;
    for (; css_next(&rest, ", /", &part); count++) {
        if (count == 4 || !css_number(part, &parts[count], &unit))
            return false;
        if (str_eq(unit, STR("%")))
            parts[count] *= count == 3 ? 0.01 : is_hsl ? 1 : 2.55;
        else if (unit.len && !str_eq(unit, STR("deg")))
            return false;
    }
    double alpha = fmax(0, fmin(parts[3], 1));
    *colour = is_hsl ? (struct rgba){ .red = hsl_channel(0, parts),
                                      .green = hsl_channel(8, parts),
                                      .blue = hsl_channel(4, parts),
                                      .alpha = alpha }
                     : (struct rgba){ .red = fmin(parts[0], 255),
                                      .green = fmin(parts[1], 255),
                                      .blue = fmin(parts[2], 255),
                                      .alpha = alpha };
    return count >= 3;
}

bool css_colour(struct str text, struct rgba *colour)
{
    *colour = (struct rgba){ 0 };
    if (str_skip(&text, STR("#")))
        return hex_colour(text, colour);
    if (str_starts_nocase(text, STR("rgb")) || str_starts_nocase(text, STR("hsl")))
        return function_colour(text, to_lower(*text.ptr) == 'h', colour);
    return str_eq_nocase(text, STR("transparent")) || named_colour(text, colour);
}
