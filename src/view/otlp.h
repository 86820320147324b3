/* Log entries as spans, in OTLP's JSON encoding and OpenTelemetry's conventions for generative AI. */
#pragma once

#include "formats/json.h"

/* An ExportTraceServiceRequest. A session is a trace. No command, path or other recorded text is in it. */
struct json *otlp_request(struct arena *arena, const struct json *entries);
