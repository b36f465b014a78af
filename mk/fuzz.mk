# SPDX-License-Identifier: GPL-2.0
#
# libFuzzer on the parsers. Each tests/fuzz/NAME.c is a target, with an optional NAME.dict of
# words. `make fuzz-NAME` runs one. The corpus, and any input that fails, stay in build/fuzz/.

FUZZ_SECONDS ?= 60
FUZZ_CC ?= clang
FUZZ_DIR := $(BUILD)/fuzz
FUZZ_CFLAGS := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZ_LIB := $(FUZZ_DIR)/obj/internal.a
FUZZ_NAMES := $(basename $(notdir $(wildcard tests/fuzz/*.c)))

.PHONY: fuzz $(FUZZ_NAMES:%=fuzz-%)
fuzz: $(FUZZ_NAMES:%=fuzz-%) ## fuzz the parsers, each for FUZZ_SECONDS (60); needs clang

$(FUZZ_LIB): FORCE
	@$(MAKE) -s $@ BUILD=$(FUZZ_DIR) CC=$(FUZZ_CC) \
		CFLAGS='$(FUZZ_CFLAGS) -fsanitize=fuzzer-no-link'

$(FUZZ_NAMES:%=$(FUZZ_DIR)/%): $(FUZZ_DIR)/%: tests/fuzz/%.c $(FUZZ_LIB)
	$(call say,CC) $(FUZZ_CC) $(BASE_CPPFLAGS) -Imodule/x86/events -Itools $(BASE_CFLAGS) $(FUZZ_CFLAGS) \
		-fsanitize=fuzzer -o $@ $^ $(PFM_LIBS) -lm

$(FUZZ_NAMES:%=fuzz-%): fuzz-%: $(FUZZ_DIR)/%
	@mkdir -p $<.corpus
	$< -max_total_time=$(FUZZ_SECONDS) -timeout=10 -len_control=0 -verbosity=0 -print_final_stats=1 \
		-artifact_prefix=$<. $(addprefix -dict=,$(wildcard tests/fuzz/$*.dict)) $<.corpus
