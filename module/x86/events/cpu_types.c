// SPDX-License-Identifier: GPL-2.0 OR LGPL-2.1-or-later
/* From CPUID to a CPU type. */
#include "models.h"

#define LEAF_1A_ATOM 0x20
#define LEAF_1A_CRESTMONT 0x20000002

struct model_range {
	__u8 first, last;
};

struct listed_type {
	struct cpu_type type;
	enum cpu_vendor vendor;
	__u16 first_family, last_family;
	struct model_range models[8]; /* a range whose `last` is 0 ends them */
	bool (*applies)(const struct cpu_signature *signature); /* a further test, or NULL */
};

static bool is_hybrid(const struct cpu_signature *signature)
{
	return signature->hybrid;
}

static bool before_revision_c(const struct cpu_signature *signature)
{
	return signature->model < 4 || signature->stepping < 8;
}

static bool has_mmx(const struct cpu_signature *signature)
{
	return signature->mmx;
}

/* The earlier steppings of model 0xf are VIA's Nano. */
static bool is_zhaoxin_c(const struct cpu_signature *signature)
{
	return signature->model != 0xf || signature->stepping >= 0xe;
}

static const struct event_table events_generic = { .name = "generic" };

/* clang-format off */
#define TYPE(text, ...) .type = { .name = (text), .tables = { __VA_ARGS__ } }
#define UNDRIVEN(text) .type = { .name = (text), .undriven = true, .tables = { &events_generic } }
#define FAMILIES(maker, from, to) .vendor = (maker), .first_family = (from), .last_family = (to)
#define MODELS(...) .models = { __VA_ARGS__ }
#define M(model) { .first = (model), .last = (model) }
#define INTEL(...) .models = { __VA_ARGS__ }, FAMILIES(VENDOR_INTEL, 6, 6)
#define AMD(family) FAMILIES(VENDOR_AMD, family, family)
#define CENTAUR(family) FAMILIES(VENDOR_CENTAUR, family, family)
#define INTEL_FAMILY(family) FAMILIES(VENDOR_INTEL, family, family)
#define LAST_FAMILY 0xffff

/* The first match decides. A type with no models takes all those of its families. */
static const struct listed_type types[] = {
	{ TYPE("core2", &events_core2), INTEL(M(0x0f), M(0x16), M(0x17), M(0x1d)) },
	{ TYPE("nehalem", &events_nehalem), INTEL(M(0x1a), M(0x1e), M(0x1f), M(0x2e)) },
	{ TYPE("westmere", &events_westmere), INTEL(M(0x25)) },
	{ TYPE("westmere-server", &events_westmere_server), INTEL(M(0x2c), M(0x2f)) },
	{ TYPE("sandybridge", &events_sandybridge), INTEL(M(0x2a)) },
	{ TYPE("sandybridge-server", &events_sandybridge_server), INTEL(M(0x2d)) },
	{ TYPE("ivybridge", &events_ivybridge), INTEL(M(0x3a)) },
	{ TYPE("ivybridge-server", &events_ivybridge_server), INTEL(M(0x3e)) },
	{ TYPE("haswell", &events_haswell), INTEL(M(0x3c), M(0x3f), M(0x45), M(0x46)) },
	{ TYPE("broadwell", &events_broadwell), INTEL(M(0x3d), M(0x47), M(0x4f), M(0x56)) },
	{ TYPE("skylake", &events_skylake),
	  INTEL(M(0x4e), M(0x5e), M(0x8e), M(0x9e), M(0xa5), M(0xa6)) },
	{ TYPE("skylake-server", &events_skylake_server), INTEL(M(0x55)) },
	{ TYPE("cannonlake", &events_skylake), INTEL(M(0x66)) },
	{ TYPE("icelake", &events_icelake), INTEL(M(0x7d), M(0x7e)) },
	{ TYPE("icelake-server", &events_icelake_server), INTEL(M(0x6a), M(0x6c)) },
	{ TYPE("tigerlake", &events_icelake), INTEL(M(0x8c), M(0x8d)) },
	{ TYPE("rocketlake", &events_icelake), INTEL(M(0xa7)) },
	{ TYPE("sapphirerapids", &events_sapphirerapids), INTEL(M(0x8f)) },
	{ TYPE("emeraldrapids", &events_sapphirerapids), INTEL(M(0xcf)) },
	{ TYPE("graniterapids", &events_graniterapids), INTEL(M(0xad), M(0xae)) },
	{ TYPE("bartlettlake", &events_goldencove), INTEL(M(0xd7)) },
	{ TYPE("diamondrapids", &events_panthercove), INTEL_FAMILY(19), MODELS(M(0x01)) },

	{ TYPE("bonnell", &events_bonnell), INTEL(M(0x1c), M(0x26), M(0x27), M(0x35), M(0x36)) },
	{ TYPE("silvermont", &events_silvermont),
	  INTEL(M(0x37), M(0x4a), M(0x4c), M(0x4d), M(0x5a)) },
	{ TYPE("goldmont", &events_goldmont), INTEL(M(0x5c), M(0x5f)) },
	{ TYPE("goldmontplus", &events_goldmontplus), INTEL(M(0x7a)) },
	{ TYPE("tremont", &events_tremont), INTEL(M(0x86), M(0x96), M(0x9c)) },
	{ TYPE("alderlake-n", &events_gracemont), INTEL(M(0xbe)) },
	{ TYPE("grandridge", &events_crestmont), INTEL(M(0xb6)) },
	{ TYPE("sierraforest", &events_sierraforest), INTEL(M(0xaf)) },
	{ TYPE("clearwaterforest", &events_clearwaterforest), INTEL(M(0xdd)) },
	{ TYPE("knightslanding", &events_knightslanding), INTEL(M(0x57)) },
	{ TYPE("knightsmill", &events_knightslanding), INTEL(M(0x85)) },

	{ TYPE("lakefield", &events_icelake, &events_tremont), INTEL(M(0x8a)) },
	{ TYPE("alderlake", &events_goldencove, &events_gracemont), INTEL(M(0x97), M(0x9a)) },
	{ TYPE("raptorlake", &events_goldencove, &events_gracemont),
	  INTEL(M(0xb7), M(0xba), M(0xbf)) },
	{ TYPE("meteorlake", &events_redwoodcove, &events_crestmont), INTEL(M(0xaa), M(0xac)) },
	{ TYPE("arrowlake-u", &events_redwoodcove, &events_crestmont), INTEL(M(0xb5)) },
	{ TYPE("arrowlake", &events_lioncove, &events_skymont), INTEL(M(0xc6)) },
	{ TYPE("arrowlake-h", &events_lioncove, &events_skymont, &events_crestmont),
	  INTEL(M(0xc5)) },
	{ TYPE("lunarlake", &events_lioncove_lunarlake, &events_skymont_lunarlake),
	  INTEL(M(0xbd)) },
	{ TYPE("pantherlake", &events_cougarcove, &events_darkmont), INTEL(M(0xcc), M(0xe5)) },
	{ TYPE("wildcatlake", &events_cougarcove, &events_darkmont), INTEL(M(0xd5)) },
	{ TYPE("novalake", &events_coyotecove, &events_arcticwolf), INTEL_FAMILY(18),
	  MODELS(M(0x01), M(0x03)) },

	{ TYPE("p5mmx", &events_p5mmx), INTEL_FAMILY(5), MODELS({ 0, 8 }), .applies = has_mmx },
	{ TYPE("p5", &events_p5), INTEL_FAMILY(5), MODELS({ 0, 8 }) },
	{ TYPE("ppro", &events_ppro), INTEL({ 0x00, 0x02 }, M(0x04)) },
	{ TYPE("pentium2", &events_pentium2), INTEL(M(0x03), M(0x05), M(0x06)) },
	{ TYPE("pentium3", &events_pentium3), INTEL(M(0x07), M(0x08), M(0x0a), M(0x0b)) },
	{ TYPE("pentiumm", &events_pentiumm), INTEL(M(0x09), M(0x0d)) },
	{ TYPE("coreduo", &events_coreduo), INTEL(M(0x0e)) },
	{ TYPE("pentium4", &events_netburst), INTEL_FAMILY(0xf), MODELS({ 0, 1 }) },
	{ TYPE("pentium4-northwood", &events_northwood), INTEL_FAMILY(0xf), MODELS(M(2)) },
	{ TYPE("pentium4-prescott", &events_prescott), INTEL_FAMILY(0xf) },

	{ UNDRIVEN("intel-32bit"), FAMILIES(VENDOR_INTEL, 0, 5) },
	{ UNDRIVEN("knightscorner"), INTEL_FAMILY(0xb) },
	{ TYPE("intel-unlisted-hybrid", &events_intel, &events_intel),
	  FAMILIES(VENDOR_INTEL, 6, LAST_FAMILY), .applies = is_hybrid },
	{ TYPE("intel-unlisted", &events_intel), FAMILIES(VENDOR_INTEL, 6, LAST_FAMILY) },

	{ TYPE("k7", &events_k7), AMD(6) },
	{ TYPE("k8-revb", &events_k8_revb), AMD(0xf), MODELS({ 0x00, 0x05 }),
	  .applies = before_revision_c },
	{ TYPE("k8", &events_k8), AMD(0xf) },
	{ TYPE("fam10h", &events_fam10h), AMD(0x10) },
	{ TYPE("fam11h", &events_k8), AMD(0x11) },
	{ TYPE("fam12h", &events_fam12h), AMD(0x12) },
	{ TYPE("fam14h", &events_fam14h), AMD(0x14) },
	{ TYPE("fam15h", &events_fam15h), AMD(0x15) },
	{ TYPE("fam16h", &events_fam16h), AMD(0x16) },
	{ TYPE("zen1", &events_zen1), AMD(0x17), MODELS({ 0x00, 0x2f }, { 0x50, 0x5f }) },
	{ TYPE("zen2", &events_zen2), AMD(0x17),
	  MODELS({ 0x30, 0x4f }, { 0x60, 0x7f }, { 0x90, 0x91 }, { 0xa0, 0xaf }) },
	{ TYPE("zen3", &events_zen3), AMD(0x19), MODELS({ 0x00, 0x0f }, { 0x20, 0x5f }) },
	{ TYPE("zen4", &events_zen4), AMD(0x19), MODELS({ 0x10, 0x1f }, { 0x60, 0xaf }) },
	{ TYPE("zen5", &events_zen5), AMD(0x1a),
	  MODELS({ 0x00, 0x2f }, { 0x40, 0x4f }, { 0x60, 0x7f }, { 0xd0, 0xd7 }) },
	{ TYPE("zen6", &events_zen6), AMD(0x1a),
	  MODELS({ 0x50, 0x5f }, { 0x80, 0xaf }, { 0xc0, 0xcf }, { 0xd8, 0xef }) },
	{ TYPE("hygon", &events_zen1), FAMILIES(VENDOR_HYGON, 0x18, 0x18) },
	{ TYPE("hygon-unlisted", &events_zen), FAMILIES(VENDOR_HYGON, 0x19, LAST_FAMILY) },
	{ TYPE("zen-unlisted", &events_zen), FAMILIES(VENDOR_AMD, 0x17, LAST_FAMILY) },
	{ UNDRIVEN("amd-32bit"), FAMILIES(VENDOR_AMD, 0, 0xe) },
	{ TYPE("amd-unlisted", &events_amd), FAMILIES(VENDOR_AMD, 0xf, 0x16) },

	{ TYPE("mii", &events_mii), FAMILIES(VENDOR_CYRIX, 6, 6) },
	{ TYPE("winchip", &events_winchip), CENTAUR(5), MODELS(M(4)) },
	{ TYPE("winchip2", &events_winchip2), CENTAUR(5), MODELS({ 8, 9 }) },
	{ TYPE("c3", &events_c3), CENTAUR(6), MODELS({ 6, 9 }) },
	{ TYPE("zhaoxin-c", &events_zxc), CENTAUR(6), MODELS(M(0x0f), M(0x19)),
	  .applies = is_zhaoxin_c },
	{ TYPE("zhaoxin-d", &events_zxd), CENTAUR(7), MODELS(M(0x1b)) },
	{ TYPE("zhaoxin-e", &events_zxe), CENTAUR(7), MODELS(M(0x3b)) },
	{ TYPE("zhaoxin-unlisted", &events_zhaoxin), FAMILIES(VENDOR_CENTAUR, 7, LAST_FAMILY) },
	{ TYPE("centaur-unlisted", &events_intel), CENTAUR(6) },

	{ TYPE("generic", &events_generic) },
};
/* clang-format on */

static bool signature_matches(const struct listed_type *listed,
			      const struct cpu_signature *signature)
{
	unsigned int i;

	if (signature->vendor != listed->vendor || signature->family < listed->first_family ||
	    signature->family > listed->last_family)
		return false;
	if (listed->applies && !listed->applies(signature))
		return false;
	for (i = 0; i < LENGTH(listed->models) && listed->models[i].last; i++)
		if (signature->model >= listed->models[i].first &&
		    signature->model <= listed->models[i].last)
			return true;
	return i == 0;
}

const struct cpu_type *cpu_type_generic(void)
{
	return &types[LENGTH(types) - 1].type;
}

const struct cpu_type *cpu_type_find(const struct cpu_signature *signature)
{
	unsigned int i;

	for (i = 0; i < LENGTH(types); i++)
		if (signature_matches(&types[i], signature))
			return &types[i].type;
	return cpu_type_generic();
}

enum perfctr_core_type cpu_type_core(const struct cpu_type *type, __u32 leaf_1a)
{
	if (leaf_1a == LEAF_1A_CRESTMONT && type->tables[PERFCTR_CORE_LOW_POWER])
		return PERFCTR_CORE_LOW_POWER;
	if (leaf_1a >> 24 == LEAF_1A_ATOM && type->tables[PERFCTR_CORE_EFFICIENT])
		return PERFCTR_CORE_EFFICIENT;
	return PERFCTR_CORE_MAIN;
}

const struct cpu_type *cpu_type_at(unsigned int index)
{
	return index < LENGTH(types) ? &types[index].type : NULL;
}

static bool same_text(const char *a, const char *b)
{
	for (; *a && *a == *b; a++)
		b++;
	return *a == *b;
}

const struct cpu_type *cpu_type_named(const char *name)
{
	unsigned int i;

	for (i = 0; i < LENGTH(types); i++)
		if (same_text(types[i].type.name, name))
			return &types[i].type;
	return NULL;
}
