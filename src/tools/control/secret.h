/* What is never a target. Pages and desktop programs are judged alike. */
#pragma once

#include "base/str.h"

/* In the syntax that PCRE and JavaScript share. It is matched against lower-case words between spaces. */
#define SECRET_FIELD_PATTERN                                                                               \
    "\\b(pass ?(word|wd|code|phrase)|pwd|pin|t?otp|mfa|2 ?fa|one ?time|cv[vc]2?|csc|ssn|api ?key|private " \
    "?key|"                                                                                                \
    "seed ?phrase|(verification|security|authentication|authenticator|auth|sms|recovery|backup) ?code|"    \
    "(credit|debit) ?card|(card|cc) ?(number|num|no|exp|expiry|expiration))\\b|^(secret|token)$"

#define SECRET_FIELD_REFUSAL "this is a password, one-time-code or card field; ask the owner to fill it"

/* A window or page with this in its title is Telos's own, where holds are approved. */
#define PROTECTED_TITLE "Telos dashboard"

bool names_secret_field(struct arena *arena, const char *label);
