// SPDX-License-Identifier: GPL-2.0
#include "lib_sampler.h"

struct lib_sampler lib_sampler_open(const char *events, const struct perfctr_options *options)
{
	struct lib_sampler sampler = { .set = lib_open(events, options) };
	struct perfctr_error error;

	sampler.reader = perfctr_reader_open(sampler.set, 0, &error);
	ck_assert_msg(sampler.reader, "%s", error.message);
	return sampler;
}

const struct perfctr_sample *next_sample(struct lib_sampler *sampler)
{
	const struct perf_event_header *record;
	const struct perfctr_sample *sample;

	while (perfctr_reader_next(sampler->reader, &record) > 0) {
		if (record->type != PERF_RECORD_SAMPLE)
			continue;
		sample = perfctr_reader_decode(sampler->reader, record);
		if (!sample)
			ck_abort_msg("a sample of %u bytes is malformed", record->size);
		return sample;
	}
	return NULL;
}

struct perfctr_value lib_totals(struct perfctr *set, unsigned int event)
{
	struct perfctr_table *table;
	struct perfctr_value value;

	ck_assert_int_eq(perfctr_read_table(set, PERFCTR_SPLIT_NONE, &table), 0);
	value = table->values[event];
	perfctr_table_free(table);
	return value;
}
