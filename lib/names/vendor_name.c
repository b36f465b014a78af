// SPDX-License-Identifier: LGPL-2.1-or-later
/* The parts of a vendor's name: [PMU::]EVENT, then unit masks and libpfm4's attributes. */
#include "error.h"
#include "select_word.h"
#include "vendor_name.h"

/* libpfm4's attributes for x86. Only the fields that a correction could overwrite are given. */
static const struct attribute {
	struct span key;
	__u64 field;
	bool sets_extra;
} attributes[] = {
	{ SPAN("c"), .field = SELECT_CMASK },
	{ SPAN("thr"), .field = SELECT_CMASK },
	{ SPAN("i"), .field = SELECT_INVERT },
	{ SPAN("e"), .field = SELECT_EDGE },
	{ SPAN("ldlat"), .sets_extra = true },
	{ SPAN("fe_thres"), .sets_extra = true },
	{ .key = SPAN("u") },
	{ .key = SPAN("k") },
	{ .key = SPAN("t") },
	{ .key = SPAN("h") },
	{ .key = SPAN("g") },
	{ .key = SPAN("intx") },
	{ .key = SPAN("intxcp") },
};

static const struct attribute *find_attribute(struct span part)
{
	struct span key = span_take(&part, "=");

	for (size_t i = 0; i < ARRAY_SIZE(attributes); i++)
		if (span_is(key, attributes[i].key))
			return &attributes[i];
	return NULL;
}

struct span pfc_vendor_name_skip_pmu(struct span text)
{
	struct span rest = text;

	span_take(&rest, ":");
	return span_starts(rest, (struct span)SPAN(":")) ? span_from(rest, 1) : text;
}

void pfc_vendor_name_split(struct span text, struct vendor_name *name)
{
	struct span rest = pfc_vendor_name_skip_pmu(text);
	struct span part = span_take(&rest, PART_SEPARATORS);
	char *end;

	*name = (struct vendor_name){};
	end = mempcpy(name->plain, part.text, part.length);
	while (rest.length) {
		const struct attribute *attribute;

		part = span_take(&rest, PART_SEPARATORS);
		attribute = find_attribute(part);
		if (attribute) {
			name->attribute_fields |= attribute->field;
			name->attribute_sets_extra |= attribute->sets_extra;
		} else {
			*end++ = '.';
			end = mempcpy(end, part.text, part.length);
		}
	}
}

static char canonical_char(char c, bool after_event)
{
	return c == ':' || (c == '_' && after_event) ? '.' : ascii_lower(c);
}

bool pfc_vendor_names_equal(struct span a, struct span b)
{
	bool after_event = false;

	if (a.length != b.length)
		return false;
	for (size_t i = 0; i < a.length; i++) {
		char c = canonical_char(a.text[i], after_event);

		if (c != canonical_char(b.text[i], after_event))
			return false;
		after_event |= c == '.';
	}
	return true;
}
