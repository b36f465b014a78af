/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The programs and libraries of a recording. Each mapping is tied to the file that was really
 * mapped, so that perf report shows that file's symbols or none.
 */
#ifndef BINARIES_H
#define BINARIES_H

#include "cache.h"

struct binaries;

struct binaries_options {
	clockid_t clock;    /* of the records */
	bool await_samples; /* files that were mapped earlier are cached once they have a sample */
	bool ids_in_mappings; /* and not only in FEATURE_BUILD_ID */
};

/* Takes over `cache`, which may be NULL. */
struct binaries *binaries_new(struct cache *cache, const struct binaries_options *options);

/*
 * Returns the record to write in place of an MMAP2 record; it is valid until the next call.
 * A record with time 0 describes a mapping that exists now.
 */
const struct perf_event_header *binaries_identify(struct binaries *binaries,
						  const struct mapping_record *mapping);

/* While this is true, pass each sample to the next function, and call the third now and then. */
bool binaries_await_samples(const struct binaries *binaries);
void binaries_note_sample(struct binaries *binaries, const struct perfctr_sample *sample);
void binaries_cache_sampled(struct binaries *binaries);

/* For before the mappings that exist are described once more. */
void binaries_forget_idle(struct binaries *binaries);

/* Does a moment's work on the cache. Returns whether more remains. */
bool binaries_copy_piece(struct binaries *binaries);

struct binaries_result {
	unsigned int unreadable; /* files that were gone or out of reach */
	unsigned int uncached; /* files that perf can find only in the cache, which refused them */
};

/* Completes the cache. Only the next two functions may follow. */
struct binaries_result binaries_finish(struct binaries *binaries, bool with_kernel);

/* Writes the entries of FEATURE_BUILD_ID for the files so far. */
void binaries_put_ids(const struct binaries *binaries, FILE *out);

void binaries_free(struct binaries *binaries);

#endif
